"""The geometry of a random convolution or pool."""

from dataclasses import dataclass


@dataclass
class Axis:
    size: int
    kernel: int
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def span(self):
        return (self.kernel - 1) * self.dilation + 1

    @property
    def output(self):
        return (self.size + self.before + self.after - self.span) // self.stride + 1

    def padded_to_fit(self):
        """Adds as many zeros at both ends as one window needs."""
        missing = max(self.span - self.size - self.before - self.after, 0)
        self.before += (missing + 1) // 2
        self.after += (missing + 1) // 2
        return self


def convolution_axis(dice, size, lopsided):
    axis = Axis(size, kernel=dice.pick(1, 2, 3, 3, 3, 4, 5, 7))
    axis.stride = dice.pick(1, 1, 1, 1, 2, 2, 3, 5)
    axis.dilation = dice.pick(1, 1, 1, 1, 2, 3, 4)
    axis.before = dice.pick(0, 0, 1, 1, 2, 4)
    axis.after = dice.between(0, 3) if lopsided else axis.before
    return axis.padded_to_fit()


def size_keeping_axis(dice, size):
    axis = Axis(size, kernel=dice.pick(1, 3, 3, 5), dilation=dice.pick(1, 1, 2))
    axis.before = axis.after = axis.span // 2
    return axis


def pool_axis(dice, size, overlapping):
    axis = Axis(size, kernel=min(dice.pick(1, 2, 2, 2, 3), size))
    axis.stride = dice.between(1, axis.kernel) if overlapping else axis.kernel + dice.chance(0.15)
    axis.before = axis.after = dice.pick(0, 0, 0, axis.kernel // 2)
    return axis


def lopsided_pool_axis(dice, size):
    """Any window that holds a value of the input, even one that is longer than the axis."""
    axis = Axis(size, kernel=dice.pick(2, 3, 5, min(size, 20)), stride=dice.between(1, 3))
    axis.before = dice.between(0, min(axis.kernel - 1, 3))
    axis.after = max(dice.between(0, min(axis.kernel - 1, 3)), axis.kernel - size - axis.before)
    return axis


def padding(axes):
    before, after = along(axes, "before"), along(axes, "after")
    return f"padding {before if before == after else before + after}"


def groups(dice, inputs, outputs):
    common = [count for count in range(1, inputs + 1) if inputs % count == outputs % count == 0]
    return dice.pick(*common) if dice.chance(0.4) else 1


def along(axes, field):
    return [getattr(axis, field) for axis in axes]
