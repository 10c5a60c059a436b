"""JAX, with the whole batch in one compiled function. Images are channels last, as XLA prefers."""

import os
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from ..network import Connection, Convolution, Flatten, Floats, Linear, Network, Shape, SumPool
from .framework import Candidates, Formulation, Framework, Runner, State, Step, Tensor, formulations

VERSION = jax.__version__

# XLA compiles a loop over fewer bytes than this whole, rather than dispatching its ops one by one.
# It reads the threshold once, when it starts, so a formulation can only turn that pass off.
os.environ["XLA_FLAGS"] = (
    "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000"
)
OP_BY_OP = {"xla_disable_hlo_passes": "small-while-loop-hoisting"}


class Jax(Framework):
    def constant(self, values: Floats) -> Tensor:
        return jnp.asarray(values)

    def zeros(self, samples: int, frame: Shape) -> Tensor:
        return jnp.zeros((samples, *frame[1:], frame[0]))

    def reshape(self, x: Tensor, leading: Shape, frame: Shape) -> Tensor:
        return x.reshape(*leading, *frame[1:], frame[0])

    def to_float(self, x: Tensor) -> Tensor:
        is_image = x.ndim > 3
        return (jnp.moveaxis(x, -3, -1) if is_image else x).astype(jnp.float32)

    def exceeds_one(self, x: Tensor) -> Tensor:
        return (x > 1).astype(jnp.float32)

    def floor(self, x: Tensor) -> Tensor:
        return jnp.floor(x)

    def at_least(self, x: Tensor, least: float) -> Tensor:
        return jnp.maximum(x, least)

    def connect(self, layer: Connection, x: Tensor) -> Tensor:
        match layer:
            case Linear(weights):
                return x @ weights
            case Convolution(weights, stride, padding):
                return jax.lax.conv_general_dilated(
                    x,
                    weights.transpose(2, 3, 1, 0),
                    (stride, stride),
                    [(padding, padding)] * 2,
                    dimension_numbers=("NHWC", "HWIO", "NHWC"),
                )
            case SumPool(side):
                return sum(x[:, row::side, column::side] for row, column in np.ndindex(side, side))
            case Flatten():
                return jnp.moveaxis(x, -1, 1).reshape(len(x), -1)

    def scan(self, step: Step, state: State, steps: Tensor) -> Tensor:
        return jax.lax.scan(step, state, steps)[1]

    def sum_steps(self, steps: Tensor) -> Tensor:
        return steps.sum(0)


def build(network: Network, formulation: Formulation, options: dict[str, Any]) -> Runner:
    def run_group(x: Tensor) -> Tensor:
        return formulation.summed_readout(Jax(), network, x.swapaxes(0, 1))

    def run_batch(x: Tensor) -> Tensor:
        if len(x) == formulation.group:
            return run_group(x)
        groups = x.reshape(-1, formulation.group, *x.shape[1:])
        return jax.lax.map(run_group, groups).reshape(len(x), -1)

    compiled = jax.jit(run_batch, compiler_options=options)
    return lambda x: np.asarray(compiled(x))


def candidates(network: Network, batch: Shape) -> Candidates:
    sample_by_sample = [Formulation(hoists=True, group=1)] if batch[0] > 1 else []
    for formulation in formulations(batch[0]) + sample_by_sample:
        yield str(formulation), build(network, formulation, OP_BY_OP)
        if formulation.group == 1:
            yield f"{formulation}, whole loops", build(network, formulation, {})
