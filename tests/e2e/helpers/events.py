"""Events, the raster that they should give, and a model that shows the raster that they do give."""

import numpy as np

TONIC = np.dtype([("x", "<i2"), ("y", "<i2"), ("t", "<i8"), ("p", "?")])


def write_echo(folder, frame, binning=""):
    """A model whose output is its input. `frame` is as in "2x4x6 x counts"."""
    model = folder / f"echo_{frame.replace(' ', '')}.mlir"
    model.write_text(f"""\
snn.model @echo(%in: !snn.seq<{frame}>) -> !snn.seq<{frame}> {binning} {{
  %out = snn.scan (%x = %in : <{frame}>) -> <{frame}> {{
    snn.yield %x : <{frame}>
  }}
  snn.return %out : <{frame}>
}}
""")
    return model


def random_events(count, microseconds, width, height=1, seed=0):
    rng = np.random.default_rng(seed)
    events = np.zeros(count, TONIC)
    events["t"] = np.sort(rng.integers(0, microseconds, count))
    events["x"] = rng.integers(0, width, count)
    events["y"] = rng.integers(0, height, count)
    events["p"] = rng.integers(0, 2, count)
    return events


def raster(events, nanoseconds, steps, shape, sensor, clip):
    """The documented formula, in Python's integers. `sensor` is (width, height)."""
    counts = np.zeros((steps, *shape), np.float32)
    for x, y, t, p in events.tolist():
        step, column = 1000 * t // nanoseconds, x * shape[-1] // sensor[0]
        if step < steps and len(shape) == 1:
            counts[step, column] += 1
        elif step < steps:
            counts[step, int(p), y * shape[1] // sensor[1], column] += 1
    return np.minimum(counts, clip)


def csv_rows(events, names="txyp"):
    return [",".join(str(int(event[name])) for name in names) + "\n" for event in events]


def save_csv(path, events, names="txyp"):
    path.write_text(",".join(names) + "\n" + "".join(csv_rows(events, names)))


def save_nmnist(path, events):
    path.write_bytes(
        b"".join(bytes([x, y]) + (p << 23 | t).to_bytes(3, "big") for x, y, t, p in events.tolist())
    )


def save_archive(path, samples, names="txyp", save=np.savez, **more):
    joined = np.concatenate(samples)
    offsets = np.cumsum([0, *map(len, samples)])
    save(path, **{name: joined[name] for name in names}, **{"offsets": offsets, **more})
