"""The C program of docs/getting-started.md, built by the commands that follow it there."""

import os
import re

import numpy as np
import pytest
from nir_files import chain, node, write_nir
from programs import ROOT, SNNCC, reference, run

PAGE = (ROOT / "docs/getting-started.md").read_text()
SOURCE, COMMANDS = re.findall(r"```c\n(.*?)```\s+```sh\n(.*?)```", PAGE, re.DOTALL)[0]
STEPS = int(re.findall(r"STEPS = (\d+)", SOURCE)[0])
FEATURES = 6
CLASSES = [2, 0, 3, 1, 2]


def write_network(path):
    """Output neuron `n` counts the spikes of feature `n`. The other features lead nowhere."""
    ones = np.ones(max(CLASSES) + 1)
    layers = {
        "fc": node("Linear", weight=np.eye(len(ones), FEATURES)),
        "neurons": node("IF", r=ones, v_threshold=ones),
    }
    return write_nir(path, chain(FEATURES, len(ones), **layers))


def make_samples():
    """Each has fewer spikes than the last, so a sum that is not reset keeps the first class."""
    samples = np.zeros((len(CLASSES), STEPS, FEATURES), np.uint8)
    for index, label in enumerate(CLASSES):
        samples[index, : STEPS // (index + 1), label] = 1
    return samples


@pytest.fixture
def built(tmp_path):
    """Runs the page's commands in `tmp_path`, and gives what they print."""
    options = ["--from", "snntorch", "--input", "spikes", "--emit", "mlir"]
    run(SNNCC, write_network(tmp_path / "net.nir"), *options, "-o", tmp_path / "net.mlir")
    make_samples().tofile(tmp_path / "input.raw")
    (tmp_path / "classify.c").write_text(SOURCE)
    cc = 'cc() { clang -std=c99 -pedantic -Wall -Wextra -Werror "$@"; }\n'
    env = os.environ | {"PATH": f"{SNNCC.parent}:{os.environ['PATH']}"}
    return run("sh", "-ec", cc + COMMANDS, cwd=tmp_path, env=env).stdout


def test_prints_each_samples_class(built, tmp_path):
    expected = reference(tmp_path / "net.nir", make_samples(), "--from", "snntorch")
    assert expected.sum(axis=1).argmax(axis=1).tolist() == CLASSES
    assert list(map(int, built.split())) == CLASSES


def test_needs_just_the_files_that_the_page_names(built, tmp_path):
    shipped = tmp_path / "shipped"
    shipped.mkdir()
    for name in ("classify", "libnet.so"):
        (tmp_path / name).rename(shipped / name)
    assert "the weight file is missing" in run(shipped / "classify", input="", status=1).stderr

    (tmp_path / "libnet.so.snnw").rename(shipped / "libnet.so.snnw")
    with (tmp_path / "input.raw").open("rb") as samples:
        assert run(shipped / "classify", stdin=samples).stdout == built
