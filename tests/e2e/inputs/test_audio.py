"""WAV files and folders of them, through a model that gives back its input."""

import struct

import numpy as np
import pytest
from peak_memory import peak_resident_bytes
from programs import assert_same_bytes, infer, reference, refusal, run, run_json
from wav_files import chunk, wav

WIDTH = 4
SAMPLES = np.random.default_rng(0).integers(-(2**15), 2**15, 41)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "echo.mlir"
    path.write_text("""
    snn.model @echo(%in: !snn.seq<4 x f32>) -> !snn.seq<4 x f32> {
      %out = snn.scan (%x = %in : <4 x f32>) -> <4 x f32> {
        %y = snn.cell "echo" (%v = %x : <4 x f32>) -> <4 x f32> { snn.next %v : f32 }
        snn.yield %y : <4 x f32>
      }
      snn.return %out : <4 x f32>
    }""")
    return path


@pytest.fixture(scope="module")
def echo(compiled, model):
    return compiled(model, "--binning", "step=0.0005")


@pytest.fixture
def save(tmp_path):
    def write(contents, name="sound.wav"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(contents)
        return tmp_path / name

    return write


def as_steps(*recordings, steps=None):
    steps = steps or max(-(-len(values) // WIDTH) for values in recordings)
    padded = [np.pad(values, (0, steps * WIDTH))[: steps * WIDTH] for values in recordings]
    return np.float32(padded).reshape(len(recordings), steps, WIDTH)


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("channels", [1, 2, 3])
@pytest.mark.parametrize("bits", [8, 16, 24, 32])
def test_integers_are_scaled_and_averaged(echo, save, bits, channels, extensible):
    top = 2 ** (bits - 1)
    samples = np.random.default_rng(bits).integers(-top, top, (41, channels))
    samples[:2] = [[-top], [top - 1]]
    file = save(wav(samples, bits=bits, extensible=extensible))
    assert_same_bytes(infer(echo, file), as_steps(samples.mean(axis=1) / top))


@pytest.mark.parametrize("extensible", [False, True])
@pytest.mark.parametrize("bits", [32, 64])
def test_floats_keep_their_values(echo, save, bits, extensible):
    samples = np.float32([0.25, -0.0, 3.5, -1e-20, 0.1])
    file = save(wav(samples, bits=bits, extensible=extensible))
    assert_same_bytes(infer(echo, file), as_steps(samples))


@pytest.mark.parametrize(
    "form",
    [
        {"size": 0},
        {"size": 0x7FFF0000},
        {"size": 0xFFFFFFFF},
        {"before": chunk(b"LIST", b"odd") + chunk(b"fact", b"\0" * 4)},
        {"before": chunk(b"JUNK", b"\0" * 200_000)},
        {"after": chunk(b"LIST", b"INFO and more")},
    ],
    ids=["size 0", "large size", "largest size", "chunks", "long chunk", "trailer"],
)
@pytest.mark.parametrize("name", ["sound.wav", "SOUND.WAV", "sound"])
def test_other_forms_give_the_same_steps(echo, save, form, name):
    assert_same_bytes(infer(echo, save(wav(SAMPLES, **form), name)), as_steps(SAMPLES / 2**15))


def test_chunks_and_the_reference_agree(echo, model, save):
    file = save(wav(SAMPLES))
    expected = as_steps(SAMPLES / 2**15)
    assert_same_bytes(infer(echo, file, "--chunk", 3), expected)
    assert_same_bytes(reference(model, file, "--binning", "step=0.0005"), expected)


@pytest.mark.parametrize("steps", [3, 20])
def test_the_binning_cuts_or_pads(echo, save, steps):
    file, options = save(wav(SAMPLES)), ("--binning", f"steps={steps}")
    assert_same_bytes(infer(echo, file, *options), as_steps(SAMPLES / 2**15, steps=steps))
    assert ("cut off" in run(echo, "run", file, *options).stderr) == (steps == 3)


def test_every_cut_gives_the_whole_samples_or_an_error(echo, save):
    whole = wav(SAMPLES[:6])
    for length in range(1, len(whole)):
        file, frames = save(whole[:length]), (length - 44) // 2
        if frames <= 0:
            refusal(echo, "run", file, naming=[file, "WAV"])
        else:
            assert_same_bytes(infer(echo, file), as_steps(SAMPLES[:frames] / 2**15))
            assert "cut short" in run(echo, "run", file).stderr


@pytest.mark.parametrize(
    ("contents", "naming"),
    [
        (wav(SAMPLES, rate=44100), ["44100 Hz", "8000 Hz"]),
        (wav(SAMPLES, rate=8001), ["8001 Hz", "8000 Hz"]),
        (wav(SAMPLES, rate=0), ["0 Hz"]),
        (wav(SAMPLES % 128, bits=8, tag=7), ["compressed"]),
        (wav(SAMPLES, bits=40), ["40 bits"]),
        (wav(SAMPLES / 2**15, bits=16), ["floats of 16 bits"]),
        (wav(np.zeros((0, 0), int)), ["0 channels"]),
        (b"RIFX" + wav(SAMPLES)[4:], ["big-endian"]),
        (chunk(b"RIFF", b"WAVE" + chunk(b"data", b"1234")), ["no format chunk"]),
        (wav(SAMPLES, before=b"LIST" + struct.pack("<I", 2**32 - 2)), ["cut short or damaged"]),
        (b"ID3\4\0\0\0\0\0\0 an MP3 by another name", ["not a WAV file"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_bad_file_is_refused(echo, save, contents, naming):
    refusal(echo, "run", save(contents), naming=["sound.wav", *naming])


def test_what_does_not_fit_is_refused(compiled, model, echo, shd, save):
    file = save(wav(SAMPLES))
    refusal(compiled(model), "run", file, naming=["8000 Hz", "step=0.0005"])
    refusal(shd, "run", file, naming=["real inputs"])
    refusal(echo, "run", file, "--repeat", 2, naming=["--repeat"])
    refusal(echo, "run", save(b"fLaC\0\0\0\x22", "sound.flac"), naming=["WAV", "ffmpeg"])


def test_a_folder_is_padded_to_its_longest_file(echo, save):
    save(wav(SAMPLES[:9]), "all/a.wav")
    save(wav(SAMPLES, bits=24), "all/b.WAV")
    labels = save(b"label\n1\n2\n", "all/labels.csv")
    expected = as_steps(SAMPLES[:9] / 2**15, SAMPLES / 2**23)
    assert_same_bytes(infer(echo, labels.parent, "--chunk", 2), expected)
    assert_same_bytes(infer(echo, labels.parent, "--samples", "1:"), expected[1:])
    assert run_json(echo, "run", labels.parent, "--labels", labels)["files"] == ["a.wav", "b.WAV"]

    save(wav(SAMPLES, rate=16000), "all/c.wav")
    refusal(echo, "run", labels.parent, naming=["c.wav", "16000 Hz"])


def test_subfolders_give_labels(echo, save, tmp_path):
    for label, loudest in [(0, 0), (2, 2), (3, 1)]:
        save(wav(np.eye(WIDTH, dtype=int)[loudest]), f"all/{label}/word.wav")
    assert run_json(echo, "run", tmp_path / "all")["accuracy"] == pytest.approx(2 / 3)


def test_events_beside_a_recording_stay_the_samples(echo, save):
    save(wav(SAMPLES), "all/a.wav")
    events = save(b"t,x\n0,3\n", "all/b.csv")
    assert run_json(echo, "run", events.parent)["files"] == ["b.csv"]


def test_ten_times_the_recording_takes_no_more_memory(echo, save):
    def peak(frames):
        file = save(wav(np.zeros((frames, 8), np.int8), bits=32))
        return peak_resident_bytes(echo, "run", file, "--chunk", 4096)

    assert peak(4_000_000) < peak(400_000) + (8 << 20)
