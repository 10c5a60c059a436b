"""--probe shows any layer as the source model has it, and changes nothing else."""

import shutil

import h5py
import numpy as np
import pytest
from cases import SHD_MODEL, Case
from gpu import simulated
from gpu_code import IN_PIECES
from handwritten import compile_beside, copy_model, delayed, random_spikes, write_model
from numpy.lib.stride_tricks import sliding_window_view
from programs import (
    SNNCC,
    assert_same_bytes,
    infer,
    reference,
    refusal,
    run,
    run_json,
    runnable_isas,
)


def record(program, inputs, folder, *options, env=None):
    """The probed layers by name, and the output under None."""
    given, output, layers = (folder / name for name in ("in.npy", "out.npy", "layers.npz"))
    np.save(given, inputs)
    run(program, "run", given, "-o", output, "--record", layers, *options, env=env)
    with np.load(layers) as arrays:
        return {name: arrays[name].astype(np.float32) for name in arrays} | {None: np.load(output)}


def record_everywhere(program, inputs, folder, sm):
    """What `record` gives, once each CPU variant and a GPU have given it too, in odd pieces."""
    expected = record(program, inputs, folder)
    places = [("--isa", isa) for isa in runnable_isas(program)] + [("--device", "cuda")]
    for place in places:
        actual = record(program, inputs, folder, *place, *IN_PIECES, env=simulated(sm=sm))
        assert actual.keys() == expected.keys()
        for name, values in expected.items():
            assert_same_bytes(actual[name], values)
    return expected


def with_output_at(case, node, shape, path):
    """A copy of the case's model, whose output is that of `node`."""
    shutil.copyfile(case.model, path)
    with h5py.File(path, "r+") as file:
        nodes = file["node/nodes"]
        (output,) = (name for name in nodes if nodes[name]["type"].asstr()[()] == "Output")
        edges = [[node if to == output else of, to] for of, to in file["node/edges"].asstr()[()]]
        del file["node/edges"], nodes[output]["shape"]
        file["node/edges"] = np.array(edges, dtype=h5py.string_dtype())
        nodes[output]["shape"] = shape
    return path


@pytest.mark.parametrize(
    ("name", "schedule"),
    [("snntorch_conv_avgpool", "general"), ("spyx1_conv", "general"), ("norse_skip", "fused")],
)
def test_each_node_gives_what_it_would_as_the_output(compiled, tmp_path, name, schedule):
    case = Case(name)
    inputs = np.load(case.input)[:4, :20]
    options = ["--probe", "all", "--gpu", "sm_86", "--schedule", schedule]
    program = compiled(case.model, *case.options(), *options)
    layers = record_everywhere(program, inputs, tmp_path, sm=86)

    plain = compiled(case.model, *case.options())
    assert_same_bytes(layers.pop(None), infer(plain, inputs))
    assert program.with_suffix(".snnw").read_bytes() == plain.with_suffix(".snnw").read_bytes()

    with h5py.File(case.model) as file:
        types = {name: node["type"].asstr()[()] for name, node in file["node/nodes"].items()}
    assert layers.keys() == {name for name in types if types[name] not in ("Input", "Output")}
    for node, values in layers.items():
        model = with_output_at(case, node, values.shape[2:], tmp_path / "cut.nir")
        assert values.any(), node
        assert_same_bytes(values, reference(model, inputs, "--exact", *case.options()))


def test_a_recurrent_neuron_keeps_its_output_delay(compiled, tmp_path):
    case = Case("spyx1_recurrent")
    inputs = np.load(case.input)[:5, :30]
    probes = "input,all,layer_3.lif,layer_5/layer_5.lif.v,layer_5.v,output"
    program = compiled(case.model, *case.options(), "--probe", probes, "--gpu", "sm_75")
    layers = record_everywhere(program, inputs, tmp_path, sm=75)

    # A node that feeds itself is a graph, whose output is its neurons'.
    spikes = layers["layer_3"]
    model = with_output_at(case, "layer_3", spikes.shape[2:], tmp_path / "cut.nir")
    assert spikes.any()
    assert_same_bytes(spikes, reference(model, inputs, "--exact", *case.options()))
    assert_same_bytes(layers["layer_3.lif"], spikes)
    assert_same_bytes(layers["layer_5.v"], layers["layer_5/layer_5.lif.v"])
    assert_same_bytes(layers["input"], inputs.astype(np.float32))
    assert_same_bytes(layers["output"], layers[None])

    rates = run_json(program, "run", tmp_path / "in.npy", "--stats")["stats"]["firing_rates"]
    assert len(rates) == 3, "each layer of neurons counts once"
    plain = compiled(case.model, *case.options())
    assert program.with_suffix(".snnw").read_bytes() == plain.with_suffix(".snnw").read_bytes()


def test_the_operations_of_convolutions_and_delays_are_counted(tmp_path):
    body = """%i = snn.conv "first" %x, %w1 padding [1, 1]
            : <4x5x6 x spikes>, tensor<6x2x3x3xf32> -> <6x5x6 x f32>
        %s = snn.if "s" %i threshold(1.0) reset(zero, immediate) : <6x5x6 x f32> -> <6x5x6 x spikes>
        %j = snn.conv "second" %s, %w2 stride [2, 2] padding [1, 1]
            : <6x5x6 x spikes>, tensor<3x2x3x3xf32> -> <3x3x3 x f32>
        %r = snn.if "r" %j threshold(1.0) reset(zero, immediate) : <3x3x3 x f32> -> <3x3x3 x spikes>
        %flat = snn.reshape %r : <3x3x3 x spikes> -> <27 x spikes>
        %y = snn.delayed_linear "third" %flat, %w3 by %lags up_to 3 : <27 x spikes> -> <2 x f32>"""
    rng = np.random.default_rng(0)
    w1, w2, w3 = (rng.integers(0, 3, s) / 8 for s in [(6, 2, 3, 3), (3, 2, 3, 3), (27, 2)])
    lags = rng.integers(0, 4, (27, 2))
    model = write_model(tmp_path, "4x5x6 x spikes", "2 x f32", body, w1=w1, w2=w2, w3=w3, lags=lags)
    program = compile_beside(model, "--probe", "all")
    inputs = random_spikes((1, 12, 4, 5, 6))
    layers = record(program, inputs, tmp_path)

    def convolved(spikes, weights, stride):
        padded = np.pad(spikes[0], [(0, 0), (0, 0), (1, 1), (1, 1)])
        windows = sliding_window_view(padded, (3, 3), (2, 3))[:, :, ::stride, ::stride]
        by_group = windows.reshape(12, -1, 2, *windows.shape[2:]).astype(int)
        kernels = (weights != 0).reshape(by_group.shape[1], -1, 2, 3, 3)
        return np.einsum("tgcyxij,gocij->", by_group, kernels.astype(int))

    spikes = layers["r"].reshape(12, 27)
    arrived = sum(spikes[: 12 - lags[i, o], i].sum() for i, o in np.argwhere(w3))
    expected = [
        (convolved(x, w, stride), convolved(np.ones_like(x), np.ones_like(w), stride))
        for x, w, stride in [(inputs, w1, 1), (layers["s"], w2, 2)]
    ] + [(arrived, 12 * w3.size)]
    stats = run_json(program, "run", tmp_path / "in.npy", "--stats")["stats"]
    assert arrived > 0
    assert [(each["effective_acs"], each["dense"]) for each in stats["connections"]] == expected


@pytest.mark.parametrize("schedule", ["fused", "general"])
def test_state_follows_the_equations(tmp_path, schedule):
    body = """%i = snn.add %x : <37 x f32>, %before : <37 x spikes>
        %y = snn.cuba_lif "a.b" %i current_decay(0.5) decay(%beta) threshold(2.0)
            reset(subtract, immediate) output(previous) : <37 x f32> -> <37 x spikes>"""
    rng = np.random.default_rng(0)
    beta = rng.uniform(0.5, 1, 37).astype(np.float32)
    carried = ("%y", "<37 x spikes>")
    model = write_model(tmp_path, "37 x f32", "37 x spikes", body, carried=carried, beta=beta)
    options = ["--probe", "a.b.v,a.b,a.b.i", "--schedule", schedule]
    program = compile_beside(model, *options, gpus="sm_61")
    inputs = rng.normal(0.1, 1, (5, 300, 37)).astype(np.float32)
    layers = record_everywhere(program, inputs, tmp_path, sm=61)

    i, v, s = (np.zeros_like(inputs) for _ in range(3))
    for t in range(inputs.shape[1]):
        i[:, t] = np.float32(0.5) * i[:, t - 1] + (inputs[:, t] + s[:, t - 2])
        u = beta * v[:, t - 1] + i[:, t]
        s[:, t] = u > 2
        v[:, t] = u - s[:, t] * 2
    assert list(layers) == ["a.b.i", "a.b.v", "a.b", None]
    for name, expected in zip(layers, [i, v, delayed(s), delayed(s)], strict=True):
        assert_same_bytes(layers[name], expected)


def test_the_state_of_an_image_has_its_channels_first(tmp_path):
    rng = np.random.default_rng(0)
    w_in = np.zeros((3, 2, 3, 3), np.float32)
    w_in[:, 0, 1, 1] = [0.125, 0.25, 0.375]
    steps = rng.integers(0, 8, (3, 5, 6))
    model = copy_model("conv_loop", tmp_path, w_in=w_in, w_back=np.zeros((3, 3, 3, 3)), steps=steps)
    inputs = random_spikes((2, 2, 2, 5, 6), rate=0.5)
    program = compile_beside(model, "--probe", "sheet.v", gpus="sm_86")
    v = record_everywhere(program, inputs, tmp_path, sm=86)["sheet.v"]
    drive = inputs[:, :, :1] * w_in[:, 0, 1, 1].reshape(3, 1, 1)
    assert_same_bytes(v, drive + np.float32(0.8) * delayed(drive))


def test_probes_keep_the_signature_where_they_reorder_layers(tmp_path):
    body = """%a = snn.linear "wide" %x, %outlier : <3 x spikes> -> <3 x f32>
        %b = snn.linear "narrow" %x, %plain : <3 x spikes> -> <3 x f32>
        %c = snn.linear %b, %plain : <3 x f32> -> <3 x f32>
        %y = snn.add %a : <3 x f32>, %c : <3 x f32>"""
    plain = np.ones((3, 3))
    model = write_model(
        tmp_path, "3 x spikes", "3 x f32", body, plain=plain, outlier=plain + 1000 * np.eye(3)
    )
    weights = compile_beside(model).with_suffix(".snnw").read_bytes()
    assert compile_beside(model, "--probe", "all").with_suffix(".snnw").read_bytes() == weights


@pytest.mark.parametrize(
    ("name", "naming"),
    [("hidden", "hidden1, hidden2, readout"), ("hidden1.u", "its state is v, p")],
)
def test_an_unknown_name_gets_the_known_ones(tmp_path, name, naming):
    refusal(SNNCC, SHD_MODEL, "-o", tmp_path / "shd", "--probe", name, naming=[name, naming])
    assert not list(tmp_path.iterdir())
