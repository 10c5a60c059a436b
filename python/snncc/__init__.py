"""Compiles spiking neural networks from PyTorch and JAX.

net = snncc.compile(model, example)
y = net(x)
snncc.export(model, example, "net.mlir")
"""

from snncc.api import compile, export, load
from snncc.errors import Error
from snncc.network import Network, Stream

__all__ = ["Error", "Network", "Stream", "compile", "export", "load"]
