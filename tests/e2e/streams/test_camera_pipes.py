"""A camera's pipe gives the lines of its file, however its bytes are cut."""

import signal

import camera_files
import numpy as np
import pytest
from handwritten import MODELS
from piping import parse_lines, stream_bytes, streaming
from programs import EXTRAS, run

# The clock of EVT3 wraps among these events.
EVENTS = camera_files.random_events(4000, 40, 30, start=2**24 - 30_000, longest_gap=40)
ENCODERS = {
    "evt2": camera_files.evt2,
    "evt3": camera_files.evt3,
    "events": camera_files.faery_records,
}
SENSOR = ["--binning", "channels=40x30"]


def counts_of(events, window=20):
    """Returns the events of each window, by the model's channel."""
    t, x, y, p = camera_files.columns(events)
    lines = (t - t[0]) // 1000 // window
    counts = np.zeros((lines.max() + 1, 2, 3, 4))
    np.add.at(counts, (lines, p, y // 10, x // 10), 1)
    return counts.reshape(len(counts), -1).tolist()


def readouts(lines):
    return [line["readout"] for line in lines]


def part(events, start, end):
    return {name: values[start:end] for name, values in events.items()}


@pytest.fixture
def program(compiled):
    return compiled(MODELS / "echo_image.mlir")


@pytest.mark.parametrize("name", ENCODERS)
def test_without_a_header(program, name, tmp_path):
    data = ENCODERS[name](EVENTS)
    lines, notes = stream_bytes(program, data, "--format", name, *SENSOR)
    assert (readouts(lines), notes) == (counts_of(EVENTS), "")
    (tmp_path / "x").write_bytes(data + b"\1")
    stored = run(program, "stream", tmp_path / "x", "--format", name, *SENSOR)
    piped, notes = stream_bytes(program, data + b"\1", "--format", name, *SENSOR)
    assert parse_lines(stored.stdout) == piped == lines
    assert "incomplete" in notes
    assert "incomplete" in stored.stderr


@pytest.mark.parametrize("options", [[], ["--hop", 7], ["--readout", "first-spike"]], ids=str)
@pytest.mark.parametrize("name", ["evt2", "evt3"])
def test_a_header_gives_the_sensor(program, name, options, tmp_path):
    path = tmp_path / "x.raw"
    path.write_bytes(ENCODERS[name](EVENTS, 40, 30))
    lines, _ = stream_bytes(program, path.read_bytes(), "--format", name, *options)
    assert lines == parse_lines(run(program, "stream", path, *options).stdout)
    with path.open("rb") as file:
        assert lines == parse_lines(run(program, "stream", *options, stdin=file).stdout)
    rows = "".join(f"{t},{x},{y},{p}\n" for t, x, y, p in zip(*EVENTS.values(), strict=True))
    as_csv = ["--binning", "channels=40x30,origin=first", *options]
    assert lines == stream_bytes(program, f"t,x,y,p\n{rows}".encode(), *as_csv)[0]


def test_a_crop_lies_on_the_sensor_of_the_header(program):
    data = camera_files.evt3(EVENTS, 80, 60)
    lines, _ = stream_bytes(program, data, "--format", "evt3", "--binning", "crop=40x30+0+0")
    assert readouts(lines) == counts_of(EVENTS)


@pytest.mark.parametrize("name", ENCODERS)
def test_lines_come_at_once_from_bytes_that_trickle(program, name):
    events = part(EVENTS, 0, 130)
    data = camera_files.evt_header(name[-1], 40, 30) if name != "events" else b""
    data += ENCODERS[name](events)
    expected = counts_of(events, window=1)
    with streaming(program, "--format", name, "--window", 1, *SENSOR) as running:
        for start in range(0, len(data), 3):
            running.send(data[start : start + 3])
        lines = [running.next_line() for _ in expected[:-1]]
        assert readouts(lines + running.finish()[0]) == expected


@pytest.mark.parametrize("name", ENCODERS)
def test_a_saved_state_joins_bytes_that_are_cut_anywhere(program, name, tmp_path):
    data = ENCODERS[name](EVENTS) if name == "events" else ENCODERS[name](EVENTS, 40, 30)
    options = ["--format", name, "--vote", 2, *(SENSOR if name == "events" else [])]
    save, load = ["--save-state", tmp_path / "state"], ["--load-state", tmp_path / "state"]
    whole, _ = stream_bytes(program, data, *options)
    for first, second in [(0, 1), (14, 1001), (1002, 1003), (len(data) - 999, len(data))]:
        lines = stream_bytes(program, data[:first], *options, *save)[0]
        lines += stream_bytes(program, data[first:second], *options, *load, *save)[0]
        lines += stream_bytes(program, data[second:], *options, *load)[0]
        assert lines == whole, (first, second)


def test_a_signal_loses_nothing_and_the_next_input_may_have_a_header(program, tmp_path):
    state, options = tmp_path / "state", ["--format", "evt3"]
    with streaming(program, *options, "--save-state", state) as running:
        running.send(camera_files.evt3(part(EVENTS, 0, 2500), 40, 30) + b"\1")
        first, _ = running.finish(signal.SIGINT)
    rest = camera_files.evt3(part(EVENTS, 2500, None), 40, 30)
    second, _ = stream_bytes(program, rest, *options, "--load-state", state)
    assert readouts(first + second) == counts_of(EVENTS)
    other = ["--format", "evt2", "--load-state", state]
    assert "--format" in stream_bytes(program, b"", *other, status=2)[1]


def test_a_bad_event_is_named_and_those_before_it_are_saved(program, tmp_path):
    events = {name: values.copy() for name, values in EVENTS.items()}
    events["x"][1500] = 40
    options, state = ["--format", "events", *SENSOR], tmp_path / "state"
    data = camera_files.faery_records(events)
    first, message = stream_bytes(program, data, *options, "--save-state", state, status=2)
    assert "event 1500: x is 40" in message
    rest = camera_files.faery_records(part(EVENTS, 1500, None))
    second, _ = stream_bytes(program, rest, *options, "--load-state", state)
    assert readouts(first + second) == counts_of(EVENTS)


def test_a_late_event_is_named(program):
    events = {name: np.insert(values, 700, values[5]) for name, values in EVENTS.items()}
    data = camera_files.faery_records(events)
    lines, notes = stream_bytes(program, data, "--format", "events", *SENSOR)
    assert readouts(lines) == counts_of(EVENTS)
    assert "event 700: dropped a late event" in notes


@pytest.mark.parametrize(
    "data",
    [*(encode(EVENTS) for encode in ENCODERS.values()), camera_files.evt3(EVENTS, 40, 30)],
    ids=[*ENCODERS, "header"],
)
def test_bytes_without_a_format_are_refused(program, data):
    lines, message = stream_bytes(program, data, status=2)
    assert not lines
    assert "--format" in message


def test_a_wild_time_among_many_events_is_left_out_of_the_saved_state(program, tmp_path):
    events = {name: values.copy() for name, values in EVENTS.items()}
    events["t"][1500] += 500_000
    options, state = ["--format", "events", *SENSOR], tmp_path / "state"
    with streaming(program, *options, "--save-state", state) as running:
        running.send(camera_files.faery_records(part(events, 0, 1450)))
        running.send(camera_files.faery_records(part(events, 1450, 1600)))
        first, message = running.finish(status=2)
    assert "wild" in message
    rest = camera_files.faery_records(part(EVENTS, 1500, None))
    second, _ = stream_bytes(program, rest, *options, "--load-state", state)
    assert readouts(first + second) == counts_of(EVENTS)


@pytest.mark.parametrize("name", ["gen3_evt2", "gen41_evt3", "pedestrians_evt3"])
def test_real_recordings(program, name):
    path = EXTRAS / f"data/cameras/{name}.raw"
    if not path.exists():
        pytest.skip(f"{path} is missing")
    options = ["--window", 1, "--binning", "step=0.0001"]
    lines, _ = stream_bytes(program, path.read_bytes(), "--format", name[-4:], *options)
    assert len(lines) > 50
    assert lines == parse_lines(run(program, "stream", path, *options).stdout)
