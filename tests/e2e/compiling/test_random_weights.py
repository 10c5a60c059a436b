"""--random-weights makes up parameters that suit their uses, and the same ones for a seed."""

import hashlib
import json

import numpy as np
import pytest
from cases import SHD_MODEL, SPYX_SHD
from handwritten import random_spikes, write_model
from programs import SNNCC, assert_same_bytes, reference, refusal, run

WIDTH = 64
SPIKES, REALS = f"<{WIDTH} x spikes>", f"<{WIDTH} x f32>"
VECTOR, MATRIX = f"tensor<{WIDTH}xf32>", f"tensor<{WIDTH}x{WIDTH}xf32>"


def write_untrained(folder, gives, body, setup="", takes=f"{WIDTH} x spikes", **shapes):
    """As `write_model`, with each parameter's shape. The file that it names is not there."""
    arrays = {name: np.zeros(shape) for name, shape in shapes.items()}
    model = write_model(folder, takes, gives, body, setup, **arrays)
    model.with_suffix(".npz").unlink()
    return model


def drawn(model, folder, seed=1):
    """The parameters that a seed gives, by name."""
    run(SNNCC, model, "--random-weights", seed, "--emit", "mlir", "-o", folder / "drawn.mlir")
    stored = (folder / "drawn.safetensors").read_bytes()
    start = 8 + int.from_bytes(stored[:8], "little")
    return {
        name: np.frombuffer(stored[start:][slice(*entry["data_offsets"])], np.float32)
        for name, entry in json.loads(stored[8:start]).items()
    }


def assert_usual_rates(model, layers, frame=(WIDTH,)):
    """The output joins layers of one size. They have 100 steps to settle."""
    spikes = reference(model, random_spikes((1, 200, *frame), 0.1), "--random-weights", 1)
    rates = spikes[0, 100:].reshape(100, layers, -1).mean(axis=(0, 2))
    assert all(0.03 < rate < 0.35 for rate in rates), rates


@pytest.mark.parametrize(
    "neuron",
    [
        'if "NAME" %i threshold(1.0) reset(zero, immediate)',
        'lif "NAME" %i decay(0.5) gain(0.5) threshold(1.0) reset(zero, immediate)',
        'lif "NAME" %i decay(0.95) threshold(2e-3) reset(subtract, delayed)',
        'lif "NAME" %i decay(%a) threshold(-50.0) v_leak(-65.0) v_reset(%b) reset(zero, immediate)',
        'cuba_lif "NAME" %i current_decay(0.8) decay(%a) threshold(%b) reset(subtract, immediate)',
        'alif "NAME" %i decay(%a) threshold(1) adapt_decay(%b) adapt_gain(2) reset(zero, delayed)',
    ],
)
def test_a_deep_network_neither_dies_out_nor_saturates(tmp_path, neuron):
    layers = 20
    frames = ["%x", *(f"%s{layer}" for layer in range(layers))]
    body = ""
    for layer in range(layers):
        fire = neuron.replace('"NAME" %i', f'"n{layer}" %i{layer}')
        body += f"%i{layer} = snn.linear {frames[layer]}, %w{layer} : {SPIKES} -> {REALS}\n"
        body += f"%s{layer} = snn.{fire} : {REALS} -> {SPIKES}\n"
    gives = f"{layers * WIDTH} x spikes"
    body += f"%y = snn.concat {', '.join(f'{s} : {SPIKES}' for s in frames[1:])} -> <{gives}>"
    weights = {f"w{layer}": (WIDTH, WIDTH) for layer in range(layers)}
    model = write_untrained(tmp_path, gives, body, a=WIDTH, b=WIDTH, **weights)
    assert_usual_rates(model, layers)


def test_weights_allow_for_what_lies_between_them_and_the_neurons(tmp_path):
    image, pooled, fired = "<8x8x8 x f32>", "<8x4x4 x f32>", "<8x4x4 x spikes>"
    paths = [
        f"%p = snn.max_pool %c kernel [2, 2] : {image} -> {pooled}",
        f"%p = snn.sum_pool %c kernel [2, 2] : {image} -> {pooled}",
        f"""%n = snn.batch_norm %c mean(%m) variance(%v) scale(%g) shift(%b) epsilon(0.0) : {image}
            %r = snn.reshape %n : {image} -> <8x4x2x4x2 x f32>
            %p = snn.mean %r axes [2, 4] : <8x4x2x4x2 x f32> -> {pooled}""",
        f"""%l = snn.li "filter" %c decay(0.8) : {image} -> {image}
            %t = snn.add %l : {image}, %c : {image}
            %p = snn.slice %t from 0 : {image} -> {pooled}""",
    ]
    body = ""
    for index, path in enumerate(paths):
        body += f"""
            %c = snn.conv %x, %k{index} padding [1, 1]
                : <4x8x8 x spikes>, tensor<8x4x3x3xf32> -> {image}
            {path}
            %s{index} = snn.lif "n{index}" %p decay(0.8) threshold(0.01) reset(zero, immediate)
                : {pooled} -> {fired}
        """.replace("%c ", f"%c{index} ").replace("%p ", f"%p{index} ")
    body += f"%y = snn.concat {', '.join(f'%s{i} : {fired}' for i in range(4))} -> <512 x spikes>"
    kernels = {f"k{index}": (8, 4, 3, 3) for index in range(4)}
    model = write_untrained(
        tmp_path, "512 x spikes", body, takes="4x8x8 x spikes", m=8, v=8, g=8, b=8, **kernels
    )
    assert_usual_rates(model, 4, frame=(4, 8, 8))
    arrays = drawn(model, tmp_path)
    assert np.all(arrays["v"] > 0)
    np.testing.assert_allclose(arrays["g"], 1, atol=0.11)


@pytest.fixture
def computed(tmp_path):
    """A model that computes each of its parameters from others."""
    mask = np.random.default_rng(0).random((WIDTH, WIDTH)) < 0.25
    setup = f"""
        %one = arith.constant dense<1.0> : {VECTOR}
        %rate = arith.divf %one, %tau : {VECTOR}
        %exponent = arith.negf %rate : {VECTOR}
        %decay = math.exp %exponent : {VECTOR}
        %gain = arith.subf %one, %decay : {VECTOR}
        %threshold = arith.mulf %root, %root : {VECTOR}
        %steps_per_second = snn.param "fixed" : {VECTOR} = dense<1000.0>
        %steps = arith.mulf %seconds, %steps_per_second : {VECTOR}
        %mask = arith.constant dense<{mask.astype(float).tolist()}> : {MATRIX}
        %excitatory = snn.clip %stored to [0.0, 1.0] : {MATRIX}
        %transposed = snn.transpose %excitatory : {MATRIX} -> {MATRIX}
        %w = arith.mulf %mask, %transposed : {MATRIX}
    """
    body = f"""
        %late = snn.delay %x by %steps up_to 7 : {SPIKES}
        %i = snn.linear %late, %w : {SPIKES} -> {REALS}
        %y = snn.lif "n" %i decay(%decay) gain(%gain) threshold(%threshold) reset(zero, immediate)
            : {REALS} -> {SPIKES}
    """
    shapes = {"tau": WIDTH, "root": WIDTH, "seconds": WIDTH, "stored": (WIDTH, WIDTH), "unused": 3}
    return write_untrained(tmp_path, f"{WIDTH} x spikes", body, setup, **shapes)


def test_values_suit_their_use_through_arithmetic(computed, tmp_path):
    arrays = drawn(computed, tmp_path)
    decays = np.exp(-1 / arrays["tau"])
    np.testing.assert_allclose([decays.min(), decays.max()], [0.7, 0.95], atol=0.02)
    np.testing.assert_allclose(arrays["root"] ** 2, 1, atol=0.11)
    assert set(np.rint(1000 * arrays["seconds"])) == set(range(8))
    assert np.all(arrays["fixed"] == 1000)
    assert all(np.isfinite(array).all() for array in arrays.values())
    assert_usual_rates(computed, 1)


def test_a_seed_gives_the_same_bytes_on_every_machine(computed, tmp_path):
    def digest(seed):
        return hashlib.sha256(b"".join(drawn(computed, tmp_path, seed).values())).hexdigest()[:16]

    assert digest(1) == "1e69bf655a30330a"
    assert len({digest(seed) for seed in (0, 1, 2**32 + 1, 2**64 - 1)}) == 4


def test_a_cell_of_ones_own_fires(tmp_path):
    body = f"""
        %i = snn.linear %x, %w : {SPIKES} -> {REALS}
        %y = snn.cell "own" (%in_ = %i : {REALS}) params(%a = %decay) state(v: %v = %start)
            -> {SPIKES} {{
          %zero = arith.constant 0.0 : f32
          %threshold = arith.constant 20.0 : f32
          %kept = arith.mulf %a, %v : f32
          %u = arith.addf %kept, %in_ : f32
          %fired = arith.cmpf ogt, %u, %threshold : f32
          %next = arith.select %fired, %zero, %u : f32
          snn.next %fired : i1 state(%next)
        }}
    """
    shapes = {"w": (WIDTH, WIDTH), "decay": WIDTH, "start": WIDTH}
    model = write_untrained(tmp_path, f"{WIDTH} x spikes", body, **shapes)
    assert_usual_rates(model, 1)


def test_weights_allow_for_neurons_in_a_later_scan(tmp_path):
    model = tmp_path / "scans.mlir"
    model.write_text(f"""
        snn.model @net(%in: !snn.seq{SPIKES}) -> !snn.seq{SPIKES} {{
          %w = snn.param "w" : {MATRIX}
          %currents = snn.scan (%x = %in : {SPIKES}) carry(%before : {REALS}) -> {REALS} {{
            %i = snn.linear %x, %w : {SPIKES} -> {REALS}
            snn.yield %before : {REALS} carry(%i : {REALS})
          }}
          %out = snn.scan (%i = %currents : {REALS}) -> {SPIKES} {{
            %s = snn.if "n" %i threshold(100.0) reset(zero, immediate) : {REALS} -> {SPIKES}
            snn.yield %s : {SPIKES}
          }}
          snn.return %out : {SPIKES}
        }}
    """)
    assert_usual_rates(model, 1)


def test_it_warns_and_leaves_the_trained_parameters_unread(tmp_path):
    options = ["--random-weights", 7, "--emit", "mlir", "-o", tmp_path / "drawn.mlir"]
    printed = run(SNNCC, SHD_MODEL, *options)
    assert "warning: the weights are random (--random-weights 7)" in printed.stderr
    assert not printed.stdout
    spikes = random_spikes((1, 20, 128))
    output = reference(SHD_MODEL, spikes, "--random-weights", 7)
    assert_same_bytes(reference(tmp_path / "drawn.mlir", spikes), output)
    assert not np.array_equal(reference(SHD_MODEL, spikes), output)


def test_refusals(tmp_path):
    def refused(model, *options, naming):
        refusal(SNNCC, model, "-o", tmp_path / "net", *options, naming=["--random-weights", naming])

    weights = SHD_MODEL.with_suffix(".npz")
    refused(SHD_MODEL, "--random-weights", 1, "--weights", weights, naming="--weights")
    refused(SPYX_SHD / "model.nir", "--from", "spyx-0.1", "--random-weights", 1, naming="NIR")
    refused(SHD_MODEL.with_name("recurrent.mlir"), naming="has no value")
    refused(SHD_MODEL, "--random-weights", "", naming="empty")
    for seed in ("-1", "1.5", "many", 2**64):
        refused(SHD_MODEL, "--random-weights", seed, naming=seed)
    assert not any(tmp_path.iterdir())
