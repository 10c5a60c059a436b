"""Encodes WAV files, in the forms that recorders and editors write."""

import struct

import numpy as np

GUID_TAIL = bytes.fromhex("000000001000800000aa00389b71")


def chunk(name, body, size=None):
    padding = b"\0" * (len(body) % 2)
    return name + struct.pack("<I", len(body) if size is None else size) + body + padding


def pack(samples, bits):
    """Floats stay floats. Integers take `bits`, and are unsigned if that is 8."""
    if samples.dtype.kind == "f":
        return samples.astype(f"<f{bits // 8}").tobytes()
    wide = (samples.astype("<i8") + (128 if bits == 8 else 0)).reshape(-1, 1)
    return wide.view(np.uint8)[:, : bits // 8].tobytes()


def wav(samples, rate=8000, bits=16, extensible=False, size=None, before=b"", after=b"", tag=None):
    """`samples` is [frames] or [frames, channels]. `before` and `after` surround the data chunk."""
    samples = np.asarray(samples)
    channels = samples.shape[1] if samples.ndim == 2 else 1
    tag = tag or (3 if samples.dtype.kind == "f" else 1)
    frame = channels * bits // 8
    layout = struct.pack("<HIIHH", channels, rate, rate * frame, frame, bits)
    if extensible:
        layout = b"\xfe\xff" + layout + struct.pack("<HHIH", 22, bits, 0, tag) + GUID_TAIL
    else:
        layout = struct.pack("<H", tag) + layout
    data = chunk(b"data", pack(samples, bits), size)
    return chunk(b"RIFF", b"WAVE" + chunk(b"fmt ", layout) + before + data + after)
