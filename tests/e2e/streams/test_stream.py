"""`stream` gives a whole run's bytes, promptly, wherever its input is cut and however it ends."""

import json
import os
import select
import signal
import subprocess

import numpy as np
import pytest
from cases import SPYX_SHD
from events import csv_rows, random_events, raster, save_csv
from handwritten import MODELS, compile_beside, write_model
from programs import assert_same_bytes, infer, refusal, run, run_json

STEPS = np.load(SPYX_SHD / "input.npy")[0].astype(np.uint8)
STEP_ROWS = [",".join(map(str, step)) + "\n" for step in STEPS]
EVENTS = random_events(6000, 990_000, 700)
EVENT_ROWS = csv_rows(EVENTS, "xt")
HEADER = "x,t\n"


def stream(program, rows, *options):
    return run(program, "stream", *options, input="".join(rows)).stdout


def check_lines(text, outputs, ends):
    """`outputs` is a whole run's, at every step."""
    lines = [json.loads(line) for line in text.splitlines()]
    assert [line["step"] for line in lines] == ends
    for line, start in zip(lines, [0, *ends], strict=False):
        total = outputs[start : line["step"]].astype(np.float64).cumsum(axis=0)[-1]
        assert_same_bytes(np.float32(line["readout"]), np.float32(total))
        assert line["class"] == (np.float32(total).argmax() if np.ptp(total) > 0 else None)


@pytest.fixture
def start():
    """Starts a program with pipes on both sides, and leaves none running."""
    started = []

    def start_one(*command):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        started.append(subprocess.Popen([str(word) for word in command], bufsize=0, **pipes))
        return started[-1]

    yield start_one
    for process in started:
        process.kill()
        process.wait()


def send(process, rows):
    process.stdin.write("".join(rows).encode())


def next_line(process):
    assert select.select([process.stdout], [], [], 60)[0], "no line came"
    return process.stdout.readline().decode()


def test_steps(shd):
    outputs = infer(shd, STEPS)[0]
    check_lines(stream(shd, STEP_ROWS), outputs, [256])
    check_lines(stream(shd, STEP_ROWS, "--window", 100), outputs, [100, 200, 256])
    assert not stream(shd, [])


@pytest.mark.parametrize("readout", ["mean", "max", "last"])
def test_readouts(shd, readout):
    line = json.loads(stream(shd, STEP_ROWS, "--readout", readout))
    assert_same_bytes(np.float32(line["readout"]), infer(shd, STEPS, "--readout", readout)[0])


def test_events_run_on_through_silence(shd):
    events = np.concatenate([EVENTS, EVENTS[:50]])
    events["t"][-50:] += 3_000_000
    outputs = infer(shd, raster(events, 3906250, 1024, (128,), (700, 1), 1))[0]
    rows = [HEADER, *csv_rows(events, "xt")]
    check_lines(stream(shd, rows, "--continuous"), outputs, [256, 512, 768, 1024])
    check_lines(stream(shd, [HEADER]), infer(shd, np.zeros((256, 128)))[0], [256])


def test_files(shd, tmp_path):
    whole = stream(shd, [HEADER, *EVENT_ROWS], "--window", 50)
    save_csv(tmp_path / "x.csv", EVENTS)
    np.save(tmp_path / "x.npy", EVENTS[::-1])
    for name in ("x.csv", "x.npy"):
        assert run(shd, "stream", tmp_path / name, "--window", 50).stdout == whole
    batch = SPYX_SHD / "input.npy"
    assert run(shd, "stream", batch, "--samples", "0:1").stdout == stream(shd, STEP_ROWS)
    refusal(shd, "stream", batch, naming=[batch, "one sample", "--samples"])


def test_without_binning_each_step_is_a_line(compiled):
    values = np.float32([[0.1, 1e-20, -3.4e38, 1 / 3, 16777217, 0, 2.5]] * 3)
    rows = [",".join(map(repr, step.tolist())) + "\n" for step in values]
    check_lines(stream(compiled(MODELS / "pass_through.mlir"), rows), values, [1, 2, 3])


@pytest.mark.parametrize(
    ("header", "rows", "repeated"),
    [("", STEP_ROWS, ""), (HEADER, EVENT_ROWS, HEADER), (HEADER, EVENT_ROWS, "")],
    ids=["steps", "events", "events without a second header"],
)
def test_cut_anywhere(shd, header, rows, repeated, tmp_path):
    save, load = ["--save-state", tmp_path / "state"], ["--load-state", tmp_path / "state"]
    window = ["--window", 60]
    whole = stream(shd, [header, *rows], *window)
    for first, second in [(0, 1), (59, 60), (61, 200), (120, len(rows) - 1), (7, len(rows))]:
        text = stream(shd, [header, *rows[:first]], *window, *save)
        text += stream(shd, [repeated, *rows[first:second]], *window, *load, *save)
        text += stream(shd, [repeated, *rows[second:]], *window, *load)
        assert text == whole, (first, second)


def test_a_line_comes_as_soon_as_its_window_is_complete(shd, start):
    process = start(shd, "stream", "--window", 2)
    send(process, STEP_ROWS[:2])
    assert json.loads(next_line(process))["step"] == 2
    process = start(shd, "stream", "--window", 2)
    send(process, [HEADER, "1,0\r", "1,7813\r"])
    assert json.loads(next_line(process))["step"] == 2


@pytest.mark.parametrize(
    "ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, "closed output"], ids=str
)
def test_ends_cleanly_and_saves(shd, start, ending, tmp_path):
    # The tests themselves may be running under nohup.
    inherited = signal.signal(signal.SIGHUP, signal.SIG_DFL)
    process = start(shd, "stream", "--window", 10, "--save-state", tmp_path / "state")
    signal.signal(signal.SIGHUP, inherited)
    send(process, [*STEP_ROWS[:13], "0,1"])
    first = next_line(process)
    if ending == "closed output":
        process.stdout.close()
    else:
        process.send_signal(ending)
    assert process.wait(60) == 0
    assert b"within a line" in process.stderr.read()
    rest = stream(shd, STEP_ROWS[13:], "--window", 10, "--load-state", tmp_path / "state")
    assert first + rest == stream(shd, STEP_ROWS, "--window", 10)


def test_nohup_is_heeded(shd, start):
    process = start("nohup", shd, "stream", "--window", 1)
    for step in (1, 2, 3):
        send(process, STEP_ROWS[:1])
        assert json.loads(next_line(process))["step"] == step
        process.send_signal(signal.SIGHUP)


def test_a_signal_ends_a_long_silence_that_nobody_reads(shd, start):
    process = start(shd, "stream", "--window", 1)
    send(process, [HEADER, "1,0\n", f"1,{10**11}\n"])
    next_line(process)
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 0


def test_named_pipe(shd, start, tmp_path):
    os.mkfifo(tmp_path / "sensor")
    process = start(shd, "stream", tmp_path / "sensor")
    (tmp_path / "sensor").write_text("".join(STEP_ROWS))
    assert next_line(process) == stream(shd, STEP_ROWS)
    assert process.wait(60) == 0


def test_a_row_without_values_gets_one_note(shd, tmp_path):
    path = tmp_path / "x.csv"
    path.write_text(",,,\n".join(STEP_ROWS))
    assert run(shd, "stream", path).stdout == stream(shd, STEP_ROWS)
    for command in ("run", "stream"):
        assert run(shd, command, path).stderr.count("line 2: rows without values") == 1


def test_text_without_a_row_is_refused(shd):
    refusal(shd, "stream", input="[[[[", naming=["no row holds numbers"])


def test_late_events_are_counted(shd):
    rows = [HEADER, *EVENT_ROWS[:900], *EVENT_ROWS[:3], *EVENT_ROWS[900:]]
    result = run(shd, "stream", input="".join(rows))
    assert result.stdout == stream(shd, [HEADER, *EVENT_ROWS])
    assert "line 902: dropped a late event" in result.stderr
    assert "3 late events" in result.stderr


@pytest.mark.parametrize(
    ("row", "cause"),
    [("700,5", "x is 700"), ("1,0.5", "microseconds"), (f"1,{17 * 10**14}", "origin")],
)
def test_a_bad_row_saves_the_state_of_the_row_before(shd, row, cause, tmp_path):
    state, good, text = tmp_path / "state", tmp_path / "good", f"{HEADER}1,1\n2,9000\n"
    stream(shd, [text], "--save-state", good)
    refusal(shd, "stream", "--save-state", state, input=f"{text}{row}\n", naming=["line 4", cause])
    assert state.read_bytes() == good.read_bytes()
    state.unlink()
    (tmp_path / "x.csv").write_text(f"{text}{row}\n")
    refusal(shd, "stream", tmp_path / "x.csv", "--save-state", state, naming=[cause])
    assert state.read_bytes() == good.read_bytes()


def test_an_error_before_any_row_leaves_an_older_state(shd, tmp_path):
    state = tmp_path / "state"
    state.write_text("older")
    refusal(shd, "stream", tmp_path / "missing.csv", "--save-state", state, naming=["missing.csv"])
    assert state.read_text() == "older"


def test_an_overflow_saves_the_state_of_the_row_before(tmp_path):
    body = """%y = snn.lif "n" %x decay(1.0) threshold(1.0) fire(multi) reset(subtract, immediate)
        : <1 x f32> -> <1 x counts>"""
    program = compile_beside(write_model(tmp_path, "1 x f32", "1 x counts", body))
    state, good, rows = tmp_path / "state", tmp_path / "good", "0.7\n" * 300
    stream(program, [rows], "--window", 999, "--save-state", good)
    saving = ["--window", 999, "--save-state", state]
    refusal(program, "stream", *saving, input=f"{rows}1000\n", naming=["255 spikes"])
    assert state.read_bytes() == good.read_bytes()


def test_bad_states(shd, compiled, tmp_path):
    state = tmp_path / "state"
    stream(shd, [HEADER, *EVENT_ROWS[:10]], "--save-state", state)
    load = ["stream", "--load-state", state]
    refusal(shd, *load, input=STEP_ROWS[0], naming=["among events"])
    refusal(compiled(MODELS / "pass_through.mlir"), *load, input="", naming=[state])
    whole = state.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at:][1:] for at in (0, 99, -1, -10, -18)]
    for damaged in [whole[:50], whole[:-1], *flipped]:
        state.write_bytes(damaged)
        refusal(shd, *load, input="", naming=[state])


def test_bench_times_single_steps(shd):
    timing = run_json(shd, "bench", "--stream")
    assert (timing["device"], timing["threads"], timing["batch"]) == ("cpu", 1, 1)
    assert 0 < timing["step_p50_seconds"] <= timing["step_p99_seconds"]
