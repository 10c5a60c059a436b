"""The wiring of NIR graphs: loops, sums, nested graphs, and nodes that do not fit together."""

import graphlib

import numpy as np
import pytest
from importing import NIR, counts, edges, eighths, lif, linear, network, port, relay, shuffled
from nir_files import chain, graph, node
from programs import assert_same_bytes

X = counts(3, steps=6)


def simulate_relays(root, lagging):
    """Steps a graph of linears and relays, in which the given edges carry the last step's frame."""
    pairs = [tuple(pair) for pair in root["edges"]]
    sorter = graphlib.TopologicalSorter({name: [] for name in root["nodes"]})
    for source, target in set(pairs) - set(lagging):
        sorter.add(target, source)
    order = [name for name in sorter.static_order() if name != "x"]
    before = {name: np.zeros((len(X), 3)) for name in order}
    outputs = []
    for x in np.moveaxis(X, 1, 0):
        now = {"x": x.astype(float)}
        for name in order:
            total = sum((before if (a, b) in lagging else now)[a] for a, b in pairs if b == name)
            now[name] = total @ root["nodes"][name].get("weight", np.eye(3)).T
        outputs.append(now["y"])
        before = now
    return np.stack(outputs, axis=1)


# Capitals are neurons, and the other letters linears.
@pytest.mark.parametrize(
    ("wiring", "lagging"),
    [
        pytest.param("x>a>A>y x>b>B>y x>y", "", id="diamond"),
        pytest.param("x>A>A>y", "A>A", id="self-loop"),
        pytest.param("x>a>A>r>A>y", "A>r", id="recurrent"),
        pytest.param("x>r>A>r A>y", "A>r", id="entered-at-weights"),
        pytest.param("x>A>b>B>r>A B>y", "B>r", id="two-layers"),
        pytest.param("x>A>b>B>r>A A>y", "B>r", id="side-loop"),
        pytest.param("x>A>B>C>D>r>A A>s>D D>y", "D>r", id="skip-inside"),
        pytest.param("x>A>b>B>r>A B>s>B>y", "B>r B>s", id="loop-in-loop"),
        pytest.param("x>a>A>c>B>r>A x>b>B>y", "B>r", id="two-entries"),
        pytest.param("x>a>A>c>B>r>A x>b>B>y A>y", "B>r A>c", id="symmetric"),
        pytest.param("x>A>r>A>b>B>s>B>y", "A>r B>s", id="loops-in-turn"),
    ],
)
def test_lagging_edges(workbench, wiring, lagging):
    names = sorted(set(wiring) - set("xy> "))
    nodes = {n: relay() if n.isupper() else linear(eighths(3, 3, seed=ord(n))) for n in names}
    root = network(wiring, **nodes)
    expected = simulate_relays(root, edges(lagging))
    for seed in range(3):
        output = workbench.output(shuffled(root, seed), X, *NIR)
        np.testing.assert_allclose(output, expected, rtol=1e-6)


@pytest.mark.parametrize("fire", ["gt", "multi"])
def test_output_delay_adds_no_step_to_a_loop(workbench, fire):
    root = network("x>A>r>A>y", A=lif(), r=linear(eighths(3, 3)))
    inputs, options = counts(3), [*NIR, "--set", f"fire={fire}"]
    prompt = workbench.output(root, inputs, *options)
    delayed = workbench.output(root, inputs, *options, "--set", "output_delay=1")
    assert prompt.any()
    assert not delayed[:, 0].any()
    np.testing.assert_array_equal(delayed[:, 1:], prompt[:, :-1])


def test_bias_in_a_loop_applies_from_the_first_step(workbench):
    back = node("Affine", weight=np.eye(1), bias=[0.5])
    output = workbench.output(network("x>A>r>A>y", 1, A=relay(), r=back), np.zeros((3, 1)), *NIR)
    assert output.ravel().tolist() == [0.5, 1, 1.5]


@pytest.mark.parametrize("tail", ["", ">A{0}"], ids=["own-weights", "weights-upstream"])
def test_names_and_order_do_not_change_a_sum(workbench, tail):
    rng = np.random.default_rng(0)
    nodes = {f"w{i}": linear(rng.normal(size=(3, 3))) for i in range(5)}
    nodes |= {f"A{i}": relay() for i in range(5) if tail}
    root = network(" ".join(f"x>w{i}{tail.format(i)}>y" for i in range(5)), **nodes)
    outputs = [workbench.output(shuffled(root, i), counts(3), *NIR, "--exact") for i in range(6)]
    for output in outputs[1:]:
        assert_same_bytes(output, outputs[0])


def test_terms_are_added_nearest_to_the_input_first(workbench):
    # In f32, only an order that ends with the 1 keeps it.
    nodes = {"c": linear([[2**30]]), "b": linear([[-(2**30)]]), "a": linear([[1]])}
    root = network("x>c>y x>A>b>y A>B>a>y", 1, A=relay(), B=relay(), **nodes)
    assert workbench.output(root, np.ones((1, 1)), *NIR, "--exact").item() == 1


RECURRENT = {"A": lif(), "r": linear(eighths(3, 3))}
FC = linear(eighths(3, 3, seed=1))


@pytest.mark.parametrize(
    ("root", "options"),
    [
        (network("x>fc>sub>y", fc=FC, sub=network("x>A>r>A>y", **RECURRENT)), []),
        (network("x>fc>s.b.x s.b.y>y", fc=FC, **{"s.b": network("x>A>r>A>y", **RECURRENT)}), []),
        (network("x>a>y", a=network("x>fc>b>y", fc=FC, b=network("x>A>r>A>y", **RECURRENT))), []),
        (network("x>fc>s>r>s>y", fc=FC, r=RECURRENT["r"], s=network("x>A>y", A=lif())), []),
        (
            network("x>fc>sub>y", fc=FC, sub=network("x>r>A>r A>y", **RECURRENT)),
            ["--set", "sub:subgraph_input=neuron"],
        ),
    ],
    ids=["nested", "dotted", "twice", "loop-through-ports", "input-to-neuron"],
)
def test_nested_graph_equals_its_flat_twin(workbench, root, options):
    flat = workbench.output(network("x>fc>A>r>A>y", fc=FC, **RECURRENT), counts(3), *NIR)
    assert flat.any()
    assert_same_bytes(workbench.output(root, counts(3), *NIR, *options), flat)


def test_nested_graph_with_two_inputs(workbench):
    sub = network("x>y other>fc>y", other=port("Input", 3), fc=FC)
    output = workbench.output(network("x>sub.x x>sub.other sub>y x>y", sub=sub), X, *NIR)
    np.testing.assert_array_equal(output, 2 * X + X @ FC["weight"].T)
    workbench.refuses(
        network("x>sub>y", sub=sub), *NIR, naming=["one Input", "'sub/other' and 'sub/x'"]
    )
    workbench.refuses(network("x>sub.x sub>y", sub=sub), *NIR, naming=["no path", "'sub/other'"])


def test_frames_of_several_dimensions(workbench):
    r, inputs = eighths(2, 3) + 1, counts(6).reshape(2, -1, 2, 3)
    nodes = {"x": port("Input", 1, 2, 3), "n": node("I", r=r), "y": port("Output", 2, 3)}
    output = workbench.output(graph(nodes, edges("x>n>y")), inputs, *NIR)
    np.testing.assert_array_equal(output, inputs.cumsum(axis=1) * r)


def test_long_chain(workbench):
    root = chain(3, 3, **{f"n{i}": relay() for i in range(1000)})
    np.testing.assert_array_equal(workbench.output(root, X, *NIR), X)


def test_nodes_that_lead_nowhere_are_left_out(workbench):
    root = network("x>y x>a>A>A", a=linear(np.eye(5)), A=lif(), alone=lif())
    np.testing.assert_array_equal(workbench.output(root, X, *NIR, warns=True), X)
    assert "leaving out 'A', 'a' and 'alone'" in workbench.warnings


WIDE = np.ones(4)
BROKEN = {
    "misnamed": (network("x>lif>y", lif1=lif()), ["'x' -> 'lif'", "closest is 'lif1'"]),
    "misnamed-inside": (
        network("x>sub>y", sub=network("x>lif>y", lif1=lif())),
        ["'x' -> 'lif' in 'sub'", "closest is 'lif1'"],
    ),
    "twice": (network("x>y x>y"), ["'x' -> 'y'", "twice"]),
    "no-input": (network("x>y A>y", A=lif()), ["no path", "'A'"]),
    "no-edges": (network(""), ["no path", "'y'"]),
    "no-ports": (graph({"A": lif()}, []), ["an Input", "none"]),
    "into-input": (network("x>A>y A>x", A=lif()), ["'A' -> 'x'", "Input"]),
    "out-of-output": (network("x>A>y>A", A=lif()), ["'y' -> 'A'", "Output"]),
    "linear-loop": (network("x>a>b>a>A>b A>y", a=FC, b=FC, A=lif()), ["'a' and 'b'", "no neuron"]),
    "port-loop": (network("x>s>s>y", s=network("x>y")), ["'s/x' and 's/y'", "no neuron"]),
    "neuron-width": (network("x>A>y", A=lif(r=WIDE)), ["'A' takes 4 inputs, but 'x' gives 3"]),
    "loop-width": (
        network("x>A>r>A>y", A=lif(), r=linear(np.ones((4, 3)))),
        ["'A' takes 3 inputs, but 'r' gives 4", "weight_layout"],
    ),
    "output-width": (chain(3, 4, A=lif()), ["'output' takes 4 inputs, but 'A' gives 3"]),
    "fields": (chain(3, 3, A=lif(r=np.ones(3), tau=WIDE)), ["'r' of shape [3]", "'tau'"]),
    "bias": (chain(3, 3, a=node("Affine", weight=np.eye(3), bias=WIDE)), ["'bias' of shape [4]"]),
    "vector": (chain(3, 3, a=linear(np.ones(3))), ["'weight' of node 'a'", "matrix"]),
}


@pytest.mark.parametrize("name", BROKEN)
def test_broken_graph(workbench, name):
    root, causes = BROKEN[name]
    workbench.refuses(root, *NIR, naming=["net.nir", *causes])


SEVERAL_FAULTS = {
    "reading": (
        network("x>a>b>c>d>y c>e", a=node("Attention"), b=node("Scale"), c=lif(r=np.nan), d=lif()),
        ["'a' of type 'Attention'", "'b' has no field", "'c' is NaN", "names 'e'"],
    ),
    "wiring": (
        network("x>a>a>b>b>y A>y x>z", a=FC, b=FC, A=lif(), z=port("Input", 3)),
        ["through 'a'", "through 'b'", "Input to 'A'", "'x' -> 'z'"],
    ),
    "shapes": (
        chain(3, 3, a=lif(r=WIDE), b=relay(), c=linear(np.eye(5)), d=linear(np.ones((3, 2)))),
        ["'a' takes 4", "'d' takes 2"],
    ),
    "numbers": (
        network("x>A>r>A>d>y", A=lif(r=np.inf), r=FC, d=node("Delay", delay=-1)),
        ["node 'A'", "node 'd'"],
    ),
}


@pytest.mark.parametrize("name", SEVERAL_FAULTS)
def test_each_fault_is_named_and_nothing_else(workbench, name):
    root, causes = SEVERAL_FAULTS[name]
    assert workbench.refuses(root, *NIR, naming=causes).count("error:") == len(causes)


def test_many_faults_are_named_but_not_all_explained(workbench):
    nodes = {f"n{i}": node("Scale") for i in range(30)}
    message = workbench.refuses(chain(3, 3, **nodes), *NIR, naming=[f"'{n}'" for n in nodes])
    assert message.count("error:") == 11


def test_input_to_neuron_needs_one_neuron(workbench):
    root = network("x>sub>y", sub=network("x>A>B>y", A=lif(), B=lif()))
    causes = ["'sub/A' and 'sub/B'", "sub:subgraph_input=as_written"]
    workbench.refuses(root, "--from", "spyx-1", naming=causes)
