"""Real cameras' files, and what only a whole program shows. tests/unit has the formats' details."""

import hashlib
import json
import os
import re

import numpy as np
import pytest
from aarch64 import emulated, needs_qemu
from camera_files import FILES, aedat4, random_events
from events import write_echo
from peak_memory import peak_resident_bytes
from programs import EXTRAS, ROOT, assert_same_bytes, infer, output_of, refusal, run, snncc

RECORDINGS = EXTRAS / "data/cameras"
LISTING = RECORDINGS / "expected.json"
EXPECTED = json.loads(LISTING.read_text()) if LISTING.exists() else {}
SENSOR = 346, 260


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return write_echo(tmp_path_factory.mktemp("cameras"), "2x4x6 x counts", "binning<step = 0.01>")


@pytest.mark.skipif(not EXPECTED, reason="extras/data/cameras is absent; see CONTRIBUTING.md")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_real_recording_gives_the_events_of_public_readers(name, model, compiled, tmp_path):
    expected = EXPECTED[name]
    snncc("convert", RECORDINGS / name, "-o", tmp_path / "x.npz")
    events = dict(np.load(tmp_path / "x.npz"))
    events["t"] += events["origin"]
    assert events["sensor"].tolist() == [expected["width"], expected["height"]]
    assert len(events["t"]) == expected["events"]
    digests = {key: hashlib.sha256(events[key].astype("<i8")).hexdigest() for key in "txyp"}
    assert digests == expected["sha256"]

    steps = infer(compiled(model), RECORDINGS / name)
    assert steps.any()
    assert_same_bytes(steps, infer(compiled(model), tmp_path / "x.npz"))


@pytest.mark.parametrize("name", [name for name in FILES if not name.endswith(".raw")])
def test_ten_times_the_recording_takes_no_more_memory(name, model, compiled, tmp_path):
    """test_camera_binning.py measures EVT2 and EVT3."""

    def peak(count):
        (tmp_path / name).write_bytes(FILES[name](random_events(count, *SENSOR, 0, 1), *SENSOR))
        return peak_resident_bytes(compiled(model), "run", tmp_path / name)

    # The longer files have 10 MB or more.
    assert peak(2_000_000) - peak(200_000) < 4 << 20


@needs_qemu
@pytest.mark.parametrize("compression", ["lz4", "zstd"])
def test_aarch64_opens_a_decompressor_on_demand(compression, model, compiled, tmp_path):
    program = emulated(compiled(model, "--target", "jetson-nano"))
    events = random_events(3000, *SENSOR)
    plain, packed = tmp_path / "plain.aedat4", tmp_path / "packed.aedat4"
    plain.write_bytes(aedat4(events, *SENSOR))
    packed.write_bytes(aedat4(events, *SENSOR, compression))

    # The emulator's system has only glibc.
    run(*program, "run", plain)
    refusal(*program, "run", packed, naming=["packed.aedat4", f"lib{compression}.so.1", "install"])

    cache = (ROOT / "build/CMakeCache.txt").read_text()
    prefix = re.search(r"SNNCC_AARCH64_PREFIX:PATH=(.*)", cache)[1]
    env = os.environ | {"QEMU_SET_ENV": f"LD_LIBRARY_PATH={prefix}/lib"}
    assert_same_bytes(output_of([*program, "run"], packed, [], env), infer(compiled(model), plain))
