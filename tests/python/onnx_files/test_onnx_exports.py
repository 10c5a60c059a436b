"""Files of `torch.onnx.export`, compiled with no help from the Python package."""

import numpy as np
import programs
import pytest
import torch
import torch.nn.functional as F
from graphs import as_text, assert_close, axes_of, exported, refusal, spikes
from torch import nn

each_exporter = pytest.mark.parametrize("dynamo", [False, True])


class Step(nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(1)
        self.fc, self.back, self.out = nn.Linear(6, 5), nn.Linear(5, 5), nn.Linear(5, 3)

    def forward(self, x, v, s):
        v = 0.9 * v * (1 - s) + self.fc(x) + self.back(s)
        s = (v > 0.3).float()
        return self.out(s), v, s


class Loop(nn.Module):
    """Writes each step into a tensor that was made beforehand."""

    def __init__(self):
        super().__init__()
        self.step = Step()

    def forward(self, x):
        v = s = torch.zeros(x.shape[0], 5)
        y = torch.zeros(x.shape[0], x.shape[1], 3)
        for t in range(x.shape[1]):
            y[:, t], v, s = self.step(x[:, t], v, s)
        return y


class Images(nn.Module):
    """Takes time first, and averages over it."""

    def __init__(self):
        super().__init__()
        torch.manual_seed(2)
        self.conv, self.norm, self.fc = nn.Conv2d(2, 3, 3), nn.BatchNorm2d(3), nn.Linear(27, 4)

    def forward(self, x):
        v, fired = 0, []
        for current in self.norm(self.conv(x.flatten(0, 1))).unflatten(0, x.shape[:2]):
            v = v + current
            fired.append((v >= 0.5).float())
            v = v - fired[-1] * 0.5
        pooled = F.max_pool2d(torch.cat(fired), 2, ceil_mode=True)
        return self.fc(pooled.reshape(*x.shape[:2], -1).mean(0)).softmax(-1)


class Formula(nn.Module):
    def __init__(self, formula):
        super().__init__()
        self.formula = formula

    def forward(self, x):
        return self.formula(x)


def on(model, x):
    with torch.no_grad():
        return model(torch.from_numpy(x)).numpy()


@each_exporter
@pytest.mark.parametrize("batch", [1, 2])
def test_an_unrolled_loop_runs_at_any_length(dynamo, batch, tmp_path):
    path = exported(tmp_path, Loop(), torch.zeros(batch, 5, 6), dynamo=dynamo)
    programs.snncc(path, "--input", "spikes", "--gpu", "none", "-o", tmp_path / "net")
    for steps in (1, 30):
        x = spikes(3, steps, 6)
        assert_close(programs.infer(tmp_path / "net", x), on(Loop(), x))
    text = as_text(path)
    assert (text.count("snn.cell"), text.count("snn.linear")) == (1, 3)


@each_exporter
def test_time_first_with_layers_after_a_mean(dynamo, tmp_path):
    path = exported(tmp_path, Images(), torch.zeros(4, 2, 2, 7, 7), dynamo=dynamo)
    x = spikes(3, 9, 2, 7, 7)
    actual = programs.reference(path, x, "--time-axis", "0")
    assert_close(actual, on(Images().eval(), x.swapaxes(0, 1)))
    assert axes_of(path, "--time-axis", "0") == [["batch", 4]]


def test_a_graph_of_one_step(tmp_path):
    names = {"input_names": ["x", "v", "s"], "output_names": ["y", "v2", "s2"]}
    path = exported(
        tmp_path, Step(), torch.zeros(1, 6), torch.zeros(1, 5), torch.ones(1, 5), **names
    )
    x = spikes(2, 100, 6)
    assert_close(programs.reference(path, x, "--state", "v=v2,s=s2"), on(Loop(), x))
    refusal(path, naming=["'x', 'v' and 's'", "--state IN=OUT"])
    refusal(path, "--state", "v=v2,s=s3", naming=["'s3'", "no output"])
    refusal(path, "--state", "v", naming=["IN=OUT"])


def test_parameters_beside_the_file(tmp_path):
    torch.manual_seed(0)
    model = nn.Linear(60, 50)
    path = exported(tmp_path, model, torch.zeros(2, 4, 60), dynamo=True, external_data=True)
    x = spikes(1, 7, 60)
    assert_close(programs.reference(path, x), on(model, x))
    data = tmp_path / "net.onnx.data"
    data.write_bytes(data.read_bytes()[:100])
    refusal(path, naming=["past the end", "net.onnx.data"])


def integrate(x, start=0.0, first_step=None):
    v, voltages = torch.full_like(x[:, 0], start), []
    for t, frame in enumerate(x.unbind(1)):
        v = first_step(frame) if t == 0 and first_step else 0.5 * v + frame
        voltages.append(v)
    return torch.stack(voltages, 1)


TAKEN = {
    "a start that is not zero": lambda x: integrate(x, start=-3.0),
    "a first step without the state": lambda x: integrate(x, first_step=lambda frame: frame),
    "a delay": lambda x: F.pad(x, (0, 0, 6, 0))[:, :-6],
    "a delay with a start": lambda x: F.pad(x, (0, 0, 2, 0), value=0.5)[:, :-2],
    "a running sum": lambda x: x.cumsum(1),
    "the last step": lambda x: integrate(x)[:, -1],
    "a maximum": lambda x: integrate(x).amax(1),
    "a sum over the length": lambda x: integrate(x).sum(1) / x.shape[1],
    "a pool of as many values as steps": lambda x: F.avg_pool1d(x.sum(1).repeat(1, 2)[:, None], 10),
    "a stack of as many totals as steps": lambda x: torch.stack(
        [x.sum(1) * k for k in range(10)], 1
    ),
    "a moving average": lambda x: F.avg_pool1d(F.pad(x.transpose(1, 2), (2, 0)), 3, 1).transpose(
        1, 2
    ),
    "every other channel, backwards": lambda x: x[..., ::2].flip(2),
    "as many channels as steps": lambda x: torch.stack([x[..., 0]] * 10, 2).softmax(2) * x[..., :1],
}


@pytest.mark.parametrize("name", TAKEN)
def test_ways_with_time(name, tmp_path):
    model = Formula(TAKEN[name])
    path = exported(tmp_path, model, torch.zeros(2, 10, 6))
    for steps in (7, 23):
        x = spikes(3, steps, 6)
        assert_close(programs.reference(path, x), on(model, x))


def weights(*shape):
    return torch.from_numpy(np.random.default_rng(1).normal(size=shape).astype(np.float32))


EQUATIONS = {
    "btij,jk->btik": lambda x: (x, weights(6, 5)),
    "kj,btij->btki": lambda x: (weights(5, 6), x),
    "...ij,...kj->...ik": lambda x: (x, x),
    "...ij,ijk": lambda x: (x, weights(4, 6, 3)),
    "btij,ijk->btik": lambda x: (x, weights(4, 6, 3)),
    "btij,j->btji": lambda x: (x, weights(6)),
    "btij,k->btik": lambda x: (x, weights(3)),
    "btij,btkj,btkl->btil": lambda x: (x, x, x),
    "btij->btj": lambda x: (x,),
    "btij->btji": lambda x: (x,),
}


@pytest.mark.parametrize("equation", EQUATIONS)
def test_einsum(equation, tmp_path):
    model = Formula(lambda x: torch.einsum(equation, *EQUATIONS[equation](x)))
    path, x = exported(tmp_path, model, torch.zeros(2, 5, 4, 6)), spikes(3, 7, 4, 6)
    assert_close(programs.reference(path, x), on(model, x))


RESIZINGS = [
    {"scale_factor": 2},
    {"size": (7, 4)},
    {"scale_factor": 1.5, "mode": "bilinear"},
    {"size": (9, 3), "mode": "bilinear"},
    {"size": (7, 11), "mode": "bilinear", "align_corners": True},
]


@pytest.mark.parametrize(
    ("dynamo", "options"), [(False, o) for o in RESIZINGS] + [(True, o) for o in RESIZINGS[1:3]]
)
def test_resizing(dynamo, options, tmp_path):
    model = Formula(lambda x: F.interpolate(x.flatten(0, 1), **options).unflatten(0, x.shape[:2]))
    path = exported(tmp_path, model, torch.zeros(2, 4, 2, 5, 6), dynamo=dynamo)
    x = spikes(3, 7, 2, 5, 6)
    assert_close(programs.reference(path, x), on(model, x))


@pytest.mark.parametrize(
    "options",
    [
        {"kernel_size": 2, "stride": 2},
        {"kernel_size": 3, "stride": 2, "padding": 1, "output_padding": 1, "groups": 2},
        {"kernel_size": (3, 2), "stride": (1, 3), "padding": (0, 2), "dilation": (2, 1)},
    ],
)
def test_a_transposed_convolution(options, tmp_path):
    torch.manual_seed(3)
    layer = nn.ConvTranspose2d(4, 6, **options)
    model = Formula(lambda x: layer(x.flatten(0, 1)).unflatten(0, x.shape[:2]))
    model.layer = layer
    path, x = exported(tmp_path, model, torch.zeros(2, 4, 4, 5, 6)), spikes(3, 7, 4, 5, 6)
    assert_close(programs.reference(path, x), on(model, x))


REFUSED = {
    "looks into the future": [
        lambda x: x.flip(1),
        lambda x: x - x.mean(1, keepdim=True),
        lambda x: x.softmax(1),
        lambda x: torch.einsum("bti,bsi,bsj->btj", x, x, x),
        lambda x: F.avg_pool1d(x.transpose(1, 2), 3, 1, 1).transpose(1, 2),
    ],
    "mixes the samples": [
        lambda x: x - x.mean(0),
        lambda x: x.flip(0),
        lambda x: torch.einsum("bti,cti->bti", x, x),
        lambda x: x * torch.tensor([1.0, 2.0]).view(2, 1, 1),
    ],
    "differs from step to step": [
        lambda x: x * torch.arange(10.0).view(10, 1),
        lambda x: integrate(x, first_step=lambda frame: 2 * frame),
        lambda x: x - x[:, :1],
        lambda x: integrate(x)[:, 5:].sum(1),
    ],
    "certain steps only": [lambda x: integrate(x)[:, 4], lambda x: x[:, -1] - x[:, 0]],
    "5 results for 10 steps": [lambda x: x[:, ::2]],
    "draws random numbers": [lambda x: x * torch.rand_like(x)],
}


@pytest.mark.parametrize(
    ("cause", "index"), [(cause, i) for cause in REFUSED for i in range(len(REFUSED[cause]))]
)
def test_what_one_step_cannot_do_is_refused(cause, index, tmp_path):
    refusal(
        exported(tmp_path, Formula(REFUSED[cause][index]), torch.zeros(2, 10, 6)), naming=[cause]
    )


def test_every_unknown_operation_is_listed_with_its_line(tmp_path):
    model = Formula(lambda x: torch.atan(torch.acos(x)))
    path = exported(tmp_path, model, torch.zeros(2, 4, 6), dynamo=True)
    refusal(path, naming=["Acos", "Atan", "at test_onnx_exports.py:"])


def test_sums_of_spikes_stay_whole(tmp_path):
    model = nn.Sequential(nn.Flatten(0, 1), nn.AvgPool2d(2), nn.Conv2d(2, 3, 2), nn.Flatten(1))
    both = Formula(lambda x: model(x).unflatten(0, x.shape[:2]))
    both.model = model
    path = exported(tmp_path, both, torch.zeros(2, 4, 2, 6, 6))
    assert "<2x3x3 x counts>, tensor<3x2x2x2xf32>" in as_text(path, "--input", "spikes")
    x = spikes(1, 5, 2, 6, 6)
    assert_close(programs.reference(path, x.astype(np.uint8), "--input", "spikes"), on(both, x))
