"""What a PyTorch model's graph says beyond its values, and how the model is called and left."""

import random
from typing import Any

import numpy as np
import pytest
import sinabs.layers as sl
import snntorch as snn
import torch
from recording import DEFAULTS, check, count, line_of, metadata, named_initializers, reals, refusals
from snncc.record import evaluate
from spikingjelly.activation_based import neuron
from torch import nn

X = torch.tensor(reals(2, 5, 4))


class Fire(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, excess: Any) -> Any:
        return (excess.detach() > 0).float()


class LeakyNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(4, 3))
        self.beta, self.unused = nn.Parameter(torch.ones(3)), nn.Parameter(torch.ones(1))

    def forward(self, x: Any) -> Any:
        v = self.layers(x[:, 0])
        for step in range(1, x.shape[1]):
            v = self.beta.sigmoid() * v + self.layers(x[:, step]) - Fire.apply(v).detach()
        return v


def test_names_and_places() -> None:
    graph = check(LeakyNet(), X)
    assert graph.name == "leaky_net"
    assert named_initializers(graph) == {"layers.0.weight", "layers.0.bias", "beta"}
    product = next(node for node in graph.node if node.op_type == "Gemm")
    place = line_of(LeakyNet.forward, 1)
    assert metadata(product) == {"op": "aten.addmm", "module": "layers.0", "source": place}


def test_work_on_parameters_is_written_once() -> None:
    graph = check(LeakyNet(), X)
    assert count(graph, "Sigmoid") == count(graph, "Transpose") == 1


def test_a_weight_is_not_repeated_for_each_sample() -> None:
    layer = nn.Linear(5, 3)
    graph = check(lambda x: layer(x.mT), X)
    assert count(graph, "Expand") == 0
    assert named_initializers(graph) == {"weight", "bias"}


def test_a_view_of_a_buffer_can_index() -> None:
    module = nn.Module()
    module.register_buffer("order", torch.tensor([2, 0, 1]))
    check(lambda x: x[..., module.get_buffer("order")[1:] + 1], X)


def detaches(graph: Any) -> int:
    return sum("detach" in metadata(node) for node in graph.node)


def test_only_real_detaches_are_marked() -> None:
    def gated(x: Any) -> Any:
        with torch.no_grad():
            gate = x.sigmoid()
        return x.tanh() * gate

    assert detaches(check(LeakyNet(), X)) == 4
    assert detaches(check(gated, X)) == 1


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_the_callers_gradient_mode_changes_nothing(mode: Any) -> None:
    model = LeakyNet()
    expected = check(model, X)
    with mode():
        assert check(model, X.clone()) == expected


def test_a_model_in_inference_mode() -> None:
    layer = nn.Linear(4, 3)
    check(torch.inference_mode()(lambda x: layer(x).flatten(1).softmax(1)), X)


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_a_scripted_model_that_has_been_optimised() -> None:
    model = torch.jit.script(nn.Sequential(nn.Linear(4, 3), nn.Softsign(), nn.Dropout()))
    for _ in range(3):
        model(X)
    assert named_initializers(check(model, X)) == {"0.weight", "0.bias"}
    assert model.training


def test_outputs_index_the_top_level() -> None:
    def model(x: Any) -> Any:
        return {"first": x + 1, "noise": torch.rand(1), "rest": [x * 2, (None, x * 3)]}

    assert len(check(model, X, outputs=[2, 0]).output) == 3
    assert "numbered 0 to 2" in refusals(model, X, outputs=[3])[0]


def test_a_cell() -> None:
    cell = nn.GRUCell(4, 3)
    graph = check(lambda x, state: (cell(x, state),) * 2, X, call="cell")
    assert [dim.dim_value for dim in graph.output[0].type.tensor_type.shape.dim] == [2, 5, 3]
    assert "must return a pair" in refusals(cell, X, call="cell")[0]


def test_a_still_input_is_shown_at_every_step() -> None:
    graph = check(neuron.LIFNode(), X[0], call="step", time_axis=None, steps=3)
    assert [dim.dim_value for dim in graph.output[0].type.tensor_type.shape.dim] == [3, 5, 4]


class Counter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.gain, self.total = nn.Parameter(torch.full([4], 2.0)), torch.zeros(2, 4)
        self.history: list[Any] = []

    def forward(self, x: Any) -> Any:
        self.gain.data.clamp_(max=1)
        self.total += x * self.gain
        self.history.append(torch.rand(1) + np.random.rand() + random.random())
        self.last = x
        return self.total


def test_a_plain_model_and_the_generators_are_left_alone() -> None:
    model, x = Counter(), X.clone()
    total, before = model.total, (torch.get_rng_state().tolist(), random.getstate())
    np.random.seed(0)
    check(model, x, call="step")
    assert model.training
    assert model.gain.requires_grad
    assert model.gain.tolist() == [2] * 4
    assert model.total is total
    assert not total.any()
    assert not model.history
    assert not hasattr(model, "last")
    assert torch.equal(x, X)
    assert (torch.get_rng_state().tolist(), random.getstate()) == before
    assert np.random.rand() == np.random.RandomState(0).rand()


@pytest.mark.parametrize(
    ("make", "state", "call"),
    [
        (lambda: snn.Leaky(0.9, init_hidden=True), "mem", "step"),
        (neuron.LIFNode, "v", "step"),
        (sl.IAF, "v_mem", "sequence"),
    ],
)
def test_neurons_start_at_rest_and_keep_their_state(make: Any, state: str, call: str) -> None:
    model = nn.Sequential(nn.Linear(4, 4), make())
    at_rest = check(model, X, call=call)
    model(X[:, 0] if call == "step" else X)
    voltage = getattr(model[1], state)
    before = voltage.tolist(), voltage.grad_fn
    assert check(model, X, call=call) == at_rest
    assert getattr(model[1], state) is voltage
    assert (voltage.tolist(), voltage.grad_fn) == before


def test_a_models_own_reset_clears_state_but_not_weights() -> None:
    class Integrator(nn.Module):
        def __init__(self) -> None:
            super().__init__()
            self.gain, self.v = nn.Parameter(torch.tensor(2.0)), torch.tensor(9.0)

        def reset(self) -> None:
            self.gain.data.normal_()
            self.v.zero_()

        def forward(self, x: Any) -> Any:
            return self.v + self.gain * x

    np.testing.assert_array_equal(evaluate(Integrator(), X.numpy(), like=X, **DEFAULTS)[0], 2 * X)


def test_a_model_that_fails_is_left_alone() -> None:
    model = nn.Linear(3, 3)
    with pytest.raises(RuntimeError, match="shapes cannot be multiplied"):
        check(model, X)
    assert model.training
    assert model.weight.requires_grad
