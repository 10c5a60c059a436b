"""The scripts that the manual shows."""

import os
import re
import sys

import programs
from aarch64 import emulated, needs_qemu


def environment():
    return {**os.environ, "PYTHONPATH": str(programs.ROOT / "python")}


@needs_qemu
def test_the_jetsons_program_agrees_with_snntorch(tmp_path):
    script = programs.ROOT / "examples/snntorch_to_jetson.py"
    programs.run(sys.executable, script, tmp_path, env=environment())
    files = [tmp_path / "input.npy", tmp_path / "expected.npy"]
    assert programs.run_json(*emulated(tmp_path / "net"), "compare", *files, "--layout", "tbf")[
        "passed"
    ]


def test_the_script_of_getting_started(tmp_path):
    page = (programs.ROOT / "docs/getting-started.md").read_text()
    script = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    programs.run(sys.executable, "-c", script, cwd=tmp_path, env=environment())
    programs.snncc(tmp_path / "net.mlir", "--gpu", "none", "-o", tmp_path / "net")
    report = programs.run("./net", "compare", "input.npy", "expected.npy", cwd=tmp_path).stdout
    assert report in page
