"""JAX written for one sample with its channels last, and mapped over the batch with vmap."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from support import Case, reals, spikes

SEED = 0


@jax.custom_jvp
def fire(excess):
    return jnp.heaviside(excess, 0.0)


@fire.defjvp
def fire_jvp(primals, tangents):
    return fire(primals[0]), tangents[0] / (1 + 10 * jnp.abs(primals[0])) ** 2


def lif(v, current):
    v = 0.8 * v + current
    spike = fire(v - 1.0)
    return v * (1 - lax.stop_gradient(spike)), spike


def conv(image, kernel):
    layout = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(image[None], kernel, (1, 1), "SAME", None, None, layout)[0]


def pool(image, start, combine):
    return lax.reduce_window(image, start, combine, (2, 2, 1), (2, 2, 1), "VALID")


def classify(params, frames):
    def step(state, frame):
        v1, s1 = lif(state["v1"], conv(frame, params["k1"]))
        v2, s2 = lif(state["v2"], conv(pool(s1, -jnp.inf, lax.max), params["k2"]))
        return {"v1": v1, "v2": v2}, params["w"] @ (pool(s2, 0.0, lax.add) / 4).ravel()

    _, scores = lax.scan(step, {"v1": jnp.zeros((8, 8, 3)), "v2": jnp.zeros((4, 4, 5))}, frames)
    return jax.nn.log_softmax(scores.mean(axis=0))


def case():
    rng = np.random.RandomState(SEED)
    shapes = {"k1": (3, 3, 2, 3), "k2": (3, 3, 3, 5), "w": (6, 20)}
    params = {name: jnp.asarray(0.4 * reals(rng, *shape)) for name, shape in shapes.items()}

    def model(x):
        return jax.vmap(classify, in_axes=(None, 0))(params, x)

    example, x = spikes(rng, 2, 6, 8, 8, 2), spikes(rng, 3, 15, 8, 8, 2)
    return Case(model, jnp.asarray(example), {}, x, np.asarray(model(x)))
