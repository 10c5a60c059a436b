"""The Spiking Heidelberg Digits network in JAX: one lax.scan, in which a neuron fires on the
voltage of the step before.
"""

import jax
import jax.numpy as jnp
import numpy as np
from support import Case, reals, spikes

SEED = 3


@jax.custom_gradient
def fire(excess):
    return jnp.where(
        excess > 0, 1.0, 0.0
    ), lambda gradient: gradient / (1 + 25 * jnp.abs(excess)) ** 2


def lif(beta, v, current):
    spike = fire(v - 1.0)
    return jnp.clip(beta, 0, 1) * v + current - spike, spike


def network(params, x):
    def step(state, frame):
        v1, s1 = lif(params["beta1"], state[0], frame @ params["w1"])
        v2, s2 = lif(params["beta2"], state[1], s1 @ params["w2"])
        v3 = jnp.clip(params["beta3"], 0, 1) * state[2] + s2 @ params["w3"]
        return (v1, v2, v3), v3

    rest = tuple(jnp.zeros((x.shape[0], len(params[beta]))) for beta in ("beta1", "beta2", "beta3"))
    _, voltages = jax.lax.scan(step, rest, jnp.swapaxes(x, 0, 1).astype(jnp.float32))
    return jnp.swapaxes(voltages, 0, 1)


def case():
    rng = np.random.RandomState(SEED)
    params = {}
    for i, (inputs, outputs) in enumerate([(128, 64), (64, 64), (64, 20)], 1):
        params[f"w{i}"] = jnp.asarray(reals(rng, inputs, outputs) * np.float32(2.2 / inputs**0.5))
        params[f"beta{i}"] = jnp.asarray(0.6 + 0.25 * reals(rng, outputs))
    model = jax.jit(lambda x: network(params, x))
    example, x = spikes(rng, 2, 16, 128).astype(np.uint8), spikes(rng, 3, 128, 128).astype(np.uint8)
    return Case(model, jnp.asarray(example), {}, x, np.asarray(model(x)))
