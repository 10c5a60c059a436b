"""The numbers of steps for which a compiled model gives what its framework does."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Lengths:
    """By default, that is every length."""

    shortest: int = 1
    # Code such as `for t in range(25)` ignores any further steps.
    only: int | None = None

    def admits(self, steps: int) -> bool:
        return steps >= self.shortest if self.only is None else steps == self.only

    @property
    def limit(self) -> str | None:
        """Says what the limit is, if there is one."""
        if self.only is not None:
            return f"the model's code ignores further steps, and was traced for {self.only}"
        if self.shortest > 1:
            return f"the model's code does something else for fewer than {self.shortest} steps"
        return None
