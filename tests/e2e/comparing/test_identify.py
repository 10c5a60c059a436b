"""`snncc identify` finds conventions from an input and an output alone."""

import json
import shlex

import numpy as np
import pytest
from cases import ALL_CASES, SHD_MODEL, Case
from importing import conv, counts, edges, lif, linear, network, port, series, sets
from nir_files import chain, graph, node, write_nir
from programs import SNNCC, reference, refusal, run, run_json


def identify(*arguments, **options):
    return run_json(SNNCC, "identify", *arguments, **options)


def save(path, array):
    np.save(path, array)
    return path


def output_under(semantics, model, inputs, folder, *options):
    path = folder / "semantics.json"
    path.write_text(json.dumps(semantics))
    return reference(model, inputs, "--exact", "--semantics", path, *options)


def weights(*shape, seed):
    return np.random.default_rng(seed).normal(0.15, 0.6, shape)


def cuba(tau):
    return node("CubaLIF", tau_syn=2 * tau, tau_mem=5 * tau, r=3.0, v_leak=0.0, v_threshold=1.0)


def dense_network(tau):
    return chain(
        6,
        5,
        fc1=linear(weights(8, 6, seed=1)),
        first=cuba(tau),
        fc2=linear(weights(8, 8, seed=2)),
        second=lif(tau=4 * tau, r=3.0),
        fc3=linear(weights(5, 8, seed=3)),
        third=lif(tau=3 * tau, r=4.0),
    )


def looping_network(tau):
    return network(
        "x>fc>a>late>b>y a>back>a x>b",
        width=6,
        fc=linear(weights(6, 6, seed=4)),
        a=lif(tau=4 * tau, r=3.0),
        back=linear(weights(6, 6, seed=5)),
        late=node("Delay", delay=np.arange(6) * tau),
        b=node("LI", tau=3 * tau, r=2.0, v_leak=0.5),
    )


def conv_network(tau):
    return series(
        (2, 5, 6),
        conv=conv(weights(4, 1, 3, 2, seed=6), groups=2, padding=1, bias=np.arange(4) / 8),
        first=lif(tau=4 * tau, r=3.0),
        pool=node("AvgPool2d", kernel_size=2),
        flat=node("Flatten", start_dim=0),
        fc=linear(weights(9, 24, seed=7)),
        second=node("IF", r=1.0, v_threshold=1.0),
    )


def resetting_network(dt):
    return chain(
        6,
        5,
        fc1=linear(weights(8, 6, seed=1)),
        count=node("IF", r=1 / dt, v_threshold=[1.0] * 7 + [np.inf], v_reset=-0.75),
        fc2=linear(weights(5, 8, seed=3)),
        last=node("IF", r=0.5 / dt, v_threshold=1.0, v_reset=0.5),
    )


class Planted:
    """A model, an input, and the output under some options."""

    def __init__(self, folder, root, options, inputs=None):
        if inputs is None:
            shape = root["nodes"]["x" if "x" in root["nodes"] else "input"]["shape"]
            inputs = np.random.default_rng(0).poisson(0.4, (5, 60, *shape))
        self.folder = folder
        self.model = write_nir(folder / "net.nir", root)
        self.input = save(folder / "x.npy", inputs)
        self.output = reference(self.model, self.input, "--exact", *options)
        assert self.output.any()

    def command(self, expected):
        return [SNNCC, "identify", self.model, self.input, save(self.folder / "y.npy", expected)]

    def identify(self, expected, *arguments, **options):
        return run_json(*self.command(expected), *arguments, **options)


# No exporter writes these networks' resistances, so each preset must be told its own step.
SINABS = ["--from", "sinabs", "--set", "dt=1"]
ZERO_RESET = ["--from", "snntorch", "--set", "dt=0.0001", "--set", "second:reset=zero"]


@pytest.fixture
def zero_reset(tmp_path):
    return Planted(tmp_path, dense_network(1e-4), ZERO_RESET)


@pytest.mark.parametrize("name", ALL_CASES)
def test_each_case_is_identified(name, tmp_path):
    case = Case(name)
    found = identify(case.model, case.input, case.expected)
    assert set(found["close_samples"]) <= set(case.facts["fragile_samples"])
    case.check(output_under(found["matches"][0], case.model, case.input, tmp_path))
    for key in case.facts["decisive_options"]:
        assert not [setting for setting in found["open"] if setting.startswith(f"{key}=")]


@pytest.mark.parametrize("axis", [0, 1], ids=["samples", "time"])
@pytest.mark.parametrize("name", ["norse_if_ties", "sinabs_lif_expleak", "spyx1_conv"])
def test_a_shuffled_output_has_no_match(name, axis, tmp_path):
    case = Case(name)
    shuffled = np.random.default_rng(0).permutation(np.load(case.expected), axis=axis)
    found = identify(case.model, case.input, save(tmp_path / "y.npy", shuffled), status=1)
    assert found["matches"] == []
    assert found["nearest"]["first_difference"]


@pytest.mark.parametrize(
    ("build", "dt", "preset", "changes"),
    [
        (dense_network, 2e-6, "nir", "first:i_gain=one third:v_min=0"),
        (dense_network, 0.05, "snntorch", "LIF:reset_timing=guarded first:fire=multi"),
        (dense_network, 1, "norse", "fc2:weight_layout=in_out second:output_delay=1"),
        (dense_network, 5e-4, "spyx-1", "reset=zero second:reset=subtract"),
        (dense_network, 0.01, "rockpool", "second:decay=euler v_min=-1"),
        (looping_network, 0.002, "sinabs", "a:output_delay=1 b:v_gain=decay"),
        (looping_network, 1e-5, "spyx-0.1", "back:weight_layout=out_in"),
        (conv_network, 0.2, "sinabs", "flatten_order=hwc first:reset_timing=delayed"),
        (dense_network, 2e-4, "spikingjelly", "third:reset=none"),
        (resetting_network, 0.02, "spikingjelly", "count:v_start=leak"),
        (resetting_network, 0.02, "sinabs", "if_gain=r_dt v_start=reset reset=subtract"),
        (resetting_network, 0.5, "nir", "if_gain=r"),
    ],
)
def test_planted_changes_are_found(build, dt, preset, changes, tmp_path):
    settings = [f"dt={dt}", *changes.split()]
    planted = Planted(tmp_path, build(dt), ["--from", preset, *sets(*settings)])
    found = planted.identify(planted.output)
    assert found["options"][0].count("--set") <= len(settings)
    assert found["matches"]
    for semantics in found["matches"]:
        output = output_under(semantics, planted.model, planted.input, tmp_path)
        np.testing.assert_allclose(output, planted.output, rtol=0, atol=1e-4)
    for options in found["options"]:
        output = reference(planted.model, planted.input, "--exact", *options)
        np.testing.assert_allclose(output, planted.output, rtol=0, atol=1e-4)


def test_the_printed_options_compile_to_a_program_that_agrees(tmp_path, compiled):
    root = dense_network(1e-3)
    layers = {name.replace("second", "it's 2"): layer for name, layer in root["nodes"].items()}
    root = chain(6, 5, **dict(list(layers.items())[1:-1]))
    inputs = np.random.default_rng(0).random((3, 50, 6), np.float32)
    options = ["--from", "norse", *sets("dt=0.001", "it's 2:reset=subtract"), "--input", "real"]
    planted = Planted(tmp_path, root, options, inputs)
    command = planted.command(planted.output)
    result = run(*command)
    assert not result.stderr
    printed = shlex.split(result.stdout.splitlines()[1])
    assert printed == options
    run(compiled(planted.model, *printed), "compare", *command[-2:])


def test_what_the_data_leaves_open(tmp_path):
    neuron = node("IF", r=1.0, v_threshold=2.0)
    planted = Planted(tmp_path, chain(3, 3, count=neuron), ["--from", "norse"], counts(3))
    left = set(planted.identify(planted.output)["open"])
    # The voltage is never negative and often meets the threshold, and IF has no time constant.
    assert {"v_min=0", "v_min=-1", "dt=1e-06"} <= left
    assert not {"fire=ge", "reset=subtract", "output_delay=1"} & left
    assert "dt, with any value" in run(*planted.command(planted.output)).stdout


@pytest.mark.parametrize("readout", ["sum", "mean", "max", "last"])
def test_a_readout(readout, tmp_path):
    planted = Planted(tmp_path, looping_network(1), [*SINABS, "--set", "a:reset=zero"])
    option = ["--readout", readout]
    expected = reference(planted.model, planted.input, *SINABS, "--set", "a:reset=zero", *option)
    found = planted.identify(expected, *(option if readout != "sum" else []))
    assert found["options"][0] == [*SINABS, "--set", "reset=zero"]


def test_time_first_and_packed(tmp_path):
    spikes = counts(6, steps=64) // 2
    planted = Planted(tmp_path, dense_network(1), SINABS, spikes)
    save(planted.input, np.packbits(spikes.swapaxes(0, 1), axis=0))
    found = planted.identify(planted.output.swapaxes(0, 1), "--layout", "tbf", "--packed", "time")
    assert found["options"][0] == SINABS


def test_events(tmp_path):
    spikes = counts(6)[:1] // 2
    planted = Planted(tmp_path, dense_network(1), SINABS, spikes)
    rows = [f"{1000 * step},{channel}\n" for step, channel in np.argwhere(spikes[0])]
    planted.input = tmp_path / "events.csv"
    planted.input.write_text("t,x\n" + "".join(rows))
    found = planted.identify(planted.output, "--binning", "step=0.001,steps=40")
    assert found["options"][0] == SINABS


def test_a_range_of_samples(zero_reset):
    expected = zero_reset.output.copy()
    expected[:2] = 1
    assert zero_reset.identify(expected, "--samples", "2:")["matches"]


def test_several_outputs(tmp_path):
    ports = {name: port("Output", 3) for name in ("spikes", "voltage")}
    layers = {"a": lif(tau=3.0), "b": node("LI", tau=4.0, r=1.0, v_leak=0.0)}
    root = graph({"x": port("Input", 3), **layers, **ports}, edges("x>a>spikes a>b>voltage"))
    model, inputs = write_nir(tmp_path / "net.nir", root), save(tmp_path / "x.npy", counts(3))
    expected = tmp_path / "y.npz"
    run(SNNCC, "reference", model, inputs, *SINABS, "-o", expected)
    assert identify(model, inputs, expected)["options"][0] == SINABS

    arrays = dict(np.load(expected))
    arrays["voltage"][1, 7, 2] += 0.01
    np.savez(expected, **arrays)
    first = identify(model, inputs, expected, status=1)["nearest"]["first_difference"]
    assert [first[key] for key in ("layer", "sample", "step", "index")] == ["voltage", 1, 7, 2]
    assert identify(model, inputs, expected, "--atol", "0.011")["matches"]


def with_a_spike_moved(output, samples):
    moved = output.copy()
    for sample in samples:
        step, index = np.argwhere(output[sample, :-1] > output[sample, 1:])[0]
        moved[sample, step : step + 2, index] = [0, 1]
    return moved


def test_a_spike_that_is_moved_without_a_tie_has_no_match(zero_reset):
    expected = with_a_spike_moved(zero_reset.output, [3])
    assert zero_reset.identify(expected, status=1)["nearest"]["samples_matching"] == 4


@pytest.mark.parametrize("how", ["shifted", "reversed"])
def test_a_sample_that_is_moved_in_time_has_no_match(zero_reset, how):
    expected = zero_reset.output.copy()
    expected[3] = np.roll(expected[3], 1, axis=0) if how == "shifted" else expected[3, ::-1]
    assert zero_reset.identify(expected, status=1)["matches"] == []


@pytest.mark.parametrize("readout", ["steps", "sum"])
def test_a_minority_of_samples_may_differ_by_a_tie(readout, tmp_path):
    """In one sample, three weights add up to just over the threshold here, and to it there."""

    def network_with(third):
        first = weights(6, 7, seed=8)
        first[:, :3] = 0
        first[0] = [0.5, 0.25, third, 0, 0, 0, 0]
        layers = {"fc1": linear(first), "a": node("IF", r=1.0, v_threshold=1.0)}
        layers |= {"late": node("Delay", delay=np.arange(6) * 1e-3)}
        last = node("LI", tau=4e-3, r=1.0, v_leak=0.0)
        return chain(7, 4, **layers, fc2=linear(weights(4, 6, seed=9) + 0.5), b=last)

    inputs = np.random.default_rng(0).poisson(0.8, (5, 200, 7))
    inputs[..., :3] = 0
    inputs[3, 50, :3] = 1
    theirs = Planted(tmp_path, network_with(0.25), ["--from", "norse"], inputs).output
    theirs = theirs if readout == "steps" else theirs.sum(axis=1)
    ours = Planted(tmp_path, network_with(0.25 + 2e-7), ["--from", "norse"], inputs)
    assert ours.identify(theirs)["close_samples"] == [3]
    assert "--allow-ties" in run(*ours.command(theirs)).stdout
    # A weight that is off by more than rounding gives the same output, but is no match.
    wrong = Planted(tmp_path, network_with(0.251), ["--from", "norse"], inputs)
    assert (wrong.output == ours.output).all()
    assert wrong.identify(theirs, status=1)["nearest"]["samples_matching"] == 4


def test_tiny_outputs_are_judged_as_strictly_as_any(tmp_path):
    root = chain(3, 3, only=node("LI", tau=3.0, r=1.0, v_leak=0.0))
    inputs = np.random.default_rng(0).random((2, 20, 3), np.float32) * 1e-6
    planted = Planted(tmp_path, root, ["--from", "sinabs", "--input", "real"], inputs)
    assert planted.identify(planted.output)["matches"]
    assert planted.identify(-planted.output, status=1)["matches"] == []


def test_a_spike_that_only_the_exact_arithmetic_misses(tmp_path):
    """Ten weights of 0.1 pass a threshold of 1, but not in 24 bits."""
    layers = {"fc": linear([[0.1] * 10, [0.15] * 10]), "count": node("IF", r=1.0, v_threshold=1.0)}
    inputs = np.zeros((1, 6, 10))
    inputs[0, 2] = 1
    planted = Planted(tmp_path, chain(10, 2, **layers), ["--from", "norse"], inputs)
    expected = reference(planted.model, planted.input, "--from", "norse")
    assert (expected != planted.output).any()
    found = planted.identify(expected)
    assert found["close_samples"] == [0]
    assert "v_min=0" in found["open"]
    assert "output_delay=1" not in found["open"]
    assert "float64" in run(*planted.command(expected)).stdout


def test_the_nearest_is_named_with_where_it_departs(zero_reset):
    expected = with_a_spike_moved(zero_reset.output, [0, 2, 4])
    found = zero_reset.identify(expected, status=1)
    assert found == zero_reset.identify(expected, "--threads", "1", status=1)
    nearest = found["nearest"]
    assert nearest["options"] == ZERO_RESET
    assert nearest["samples_matching"] == 2
    step, sample, index = np.argwhere((expected != zero_reset.output).swapaxes(0, 1))[0]
    text = run(*zero_reset.command(expected), status=1).stdout
    assert f"sample {sample}, step {step}, index {index}: got 1, expected 0" in text


def test_a_silent_output_is_refused(zero_reset):
    for nothing in (0, np.nan):
        refusal(*zero_reset.command(nothing * zero_reset.output), naming=["y.npy", "prove nothing"])
    inputs, expected = np.load(zero_reset.input), zero_reset.output.copy()
    inputs[1] = expected[1] = 0
    save(zero_reset.input, inputs)
    assert zero_reset.identify(expected)["matches"]


def test_refusals(zero_reset, tmp_path):
    output = zero_reset.output
    refusal(*zero_reset.command(output[:, 1:]), naming=["y.npy", "[5, 59, 5]", "[5, 60, 5]"])
    refusal(*zero_reset.command(output), "--readout", "max", naming=["--readout"])
    refusal(*zero_reset.command(output), "--input", "spikes", naming=["x.npy", "sample 0"])
    files = zero_reset.command(output)[-2:]
    refusal(SNNCC, "identify", SHD_MODEL, *files, naming=[".nir"])
    broken = chain(6, 5, a=linear(np.ones((4, 6))), b=linear(np.ones((5, 3))))
    refusal(SNNCC, "identify", write_nir(tmp_path / "b.nir", broken), *files, naming=["'a'", "'b'"])
    refusal(SNNCC, zero_reset.model, "-o", tmp_path / "net", naming=["snncc identify"])


def test_a_deep_model_is_searched_for_one_change_to_a_node(tmp_path):
    layers = {}
    for index in range(22):
        layers[f"fc{index}"] = linear(weights(3, 3, seed=index) + 0.5)
        layers[f"lif{index}"] = lif(tau=4e-4, r=4.0)
    model = tmp_path / "deep.nir"
    write_nir(model, chain(3, 3, **layers))
    x = save(tmp_path / "x.npy", np.random.default_rng(0).random((2, 30, 3)) < 0.3)
    y = reference(model, x, "--exact", "--from", "snntorch", "--set", "lif0:reset=zero")

    result = run(SNNCC, "identify", model, x, save(tmp_path / "y.npy", y), "--json")
    assert "only tried alone" in result.stderr
    best = json.loads(result.stdout)["options"][0]
    assert best == ["--from", "snntorch", "--set", "lif0:reset=zero"]
