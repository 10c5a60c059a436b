"""Small sound files for the fuzzers to start from. Each function is named after its target."""

import io
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "e2e/helpers"))
import camera_files
import wav_files

ROOT = Path(__file__).resolve().parents[2]
STEPS = np.array([[[0, 1, 0], [1, 1, 0]], [[0, 0, 1], [1, 0, 0]]])
EVENTS = {"t": [0, 9, 2500, 12], "x": [0, 33, 5, 5], "y": [1, 2, 33, 2], "p": [0, 1, 1, 0]}
CAMERA_EVENTS = camera_files.random_events(6, 128, 128, longest_gap=5000)
TOY_SIGNATURE = 0x70E


def written(write, *arrays, **options):
    file = io.BytesIO()
    write(file, *arrays, **options)
    return file.getvalue()


def records(*dtypes, align=False):
    fields = np.dtype(list(zip(EVENTS, dtypes, strict=False)), align=align)
    return np.array(list(zip(*(EVENTS[name] for name in fields.names), strict=True)), fields)


def npy():
    for index, dtype in enumerate(["?", "u1", "i1", ">i2", "u4", "i8", "u8", "f2", "f4", ">f8"]):
        array = STEPS.astype(dtype, order="CF"[index % 2])
        yield written(np.lib.format.write_array, array, version=(1 + index % 3, 0))
    yield written(np.save, STEPS[0].astype("f4"))
    yield written(np.save, STEPS[:, :, None].astype("u1"))
    yield written(np.save, records("i8", "u2"))


def npz():
    contents = [
        {"x": STEPS.astype("u1")},
        {"a": STEPS.astype("?"), "b": STEPS[..., :1].astype("f4")},
        {**EVENTS, "offsets": [0, 1, 4], "labels": [3, 1]},
        {"events": records("i4", "u1", "u1", "?")},
    ]
    for arrays in contents:
        yield written(np.savez, **arrays)
        yield written(np.savez_compressed, **arrays)
    # An array of this size is inflated only when it is read.
    yield written(np.savez_compressed, x=np.zeros((3, 15_000, 3), "u1"))
    with mock.patch("zipfile.ZIP64_LIMIT", 0):
        yield written(np.savez, **contents[0])


def csv():
    yield b"0,1,0\n1,1,0\n"
    yield b'\xef\xbb\xbfA title\r\n\r\nstep;a;b;c\r\n0;0,5;1e-3;"2"\r\n1;true;-0;1,250\r\n'
    yield b"# a b c\n1.0e+00 0.0e+00 nan\n"
    yield b",0,1,2\n0,1,0,0\n1,0,0,1\n"
    yield b"T\tX\tY\tP\tnote\n0\t1\t2\t-1\ta\n2.5e1\t33\t0\ttrue\n7\t0\t0\t0\n"
    for encoding in ("utf-16-le", "utf-16-be"):
        yield "\ufeff\U0001f600\r\nt\tx\r\n7\t1\r\n".encode(encoding)
    yield b"x|t\r699|19999\r0|20000\r"


def events():
    yield written(np.save, records("i8", "u2"))
    yield written(np.save, records(">u4", ">i2", "u1", "?", align=True))
    yield written(np.save, records("f8", "f2", "u8", "i1"))
    yield written(np.save, np.zeros(1, [("t", "i4"), ("x", "u1"), ("name", "U2", (2,))]))
    yield bytes([1, 2, 0x80, 0, 9, 0, 240, 0, 0, 0, 33, 33, 0, 0, 5])


def prophesee():
    for encode in (camera_files.evt2, camera_files.evt3, camera_files.dat):
        yield encode(CAMERA_EVENTS, 128, 128)
        yield encode(CAMERA_EVENTS)
    vectors = struct.pack("<8H", 0x8FFF, 0x0003, 0x3801, 0x4F0F, 0x5081, 0x8000, 0x6001, 0x2002)
    yield b"% evt 3.0\r\n% system_ID 48\r\n" + vectors
    yield b"% evt 3.0\n%\n% geometry 64x64\n" + vectors
    yield camera_files.faery_records(CAMERA_EVENTS)


def aedat():
    for size in [(128, 128), (346, 260)]:
        yield camera_files.aedat2(CAMERA_EVENTS, *size)
    yield camera_files.aedat3(CAMERA_EVENTS, packet=4)
    # A packet of this many events outgrows the reader's first buffer.
    many = np.zeros((20_000, 4), int)
    for compression in camera_files.AEDAT4_COMPRESSIONS:
        yield camera_files.aedat4(CAMERA_EVENTS, 128, 128, compression, packet=4)
        if compression:
            yield camera_files.aedat4(many, 128, 128, compression, packet=len(many))


def es():
    yield camera_files.event_stream(CAMERA_EVENTS, 128, 128) + b"\xfe"


def wav():
    samples = np.arange(-10, 10).reshape(10, 2)
    for bits in (8, 16, 24, 32):
        yield wav_files.wav(samples, bits=bits, extensible=bits == 24)
    yield wav_files.wav(samples / 10, bits=32, after=wav_files.chunk(b"LIST", b"abc"))
    yield wav_files.wav(samples[:5, 0], bits=8) + wav_files.wav(samples)
    yield wav_files.wav(samples[:, 0], size=0, before=wav_files.chunk(b"JUNK", b"a"))


def safetensors():
    for dtype, size in [("F32", 4), ("BF16", 2), ("I64", 8), ("BOOL", 1)]:
        header = {
            "__metadata__": {"format": "pt"},
            "w": {"dtype": dtype, "shape": [2, 1], "data_offsets": [size, 3 * size]},
            "é": {"dtype": dtype, "shape": [], "data_offsets": [0, size]},
        }
        text = json.dumps(header).encode()
        for length in (len(text), 0):
            yield struct.pack("<Q", length) + text + bytes(3 * size)


def checkpoint():
    arrays = {
        "version": ("I64", np.int64(1)),
        "steps": ("I64", np.int64(3)),
        "history": ("F64", np.ones((2, 8))),
        "values": ("F32", np.ones(2, "f4")),
        "moments": ("F32", np.ones(4, "f4")),
        "settings": ("U8", np.frombuffer(b"--seed=1\nmodel=\n", "u1")),
        "checksum": ("U32", np.uint32(0)),
    }
    header, data = {}, b""
    for name, (dtype, array) in arrays.items():
        place = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": place}
        data += array.tobytes()
    text = json.dumps(header).encode()
    yield struct.pack("<Q", len(text)) + text + data


def weights():
    array = {"name": "w", "key": "0.1", "shape": [3, 2], "limbs": 3}
    fields = {"format_version": 2, "checksum": {"crc32": 0}, "signature": TOY_SIGNATURE}
    fields |= {"model_name": "toy", "structure": ["linear"]}
    for repeats in (1, 3):
        arrays = [array | {"data": [0] * (24 // repeats), "repeats": repeats}]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "toy.json").write_text(json.dumps(fields | {"arrays": arrays}))
            schema = ROOT / "runtime/abi/weights.fbs"
            subprocess.run(["flatc", "--binary", schema, "toy.json"], cwd=folder, check=True)
            yield Path(folder, "toy.snnw").read_bytes()


def state():
    sample = struct.pack("<2Q2d2f", 2, 2, 1.5, -1.5, 0.5, -0.5)
    for samples, reduction, pending in [(0, 0, 0), (1, 0, 1), (1, 0, 0), (2, 1, 0)]:
        fields = TOY_SIGNATURE, samples, reduction, pending * 1_000_000, pending, pending
        saved = struct.pack("<4sI7Q", b"SNNS", 2, 0, *fields) + sample * samples
        saved += struct.pack("<3f", 0, 1, 0) * pending + bytes(4)
        yield saved
        yield saved + b"t,x" + struct.pack("<2I", 0, 3) + b"SNNCSV01"
