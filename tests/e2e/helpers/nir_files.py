"""Writes NIR files as the `nir` package lays them out, but without its checks."""

from itertools import pairwise

import h5py
import numpy as np


def node(kind, **fields):
    """As in `node("Linear", weight=w)` or `node("Input", shape=[4])`."""
    return {"type": kind, **fields}


def graph(nodes, edges):
    """`nodes` maps names to nodes, which may be graphs. `edges` are pairs of names."""
    return node("NIRGraph", nodes=nodes, edges=np.array(edges, dtype=h5py.string_dtype()))


def chain(inputs, outputs, **nodes):
    """A graph in which each node feeds the next, from "input" to "output", of these widths."""
    nodes = {
        "input": node("Input", shape=[inputs]),
        **nodes,
        "output": node("Output", shape=[outputs]),
    }
    return graph(nodes, list(pairwise(nodes)))


def write_nir(path, root, version="1.0.7"):
    """Returns `path`. With `version=None` the file has none."""
    with h5py.File(path, "w") as file:
        write_group(file, {"version": version, "node": root})
    return path


def write_group(group, fields):
    for name, value in fields.items():
        if isinstance(value, dict):
            write_group(group.create_group(name), value)
        elif value is not None:
            group[name] = value
