"""What a camera's file adds to a binning, and that its conversion gives the same steps."""

import json

import numpy as np
import pytest
from camera_files import FILES, dat, evt2, evt3
from ear import readouts_of
from events import random_events, raster, save_archive, write_echo
from handwritten import compile_beside
from hdf5_recordings import write_dsec
from peak_memory import peak_resident_bytes
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, snncc

SHAPE, SENSOR, STEPS = (2, 4, 6), (240, 180), 30
START = 5_000_123
EVENTS = random_events(5000, 30_000, *SENSOR)
EVENTS["t"][[0, -1]] = 0, 29_999


def since_start(events):
    later = events.copy()
    later["t"] += START
    return later


def expected(events=EVENTS, sensor=SENSOR, steps=STEPS):
    return raster(events, 1_000_000, steps, SHAPE, sensor, 255)[None]


def record(path, events=EVENTS, sensor=SENSOR, encode=evt3):
    path.write_bytes(encode(since_start(events), *sensor))
    return path


def converted(source):
    snncc("convert", source, "-o", source.with_suffix(".npz"))
    return source.with_suffix(".npz")


def streamed(program, path, *options):
    result = run(program, "stream", path, *options, "--window", 1, "--json")
    return readouts_of(result).reshape(1, -1, *SHAPE)


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("camera")
    return compile_beside(write_echo(folder, "2x4x6 x counts", "binning<step = 0.001>"))


@pytest.mark.parametrize("name", FILES)
def test_the_header_gives_the_sensor_and_the_first_event_the_origin(echo, name, tmp_path):
    source = record(tmp_path / name, encode=FILES[name])
    archive = np.load(converted(source))
    assert (archive["origin"].item(), archive["sensor"].tolist()) == (START, [*SENSOR])
    for field in "txyp":
        assert np.array_equal(archive[field], EVENTS[field])
    for path in (source, source.with_suffix(".npz")):
        assert_same_bytes(infer(echo, path), expected())
        assert not run(echo, "run", path).stderr


def test_every_command_reads_it(echo, tmp_path):
    source = record(tmp_path / "x.raw")
    assert_same_bytes(reference(echo.with_suffix(".mlir"), source), expected())
    assert_same_bytes(streamed(echo, source), expected())
    np.save(tmp_path / "y.npy", expected())
    run(echo, "compare", source, tmp_path / "y.npy")
    assert json.loads(run(echo, "bench", source, "--json").stdout)["steps"] == STEPS


def test_a_conflict_names_both_sizes(echo, tmp_path):
    source = record(tmp_path / "x.raw")
    for path in (source, converted(source)):
        for command in ("run", "stream"):
            wrong = ["--binning", "channels=346x260"]
            refusal(echo, command, path, *wrong, naming=[path, "240x180", "346x260"])
        assert_same_bytes(infer(echo, path, "--binning", "channels=240x180"), expected())


def test_a_file_without_a_size_takes_the_binnings(echo, tmp_path):
    source = record(tmp_path / "x.dat", sensor=(), encode=dat)
    assert "sensor" not in np.load(converted(source))
    refusal(echo, "run", source, naming=["channels"])
    assert_same_bytes(infer(echo, source, "--binning", "channels=240x180"), expected())


def test_the_format_vouches_for_the_times(echo, tmp_path):
    source = record(tmp_path / "x.raw")
    for path in (source, converted(source)):
        assert infer(echo, path, "--binning", "steps=10000").sum() == len(EVENTS)
        assert "cut off" in run(echo, "run", path, "--binning", "step=1e-6,steps=100").stderr
        assert_same_bytes(infer(echo, path, "--binning", "unit=ms"), expected())
    earlier = infer(echo, source, "--binning", f"origin={START - 2000}")
    assert_same_bytes(earlier[:, 2:], expected())


@pytest.mark.parametrize("most_back", [3, 2500])
@pytest.mark.parametrize("keys", ["clip=255", "crop=120x90+60+45"])
def test_a_clock_that_steps_back(echo, most_back, keys, tmp_path):
    """The earliest event is not the first one stored, and the crop drops both."""
    events = EVENTS.copy()
    events["t"] -= np.random.default_rng(1).integers(0, most_back + 1, len(events))
    events["t"][:2], events["x"][:2] = (0, -most_back), 0
    source = record(tmp_path / "x.raw", events)
    events["t"] += most_back
    np.save(tmp_path / "sorted.npy", np.sort(events, order="t"))
    wanted = infer(echo, tmp_path / "sorted.npy", "--binning", f"channels=240x180,{keys}")
    for path in (source, converted(source)):
        assert_same_bytes(infer(echo, path, "--binning", keys, "--chunk", 1), wanted)
        assert_same_bytes(infer(echo, path, "--binning", keys), wanted)
        assert_same_bytes(streamed(echo, path, "--binning", keys), wanted)


def test_each_file_of_a_folder_has_its_own_header(echo, tmp_path):
    folder, small = tmp_path / "set", random_events(900, 9000, 12, 8)
    small["t"][0] = 0
    folder.mkdir()
    record(folder / "a.raw")
    record(folder / "b.dat", small, (12, 8), dat)
    save_archive(folder / "c.npz", [small], sensor=[12, 8])
    wanted = np.concatenate([expected(), expected(small, (12, 8)), expected(small, (12, 8))])
    assert_same_bytes(infer(echo, folder), wanted)

    with (folder / "b.dat").open("ab") as file:
        file.write(b"\1")
    (note,) = run(echo, "run", folder).stderr.splitlines()
    assert "b.dat" in note


def test_a_file_that_is_cut_short_gets_one_note(echo, tmp_path):
    source = record(tmp_path / "x.raw")
    source.write_bytes(source.read_bytes() + b"\1")
    for command in (
        [echo, "run"],
        [echo, "run", "--binning", "origin=zero"],
        [echo, "stream"],
        [SNNCC, "convert", "-o", tmp_path / "x.npz"],
    ):
        (note,) = run(*command, source).stderr.splitlines()
        assert "note: " in note
        assert "incomplete" in note


def test_a_short_recording_beside_other_events_is_not_doubted(echo, tmp_path):
    brief = EVENTS.copy()
    brief["t"] //= 1000
    record(tmp_path / "a.raw", brief)
    save_archive(tmp_path / "b.npz", [brief[:1]], sensor=list(SENSOR))
    assert infer(echo, tmp_path, "--binning", f"steps={STEPS}")[1].sum() == 1


@pytest.mark.parametrize("value", ["DAVIS240", [240, 180, 2]])
@pytest.mark.parametrize("name", ["sensor", "origin"])
def test_other_arrays_of_those_names_are_passed_over(echo, name, value, tmp_path):
    options = ("--binning", "channels={}x{},origin=first".format(*SENSOR))
    save_archive(tmp_path / "x.npz", [EVENTS], **{name: value})
    assert_same_bytes(infer(echo, tmp_path / "x.npz", *options), expected())
    assert name in run(echo, "run", tmp_path / "x.npz", *options).stderr


@pytest.mark.parametrize("sensor", [[0, 180], [240.5, 180], [2**40, 1]])
def test_a_sensor_that_is_no_size(echo, sensor, tmp_path):
    save_archive(tmp_path / "x.npz", [EVENTS], sensor=sensor)
    refusal(echo, "run", tmp_path / "x.npz", naming=["x.npz", "sensor"])


def test_ten_times_the_recording_takes_no_more_memory(echo, tmp_path):
    def peaks(count):
        events = random_events(count, count // 10, *SENSOR)
        write_dsec(tmp_path / "x.h5", events)
        record(tmp_path / "2.raw", events, encode=evt2)
        events["t"][::2] -= 300
        source = record(tmp_path / "3.raw", events)
        commands = [
            [echo, "run", tmp_path / "2.raw"],
            [echo, "run", source],
            [echo, "stream", source],
            [SNNCC, "convert", source, "-o", "/dev/null"],
            [SNNCC, "convert", tmp_path / "x.h5", "-o", "/dev/null"],
        ]
        return np.array([peak_resident_bytes(*command) for command in commands])

    # The longer files have 20 MB or more, and their events would take 160 MB.
    assert (peaks(5_000_000) - peaks(500_000)).max() < 4 << 20
