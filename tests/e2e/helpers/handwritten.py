"""Small .mlir models and inputs, made by the tests themselves."""

from pathlib import Path

import numpy as np
from programs import snncc

MODELS = Path(__file__).parents[1] / "models"


def tensor_type(array):
    return f"tensor<{'x'.join(map(str, [*np.shape(array), 'f32']))}>"


def write_model(folder, takes, gives, body, setup="", carries_input=False, carried=None, **params):
    """Writes a model of one scan and its parameter file, and returns the model's path.

    `takes` and `gives` are as in "4 x spikes". `body` computes %y from %x, and may use each of
    `params` under its name, and whatever `setup` computes from them. %before is the previous
    step's %x with `carries_input`, and its %s with `carried=("%s", "<4 x spikes>")`.
    """
    params = {name: np.asarray(value, np.float32) for name, value in params.items()}
    np.savez(folder / "net.npz", **params)
    declarations = "\n".join(
        f'  %{name} = snn.param "{name}" : {tensor_type(value)}' for name, value in params.items()
    )
    weights = 'weights "net.npz"' if params else ""
    carried = ("%x", f"<{takes}>") if carries_input else carried
    before = f"carry(%before : {carried[1]})" if carried else ""
    carry = f"carry({carried[0]} : {carried[1]})" if carried else ""
    model = folder / "net.mlir"
    model.write_text(f"""\
snn.model @net(%in: !snn.seq<{takes}>) -> !snn.seq<{gives}> {weights} {{
{declarations}
  {setup}
  %out = snn.scan (%x = %in : <{takes}>) {before} -> <{gives}> {{
    {body}
    snn.yield %y : <{gives}> {carry}
  }}
  snn.return %out : <{gives}>
}}
""")
    return model


def write_linear(folder, kind, weights):
    """A model that is one product."""
    takes, gives = f"{len(weights)} x {kind}", f"{len(weights[0])} x f32"
    body = f"%y = snn.linear %x, %w : <{takes}> -> <{gives}>"
    return write_model(folder, takes, gives, body, w=weights)


def copy_model(name, folder, **params):
    """Copies one of models/ to `folder`, with the parameter file that it names."""
    model = folder / f"{name}.mlir"
    model.write_text((MODELS / model.name).read_text())
    arrays = {key: np.asarray(value, np.float32) for key, value in params.items()}
    np.savez(model.with_suffix(".npz"), **arrays)
    return model


def random_spikes(shape, rate=0.2, seed=0):
    return (np.random.default_rng(seed).random(shape) < rate).astype(np.uint8)


def normal(*shape):
    return np.random.default_rng(shape).normal(0, 1, shape).astype(np.float32)


def compile_beside(model, *options, gpus="none"):
    program = model.with_suffix("")
    snncc(model, "-o", program, "--gpu", gpus, *options)
    return program


def delayed(sequences, steps=1):
    """[batch, time, ...] as it is after so many carries."""
    return np.concatenate([np.zeros_like(sequences[:, :steps]), sequences[:, :-steps]], axis=1)
