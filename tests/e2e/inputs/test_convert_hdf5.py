"""`snncc convert` on a camera's events in HDF5."""

import sys
from functools import partial

import h5py
import numpy as np
import pytest
from events import random_events
from hdf5_recordings import pack_with_blosc, write_dsec, write_prophesee
from programs import SNNCC, refusal, run, snncc

EVENTS = random_events(150_001, 3_000_000, 640, 480)
EVENTS["t"] += 1234
EVENTS["t"][[0, 70_000]] = 1300
FEW = EVENTS[:100]

# It stands in for Prophesee's plugin, and has that one's number. Its codec inverts each byte.
PLUGIN = """
#include <H5PLextern.h>
static size_t invert(unsigned flags, size_t count, const unsigned options[], size_t bytes,
                     size_t *room, void **buffer) {
  for (size_t i = 0; i < bytes; ++i) ((unsigned char *)*buffer)[i] ^= 255;
  return bytes;
}
static const H5Z_class2_t filter = {H5Z_CLASS_T_VERS, 0x8ECF, 1, 1, "mock", 0, 0, invert};
H5PL_type_t H5PLget_plugin_type(void) { return H5PL_TYPE_FILTER; }
const void *H5PLget_plugin_info(void) { return &filter; }
"""


def converted(source):
    assert not snncc("convert", source, "-o", source.with_suffix(".npz")).stderr
    return np.load(source.with_suffix(".npz"))


def assert_holds(archive, events, offset=0):
    assert archive["origin"] == events["t"][0] + offset
    assert np.array_equal(archive["t"], events["t"] - events["t"][0])
    for name in "xyp":
        assert np.array_equal(archive[name], events[name])


@pytest.mark.parametrize(
    ("codec", "chunk"), [(b"zstd", 10_000), (b"lz4", 200_000), (b"blosclz", 65_536)]
)
def test_dsec(codec, chunk, tmp_path):
    pack = partial(pack_with_blosc, codec=codec)
    archive = converted(write_dsec(tmp_path / "x.h5", EVENTS, 5 * 10**10, pack, chunk))
    assert_holds(archive, EVENTS, 5 * 10**10)
    assert "sensor" not in archive


@pytest.mark.parametrize("geometry", ["640x480", np.bytes_("640x480")])
def test_prophesee(geometry, tmp_path):
    archive = converted(write_prophesee(tmp_path / "x.hdf5", EVENTS, geometry))
    assert_holds(archive, EVENTS)
    assert archive["sensor"].tolist() == [640, 480]


def test_plain_columns_without_an_offset(tmp_path):
    with h5py.File(tmp_path / "x.h5", "w") as file:
        for name in "txyp":
            file.create_dataset(f"events/{name}", data=FEW[name], compression="gzip")
    assert_holds(converted(tmp_path / "x.h5"), FEW)


def test_no_events(tmp_path):
    archive = converted(write_prophesee(tmp_path / "x.h5", EVENTS[:0], "4x3"))
    assert (len(archive["t"]), archive["origin"]) == (0, 0)


def test_ecf_needs_its_plugin(tmp_path):
    source = write_prophesee(
        tmp_path / "x.h5", EVENTS, "640x480", lambda chunk: (~chunk.view("u1")).tobytes()
    )
    command = [SNNCC, "convert", source, "-o", tmp_path / "x.npz"]
    variables = {"HDF5_PLUGIN_PATH": str(tmp_path)}
    refusal(*command, env=variables, naming=[source, "ECF", "HDF5_PLUGIN_PATH"])
    compiler = ["cc", "-shared", "-fPIC", f"-I{sys.prefix}/include", "-xc", "-"]
    run(*compiler, "-o", tmp_path / "libmock.so", input=PLUGIN)
    run(*command, env=variables)
    assert_holds(np.load(tmp_path / "x.npz"), EVENTS)


def test_bad_files_leave_an_older_output(tmp_path):
    source, output = tmp_path / "x.h5", tmp_path / "x.npz"
    output.write_text("older")

    def refuse(*naming):
        refusal(SNNCC, "convert", source, "-o", output, naming=[source, *naming])
        assert output.read_text() == "older"

    def replace(name, **dataset):
        with h5py.File(write_dsec(source, FEW, 0), "r+") as file:
            del file[name]
            file.create_dataset(name, **dataset)

    for pack in (lambda chunk: pack_with_blosc(chunk)[:-9], lambda c: pack_with_blosc(c[:50])):
        write_dsec(source, FEW, pack=pack)
        refuse("/events/t", "damaged")
    write_dsec(source, FEW, 2**63 - 1)
    refuse("t_offset", "int64")
    write_prophesee(source, FEW, "wide")
    refuse("geometry", "'wide'")
    write_prophesee(source, FEW, "64x48")
    refuse("event ", "the sensor is 64x48")
    replace("events/y", data=np.zeros(99, "u2"))
    refuse("/events/y", "99 values", "100")
    replace("events/t", data=np.zeros(100))
    refuse("/events/t", "whole numbers")
    replace("events/x", data=np.full(100, -1))
    refuse("x is -1")
    replace("events/p", data=np.full(100, 2))
    refuse("p is 2")
    replace("events/t", shape=(10**12,), dtype="i8", chunks=(1000,))
    refuse("/events/t", "written")
