"""Peers are the frameworks that snncc is timed against. Their slow imports are deferred."""

from dataclasses import dataclass
from importlib import import_module

from ..network import Counts, Network
from .framework import Candidates


@dataclass(frozen=True)
class Peer:
    title: str
    module: str

    def version(self) -> str:
        return str(import_module(self.module, __name__).VERSION)

    def candidates(self, network: Network, batch: Counts) -> Candidates:
        """Yields each way to write the network that may be this peer's fastest for the batch."""
        found: Candidates = import_module(self.module, __name__).candidates(network, batch.shape)
        return found


PEERS = {
    "jax": Peer("JAX", ".in_jax"),
    "onnxruntime": Peer("ONNX Runtime", ".in_onnx"),
    "snntorch": Peer("snnTorch", ".in_snntorch"),
}
