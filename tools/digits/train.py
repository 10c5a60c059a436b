"""Trains models/digits.mlir on recordings that are named as in the Free Spoken Digit Dataset."""

import argparse
import subprocess
import tempfile
import wave
from pathlib import Path

import numpy as np

from tools.digits.clips import LENGTH, RATE, Clips, Word

ROOT = Path(__file__).resolve().parents[2]
MODEL = ROOT / "models/digits.mlir"
STEP = 128
COMPILE = "--output-from evidence.v --surrogate superspike:5 --reset-gradient detach --gpu none"
RECIPE = "--readout max --batch 64 --lr 3e-3 --clip-norm 1 --weight-decay 0.02"


def read_word(path: Path) -> Word:
    try:
        with wave.open(str(path)) as file:
            layout = (file.getframerate(), file.getnchannels(), file.getsampwidth())
            samples = file.readframes(file.getnframes())
    except (wave.Error, EOFError) as error:
        raise SystemExit(f"{path}: error: cannot read the WAV file: {error}") from error
    if layout != (RATE, 1, 2) or not samples:
        raise SystemExit(f"{path}: error: a recording is 16-bit mono sound at {RATE} Hz")
    if path.name[0] not in "0123456789":
        raise SystemExit(f"{path}: error: a recording's name starts with its digit")
    return Word(int(path.name[0]), np.frombuffer(samples, "<i2") / 32768)


def write_clips(clips: Clips, count: int, sounds: Path, labels: Path, words_only: bool) -> None:
    stored = np.lib.format.open_memmap(sounds, "w+", np.float16, (count, LENGTH // STEP, STEP))
    digits = np.zeros(count, np.int64)
    for index in range(count):
        clip, digits[index] = clips.draw(words_only)
        stored[index] = clip.reshape(-1, STEP)
    stored.flush()
    np.save(labels, digits)


def run(*command: str | Path) -> None:
    if status := subprocess.run(command, check=False).returncode:
        raise SystemExit(status)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev train-digits", description=__doc__)
    parser.add_argument("recordings", type=Path, help="a folder of files like 7_theo_12.wav")
    parser.add_argument("-o", dest="output", type=Path, required=True, help="a .safetensors file")
    parser.add_argument("--without", metavar="GLOB", help="leave out these files, as '*_theo_*'")
    parser.add_argument("--clips", type=int, default=150_000, help="each takes 16 kB in TMPDIR")
    parser.add_argument("--epochs", default="6")
    parser.add_argument("--snncc", type=Path, default=ROOT / "build/bin/snncc")
    options = parser.parse_args()

    paths = sorted(options.recordings.glob("*.wav", case_sensitive=False))
    words = [read_word(path) for path in paths if not path.match(options.without or "/")]
    if not words:
        parser.error(f"{options.recordings} has no .wav file to train on")
    print(f"making {options.clips} clips of {len(words)} recordings", flush=True)
    with tempfile.TemporaryDirectory() as name:
        files = ("trainer", "sounds.npy", "labels.npy", "start.safetensors")
        trainer, sounds, labels, start = (Path(name, file) for file in files)
        run(options.snncc, MODEL, "--train", *COMPILE.split(), "-o", trainer)
        train: list[str | Path] = [trainer, "train", sounds, "--labels", labels, *RECIPE.split()]
        clips = Clips(words, seed=0)
        # Only a peak gets a gradient, so an output that learns silence first may never wake again.
        write_clips(clips, options.clips // 8 + 1, sounds, labels, words_only=True)
        run(*train, "--init", "--epochs", "2", "-o", start)
        write_clips(clips, options.clips, sounds, labels, words_only=False)
        schedule = ["--epochs", options.epochs, "--lr-final", "5e-5"]
        run(*train, "--weights", start, *schedule, "-o", options.output)
    print("The model takes the peaks itself, so unlike its trainer it needs no --readout.")


if __name__ == "__main__":
    main()
