"""The layers of these networks. Most have no NIR node, so they are apart from `bench.network`."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..network import Counts, Floats, Shape


@dataclass(frozen=True)
class Dense:
    """Flattens its input first."""

    weights: Floats  # [in, out]
    bias: Floats | None = None


@dataclass(frozen=True)
class Delayed:
    weights: Floats  # [in, out]
    delays: Counts  # [in, out], in steps


@dataclass(frozen=True)
class Conv:
    weights: Floats  # [out, in, side, side]
    stride: int = 1
    bias: Floats | None = None

    @property
    def padding(self) -> int:
        return int(self.weights.shape[-1]) // 2


@dataclass(frozen=True)
class Pool:
    side: int


@dataclass(frozen=True)
class Neurons:
    """LIF neurons that fire above 1, and subtract 1 in the same step."""

    decay: float
    feedback: Floats | None = None  # Weighs their own spikes of the step before.


@dataclass(frozen=True)
class Residual:
    """Adds the spikes of two branches. An empty branch gives its input."""

    main: Sequence["Layer"]
    shortcut: Sequence["Layer"]


Layer = Dense | Delayed | Conv | Pool | Neurons | Residual


@dataclass(frozen=True)
class StandIn:
    layers: Sequence[Layer]
    kind: str  # The input holds spikes, counts or f32.
    input: Counts | Floats  # [sample, step, ...]. A still image has one step.
    # A peer takes this many samples and steps at a time, so that its tensors stay in the cache.
    tile: tuple[int, int] = (1, 1)
    repeat: int | None = None  # The number of steps for which a still image is shown.

    @property
    def frame(self) -> Shape:
        return tuple(self.input.shape[2:])
