"""Puts the compiler into the wheel. Hatchling runs this for `./dev wheel` and `pip install`.

With SNNCC_INSTALLATION set, it packs that folder, as `./dev install` wrote it, and builds nothing.
"""

import os
import platform
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# The compiler is built against glibc 2.17, and brings every other library with it.
TAG = "py3-none-manylinux_2_17_x86_64"


class CompilerHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if (platform.system(), platform.machine()) != ("Linux", "x86_64"):
            raise SystemExit("snncc runs on x86-64 Linux, and cross-compiles for Arm boards")
        if version == "editable":
            self.dev("build", "snncc")  # The package finds the compiler in the checkout.
            return
        installation = os.environ.get("SNNCC_INSTALLATION")
        if not installation:
            # The folder is deleted with the hook, once the wheel has been written.
            self.folder = tempfile.TemporaryDirectory(prefix="snncc-wheel-")
            installation = self.folder.name
            self.dev("install", installation)
        build_data["force_include"][str(Path(installation).resolve())] = "snncc/toolchain"
        build_data.update(tag=TAG, pure_python=False)

    def dev(self, *arguments: str) -> None:
        # pip isolates a build with PYTHONPATH, which would hide conda's own packages from it.
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        subprocess.run([Path(self.root) / "dev", *arguments], env=variables, check=True)
