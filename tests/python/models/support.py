"""What the cases share. Every other Python file here has a `case()`, which gives a Case.

    case = module.case()
    net = snncc.compile(case.model, case.example, **case.options)
    net(case.input)  # must agree with case.expected

Whole numbers must be equal, and other values within 1e-4 × max(1, the sample's largest magnitude).
Weights and inputs are random. The seeds keep every voltage at least 3e-5 from its threshold, and
float64 gives the same spikes as float32.
"""

from typing import Any, NamedTuple

import numpy as np


class Case(NamedTuple):
    model: Any  # As a user would hold it: it has just run, so its neurons are not at rest.
    example: Any  # A tensor of the framework, to trace.
    options: dict  # Keyword arguments for snncc.compile and snncc.export.
    input: np.ndarray  # Not the example. Its batch and length differ too, where the model allows.
    expected: Any  # The framework's own output for `input`: an array, or a tuple of them.


def spikes(rng, *shape, rate=0.15):
    return (rng.random_sample(shape) < rate).astype(np.float32)


def counts(rng, *shape, mean=0.2):
    return rng.poisson(mean, shape).astype(np.float32)


def reals(rng, *shape):
    return rng.standard_normal(shape).astype(np.float32)


def randomise(model, rng, gain, gains=None):
    """Fills a PyTorch model's weights, biases and norms.

    `gains` overrides `gain` for names that begin with its keys.
    """
    import torch

    def fill(tensor, values):
        tensor.data = torch.tensor(values, dtype=torch.float32)

    for name, tensor in model.named_parameters():
        if tensor.ndim > 1:
            scale = next((g for start, g in (gains or {}).items() if name.startswith(start)), gain)
            fill(tensor, rng.standard_normal(tensor.shape) * scale / np.sqrt(tensor[0].numel()))
        elif name.endswith("bias"):
            fill(tensor, rng.uniform(-0.1, 0.1, tensor.shape))
    for module in model.modules():
        if isinstance(module, (torch.nn.modules.batchnorm._BatchNorm, torch.nn.LayerNorm)):
            signs = np.where(
                np.arange(len(module.weight)) % 4 == 3, -1, 1
            )  # training leaves some scales negative
            fill(module.weight, signs * rng.uniform(0.7, 1.3, module.weight.shape))
        if isinstance(module, torch.nn.modules.batchnorm._BatchNorm):
            fill(module.running_mean, rng.uniform(-0.3, 0.3, module.num_features))
            fill(module.running_var, rng.uniform(0.5, 2.0, module.num_features))
    return model.eval()


def torch_case(model, example, x, run=None, **options):
    """`run` calls the model as its user would, if that takes more than `model(x)`."""
    import torch

    with torch.no_grad():
        y = (run or model)(torch.from_numpy(x))
    expected = tuple(part.numpy() for part in y) if isinstance(y, tuple) else y.numpy()
    return Case(model, torch.from_numpy(example), options, x, expected)
