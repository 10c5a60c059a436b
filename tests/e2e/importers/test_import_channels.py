"""NIR's Scale, Threshold, Delay and Identity, and graphs with several Inputs and Outputs."""

import numpy as np
import pytest
from importing import NIR, counts, edges, eighths, lif, linear, network, port, relay, series
from nir_files import graph, node, write_nir
from programs import SNNCC, run

X = counts(3, steps=8)
PULSE = np.eye(8, 1)


def test_scale_and_identity(workbench):
    root = series([3], s=node("Scale", scale=[0.5, -2, 0]), i=node("Identity", shape=[3]))
    np.testing.assert_array_equal(workbench.output(root, X, *NIR), X * [0.5, -2, 0])


def test_threshold_fires_only_above(workbench):
    levels = [1, 0, -np.inf]
    root = series([3], t=node("Threshold", threshold=levels))
    output = workbench.output(root, X, "--from", "spyx-1")
    np.testing.assert_array_equal(output, np.greater(X, levels))
    assert "-> !snn.seq<3 x spikes>" in workbench.text(root, *NIR)


@pytest.mark.parametrize(
    ("delay", "dt", "steps"),
    [
        (np.float32([0, 0.001, 0.003]), 1e-3, [0, 1, 3]),
        ([0.5, 1.5, 2.6], 1, [0, 2, 3]),
        (4, 2, [2, 2, 2]),
        (0, 1, [0, 0, 0]),
    ],
)
def test_delay(workbench, delay, dt, steps):
    root, options = series([3], d=node("Delay", delay=delay)), [*NIR, "--set", f"d:dt={dt}"]
    late = [np.pad(X[..., i], [(0, 0), (n, 0)])[:, :8] for i, n in enumerate(steps)]
    np.testing.assert_array_equal(workbench.output(root, X, *options), np.stack(late, axis=-1))
    assert f"up_to {max(steps)} " in workbench.text(root, *options)


@pytest.mark.parametrize("delay", [-0.25, np.inf, np.nan, 65536])
def test_bad_delay(workbench, delay):
    root = series([3], d=node("Delay", delay=[1, delay, 1]))
    workbench.refuses(root, *NIR, naming=["'delay' of node 'd'", "at [1]"])


def test_delay_needs_a_step(workbench):
    root = series([3], d=node("Delay", delay=1))
    workbench.refuses(root, "--from", "nir", naming=["'d'", "--set dt="])


def test_delay_adds_to_the_step_that_a_loop_takes(workbench):
    root = network("x>A>d>A>y", 1, A=relay(), d=node("Delay", delay=2))
    assert workbench.output(root, PULSE, *NIR).ravel().tolist() == [1, 0, 0, 1, 0, 0, 1, 0]


def test_delay_alone_makes_no_loop(workbench):
    root = network("x>d>d>y", d=node("Delay", delay=2))
    workbench.refuses(root, *NIR, naming=["'d'", "no neuron"])


@pytest.mark.parametrize("wiring", ["x>T>r>T>y", "x>A>T>r>A T>y"])
def test_loop_through_a_threshold_takes_one_step(workbench, wiring):
    nodes = {"T": node("Threshold", threshold=0.5), "r": linear([[-1]]), "A": relay()}
    root = network(wiring, 1, **{name: nodes[name] for name in nodes if name in wiring})
    assert workbench.output(root, np.ones((4, 1)), *NIR).ravel().tolist() == [1, 0, 1, 0]


def test_several_inputs_and_outputs(tmp_path):
    weight, touch = eighths(3, 4), counts(4, steps=8, seed=1).reshape(2, 8, 2, 2)
    nodes = {
        "touch": port("Input", 1, 2, 2),
        "audio": port("Input", 3),
        "f": node("Flatten", start_dim=1),
        "fc": linear(weight),
        "t": node("Threshold", threshold=1),
        "sum": port("Output", 3),
        "hot": port("Output", 2, 2),
    }
    root = graph(nodes, edges("touch>f>fc>sum audio>sum touch>t>hot"))
    np.savez(tmp_path / "x.npz", touch=touch, audio=X)
    model = write_nir(tmp_path / "net.nir", root)
    run(SNNCC, "reference", model, tmp_path / "x.npz", "-o", tmp_path / "y.npz", *NIR)
    with np.load(tmp_path / "y.npz") as outputs:
        assert sorted(outputs) == ["hot", "sum"]
        np.testing.assert_array_equal(outputs["sum"], X + touch.reshape(2, 8, 4) @ weight.T)
        np.testing.assert_array_equal(outputs["hot"], touch > 1)


def test_only_the_side_with_several_ports_has_parts(workbench):
    text = workbench.text(network("x>A>y x>z", A=lif(), z=port("Output", 3)), *NIR)
    assert "outputs {y = !snn.frame<3 x spikes>, z = !snn.frame<3 x counts>}" in text
    assert "inputs" not in text


def test_input_that_leads_nowhere(tmp_path):
    model = write_nir(tmp_path / "net.nir", network("x>y", z=port("Input", 2)))
    result = run(SNNCC, model, "--emit", "mlir", "-o", tmp_path / "net.mlir", *NIR)
    assert "warning: no path leads from the Input 'z'" in result.stderr
    assert "z = !snn.frame<2 x counts>" in (tmp_path / "net.mlir").read_text()
