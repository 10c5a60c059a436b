"""snncc.compile and snncc.export on small models: their keywords, refusals and self-check."""

import dataclasses

import numpy as np
import pytest
import snncc
import torch
from snncc.original import Original
from torch import nn


class Net(nn.Module):
    """Leaky neurons on [batch, time, 6]. `finish` makes the result from their spikes."""

    def __init__(self, finish=lambda spikes: spikes, steps=None):
        super().__init__()
        self.finish, self.steps = finish, steps
        self.fc = nn.Linear(6, 4, bias=False)
        # With these weights, every voltage is exact in float32 and stays clear of the threshold.
        self.fc.weight.data = torch.arange(24.0).reshape(4, 6) % 7 / 8

    def forward(self, x):
        v, fired = torch.zeros(len(x), 4), []
        for t in range(self.steps or x.shape[1]):
            v = 0.5 * v + self.fc(x[:, t])
            fired.append((v > 0.9).float())
            v = v * (1 - fired[-1])
        return self.finish(torch.stack(fired, dim=1))


def spikes(batch=2, steps=10):
    random = torch.Generator().manual_seed(batch + steps)
    return (torch.rand(batch, steps, 6, generator=random) < 0.3).float()


def assert_same(net, model, x):
    torch.testing.assert_close(net(x), model(x), rtol=0, atol=1e-6)


@pytest.mark.parametrize(("batch", "steps"), [(1, 10), (2, 1), (1, 2)])
def test_a_small_example_is_enough(batch, steps):
    assert_same(snncc.compile(Net(), spikes(batch, steps)), Net(), spikes(5, 30))


def test_an_example_of_zeros_is_enough():
    assert_same(snncc.compile(Net(), 0 * spikes()), Net(), spikes(5, 30))


def test_a_batch_of_one_in_the_code():
    model = Net(lambda fired: fired.view(1, -1, 4))
    assert_same(snncc.compile(model, spikes(1)), model, spikes(1, 30))


def test_one_sample_does_not_hide_that_samples_are_mixed():
    with pytest.raises(snncc.Error, match=r"test_compile\.py:\d+"):
        snncc.compile(Net(lambda fired: fired - fired.mean(0)), spikes(1))


def test_results_have_the_models_axes_and_order():
    def finish(fired):
        return fired.permute(2, 0, 1), fired.sum(1).T, fired[:, :, 0], fired.sum((1, 2))

    model = Net(lambda fired: (*finish(fired), *(fired * n for n in range(2, 10))))
    assert_same(snncc.compile(model, spikes()), model, spikes(3, 7))


def test_chosen_outputs():
    model = Net(lambda fired: (fired, fired.mean(), fired.sum(1)))
    totals, fired = snncc.compile(model, spikes(), outputs=[2, 0])(spikes(3))
    assert torch.equal(fired, Net()(spikes(3)))
    assert torch.equal(totals, fired.sum(1))


def test_time_last():
    class TimeLast(Net):
        def forward(self, x):
            return super().forward(x.transpose(1, 2)).transpose(1, 2)

    net = snncc.compile(TimeLast(), spikes().transpose(1, 2), time_axis=-1)
    assert_same(net, TimeLast(), spikes(3, 20).transpose(1, 2))


def test_a_stream_reduces_over_the_steps_so_far():
    model, x = Net(lambda fired: fired.mean(1)), spikes(3, 20)
    stream = snncc.compile(model, spikes()).stream()
    torch.testing.assert_close(stream(x[:, :8]), model(x[:, :8]))
    torch.testing.assert_close(stream(x[:, 8:]), model(x))
    with pytest.raises(snncc.Error, match="no steps"):
        stream(x[:, :0])


@pytest.mark.parametrize(("scale", "kind"), [(1, "spikes"), (3, "counts"), (-0.5, "real")])
def test_the_input_is_the_narrowest_kind(scale, kind):
    assert snncc.compile(Net(), scale * spikes()).input_kind == kind


def test_wider_input_needs_the_keyword():
    with pytest.raises(snncc.Error, match='input="counts"'):
        snncc.compile(Net(), spikes())(2 * spikes())
    assert_same(snncc.compile(Net(), spikes(), input="counts"), Net(), 2 * spikes())


def test_int8_is_not_held_to_the_check():
    model = nn.Linear(6, 4)
    net, x = snncc.compile(model, spikes(), precision="int8"), spikes(3)
    assert 1e-4 < (net(x) - model(x)).abs().max() < 0.05


def test_leaves_the_random_generators_alone():
    model, example = Net(), spikes()
    before = torch.get_rng_state(), np.random.get_state()[1:3]
    snncc.compile(model, example)
    assert torch.equal(torch.get_rng_state(), before[0])
    np.testing.assert_equal(np.random.get_state()[1:3], before[1])


@pytest.mark.parametrize(
    ("example", "options", "message"),
    [
        ((spikes(), spikes()), {}, "one tensor, not a tuple"),
        (spikes(0), {}, "empty"),
        (spikes() * torch.nan, {}, "nan at"),
        (spikes() * 2, {"input": "spikes"}, 'input="counts"'),
        (spikes(), {"input": "float"}, "input must be"),
        (spikes(), {"call": "steps"}, "call must be"),
        (spikes(), {"time_axis": 3}, "too few axes"),
        (spikes(), {"time_axis": None}, "needs steps"),
    ],
)
def test_wrong_arguments(example, options, message):
    with pytest.raises(snncc.Error, match=message):
        snncc.compile(Net(), example, **options)


def test_a_refusal_names_the_users_line_and_no_temporary_file():
    with pytest.raises(snncc.Error, match=r"test_compile\.py:\d+") as refusal:
        snncc.compile(Net(lambda fired: fired - fired.mean(1, keepdim=True)), spikes())
    assert ".onnx" not in str(refusal.value)


def test_code_that_depends_on_the_length_is_refused():
    with pytest.raises(snncc.Error, match=r"depends on the number of steps: .* changes"):
        snncc.compile(Net(lambda fired: (fired / fired.shape[1]).sum(1)), spikes(steps=10))


def delay(x, steps):
    return nn.functional.pad(x, (0, 0, steps, 0))[:, :-steps]


OVER_TIME = {
    "a mean": lambda fired: fired.sum(1) / fired.shape[1],
    "a number that equals the length": lambda fired: fired.sum(1) / 10,
    "a delay that outlasts the example": lambda fired: fired + delay(fired, 12),
    "a maximum that begins with constants": lambda fired: (delay(fired, 2) - 1).amax(1),
    "a sum that begins with constants": lambda fired: (delay(fired, 3) + 0.5).sum(1),
}


@pytest.mark.parametrize("name", OVER_TIME)
def test_right_at_every_length(name):
    model = Net(OVER_TIME[name])
    net = snncc.compile(model, spikes(steps=10))
    for steps in (1, 2, 3, 10, 70):
        assert_same(net, model, spikes(steps=steps))


def test_a_length_at_which_the_example_says_nothing_is_refused():
    model = Net(lambda fired: delay(fired + 1, 2)[:, -1])
    net = snncc.compile(model, spikes())
    assert_same(net, model, spikes(steps=3))
    with pytest.raises(snncc.Error, match="fewer than 3 steps"):
        net(spikes(steps=2))


def test_a_fixed_step_is_not_taken_for_one_from_the_end():
    net = snncc.compile(Net(lambda fired: fired[:, 7]), spikes())
    with pytest.raises(snncc.Error, match="traced for 10"):
        net(spikes(steps=12))


def test_a_window_that_is_wider_than_the_example_is_not_taken_for_all_steps():
    with pytest.raises(snncc.Error, match="differs from step to step"):
        snncc.compile(Net(lambda fired: fired[:, -100:].sum(1)), spikes())


def test_spikes_without_any_state_get_a_warning():
    with pytest.warns(UserWarning, match='call="step"'):
        snncc.compile(lambda x: (x @ torch.ones(6, 2) > 1.5).float(), spikes())


def test_a_mistyped_keyword_is_named():
    with pytest.raises(snncc.Error, match="timeaxis= is no keyword"):
        snncc.compile(Net(), spikes(), timeaxis=0)


def test_what_only_a_longer_input_shows_is_refused_with_its_line():
    model = Net(lambda fired: fired * (torch.arange(fired.shape[1]) != 15).view(-1, 1))
    with pytest.raises(snncc.Error, match=r"test_compile\.py:\d+: it differs from step to step"):
        snncc.compile(model, spikes())


@pytest.mark.parametrize("finish", [lambda fired: fired, lambda fired: fired.sum(1) / 10])
def test_a_loop_of_a_fixed_length_takes_only_that_length(finish, tmp_path):
    model = Net(finish, steps=10)
    net = snncc.compile(model, spikes())
    assert_same(net, model, spikes(5))
    with pytest.raises(snncc.Error, match=r"has 12 steps, but .* traced for 10"):
        net(spikes(steps=12))
    with pytest.warns(UserWarning, match="traced for 10"):
        snncc.export(model, spikes(), tmp_path / "net.mlir")


def record_instead(monkeypatch, impostor):
    """Stands for a fault in a recorder or the compiler: what is compiled is another model."""
    record = Original.record

    def record_impostor(self, example, path):
        record(dataclasses.replace(self, model=impostor), example, path)

    monkeypatch.setattr(Original, "record", record_impostor)


@pytest.mark.parametrize(
    "finish", [lambda fired: fired, lambda fired: fired.sum(1), lambda fired: (fired, fired.sum(1))]
)
def test_the_check_catches_a_difference(finish, monkeypatch):
    impostor = Net(finish)
    impostor.fc.weight.data[0] = 0
    record_instead(monkeypatch, impostor)
    with pytest.raises(snncc.Error, match=r"(?s)on the example.*first difference .*expected"):
        snncc.compile(Net(finish), spikes())


def test_the_check_sees_what_a_silent_example_hides(monkeypatch):
    record_instead(monkeypatch, Net(lambda fired: 2 * fired))
    with pytest.raises(snncc.Error, match="on a drawn input"):
        snncc.compile(Net(), 0 * spikes())


def test_the_check_allows_a_tie(monkeypatch):
    # The first input alone brings the first neuron exactly to its threshold, or just past it.
    model, impostor, example = Net(), Net(), spikes(steps=40)
    model.fc.weight.data[0, 0] = 0.9
    impostor.fc.weight.data[0, 0] = float(np.nextafter(np.float32(0.9), np.float32(1)))
    example[0, 0] = torch.eye(6)[0]
    record_instead(monkeypatch, impostor)
    assert not torch.equal(snncc.compile(model, example)(example), model(example))


def test_an_export_loads_with_the_batch_first(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snncc.export(Net(lambda fired: (fired.transpose(0, 1), fired.sum(1))), spikes(), "-a net.mlir")
    assert_same(snncc.load("-a net.mlir"), Net(lambda fired: (fired, fired.sum(1))), spikes(3, 20))


def test_a_failed_export_changes_nothing(tmp_path, monkeypatch):
    snncc.export(Net(), spikes(), tmp_path / "net.mlir")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    record_instead(monkeypatch, Net(lambda fired: 2 * fired))
    for name in ("net.mlir", "new.mlir"):
        with pytest.raises(snncc.Error, match="differs"):
            snncc.export(Net(), spikes(), tmp_path / name)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_an_export_spares_a_checkpoint_of_the_same_name(tmp_path):
    (tmp_path / "net.safetensors").write_text("A week of training.")
    with pytest.raises(snncc.Error, match="did not write"):
        snncc.export(Net(), spikes(), tmp_path / "net.mlir")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["A week of training."]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("net.onnx", {}, r"must end in \.mlir"),
        ("missing/net.mlir", {}, "missing/net"),
        ("net.mlir", {"precision": "int8"}, "precision= is not part"),
    ],
)
def test_wrong_export(tmp_path, name, options, message):
    with pytest.raises(snncc.Error, match=message):
        snncc.export(Net(), spikes(), tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_load_takes_pytorchs_own_onnx(tmp_path):
    model, path = Net(lambda fired: (fired.transpose(0, 1), fired.sum(1))), tmp_path / "net.onnx"
    torch.onnx.export(model.eval(), (spikes(),), path, output_names=["spikes", "counts"])
    net = snncc.load(path, input="spikes")
    assert net.output_names == ("spikes", "counts")
    assert_same(net, model, spikes(3, 20))
