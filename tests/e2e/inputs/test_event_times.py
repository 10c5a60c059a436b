"""Times in any unit and from any clock give the right answer, or an error that names the cure."""

import subprocess
import time

import ear
import numpy as np
import pytest
from ear import SAMPLE, SAMPLES, lines_of, piped, readouts_of, retimed
from events import save_archive
from programs import assert_same_bytes, infer, reference, refusal, run

PLAYED = ear.played(SAMPLES)
KEYS = ["origin", "unit"]
EPOCH = 1_700_000_000

RETIMINGS = {
    "unit=ms": lambda t: t // 1000,
    "unit=ns": lambda t: t * 1000 + 400_000,
    "origin=first": lambda t: t + 987_654_321,
    f"origin={EPOCH}000000": lambda t: t + EPOCH * 10**6,
    "origin=-5000": lambda t: t - 5000,
    "unit=s": lambda t: np.float32(t / 1e6),
    "unit=ms,origin=0": lambda t: t / 1000 + 0.125,
    "unit=s,origin=first": lambda t: t / 1e6 + EPOCH,
    "unit=ns,origin=first": lambda t: t * 1000 + EPOCH * 10**9,
    "origin=first,unit=us": lambda t: (t + 2**32 - 100_000) % 2**32,
}


@pytest.mark.parametrize("keys", RETIMINGS)
def test_times_that_need_a_key(listener, heard, keys, tmp_path):
    path, binning = tmp_path / "x.npz", ["--binning", keys]
    save_archive(path, [retimed(events, RETIMINGS[keys]) for events in SAMPLES], "tx")
    refusal(listener, "run", path, naming=["x.npz", "unit"])
    assert_same_bytes(infer(listener, path, *binning, "--readout", "sum"), heard)
    assert_same_bytes(infer(listener, path, *binning, "--readout", "sum", "--chunk", 50), heard)
    exact = ["--exact", "--readout", "sum", "--binning", f"{ear.BINNING},{keys}"]
    assert_same_bytes(reference(listener.with_suffix(".mlir"), path, *exact), heard)

    played = retimed(PLAYED, RETIMINGS[keys])
    refusal(listener, "stream", "--window", 40, input=ear.text_of(played), naming=["unit"])
    assert_same_bytes(readouts_of(piped(listener, played, *binning)), heard)
    np.save(tmp_path / "x.npy", played)
    assert_same_bytes(readouts_of(run(listener, "stream", tmp_path / "x.npy", *binning)), heard)


def at(times):
    events = np.zeros(len(times), SAMPLES[0].dtype)
    events["t"] = times
    return events


@pytest.mark.parametrize(
    ("samples", "is_taken"),
    [
        ([at([5000] + [SAMPLE] * 99)], True),
        ([at([5000] + [SAMPLE] * 100)], False),
        ([SAMPLES[0], at([SAMPLE])], False),
        ([at([]), SAMPLES[0]], True),
        ([at([9] * 100)], False),
        ([at([9] * 99)] * 2, True),
        ([at([9] * 99), at([]), at([9] * 100)], False),
        ([at([9] * 100 + [4000])], True),
        ([at([9] * 100), SAMPLES[0]], True),
    ],
)
def test_samples_on_either_side_of_each_rule(listener, samples, is_taken, tmp_path):
    path = tmp_path / "x.npz"
    save_archive(path, samples, "tx")
    for options in ([], ["--chunk", 9], ["--binning", "unit=us"], ["--binning", "origin=zero"]):
        if is_taken:
            run(listener, "run", path, *options)
        else:
            refusal(listener, "run", path, *options, naming=KEYS)
    run(listener, "run", path, "--binning", "origin=zero,unit=us")


def test_without_steps_a_running_clock_is_still_noticed(compiled, listener, tmp_path):
    program = compiled(listener.with_suffix(".mlir"), "--binning", "step=0.002")
    for start in (10**9, EPOCH * 10**6):
        np.save(tmp_path / "x.npy", retimed(SAMPLES[0], lambda t, start=start: t + start))
        refusal(program, "run", tmp_path / "x.npy", naming=KEYS)
        assert infer(program, tmp_path / "x.npy", "--binning", "origin=first").shape == (1, 120, 4)


def test_no_time_makes_a_command_hang(compiled, listener, tmp_path):
    events, both = at([0, 2000 * (10**8 + 2)]), ["--binning", "origin=zero,unit=us"]
    refusal(listener, "stream", *both, input=ear.text_of(events), naming=["line 3", *KEYS])
    np.save(tmp_path / "x.npy", events)
    program = compiled(listener.with_suffix(".mlir"), "--binning", "step=0.002")
    refusal(program, "run", tmp_path / "x.npy", *both, naming=KEYS)


@pytest.mark.parametrize(
    ("options", "before", "after", "last_step"),
    [
        ([], "t,x\n", "1000000,1\n", 600),
        (
            ["--binning", "step=1e-8", "--continuous", "--window", 101 * 10**6],
            "t,x\n0,1\n",
            "1000010,1\n",
            101 * 10**6,
        ),
    ],
)
def test_a_silence_that_really_passes_is_taken(listener, options, before, after, last_step):
    refusal(listener, "stream", *options, input=before + after, naming=KEYS)
    command = [str(word) for word in (listener, "stream", *options)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        # The note on this column shows that the program has started to listen.
        process.stdin.write(before.replace("t,x", "t,x,more"))
        process.stdin.flush()
        assert "'more'" in process.stderr.readline()
        time.sleep(1)
        printed, _ = process.communicate(after)
    assert process.returncode == 0
    assert f'{{"step": {last_step},' in printed.splitlines()[-1]


SLOW = ["--binning", "step=8"]


@pytest.mark.parametrize("dtype", [np.uint32, np.int32])
def test_a_clock_that_wraps(listener, heard, dtype, tmp_path):
    events = retimed(PLAYED, lambda t: (t * 4000).astype(dtype))
    assert np.count_nonzero(np.diff(events["t"].astype(np.int64)) < 0) >= 2
    whole = piped(listener, events, *SLOW)
    assert_same_bytes(readouts_of(whole), heard)

    jumbled = events[np.argsort(np.arange(len(events)) ^ 3)]
    np.save(tmp_path / "x.npy", jumbled)
    (tmp_path / "x.csv").write_text(ear.text_of(jumbled))
    for name in ("x.npy", "x.csv"):
        assert run(listener, "stream", tmp_path / name, *SLOW).stdout == whole.stdout
        assert_same_bytes(infer(listener, tmp_path / name, *SLOW, "--readout", "sum"), heard[:1])

    state = tmp_path / "state"
    for cut in (300, 700, 1500):
        head = piped(listener, events[:cut], *SLOW, "--save-state", state)
        (tmp_path / "rest.csv").write_text("".join(ear.rows_of(events[cut:])))
        tail = run(listener, "stream", tmp_path / "rest.csv", *SLOW, "--load-state", state)
        assert head.stdout + tail.stdout == whole.stdout


@pytest.mark.parametrize("order", ["shuffled", "by channel"])
def test_an_hour_in_another_order_is_no_clock_that_wraps(listener, heard, order, tmp_path):
    events = retimed(PLAYED[:600], lambda t: t * 4000)
    by_channel = np.sort(events, order=["x", "t"])
    stored = np.random.default_rng(0).permutation(events) if order == "shuffled" else by_channel
    np.save(tmp_path / "x.npy", stored)
    assert_same_bytes(readouts_of(run(listener, "stream", tmp_path / "x.npy", *SLOW)), heard[:4])


def test_a_regular_file_is_sorted(listener, heard, tmp_path):
    path = tmp_path / "x.csv"
    path.write_text(ear.text_of(PLAYED[::-1]))
    assert_same_bytes(readouts_of(run(listener, "stream", path)), heard)
    with path.open() as file:
        assert_same_bytes(readouts_of(run(listener, "stream", stdin=file)), heard)


def test_the_first_event_stays_the_origin_across_runs(listener, heard, tmp_path):
    events, state = retimed(PLAYED, lambda t: t + 10**12), tmp_path / "state"
    first = ["--binning", "origin=first"]
    head = piped(listener, events[:200], *first, "--save-state", state)
    for options in (first, []):
        tail = piped(listener, events[200:], *options, "--load-state", state)
        assert_same_bytes(np.concatenate([readouts_of(head), readouts_of(tail)]), heard)


@pytest.mark.parametrize("wild", [4 * 10**6, 4 * 10**9, 2**32 - 1])
@pytest.mark.parametrize("place", [400, 1790])
def test_a_wild_timestamp_ahead_is_an_error(listener, wild, place):
    events = PLAYED.copy()
    events["t"][place] = wild
    assert "wild timestamp" in piped(listener, events, status=2).stderr


def test_a_wild_timestamp_leaves_no_line_and_no_trace_in_the_state(listener, heard, tmp_path):
    events, state = PLAYED.copy(), tmp_path / "state"
    events["t"][400] = 4 * 10**6
    head = piped(listener, events, "--save-state", state, status=2)
    tail = piped(listener, events[401:], "--load-state", state)
    assert head.stdout + tail.stdout == piped(listener, np.delete(PLAYED, 400)).stdout


def test_a_wrong_unit_leaves_no_line_and_no_trace_in_the_state(listener, heard, tmp_path):
    events, state = retimed(PLAYED, lambda t: t // 1000), tmp_path / "state"
    refusal(listener, "stream", "--window", 1, input=ear.text_of(events), naming=KEYS)
    piped(listener, np.append(events, at([SAMPLE])), "--save-state", state, status=2)
    cured = piped(listener, events, "--load-state", state, "--binning", "unit=ms")
    assert_same_bytes(readouts_of(cured), heard)


@pytest.mark.parametrize("origin", ["zero", "first"])
def test_nanoseconds_from_time_zero(listener, origin):
    events = retimed(PLAYED, lambda t: t * 1000)
    options = ["--binning", f"origin={origin}"]
    refusal(listener, "stream", *options, input=ear.text_of(events), naming=KEYS)


@pytest.mark.parametrize("apart", [SAMPLE, 25 * SAMPLE])
def test_a_sparse_stream_is_taken(listener, apart):
    assert lines_of(piped(listener, at(np.arange(120) * apart)))


def test_a_restart_after_half_the_range_is_no_wrap(listener):
    events = np.concatenate([retimed(SAMPLES[0], lambda t: t + 3 * 10**9), SAMPLES[1]])
    assert "restarted" in piped(listener, events, "--binning", "origin=first", status=2).stderr


def test_a_wild_timestamp_behind_costs_only_itself(listener):
    events = PLAYED.copy()
    events["t"][400] = 0
    assert piped(listener, events).stdout == piped(listener, np.delete(PLAYED, 400)).stdout


@pytest.mark.parametrize(
    ("before", "after"),
    [(PLAYED, PLAYED), (PLAYED, PLAYED[::60]), (np.repeat(PLAYED, 20), PLAYED[:140])],
    ids=["dense", "sparse", "under 1% at the end"],
)
def test_a_clock_that_restarts_is_an_error(listener, before, after):
    assert "late" in piped(listener, np.concatenate([before, after]), status=2).stderr


@pytest.mark.parametrize(
    ("copies", "late", "status"), [(1, 100, 0), (1, 101, 2), (20, 300, 0), (20, 400, 2)]
)
def test_late_events_up_to_a_hundred_or_a_hundredth(listener, copies, late, status):
    events = np.repeat(PLAYED, copies)
    events = np.insert(events, -1, at([0] * late))
    result = piped(listener, events, status=status)
    assert "late events" in result.stderr
    assert status or len(lines_of(result)) == len(SAMPLES)
