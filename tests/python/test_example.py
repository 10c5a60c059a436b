"""The example that takes an snnTorch model to a Jetson."""

import os
import sys

import programs
from aarch64 import emulated, needs_qemu


@needs_qemu
def test_the_jetsons_program_agrees_with_snntorch(tmp_path):
    environment = {**os.environ, "PYTHONPATH": str(programs.ROOT / "python")}
    script = programs.ROOT / "examples/snntorch_to_jetson.py"
    programs.run(sys.executable, script, tmp_path, env=environment)
    files = [tmp_path / "input.npy", tmp_path / "expected.npy"]
    assert programs.run_json(*emulated(tmp_path / "net"), "compare", *files, "--layout", "tbf")[
        "passed"
    ]
