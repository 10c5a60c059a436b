"""Every format of events gives the raster of the binning's formula, or a clear error."""

import numpy as np
import pytest
from cases import SHD_MODEL
from events import TONIC, random_events, raster, save_archive, save_csv, save_nmnist, write_echo
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, run_json, snncc

# A step that is no whole number of microseconds, and a sensor that is no multiple of the input.
BINNING = "step=0.00390625,steps=20,channels=34x30,clip=3"
EVENTS = random_events(3000, 90_000, 34, 30)


def expected(*samples, steps=20, clip=3):
    return np.stack(
        [raster(events, 3906250, steps, (2, 4, 6), (34, 30), clip) for events in samples]
    )


def at(*events):
    """Takes (x, y, t, p)."""
    return np.array(list(events), TONIC)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_echo(tmp_path_factory.mktemp("camera"), "2x4x6 x counts")


@pytest.fixture(scope="module")
def camera(compiled, model):
    return compiled(model, "--binning", BINNING)


def save_records(dtype):
    def save(path, events):
        records = np.zeros(len(events), dtype)
        for name in "txyp":
            records[name] = events[name]
        np.save(path, records)

    return save


def save_signed(path, events):
    records = events.astype([("x", "u1"), ("y", "u1"), ("t", "u4"), ("p", "i1")])
    records["p"] = 2 * records["p"] - 1
    np.save(path, records)


def save_renamed(names):
    dtype = [(name, TONIC[index]) for index, name in enumerate(names)]
    return lambda path, events: np.save(path, events.view(dtype))


FORMATS = {
    "tonic.npy": np.save,
    "signed_polarity.npy": save_signed,
    "unaligned.npy": save_records([("p", "u1"), ("t", "<u8"), ("y", "<i4"), ("x", "<u2")]),
    "padded.npy": save_records(np.dtype(TONIC.descr, align=True)),
    "big_endian.npy": save_records([("t", ">i8"), ("x", ">u2"), ("y", ">f2"), ("p", ">i4")]),
    "floats.npy": save_records([("t", "f8"), ("x", "f4"), ("y", "f4"), ("p", "f4")]),
    "more_fields.npy": save_records([("id", "U3"), ("v", "f4", (2,)), *TONIC.descr]),
    "long_names.npy": save_renamed(["x", "y", "Timestamp", "polarity"]),
    "short_names.npy": save_renamed(["X", "Y", "ts", "pol"]),
    "titles.npy": save_renamed(["x", "y", ("t", "clock"), ("p", "on")]),
    "records.npz": np.savez_compressed,
    "stored.npz": lambda path, events: save_archive(path, [events]),
    "deflated.npz": lambda path, events: save_archive(path, [events], save=np.savez_compressed),
    "no_offsets.npz": lambda path, events: np.savez(path, **{n: events[n] for n in "txyp"}),
    "events.csv": save_csv,
    "reordered.CSV": lambda path, events: save_csv(path, events, "xypt"),
    "nmnist.BIN": save_nmnist,
}


@pytest.mark.parametrize("name", FORMATS)
def test_format(camera, name, tmp_path):
    shuffled = np.random.default_rng(1).permutation(EVENTS)
    for events in (EVENTS, shuffled, EVENTS[:1], EVENTS[:0]):
        FORMATS[name](tmp_path / name, events)
        assert_same_bytes(infer(camera, tmp_path / name), expected(events))
        assert_same_bytes(infer(camera, tmp_path / name, "--chunk", 7), expected(events))


@pytest.mark.parametrize("places", [(0, 1), (0, -1), (10, 11), (10, -10), (-2, -1)])
def test_a_few_events_out_of_order(camera, places, tmp_path):
    events = np.sort(EVENTS, order="t")
    events[list(places)] = events[list(places[::-1])]
    np.save(tmp_path / "x.npy", events)
    assert_same_bytes(infer(camera, tmp_path / "x.npy", "--chunk", 3), expected(events))


def test_every_command_takes_events(camera, model, tmp_path):
    samples = [EVENTS, EVENTS[:0], EVENTS[::-3]]
    path = tmp_path / "x.npz"
    save_archive(path, samples)
    np.save(tmp_path / "y.npy", expected(*samples))
    assert_same_bytes(reference(model, path, "--binning", BINNING), expected(*samples))
    assert run_json(camera, "compare", path, tmp_path / "y.npy")["samples_matching"] == 3
    assert run_json(camera, "bench", path)["steps"] == 20
    swapped = infer(camera, path, "--layout", "tbf", "--batch", 2, "--chunk", 3)
    assert_same_bytes(swapped.swapaxes(0, 1), expected(*samples))


def test_folder_is_read_in_name_order(camera, tmp_path):
    samples = [EVENTS[start::4] for start in range(4)] + [EVENTS[:0]]
    save_nmnist(tmp_path / "c.bin", samples[4])
    save_csv(tmp_path / "B.csv", samples[2])
    save_archive(tmp_path / "a.npz", [samples[3]])
    np.save(tmp_path / "9.npy", samples[1])
    save_nmnist(tmp_path / "10.bin", samples[0])
    (tmp_path / "._10.bin").write_text("macOS leaves these")
    (tmp_path / "README").write_text("no sample")
    assert_same_bytes(infer(camera, tmp_path), expected(*samples))
    assert_same_bytes(infer(camera, tmp_path, "--samples", "1:3"), expected(*samples[1:3]))
    assert "'README'" in run(camera, "run", tmp_path).stderr
    np.save(tmp_path / "dense.npy", expected(EVENTS))
    refusal(camera, "run", tmp_path, naming=["dense.npy", "one sample of events"])


def test_empty_folder(camera, tmp_path):
    (tmp_path / "0").mkdir()
    refusal(camera, "run", tmp_path, naming=[tmp_path, "no .npy"])


@pytest.mark.parametrize("chunk", [20, 6])
def test_bins_start_at_zero_and_the_end_is_cut_off(camera, chunk, tmp_path):
    times = [31249, 31250, 78124, 78125, 2**63 - 1]
    np.save(tmp_path / "x.npy", at(*[(0, 0, t, 0) for t in times]))
    result = run(camera, "run", tmp_path / "x.npy", "-o", tmp_path / "y.npy", "--chunk", chunk)
    assert np.flatnonzero(np.load(tmp_path / "y.npy").sum(axis=(0, 2, 3, 4))).tolist() == [7, 8, 19]
    assert "cut off 2 events" in result.stderr


def test_nmnist_clock_wraps_as_tonic_reads_it(camera, tmp_path):
    save_nmnist(tmp_path / "x.bin", at((1, 2, 8000, 1), (0, 240, 0, 0), (3, 4, 100, 0)))
    assert_same_bytes(
        infer(camera, tmp_path / "x.bin"), expected(at((1, 2, 8000, 1), (3, 4, 8292, 0)))
    )


def test_keys_that_are_left_out(compiled, model, tmp_path):
    program = compiled(model)
    samples = [at(*[(5, 3, 10, 1)] * 300), at((0, 0, 2500, 0))]
    save_archive(tmp_path / "x.npz", samples)
    refusal(program, "run", tmp_path / "x.npz", naming=["x.npz", "no binning", "--binning"])
    refusal(program, "run", tmp_path / "x.npz", "--binning", "steps=3", naming=["no step"])
    whole = np.stack([raster(events, 10**6, 3, (2, 4, 6), (6, 4), 255) for events in samples])
    options = ["--binning", "step=1e-3"]
    assert_same_bytes(infer(program, tmp_path / "x.npz", *options), whole)
    assert_same_bytes(infer(program, tmp_path / "x.npz", *options, "--samples", ":1"), whole[:1])
    assert "clipped to 255" in run(program, "run", tmp_path / "x.npz", *options).stderr


@pytest.mark.parametrize(
    ("frame", "channels", "fold"),
    [
        ("48 x f32", "6x4", lambda counts: counts.reshape(20, 48)),
        ("24 x counts", "6x4", lambda counts: counts.sum(axis=1).reshape(20, 24)),
        ("4x6 x counts", "6x4", lambda counts: counts.sum(axis=1)),
        ("1x4x6 x counts", "6x4", lambda counts: counts.sum(axis=1, keepdims=True)),
    ],
)
def test_other_shapes_of_input(frame, channels, fold, tmp_path):
    events = random_events(500, 20_000, 6, 4)
    np.save(tmp_path / "x.npy", events)
    binning = f"step=0.001,steps=20,channels={channels}"
    output = reference(write_echo(tmp_path, frame), tmp_path / "x.npy", "--binning", binning)
    assert_same_bytes(output[0], fold(raster(events, 10**6, 20, (2, 4, 6), (6, 4), 255)))


def test_shd_bins_as_spyx_does(shd, tmp_path):
    audio = random_events(9000, 900_000, 700)
    audio["t"] += 100_000
    records = np.ones(len(audio), [("t", int), ("x", int), ("p", int)])
    records["t"], records["x"] = audio["t"], audio["x"]
    np.save(tmp_path / "x.npy", records)
    dense = raster(audio, 3906250, 256, (128,), (700, 1), 1)
    assert_same_bytes(infer(shd, tmp_path / "x.npy"), infer(shd, dense))


def test_labels_are_scored_and_follow_the_range(shd, tmp_path):
    samples = [random_events(6000, 10**6, 350 - 70 * seed, seed=seed) for seed in range(4)]
    save_archive(tmp_path / "x.npz", samples, "tx")
    labels = run_json(shd, "run", tmp_path / "x.npz")["classes"]
    labels[0] = (labels[0] + 1) % 20
    save_archive(tmp_path / "x.npz", samples, "tx", labels=labels)
    assert run_json(shd, "run", tmp_path / "x.npz")["accuracy"] == 0.75
    assert run_json(shd, "run", tmp_path / "x.npz", "--samples", "1:")["accuracy"] == 1


@pytest.mark.parametrize(
    ("event", "cause"),
    [((34, 0, 5, 0), "x is 34"), ((0, -1, 5, 0), "y is -1"), ((0, 0, -5, 0), "t is -5")],
)
def test_event_off_the_sensor(camera, event, cause, tmp_path):
    save_archive(tmp_path / "x.npz", [EVENTS, EVENTS, np.append(EVENTS[:300], at(event))])
    naming = ["x.npz", "sample 2, event 300", cause]
    refusal(camera, "run", tmp_path / "x.npz", "--samples", "1:", naming=naming)
    refusal(camera, "run", tmp_path / "x.npz", "--chunk", 3, naming=naming)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"offsets": [0, 2]}, "offsets must rise"),
        ({"offsets": [0, 5, 3]}, "offsets must rise"),
        ({"offsets": [1, 3]}, "offsets must rise"),
        ({"offsets": [0]}, "no samples"),
        ({"x": [1, 2]}, "x has 2 values"),
        ({"x": [[1, 2, 3]]}, "one axis"),
        ({"t": [0, 0.25, 1]}, "t[1] is 0.25"),
        ({"t": np.array([0, 1, 2**63], np.uint64)}, "t[2]"),
        ({"p": [0, 1, 2]}, "p is 2"),
        ({"y": None}, "no y"),
        ({"p": None}, "no polarity"),
        ({"t": None, "ts": [0, 1, 2], "time": [0, 1, 2]}, "t twice"),
        ({"sample": [0, 0, 1]}, "one sample"),
        ({"labels": [0, 1]}, "no offsets"),
    ],
)
def test_bad_archive(camera, changes, cause, tmp_path):
    arrays = {"t": [0, 1, 2], "x": [0, 1, 2], "y": [0, 1, 2], "p": [0, 1, 0], **changes}
    np.savez(tmp_path / "x.npz", **{k: v for k, v in arrays.items() if v is not None})
    refusal(camera, "run", tmp_path / "x.npz", naming=["x.npz", cause])


def test_bad_files(camera, tmp_path):
    np.save(tmp_path / "x.npy", np.zeros(3, [("when", int), ("x", int)]))
    refusal(camera, "run", tmp_path / "x.npy", naming=["x.npy", "'when'", "t and x"])
    np.save(tmp_path / "x.npy", EVENTS)
    refusal(camera, "run", tmp_path / "x.npy", "--packed", "time", naming=["x.npy", "--packed"])
    (tmp_path / "x.bin").write_bytes(bytes(12))
    refusal(camera, "run", tmp_path / "x.bin", naming=["x.bin", "cut short"])


@pytest.mark.parametrize(
    ("binning", "cause"),
    [("clip=2", "holds 0 to 1"), ("channels=34x34", "does not fit"), ("dt=1", "unknown key")],
)
def test_binning_that_does_not_fit_the_model(binning, cause, tmp_path):
    refusal(SNNCC, SHD_MODEL, "-o", tmp_path / "shd", "--binning", binning, naming=[cause])


def test_option_overrides_key_by_key(compiled, tmp_path):
    binning = "steps=9,step=1e-9,origin=-2,unit=ns"
    snncc(SHD_MODEL, "--binning", binning, "--emit", "mlir", "-o", tmp_path / "x.mlir")
    stated = "<step = 0.000000001, steps = 9, channels = 700, clip = 1, origin = -2, unit = ns>"
    assert stated in (tmp_path / "x.mlir").read_text()
    np.save(tmp_path / "x.npy", at((699, 0, 0, 0)))
    program = compiled(tmp_path / "x.mlir")
    assert infer(program, tmp_path / "x.npy").shape == (1, 9, 20)
    described = run_json(program, "info")["binning"]
    assert (described["origin"], described["unit"], described["polarity"]) == (-2, "ns", None)


@pytest.fixture(scope="module")
def reals(compiled, tmp_path_factory):
    model = write_echo(tmp_path_factory.mktemp("reals"), "3 x f32")
    return compiled(model, "--binning", "step=0.002,steps=2")


@pytest.mark.parametrize(
    ("keys", "sums"),
    [
        ("polarity=merge", [1, 4, 0]),
        ("polarity=signed", [1, -2, 0]),
        ("polarity=signed,clip=1", [1, -1, 0]),
    ],
)
def test_both_polarities_for_one_real_plane(reals, keys, sums, tmp_path):
    path, text = tmp_path / "x.csv", "t,x,p\n5,0,1\n6,1,0\n7,1,-1\n8,1,0\n9,1,1\n"
    path.write_text(text)
    refusal(reals, "run", path, naming=["polarity=merge", "polarity=signed"])
    refusal(reals, "stream", input=text, naming=["line 3", "polarity=merge", "polarity=signed"])
    for chunk in (1, 2):
        assert infer(reals, path, "--binning", keys, "--chunk", chunk).sum(axis=1).tolist() == [
            sums
        ]
    assert run_json(reals, "stream", "--binning", keys, input=text)["readout"] == sums
    state, (head, *rest) = tmp_path / "state", text.rpartition("9,1,1")
    run(reals, "stream", "--binning", keys, "--save-state", state, input=head)
    resumed = run_json(
        reals, "stream", "--binning", keys, "--load-state", state, input="".join(rest)
    )
    assert resumed["readout"] == sums
    if "signed" in keys:
        refusal(reals, "stream", "--load-state", state, input="", naming=["polarity=signed"])


def test_the_key_polarity_must_fit(reals, camera, tmp_path):
    path = tmp_path / "x.csv"
    path.write_text("t,x,on\n5,0,0\n6,1,0\n")
    assert infer(reals, path).sum() == 2
    refusal(camera, "run", path, "--binning", "polarity=merge", naming=["one plane"])
    path.write_text("t,x\n5,0\n")
    refusal(reals, "run", path, "--binning", "polarity=signed", naming=["no polarity"])
    refusal(SNNCC, SHD_MODEL, "--explain", "--binning", "polarity=signed", naming=["real input"])
