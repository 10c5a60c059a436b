"""Spiking networks of any size, with seeded weights under which they fire."""

import numpy as np
from handwritten import write_model


def write_network(folder, inputs, hidden, outputs, kind="spikes", recurrent=False):
    """A layer of LIF neurons and a product of their spikes. Returns the model's path."""
    rng = np.random.default_rng(0)
    takes, gives = f"{inputs} x {kind}", f"{outputs} x f32"
    spikes, currents = f"<{hidden} x spikes>", f"<{hidden} x f32>"
    params = {
        "w1": rng.normal(0, inputs**-0.5, (inputs, hidden)),
        "b": rng.uniform(0.2, 0.5, hidden),
        "beta": rng.uniform(0.7, 1, hidden),
        "w2": rng.normal(0, 1, (hidden, outputs)),
    }
    product = f"snn.linear %x, %w1 bias(%b) : <{takes}> -> {currents}"
    drive = f"%i = {product}"
    if recurrent:
        params["r"] = rng.normal(0, hidden**-0.5, (hidden, hidden))
        drive = f"""%forward = {product}
            %own = snn.linear %before, %r : {spikes} -> {currents}
            %i = snn.add %forward : {currents}, %own : {currents}"""
    body = f"""{drive}
        %s = snn.lif "hidden" %i decay(%beta) threshold(1.0) reset(subtract, immediate)
            : {currents} -> {spikes}
        %y = snn.linear %s, %w2 : {spikes} -> <{gives}>"""
    carried = ("%s", spikes) if recurrent else None
    return write_model(folder, takes, gives, body, carried=carried, **params)
