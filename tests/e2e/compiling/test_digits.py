"""models/digits.mlir, from sound to the names of digits."""

import itertools
import os
import re
import shlex
import sys
import tarfile

import numpy as np
import pytest
from everywhere import exact_everywhere
from piping import stream_bytes
from programs import EXTRAS, ROOT, SNNCC, infer, run, run_json
from wav_files import wav

MODEL = ROOT / "models/digits.mlir"
DEMO = np.frombuffer((ROOT / "models/digits_demo.wav").read_bytes()[44:], "<i2")
RECORDINGS = EXTRAS / "data/fsdd/recordings.tar.xz"


@pytest.fixture
def digits(compiled):
    return compiled(MODEL)


def names_heard(digits, samples):
    """Each line's name, from the options that the README shows."""
    (shown,) = re.findall(r"\| \./digits stream (.*)", (ROOT / "README.md").read_text())
    options = [ROOT / word if word.startswith("models/") else word for word in shlex.split(shown)]
    lines, _ = stream_bytes(digits, np.round(samples).astype("<i2").tobytes(), *options)
    assert all((line["name"] is None) == (not any(line["readout"])) for line in lines)
    return [line["name"] for line in lines]


def noise(seconds, slope):
    spectrum = np.fft.rfft(np.random.default_rng(0).normal(size=8000 * seconds))
    sound = np.fft.irfft(spectrum / np.maximum(np.arange(len(spectrum)), 20 * seconds) ** slope)
    return sound / sound.std()


@pytest.mark.parametrize("delay", [0, 701, 1500])
@pytest.mark.parametrize("gain", [1, 0.05])
def test_it_names_the_words_of_the_demo(digits, delay, gain):
    names = names_heard(digits, np.pad(DEMO * gain, (delay, 0)))
    assert [name for name, _ in itertools.groupby(names) if name] == ["one", "two", "three"]


@pytest.mark.parametrize("level", [0, 2, 100, 5000])
@pytest.mark.parametrize("slope", [0, 0.5, 1], ids=["white", "pink", "brown"])
def test_noise_leaves_every_output_silent(digits, slope, level):
    assert set(names_heard(digits, level * noise(20, slope))) == {None}


def test_the_front_end_gives_a_log_mel_spectrogram(compiled, tmp_path):
    sound = np.float32(noise(2, 0.5)[: 64 * 128] / 10)
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(sound, (128, 0)), 256)[::128]
    power = np.abs(np.fft.rfft(frames * np.hanning(257)[:-1])) ** 2
    corners = np.geomspace(100 + 700, 3800 + 700, 34) - 700
    hertz = np.fft.rfftfreq(256, 1 / 8000)
    mel = np.stack([np.interp(hertz, corners[b : b + 3], [0, 1, 0]) for b in range(32)], 1)

    (tmp_path / "x.wav").write_bytes(wav(sound, bits=32))
    run(compiled(MODEL, "--probe", "level"), "run", "x.wav", "--record", "y.npz", cwd=tmp_path)
    levels = np.load(tmp_path / "y.npz")["level"]
    np.testing.assert_allclose(levels[0], np.log(power @ mel + 1e-6), atol=1e-4)


def test_every_device_gives_the_same_bits(tmp_path):
    word = np.float32(DEMO[4096:][: 64 * 128] / 32768).reshape(1, 64, 128)
    assert exact_everywhere(MODEL, word, sms=(87,), folder=tmp_path).any()


@pytest.mark.skipif(not RECORDINGS.exists(), reason="extras/ lacks the spoken digits")
def test_recordings_that_training_has_not_seen(digits, tmp_path):
    with tarfile.open(RECORDINGS) as archive:
        archive.extractall(tmp_path, filter="data")
    result = run_json(digits, "run", tmp_path / "test")
    spoken = [int(name[0]) for name in result["files"]]
    assert len(spoken) == 300
    assert np.mean(np.array(result["classes"]) == spoken) >= 0.9


def test_the_training_command_gives_weights_for_the_model(compiled, digits, tmp_path):
    for digit in range(10):
        tone = 9000 * np.sin(np.arange(3000) * (digit + 1) / 5)
        (tmp_path / f"{digit}_tone_0.wav").write_bytes(wav(tone.astype(int)))
    (tmp_path / "0_other_0.wav").write_bytes(b"left out, and so never read")
    weights = tmp_path / "new.safetensors"
    options = ["--clips", 256, "--epochs", 1, "--without", "*_other_*", "--snncc", SNNCC]
    command = [sys.executable, "-m", "tools.digits.train", tmp_path, "-o", weights, *options]
    assert "of 10 recordings" in run(*command, env=os.environ | {"PYTHONPATH": ROOT}).stdout

    demo = ROOT / "models/digits_demo.wav"
    retrained, shipped = infer(compiled(MODEL, "--weights", weights), demo), infer(digits, demo)
    assert retrained.shape == shipped.shape
    assert not np.array_equal(retrained, shipped)
