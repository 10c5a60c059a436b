"""`snncc convert` on files that are laid out as SHD's. Their events are made up."""

import h5py
import numpy as np
import pytest
from programs import SNNCC, refusal, run_json, snncc


def write_spikes(path, times, units, labels, dtype=np.float16, **options):
    with h5py.File(path, "w") as file:
        for name, lists, element in [("times", times, dtype), ("units", units, np.uint16)]:
            ragged = h5py.vlen_dtype(element)
            dataset = file.create_dataset(f"spikes/{name}", (len(lists),), ragged, **options)
            for index, values in enumerate(lists):
                dataset[index] = np.asarray(values, element)
        if labels is not None:
            file["labels"] = np.asarray(labels, np.uint16)
        file["extra/keys"] = [b"zero", b"one"]
    return path


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_times_are_widened_and_truncated(shd, dtype, tmp_path):
    rng = np.random.default_rng(0)
    times = [np.sort(rng.random(count) * 1.3).astype(dtype) for count in (4000, 0, 1, 700)]
    units = [rng.integers(0, 700, len(sample)) for sample in times]
    source = write_spikes(tmp_path / "x.h5", times, units, [3, 19, 0, 7], dtype, compression="gzip")
    assert not snncc("convert", source, "-o", tmp_path / "x.npz").stderr

    events = np.load(tmp_path / "x.npz")
    assert events["t"].dtype == np.int64
    assert events["t"].tolist() == [int(float(t) * 1e6) for t in np.concatenate(times)]
    assert events["x"].tolist() == np.concatenate(units).tolist()
    assert events["offsets"].tolist() == [0, 4000, 4000, 4001, 4701]
    assert events["labels"].tolist() == [3, 19, 0, 7]
    assert "accuracy" in run_json(shd, "run", tmp_path / "x.npz")


def test_numbers_of_unusual_layout(tmp_path):
    """bfloat16 has the size of float16, and these integers keep their 12 bits at the top."""
    bfloat16, shifted = h5py.h5t.IEEE_F32LE.copy(), h5py.h5t.STD_U16LE.copy()
    bfloat16.set_fields(15, 7, 8, 0, 7)
    bfloat16.set_size(2)
    shifted.set_precision(12)
    shifted.set_offset(4)
    source = write_spikes(tmp_path / "x.h5", [[0.5, 0.75]], [[1, 699]], None, np.float32)
    with h5py.File(source, "r+") as file:
        for name, element in [("times", bfloat16), ("units", shifted)]:
            values = file["spikes"].pop(name)[0].astype("f8")
            kind, space = h5py.h5t.vlen_create(element), h5py.h5s.create_simple((1,))
            dataset = h5py.h5d.create(file["spikes"].id, name.encode(), kind, space)
            length_and_address = np.array([len(values), values.ctypes.data], np.uintp)
            doubles = h5py.h5t.vlen_create(h5py.h5t.NATIVE_DOUBLE)
            dataset.write(space, space, length_and_address, doubles)
    snncc("convert", source, "-o", tmp_path / "x.npz")
    events = np.load(tmp_path / "x.npz")
    assert (events["t"].tolist(), events["x"].tolist()) == ([500_000, 750_000], [1, 699])


def test_times_that_are_not_finite_are_dropped(tmp_path):
    source = write_spikes(tmp_path / "x.h5", [[0.5, np.inf], [np.nan, 1]], [[1, 2], [3, 4]], None)
    assert "dropped 2 events" in snncc("convert", source, "-o", tmp_path / "x.npz").stderr
    events = {name: array.tolist() for name, array in np.load(tmp_path / "x.npz").items()}
    assert events == {"t": [500_000, 1_000_000], "x": [1, 4], "offsets": [0, 1, 2]}


def test_but_many_of_them_are_an_error(tmp_path):
    times = [[np.inf] * 101 + [0.5] * 9000]
    source = write_spikes(tmp_path / "x.h5", times, [[1] * 9101], None)
    refusal(SNNCC, "convert", source, "-o", tmp_path / "x.npz", naming=["101 of 9101", "finite"])


def test_bad_files_leave_an_older_output(tmp_path):
    source, output = tmp_path / "x.h5", tmp_path / "x.npz"
    output.write_text("older")

    def refuse(*naming):
        refusal(SNNCC, "convert", source, "-o", output, naming=[source, *naming])
        assert output.read_text() == "older"

    write_spikes(source, [[0.1], [0.2, 0.3]], [[1], [2]], [0, 1])
    refuse("sample 1", "1 unit", "2 times")
    write_spikes(source, [[0.1]], [[1]], [0, 1])
    refuse("/labels", "1 sample")
    source.write_bytes(source.read_bytes()[:-100])
    refuse("cut short")
    with h5py.File(source, "w") as file:
        file["spikes/times"] = file["spikes/units"] = np.zeros(3)
    refuse("a list of numbers")
    h5py.File(source, "w").close()
    refuse("'spikes' is missing")
    source.write_bytes(b"\x1f\x8b zipped")
    refuse("not an HDF5 file", "unpack")


def test_a_program_points_to_convert(shd, tmp_path):
    source = write_spikes(tmp_path / "x.h5", [[0.1]], [[1]], [0])
    refusal(shd, "run", source, naming=[source, "snncc convert"])
