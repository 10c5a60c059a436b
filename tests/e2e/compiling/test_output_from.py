"""--output-from makes a state variable the model's output, in every command."""

import numpy as np
import pytest
from cases import EXPORTS, Case
from equations import simulate
from everywhere import exact_everywhere
from handwritten import compile_beside, copy_model, random_spikes, write_model
from importing import NIR, counts, edges, lif, port
from nir_files import chain, graph, node
from programs import (
    ROOT,
    SNNCC,
    assert_same_bytes,
    infer,
    reference,
    refusal,
    run,
    run_json,
    snncc,
)

MEMBRANES = {"snntorch_no_reset": ["--set", "3:reset=none"], "snntorch_infinite": []}


def recorded(model, inputs, variable, folder, *options):
    """What a probe of the variable records."""
    program, layers = folder / "probed", folder / "layers.npz"
    snncc(model, "-o", program, "--gpu", "none", "--probe", variable, *options)
    infer(program, inputs, "--record", layers)
    return np.load(layers)[variable]


@pytest.mark.parametrize("name", MEMBRANES)
def test_the_last_membrane_of_snntorch(name, tmp_path):
    model, files = EXPORTS / name / "model.nir", [EXPORTS / name / "input.npy"]
    files.append(EXPORTS / name / "expected.npy")
    options = ["--from", "snntorch", *MEMBRANES[name], "--output-from", "3.v"]
    output = exact_everywhere(model, files[0], *options, sms=(87,), folder=tmp_path)
    np.testing.assert_allclose(output, np.load(files[1]), atol=1e-4)
    run(tmp_path / "model", "compare", *files)

    text = tmp_path / "text.mlir"
    assert not snncc(model, "--emit", "mlir", "-o", text, *options).stderr
    assert_same_bytes(reference(text, files[0], "--exact"), output)
    snncc(text, "--emit", "weights", "-o", tmp_path / "text.snnw")
    assert_same_bytes(
        infer(tmp_path / "model", files[0], "--weights", tmp_path / "text.snnw"), output
    )

    found = run_json(SNNCC, "identify", model, *files, "--output-from", "3.v")
    assert found["options"][0] == options


@pytest.mark.parametrize(
    ("name", "variable"),
    [
        ("snntorch_recurrent", "1.lif.v"),
        ("snntorch_recurrent", "5.i"),
        ("spyx1_recurrent", "layer_3.v"),
        ("spyx1_conv", "layer_1.v"),
        ("spyx_shd", "LIF.p"),
    ],
)
def test_it_gives_what_a_probe_records(name, variable, tmp_path):
    case = Case(name)
    inputs = np.load(case.input)[:2, :60]
    options = [*case.options(), "--output-from", variable]
    schedules = ("auto", "general")
    output = exact_everywhere(
        case.model, inputs, *options, sms=(87,), schedules=schedules, folder=tmp_path
    )
    assert output.any()
    assert_same_bytes(output, recorded(case.model, inputs, variable, tmp_path, *case.options()))


def test_identify_follows_a_layer_in_a_loop(tmp_path):
    case = Case("snntorch_recurrent")
    options = ["--from", "snntorch", "--set", "3.lif:reset=zero", "--output-from", "3.lif.v"]
    options = ["--input", "real", *options]
    np.save(tmp_path / "y.npy", reference(case.model, case.input, "--exact", *options))
    found = run_json(SNNCC, "identify", case.model, case.input, tmp_path / "y.npy", *options[-2:])
    assert_same_bytes(
        reference(case.model, case.input, "--exact", *found["options"][0]),
        np.load(tmp_path / "y.npy"),
    )


def test_a_cells_own_variable(tmp_path):
    model, inputs = ROOT / "examples/izhikevich.mlir", np.full((1, 30, 4), 10.0)
    output = exact_everywhere(model, inputs, "--output-from", "neurons.u", sms=(), folder=tmp_path)
    assert_same_bytes(output, recorded(model, inputs, "neurons.u", tmp_path))


def test_a_layer_of_an_earlier_scan(tmp_path):
    model, inputs = copy_model("scans", tmp_path), random_spikes((2, 9, 7))
    output = exact_everywhere(model, inputs, "--output-from", "total.v", sms=())
    np.testing.assert_array_equal(output, inputs.cumsum(axis=1))


def test_probes_change_neither_weights_nor_saved_state(tmp_path):
    body = """%y = snn.lif "n" %x decay(%beta) threshold(1.0) reset(subtract, delayed)
        : <2 x counts> -> <2 x spikes>"""
    model = write_model(tmp_path, "2 x counts", "2 x spikes", body, beta=[0.5, 0.75])
    saved = []
    for probes in [(), ("--probe", "all,n.v")]:
        program = compile_beside(model, "--output-from", "n.v", *probes)
        run(program, "stream", "--save-state", tmp_path / "state", input="2,0\n0,1\n")
        saved.append([path.read_bytes() for path in (tmp_path / "state", tmp_path / "net.snnw")])
    assert saved[0] == saved[1]


def test_the_state_of_a_layer_whose_spikes_are_late_can_be_probed(tmp_path):
    body = """%y = snn.lif "n" %x decay(0.5) threshold(1.0) reset(subtract, delayed)
        output(previous) : <2 x counts> -> <2 x spikes>"""
    model, inputs = write_model(tmp_path, "2 x counts", "2 x spikes", body), counts(2)
    options = ["--output-from", "n.v"]
    output = infer(compile_beside(model, *options, "--probe", "all"), inputs)
    assert_same_bytes(recorded(model, inputs, "n.v", tmp_path, *options), output)
    refusal(SNNCC, model, *options, "--probe", "n", "--explain", naming=["only on its state"])


@pytest.mark.parametrize("name", MEMBRANES)
def test_expected_voltages_get_this_option_as_advice(name, compiled):
    model, *operands = (
        EXPORTS / name / file for file in ("model.nir", "input.npy", "expected.npy")
    )
    program = compiled(model, "--from", "snntorch", "--input", "real")
    assert "--output-from" in run(program, "compare", *operands, status=1).stdout


def test_it_replaces_several_outputs(workbench):
    nodes = {"x": port("Input", 3), "a": lif(), "b": lif(), "y": port("Output", 3)}
    root = graph(nodes | {"z": port("Output", 3)}, edges("x>a>y a>b>z"))
    output = workbench.output(root, counts(3), *NIR, "--output-from", "a.v")
    terms = {"decay": 0.5, "threshold": 1, "voltage": True}
    np.testing.assert_array_equal(output, simulate(counts(3) * 1.0, "gt", "zero", **terms))


def test_spikes_that_nothing_reads_cannot_overflow(workbench):
    options = [*NIR, "--set", "fire=multi", "--set", "reset=none", "--output-from", "n.v"]
    root = chain(1, 1, n=node("IF", r=1, v_threshold=1))
    assert workbench.output(root, np.full((1, 2, 1), 200), *options).ravel().tolist() == [200, 400]


@pytest.mark.parametrize("target", ["3", "2.v", "3.i", "4.v"])
def test_no_such_variable(target, tmp_path):
    model = EXPORTS / "snntorch_no_reset/model.nir"
    options = ["--from", "snntorch", "--output-from", target, "-o", tmp_path / "net"]
    refusal(SNNCC, model, *options, naming=["--output-from", "'3.v'"])
