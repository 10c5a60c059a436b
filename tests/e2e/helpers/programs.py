"""Runs snncc and the programs that it emits, as a user would."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parents[3]
# Optional material that belongs to others, and so is not in the repository; see CONTRIBUTING.md.
EXTRAS = ROOT / "extras"
SNNCC = Path(os.environ.get("SNNCC", ROOT / "build/bin/snncc")).resolve()
HAS_AVX512 = "avx512_vnni" in Path("/proc/cpuinfo").read_text().split()


def run(*command, status=0, **options):
    """Runs a command and checks its exit code. `options` go to `subprocess.run`."""
    words = [str(word) for word in command]
    result = subprocess.run(
        words, capture_output=True, text=True, timeout=120, check=False, **options
    )
    assert result.returncode == status, (
        f"{' '.join(words)}\nexited with {result.returncode}, not {status}:\n{result.stderr}"
    )
    return result


def snncc(*arguments, **options):
    """Runs the compiler where it finds no ptxas, so that what is installed makes no difference."""
    return run(SNNCC, *arguments, env=without_ptxas(), **options)


def without_ptxas():
    return {key: value for key, value in os.environ.items() if key not in ("PATH", "CUDA_HOME")}


def run_json(*command, **options):
    return json.loads(run(*command, "--json", **options).stdout)


def runnable_isas(program):
    """The program's CPU variants, without AVX-512 on a processor that lacks it."""
    isas = run_json(program, "info")["isas"]
    return [isa for isa in isas if isa != "avx512" or HAS_AVX512]


def refusal(*command, naming=(), **options):
    """Checks that a command exits 2 with a short error that holds each of `naming`. Returns it."""
    result = run(*command, status=2, **options)
    message = result.stderr
    assert not result.stdout, result.stdout
    assert "error: " in message, message
    assert len(message) < 3000, "an error is a few lines"
    assert message.replace("\n", "").replace("\t", "").isprintable(), repr(message)
    for dump in ("Stack dump", "LLVM ERROR", "see current operation"):
        assert dump not in message, message
    for text in naming:
        assert str(text) in message, f"'{text}' is not in:\n{message}"
    return message


def output_of(command, inputs, options, env=None):
    """The array that `command INPUT -o OUT.npy` writes. `inputs` is an array or a path."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if isinstance(inputs, np.ndarray):
            np.save(folder / "input.npy", inputs)
            inputs = folder / "input.npy"
        run(*command, inputs, "-o", folder / "output.npy", *options, env=env)
        output = np.load(folder / "output.npy")
    assert output.dtype == np.float32, output.dtype
    return output


def reference(model, inputs, *options):
    """What `snncc reference` computes."""
    return output_of([SNNCC, "reference", model], inputs, options)


def infer(program, inputs, *options):
    """What an emitted program computes."""
    return output_of([program, "run"], inputs, options)


def assert_same_bytes(actual, expected):
    """Unlike `==`, this tells 0 from -0, and one NaN from another."""
    assert actual.dtype == expected.dtype == np.float32, (actual.dtype, expected.dtype)
    assert actual.shape == expected.shape, (actual.shape, expected.shape)
    differing = np.argwhere(actual.view(np.uint32) != expected.view(np.uint32))
    if len(differing):
        first = tuple(differing[0].tolist())
        raise AssertionError(
            f"{len(differing)} of {actual.size} values differ; "
            f"the first, at {first}, is {actual[first]!r} and not {expected[first]!r}"
        )
