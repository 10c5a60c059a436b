"""A long run shows a progress bar, on a terminal only."""

import contextlib
import os
import re
import signal
import subprocess
import time

import numpy as np
import pytest
from two_layers import saved


def run_slowly(command, stderr):
    """Lets the program run only in short turns, which makes the run long on any machine."""
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, env=env) as process:
        for _ in range(30):
            time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            time.sleep(0.1)
            process.send_signal(signal.SIGCONT)
        assert process.stdout.read().strip().isdigit()
    assert process.returncode == 0


@pytest.mark.parametrize("channel", [os.openpty, os.pipe], ids=["terminal", "pipe"])
def test_progress(shd, channel, tmp_path):
    inputs = saved(tmp_path / "x", np.full((100_000, 128), 255, np.uint8))
    reader, writer = channel()
    run_slowly([shd, "run", inputs, "--packed", "time", "--chunk", "64"], writer)
    os.close(writer)
    shown = b""
    with contextlib.suppress(OSError):  # This is how a terminal ends.
        while piece := os.read(reader, 1 << 16):
            shown += piece
    os.close(reader)

    if channel is os.pipe:
        assert shown == b""
    else:
        assert re.search(rb"running \[#*-*\] \d+%", shown)
        assert shown.endswith(b"\r\x1b[K")
