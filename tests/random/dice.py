"""The source of every choice, which remembers its rolls so that a failure can be shrunk."""

import random

import numpy as np


class Dice:
    """Each choice is a whole number, and a lower one must make for a simpler model.

    `caps` holds some rolls down. Each `part` has rolls of its own, so that capping one changes
    little else.
    """

    def __init__(self, seed, caps=None, path=(), rolls=None):
        self.seed, self.caps, self.path = seed, caps or {}, path
        self.rolls = {} if rolls is None else rolls
        self._source = random.Random(repr((seed, path)))
        self._count = 0

    def part(self):
        return Dice(self.seed, self.caps, self._next_key(), self.rolls)

    def between(self, low, high):
        return low + self._roll(int(self._source.random() * (high - low + 1)))

    def chance(self, probability):
        return bool(self._roll(int(self._source.random() < probability)))

    def pick(self, *options):
        return options[self.between(0, len(options) - 1)]

    def shuffled(self, items):
        left = list(items)
        return [left.pop(self.between(0, len(left) - 1)) for _ in range(len(left))]

    def weighted(self, weights):
        """A key of `weights`."""
        (index,) = self._source.choices(range(len(weights)), list(weights.values()))
        return list(weights)[self._roll(index)]

    def bulk(self):
        """A generator for the elements of an array, which are not shrunk."""
        return np.random.default_rng(int(self._source.random() * 2**53))

    def _next_key(self):
        self._count += 1
        return (*self.path, self._count)

    def _roll(self, value):
        key = self._next_key()
        self.rolls[key] = min(value, self.caps.get(key, value))
        return self.rolls[key]


def shrink(dice, still_fails, attempts):
    """Lowers the rolls that `dice` made, outermost first, while `still_fails(other_dice)`."""
    tried = set()
    for _ in range(attempts):
        lowered = (
            (key, lower)
            for key, value in sorted(dice.rolls.items(), key=lambda roll: len(roll[0]))
            for lower in (0, value // 2)
            if lower < value and (key, lower) not in tried
        )
        key, lower = next(lowered, (None, None))
        if key is None:
            break
        tried.add((key, lower))
        candidate = Dice(dice.seed, dice.caps | {key: lower})
        if still_fails(candidate):
            dice = candidate
    return Dice(dice.seed, dice.caps)
