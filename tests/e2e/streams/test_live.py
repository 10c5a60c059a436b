"""With --live, lines come while the sensor is quiet. Unit tests check the clock's arithmetic."""

import signal

import camera_files
import numpy as np
import pytest
from handwritten import MODELS
from piping import stream_bytes, streaming

START = 3_000_000_000


def csv(events):
    return "".join(f"{t},{x},{y},{p}\n" for t, x, y, p in events).encode()


def take_until_seen(running, lines, total):
    while sum(sum(line["readout"]) for line in lines) < total:
        lines.append(running.next_line())
        assert len(lines) < 3000, "the events never showed"


def assert_no_line_is_missing(lines, window):
    assert [line["step"] for line in lines] == [window * (k + 1) for k in range(len(lines))]


@pytest.fixture
def program(compiled):
    return compiled(MODELS / "echo_image.mlir")


@pytest.mark.parametrize("name", ["csv", "evt2", "evt3", "events"])
def test_lines_come_before_between_and_after_events(program, name):
    events = [(START, 0, 0, 0), (START + 999, 1, 0, 0), (START + 7000, 2, 0, 0)]
    encoders = {"evt2": camera_files.evt2, "evt3": camera_files.evt3}
    encoders |= {"events": camera_files.faery_records, "csv": lambda e: b"t,x,y,p\n" + csv(e)}
    named = [] if name == "csv" else ["--format", name]
    with streaming(program, "--live", "--window", 1, *named) as running:
        lines = [running.next_line() for _ in range(25)]
        assert all(line["class"] is None for line in lines)
        running.send(encoders[name](events))
        take_until_seen(running, lines, 3)
        lines += [running.next_line() for _ in range(25)]
        rest, notes = running.finish(signal.SIGINT)
    assert not notes
    assert_no_line_is_missing(lines + rest, 1)
    steps, channels = np.nonzero([line["readout"] for line in lines + rest])
    assert ((steps - steps[0]).tolist(), channels.tolist()) == ([0, 0, 7], [0, 1, 2])


def test_events_that_come_after_their_steps_still_count(program):
    with streaming(program, "--live") as running:
        running.send(b"t,x,y,p\n" + csv([(START, 0, 0, 0)]))
        lines = []
        take_until_seen(running, lines, 1)
        lines.append(running.next_line())
        running.send(csv([(START + 10 * k, 1, 0, 0) for k in range(200)]))
        take_until_seen(running, lines, 201)
        rest, notes = running.finish()
    assert_no_line_is_missing(lines + rest, 20)
    assert "200 late events" in notes


def test_a_clock_that_restarts_is_still_an_error(program):
    times = [*range(10**6, 10**6 + 50_000, 500), *range(0, 100_000, 500)]
    data = camera_files.faery_records([(t, 0, 0, 0) for t in times])
    assert "late" in stream_bytes(program, data, "--live", "--format", "events", status=2)[1]


def test_a_stale_first_event_does_not_make_the_stream_deaf(program):
    data = camera_files.faery_records([(t, 0, 0, 0) for t in (10**9, *range(0, 100_000, 5000))])
    message = stream_bytes(program, data, "--live", "--format", "events", status=2)[1]
    assert "event 10: t is 45000 us" in message
    assert "the clock has gone back" in message


def test_one_time_from_before_the_start_is_dropped(program):
    data = camera_files.faery_records([(t, 0, 0, 0) for t in (10**9, 5, 10**9 + 1)])
    lines, notes = stream_bytes(program, data, "--live", "--format", "events")
    assert sum(line["readout"][0] for line in lines) == 2
    assert "event 1: dropped a late event (1 so far): t is 5 us" in notes


def test_a_resumed_stream_takes_up_another_clock(program, tmp_path):
    state, options = tmp_path / "state", ["--live", "--format", "events"]
    before, after = (camera_files.faery_records([(t, 1, 0, 0)]) for t in (START, 5))
    first, _ = stream_bytes(program, before, *options, "--save-state", state)
    second, notes = stream_bytes(program, after, *options, "--load-state", state)
    assert_no_line_is_missing(first + second, 20)
    assert (sum(line["readout"][1] for line in first + second), notes) == (2, "")
    assert (
        "--live" in stream_bytes(program, after, *options[1:], "--load-state", state, status=2)[1]
    )


def test_live_is_for_events(compiled):
    program = compiled(MODELS / "echo_sound.mlir")
    for data, options in [(b"0," * 11 + b"0\n", []), (b"", ["--format", "pcm16"])]:
        assert "leave out --live" in stream_bytes(program, data, "--live", *options, status=2)[1]
    unbinned = compiled(MODELS / "pass_through.mlir")
    assert "--binning" in stream_bytes(unbinned, b"", "--live", status=2)[1]
