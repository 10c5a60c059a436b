"""Layers share their scratch memory, so a deep network needs little more than its state."""

import re
import subprocess
from pathlib import Path

from handwritten import compile_beside, normal, write_model

FRAME = "16x48x48"
NEURONS = 16 * 48 * 48


def compile_chain(folder, layers):
    body, source = "", "%x"
    for layer in range(layers):
        spikes = "%y" if layer == layers - 1 else f"%s{layer}"
        body += f"""
        %i{layer} = snn.conv {source}, %w padding [1, 1]
            : <{FRAME} x spikes>, tensor<16x16x3x3xf32> -> <{FRAME} x f32>
        {spikes} = snn.lif "n{layer}" %i{layer} decay(0.9) threshold(1.0) reset(zero, immediate)
            : <{FRAME} x f32> -> <{FRAME} x spikes>"""
        source = spikes
    folder.mkdir()
    port = f"{FRAME} x spikes"
    return compile_beside(write_model(folder, port, port, body, w=normal(16, 16, 3, 3) / 4))


def peak_bytes(program):
    """Asks while the program waits for more input. Its exit status would count our own memory."""
    steps = (",".join("100"[i % 3] for i in range(NEURONS)) + "\n") * 8
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([program, "stream", "--window", "8"], **pipes) as process:
        process.stdin.write(steps)
        process.stdin.flush()
        assert "1" in process.stdout.readline().split("readout")[1]
        status = Path(f"/proc/{process.pid}/status").read_text()
    # What is allocated counts, whether or not so few steps have touched it.
    return 1024 * int(re.search(r"VmPeak:\s*(\d+)", status)[1])


def test_a_further_convolution_adds_at_most_three_times_its_state(tmp_path):
    few, many = (peak_bytes(compile_chain(tmp_path / str(n), n)) for n in (3, 11))
    state_bytes = 4 * NEURONS
    assert state_bytes / 2 < (many - few) / 8 <= 3 * state_bytes
