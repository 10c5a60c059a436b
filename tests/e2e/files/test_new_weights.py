"""`--emit weights` makes a file for a program that is already deployed."""

import numpy as np
import pytest
from handwritten import random_spikes, write_model
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run

X = random_spikes((3, 20, 9), rate=0.4)

# The parameters are in another order than the products that use them.
BODY = """
    %i = snn.linear "fc" %x, %w_fc : <9 x spikes> -> <9 x f32>
    %s = snn.lif "hidden" %i decay(0.9) threshold({threshold}) reset(zero, immediate)
        : <9 x f32> -> <9 x spikes>
    %top = snn.linear "top" %s, %w_top : <9 x spikes> -> <9 x f32>
    %skip = snn.linear "skip" %x, %w_skip : <9 x spikes> -> <9 x f32>
    %y = snn.add %top : <9 x f32>, %skip : <9 x f32>"""


def trained(folder, seed, outlier=None, threshold=1.0):
    """A model whose weights three limbs hold exactly, so that a fourth changes no output."""
    rng = np.random.default_rng(seed)
    params = {name: rng.integers(-99, 128, (9, 9)) / 128 for name in ["w_skip", "w_fc", "w_top"]}
    if outlier:
        params[f"w_{outlier}"][0, 0] = 1000
    folder = folder / str(seed)
    folder.mkdir()
    return write_model(folder, "9 x spikes", "9 x f32", BODY.format(threshold=threshold), **params)


def deploy(model, *options):
    program = model.with_suffix("")
    run(SNNCC, model, "-o", program, "--gpu", "none", *options)
    return program, program.with_suffix(".snnw")


def emit(model, *options):
    return [SNNCC, model, "--emit", "weights", "-o", model.with_name("new.snnw"), *options]


def output_with(program, model):
    return infer(program, X, "--weights", model.with_name("new.snnw"))


@pytest.fixture(scope="module")
def deployed(tmp_path_factory):
    """Its layer "skip" has four limbs."""
    return deploy(trained(tmp_path_factory.mktemp("deployed"), 0, outlier="skip"))


def test_the_file_is_that_of_a_full_compile(deployed, tmp_path):
    model = trained(tmp_path, 0, outlier="skip")
    run(*emit(model))
    assert {path.name for path in model.parent.iterdir()} == {"net.mlir", "net.npz", "new.snnw"}
    assert model.with_name("new.snnw").read_bytes() == deployed[1].read_bytes()


def test_retrained_weights_of_the_same_formats_fit(deployed, tmp_path):
    model = trained(tmp_path, 1, outlier="skip")
    run(*emit(model))
    assert_same_bytes(output_with(deployed[0], model), reference(model, X, "--exact"))


def test_like_keeps_a_fourth_limb(deployed, tmp_path):
    program, old = deployed
    model = trained(tmp_path, 1)
    run(*emit(model))
    refusal(program, "info", "--weights", model.with_name("new.snnw"), naming=["number formats"])
    run(*emit(model, "--like", old))
    assert_same_bytes(output_with(program, model), reference(model, X, "--exact"))


@pytest.mark.parametrize("precision", ["int8", "f16"])
def test_like_keeps_the_precision(tmp_path, precision):
    program, old = deploy(trained(tmp_path, 0), "--precision", precision)
    model = trained(tmp_path, 1, outlier="top")
    refusal(*emit(model, "--like", old, "--precision", "exact"), naming=[old, precision])
    run(*emit(model, "--like", old))
    expected = reference(model, X, "--exact", "--precision", precision)
    assert_same_bytes(output_with(program, model), expected)


@pytest.mark.parametrize(
    ("change", "naming"),
    [
        ({"outlier": "top"}, ["layer 'top' now needs 32-bit weights", "24-bit"]),
        ({"threshold": 2.0}, ["structure", "'hidden'", "threshold = 1.0", "threshold = 2.0"]),
    ],
)
def test_like_names_the_layer_that_needs_a_recompile(deployed, tmp_path, change, naming):
    model = trained(tmp_path, 1, **change)
    refusal(*emit(model, "--like", deployed[1]), naming=[deployed[1], *naming])
    assert not model.with_name("new.snnw").exists()


def test_like_needs_a_whole_weight_file(deployed, tmp_path):
    model, old = trained(tmp_path, 1), tmp_path / "old.snnw"
    whole = deployed[1].read_bytes()
    for contents in [whole[:200], whole.replace(b"snn.lif", b"snn.elf")]:
        old.write_bytes(contents)
        refusal(*emit(model, "--like", old), naming=[old, "damaged"])
    refusal(*emit(model, "--like", model), naming=["not a weight file"])
    refusal(SNNCC, model, "-o", tmp_path / "net", "--like", old, naming=["--emit weights"])
