"""A microphone's pipe gives the answers of `run`, however its bytes are cut."""

import signal

import numpy as np
import pytest
from handwritten import MODELS
from piping import parse_lines, stream_bytes, streaming
from programs import assert_same_bytes, infer, run
from wav_files import wav

SOUND = np.random.default_rng(0).integers(-32768, 32768, 305).astype("<i2")
PCM = ["--format", "pcm16"]


def readouts(lines):
    return np.float32([line["readout"] for line in lines])


@pytest.fixture
def program(compiled):
    return compiled(MODELS / "echo_sound.mlir")


def test_every_way_in_gives_the_samples(program, tmp_path):
    steps = np.pad(np.float32(SOUND / 32768), (0, 7)).reshape(26, 12)
    path = tmp_path / "x.wav"
    path.write_bytes(wav(SOUND, after=b"LIST\4\0\0\0INFO"))
    lines, notes = stream_bytes(program, SOUND.tobytes(), *PCM, "--window", 1)
    assert_same_bytes(readouts(lines), steps)
    assert not notes
    assert parse_lines(run(program, "stream", path, "--window", 1).stdout) == lines
    for data in (path.read_bytes(), wav(SOUND, size=0x7FFFFFFF), wav(np.stack([SOUND] * 2, 1))):
        for named in ([], PCM, ["--format", "wav"]):
            assert stream_bytes(program, data, *named, "--window", 1)[0] == lines


def test_a_short_sound_is_padded_as_run_pads_it(program, tmp_path):
    path = tmp_path / "x.wav"
    path.write_bytes(wav(SOUND[:50]))
    lines = parse_lines(run(program, "stream", path, "--readout", "mean").stdout)
    assert_same_bytes(readouts(lines), infer(program, path, "--readout", "mean"))


def test_lines_come_at_once_from_bytes_that_trickle(program):
    data = SOUND[:144].tobytes()
    with streaming(program, *PCM, "--hop", 2) as running:
        for start in range(0, len(data), 3):
            running.send(data[start : start + 3])
        lines = [running.next_line(), running.next_line()]
        assert running.finish() == ([], "")
    assert lines == stream_bytes(program, data, *PCM, "--hop", 2)[0]


@pytest.mark.parametrize("ending", [None, signal.SIGTERM], ids=str)
@pytest.mark.parametrize("cut", [1, 24, 259, 610])
def test_a_saved_state_keeps_a_part_of_a_step(program, cut, ending, tmp_path):
    data, options, state = SOUND.tobytes(), [*PCM, "--hop", 3], tmp_path / "state"
    with streaming(program, *options, "--save-state", state) as running:
        running.send(data[:cut])
        first, _ = running.finish(ending)
    second, _ = stream_bytes(program, data[cut:], *options, "--load-state", state)
    assert first + second == stream_bytes(program, data, *options)[0]


def test_files_join_within_a_step(program, tmp_path):
    state, text = tmp_path / "state", ""
    for sound, option in [(SOUND[:131], "--save-state"), (SOUND[131:], "--load-state")]:
        (tmp_path / "x.wav").write_bytes(wav(sound))
        text += run(program, "stream", tmp_path / "x.wav", option, state).stdout
    assert parse_lines(text) == stream_bytes(program, SOUND.tobytes(), *PCM)[0]
    steps = b"0," * 11 + b"0\n"
    assert "within a step" in stream_bytes(program, steps, "--load-state", state, status=2)[1]


def test_files_in_one_pipe_are_one_sound(program, tmp_path):
    data = wav(SOUND[:131].astype(int) << 8, bits=24, after=b"LIST\1\0\0\0x\0") + wav(SOUND[131:])
    assert stream_bytes(program, data) == stream_bytes(program, SOUND.tobytes(), *PCM)
    assert "44100 Hz" in stream_bytes(program, data + wav(SOUND, rate=44100), status=2)[1]
    (tmp_path / "x.wav").write_bytes(data)
    assert "only the first" in run(program, "run", tmp_path / "x.wav").stderr


def test_sound_past_the_size_in_the_header_gets_a_note(program, tmp_path):
    (tmp_path / "x.wav").write_bytes(wav(SOUND, size=100))
    for command in ("run", "stream"):
        assert "size is wrong" in run(program, command, tmp_path / "x.wav").stderr


def test_a_signal_ends_the_last_sample(program):
    with streaming(program, *PCM) as running:
        running.send(SOUND.tobytes())
        assert running.finish(signal.SIGINT) == stream_bytes(program, SOUND.tobytes(), *PCM)


def test_silence_without_a_format_is_refused_at_once(program):
    with streaming(program) as running:
        running.send(bytes(100))
        assert running.process.wait(60) == 2
        assert "--format" in running.finish(status=2)[1]


def test_sound_that_does_not_fit(program, compiled):
    def message(program, data, *options):
        return stream_bytes(program, data, *options, status=2)[1]

    assert "44100 Hz" in message(program, wav(SOUND, rate=44100), "--format", "wav")
    assert "WAV" in message(program, SOUND.tobytes(), "--format", "wav")
    assert "--format" in message(program, SOUND.tobytes())
    assert "real inputs" in message(compiled(MODELS / "echo_image.mlir"), b"", *PCM)
