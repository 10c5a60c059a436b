"""Encoders of the event cameras' formats, which share no code with the readers.

Each returns a file's bytes. `events` is anything that `columns` takes, upright and in microseconds.
Times are stored modulo the format's clock, so a step from one event to the next must be less than
half of that: 8 s for EVT3.
"""

import struct
import subprocess

import numpy as np

AEDAT4_COMPRESSIONS = {None: 0, "lz4": 1, "zstd": 3}


def columns(events):
    """Returns t, x, y and p of a dict, a structured array, or a list of (t, x, y, p)."""
    if isinstance(events, dict) or getattr(getattr(events, "dtype", None), "names", None):
        return [np.asarray(events[name], np.int64) for name in "txyp"]
    return list(np.asarray(events, np.int64).reshape(-1, 4).T)


def random_events(count, width, height, start=0, longest_gap=20, seed=0):
    """Returns a dict of t, x, y and p, in the order of time."""
    random = np.random.default_rng(seed)
    t = start + np.cumsum(random.integers(0, longest_gap + 1, count))
    x, y, p = (random.integers(0, size, count) for size in (width, height, 2))
    return {"t": t, "x": x, "y": y, "p": p}


def records(layout, *fields):
    return np.rec.fromarrays([np.asarray(field) for field in fields], np.dtype(layout)).tobytes()


def changes(values):
    return np.diff(values, prepend=-1) != 0


def evt_header(version, width, height):
    """Without a size there is no header, as in a bare pipe."""
    if width is None:
        return b""
    lines = [f"evt {version}.0", f"format EVT{version};height={height};width={width}", "end"]
    return "".join(f"% {line}\n" for line in lines).encode()


def evt2(events, width=None, height=None):
    t, x, y, p = columns(events)
    words = np.stack([8 << 28 | (t >> 6) % 2**28, p << 28 | (t & 63) << 22 | x << 11 | y], 1)
    needed = np.stack([changes(t >> 6), np.ones(len(t), bool)], 1)
    return evt_header(2, width, height) + words[needed].astype("<u4").tobytes()


def evt3(events, width=None, height=None):
    """Writes every event as a word of its own, and no vectors."""
    t, x, y, p = columns(events)
    words = np.stack([0x8000 | (t >> 12) % 4096, 0x6000 | t % 4096, y, 0x2000 | p << 11 | x], 1)
    needed = np.stack([changes(t >> 12), changes(t), changes(y), np.ones(len(t), bool)], 1)
    return evt_header(3, width, height) + words[needed].astype("<u2").tobytes()


def faery_records(events):
    """What `stream --format events` reads."""
    return records("<i8,<u2,<u2,u1", *columns(events))


def dat(events, width=None, height=None):
    t, x, y, p = columns(events)
    header = "% Data file containing CD events\n% Version 2\n"
    if width is not None:
        header += f"% Width {width}\n% Height {height}\n"
    return header.encode() + b"\x0c\x08" + records("<u4,<u4", t % 2**32, p << 28 | y << 14 | x)


def aedat_chip(width, height):
    return {(128, 128): "DVS128", (240, 180): "DAVIS240C", (346, 260): "DAVIS346B"}[width, height]


def aedat2(events, width=128, height=128):
    """The size must be that of a DVS128, a DAVIS240 or a DAVIS346."""
    t, x, y, p = columns(events)
    x, y, chip = width - 1 - x, height - 1 - y, aedat_chip(width, height)
    address = y << 8 | x << 1 | 1 - p if chip == "DVS128" else y << 22 | x << 12 | p << 11
    header = f"#!AER-DAT2.0\r\n# AEChip: eu.seebetter.ini.chips.{chip}\r\n"
    return header.encode() + records(">u4,>u4", address, t % 2**32)


def aedat3(events, width=128, height=128, packet=1000):
    """The size must be that of a DVS128, a DAVIS240 or a DAVIS346."""
    t, x, y, p = columns(events)
    lines = ["!AER-DAT3.1", "Format: RAW", f"Source 1: {aedat_chip(width, height)}", "!END-HEADER"]
    parts = ["".join(f"#{line}\r\n" for line in lines).encode()]
    starts = np.flatnonzero(changes(t >> 31) | (np.arange(len(t)) % packet == 0))
    for start, end in zip(starts, [*starts[1:], len(t)], strict=False):
        parts.append(struct.pack("<2h6i", 1, 1, 8, 4, t[start] >> 31, *[end - start] * 3))
        address = x[start:end] << 17 | y[start:end] << 2 | p[start:end] << 1 | 1
        parts.append(records("<u4,<i4", address, t[start:end] % 2**31))
    return b"".join(parts)


def aedat4(events, width, height, compression=None, packet=10_000):
    """`compression` is None, "lz4" or "zstd", whose command compresses each packet."""
    attribute = '<attr key="{}" type="{}">{}</attr>'.format
    xml = (
        '<dv version="2.0"><node name="outInfo" path="/outInfo/"><node name="0" path="/outInfo/0/">'
        f'{attribute("typeIdentifier", "string", "EVTS")}<node name="info" path="/outInfo/0/info/">'
        f"{attribute('sizeX', 'int', width)}{attribute('sizeY', 'int', height)}"
        "</node></node></node></dv>"
    ).encode()
    # The root's offset, the identifier, the fields' offsets, the table and the string's length.
    fields = 24, b"IOHE", 10, 20, 4, 8, 16, 16, AEDAT4_COMPRESSIONS[compression], -1, 4, len(xml)
    header = struct.pack("<I4s5H6xiiqII", *fields) + xml + b"\0"
    parts = [b"#!AER-DAT4.0\r\n", struct.pack("<i", len(header)), header]
    whole = columns(events)
    for start in range(0, len(whole[0]), packet):
        t, x, y, p = (column[start : start + packet] for column in whole)
        table = struct.pack("<I4s2x3HiII", 16, b"EVTS", 6, 8, 4, 6, 4, len(t))
        table += records("<i8,<i2,<i2,<u4", t, x, y, p)
        body = struct.pack("<I", len(table)) + table
        if compression:
            body = subprocess.check_output([compression, "-c"], input=body)
        parts += [struct.pack("<2i", 0, len(body)), body]
    return b"".join(parts)


def event_stream(events, width, height):
    """Times in an .es file start at zero and cannot fall, and a gap takes a byte per 127 us."""
    t, x, y, p = columns(events)
    overflows, elapsed = np.divmod(np.diff(t, prepend=0), 127)
    stored = np.frombuffer(records("u1,<u2,<u2", elapsed << 1 | p, x, height - 1 - y), np.uint8)
    body = np.insert(stored, np.repeat(np.arange(len(t)) * 5, overflows), 0xFF)
    return b"Event Stream\2\0\0\1" + struct.pack("<2H", width, height) + body.tobytes()


# The name of a file in each format, and its encoder, which takes events, a width and a height.
FILES = {
    "evt2.raw": evt2,
    "evt3.raw": evt3,
    "events.dat": dat,
    "version2.aedat": aedat2,
    "version3.aedat": aedat3,
    "plain.aedat4": aedat4,
    "lz4.aedat4": lambda *arguments: aedat4(*arguments, "lz4"),
    "zstd.aedat4": lambda *arguments: aedat4(*arguments, "zstd"),
    "events.es": event_stream,
}
