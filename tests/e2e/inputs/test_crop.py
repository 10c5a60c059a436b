"""A crop gives what a sensor of just that rectangle would give, wherever the binning is stated."""

import numpy as np
import pytest
from ear import readouts_of
from events import csv_rows, random_events, raster, save_archive, write_echo
from handwritten import compile_beside
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, run_json, snncc

SHAPE, STEPS = (2, 4, 6), 20
CROP = "crop=18x10+7+3"
EVENTS = random_events(6000, 20_000, 40, 30)
EVENTS[0] = (0, 0, 0, False)


def within_crop(events):
    kept = events[np.isin(events["x"], range(7, 25)) & np.isin(events["y"], range(3, 13))].copy()
    kept["x"] -= 7
    kept["y"] -= 3
    return kept


def expected(events=EVENTS):
    return raster(within_crop(events), 1_000_000, STEPS, SHAPE, (18, 10), 255)[None]


def text_of(events):
    return "t,x,y,p\n" + "".join(csv_rows(events))


def streamed(program, *arguments, **options):
    result = run(program, "stream", *arguments, "--window", 1, "--json", **options)
    return readouts_of(result).reshape(1, -1, *SHAPE)


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    binning = "binning<step = 0.001, steps = 20, crop = 18x10+7+3>"
    return compile_beside(write_echo(tmp_path_factory.mktemp("crop"), "2x4x6 x counts", binning))


@pytest.fixture
def stored(tmp_path):
    np.save(tmp_path / "x.npy", EVENTS)
    return tmp_path / "x.npy"


@pytest.mark.parametrize("keys", ["clip=255", "channels=40x30", "origin=first"])
def test_every_command_keeps_the_rectangle(echo, stored, keys):
    binning = ["--binning", keys]
    assert expected().sum() > 500
    assert_same_bytes(infer(echo, stored, *binning), expected())
    assert_same_bytes(infer(echo, stored, *binning, "--chunk", 3), expected())
    assert_same_bytes(reference(echo.with_suffix(".mlir"), stored, *binning), expected())
    assert_same_bytes(streamed(echo, stored, *binning), expected())
    assert_same_bytes(streamed(echo, *binning, input=text_of(EVENTS)), expected())


def test_a_cropped_event_still_starts_the_clock(echo, tmp_path):
    events = EVENTS[(EVENTS["t"] == 0) & (EVENTS["x"] == 0) | (EVENTS["t"] > 2500)]
    later, first = events.copy(), ["--binning", "origin=first"]
    later["t"] += 777_777
    np.save(tmp_path / "x.npy", later)
    assert_same_bytes(infer(echo, tmp_path / "x.npy", *first), expected(events))
    assert_same_bytes(streamed(echo, *first, input=text_of(later)), expected(events))


def test_a_saved_state_goes_on_with_the_crop(echo, tmp_path):
    state = tmp_path / "state"
    before = streamed(echo, "--save-state", state, input=text_of(EVENTS[:3100]))
    after = streamed(echo, "--load-state", state, input=text_of(EVENTS[3100:]))
    assert_same_bytes(np.concatenate([before, after], axis=1), expected())


def test_weights_and_info_carry_it(echo, stored, tmp_path):
    assert run_json(echo, "info")["binning"]["crop"] == "18x10+7+3"
    assert CROP in run(echo, "info").stdout
    moved, weights = ["--binning", "crop=6x4+1+2"], ["--weights", tmp_path / "new.snnw"]
    snncc(echo.with_suffix(".mlir"), *moved, "--emit", "weights", "-o", weights[1])
    assert run_json(echo, "info", *weights)["binning"]["crop"] == "6x4+1+2"
    assert "crop=6x4+1+2" in run(echo, "run", stored, *weights).stderr
    assert_same_bytes(infer(echo, stored, *weights), infer(echo, stored, *moved))
    assert not np.array_equal(infer(echo, stored, *weights), expected())


def test_it_must_lie_on_the_sensor(echo, stored, tmp_path):
    refusal(echo, "run", stored, "--binning", "channels=24x30", naming=[CROP, "24x30"])
    model, narrow = echo.with_suffix(".mlir"), ["--binning", "channels=40x12"]
    refusal(SNNCC, model, *narrow, "-o", tmp_path / "net", naming=[CROP, "40x12"])
    save_archive(tmp_path / "x.npz", [EVENTS[:1]], sensor=[20, 30])
    refusal(echo, "run", tmp_path / "x.npz", naming=["x.npz", CROP, "20x30"])


def test_events_off_the_sensor_are_still_errors(echo, stored):
    binning = ["--binning", "channels=39x30"]
    refusal(echo, "run", stored, *binning, naming=["x is 39", "0 to 38"])
    result = run(echo, "stream", *binning, input=text_of(EVENTS), status=2)
    assert "x is 39" in result.stderr
    refusal(echo, "stream", input="t,x,y,p\n0,-1,5,0\n", naming=["x is -1"])


@pytest.mark.parametrize("text", ["18x10", "18x10+1", "0x4+0+0", "4x4+-1+0", "4x4+1+2+3", "4+0+0"])
def test_its_syntax(echo, stored, text):
    refusal(echo, "run", stored, "--binning", f"crop={text}", naming=["WIDTHxHEIGHT+X+Y", text])


@pytest.mark.parametrize("chunk", [[], ["--chunk", 7]])
def test_cropped_events_do_not_count_toward_one_percent(echo, chunk, tmp_path):
    path, events = tmp_path / "x.npy", random_events(1000, 40_000, 5, 30)
    events[100] = (10, 5, events["t"][100], True)
    np.save(path, events)
    assert infer(echo, path, *chunk).sum() == 1
    assert not run(echo, "run", path, *chunk).stderr

    events["x"][events["t"] >= 20_000] = 10
    events["y"] = 5
    np.save(path, events)
    refusal(echo, "run", path, *chunk, naming=["keeps 1 of", "within the crop", "origin"])


def test_nor_are_they_late(echo):
    events = EVENTS.copy()
    is_stale = (events["x"] > 30) & (events["t"] > 3000) & (events["t"] < 19_000)
    events["t"][is_stale] -= 2000
    assert is_stale.sum() > 500
    assert not run(echo, "stream", input=text_of(events)).stderr
    assert_same_bytes(streamed(echo, input=text_of(events)), expected())


def test_a_flat_input_takes_the_crops_pixels(stored, tmp_path):
    model = write_echo(tmp_path, "360 x counts", "binning<step = 0.001, steps = 20>")
    images = raster(within_crop(EVENTS), 1_000_000, STEPS, (2, 10, 18), (18, 10), 255)
    assert_same_bytes(reference(model, stored, "--binning", CROP), images.reshape(1, STEPS, 360))
    unfit = ["--binning", "crop=18x11+0+0", "-o", tmp_path / "y.npy"]
    refusal(SNNCC, "reference", model, stored, *unfit, naming=["crop=18x11+0+0", "[360]"])
