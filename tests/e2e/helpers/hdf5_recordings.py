"""Writes a camera's events in HDF5, as DSEC and Prophesee lay them out."""

import ctypes
import sys

import h5py
import numpy as np

BLOSC, ECF = 32001, 0x8ECF
RECORD = np.dtype(
    {"names": list("xypt"), "formats": ["<u2", "<u2", "<i2", "<i8"], "offsets": [0, 2, 4, 8]}
)


def pack_with_blosc(values, codec=b"zstd"):
    library = ctypes.CDLL(f"{sys.prefix}/lib/libblosc.so")
    packed, size = ctypes.create_string_buffer(values.nbytes + 16), ctypes.c_size_t
    level = shuffle = threads = 1
    sizes = size(values.itemsize), size(values.nbytes)
    length = library.blosc_compress_ctx(
        level, shuffle, *sizes, values.tobytes(), packed, size(len(packed)), codec, size(0), threads
    )
    assert length > 0
    return packed.raw[:length]


def write_filtered(file, name, values, number, pack, chunk):
    """h5py lacks these filters, so the chunks are packed here."""
    options = {"compression": number, "allow_unknown_filter": True, "maxshape": (None,)}
    dataset = file.create_dataset(name, values.shape, values.dtype, chunks=(chunk,), **options)
    for start in range(0, len(values), chunk):
        whole = np.zeros(chunk, values.dtype)
        whole[: len(values) - start] = values[start : start + chunk]
        dataset.id.write_direct_chunk((start,), pack(whole))


def write_dsec(path, events, offset=None, pack=pack_with_blosc, chunk=10_000):
    with h5py.File(path, "w") as file:
        for name, dtype in zip("txyp", ["u4", "u2", "u2", "u1"], strict=True):
            write_filtered(file, f"events/{name}", events[name].astype(dtype), BLOSC, pack, chunk)
        if offset is not None:
            file["t_offset"] = np.int64(offset)
    return path


def write_prophesee(path, events, geometry, pack_as_ecf=None):
    records = np.zeros(len(events), RECORD)
    for name in "txyp":
        records[name] = events[name]
    with h5py.File(path, "w") as file:
        file.attrs["geometry"] = geometry
        if pack_as_ecf:
            write_filtered(file, "CD/events", records, ECF, pack_as_ecf, 16384)
        else:
            file["CD/events"] = records
    return path
