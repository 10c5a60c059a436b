"""The ways in which code applies layers to a sequence. Each is called with x and its time axis."""

import torch
from torch import nn


class Loop(nn.Module):
    """Runs its layers step by step. With `steps`, x is a still input."""

    def __init__(self, choices, layers, stateful, steps=None):
        super().__init__()
        self.layers, self.stateful, self.steps = nn.ModuleList(layers), stateful, steps
        self.reading = choices.choice(["index", "unbind", "split"])
        self.writing = choices.choice(["stack", "stack_first", "cat", "assign"])

    def forward(self, x, time):
        states, results = [None] * len(self.layers), []
        for y in self._frames(x, time):
            for index, layer in enumerate(self.layers):
                if self.stateful[index]:
                    y, states[index] = layer(y, states[index])
                else:
                    y = layer(y)
            results.append(y)
        return self._joined(results, time)

    def _frames(self, x, time):
        if self.steps:
            return [x] * self.steps
        if self.reading == "index":
            return (x[:, t] if time else x[t] for t in range(x.shape[time]))
        if self.reading == "split":
            return (part.squeeze(time) for part in x.split(1, time))
        return x.unbind(time)

    def _joined(self, frames, time):
        if self.writing == "stack":
            return torch.stack(frames, time)
        if self.writing == "stack_first":
            return torch.stack(frames).transpose(0, time)
        if self.writing == "cat":
            return torch.cat([frame.unsqueeze(time) for frame in frames], time)
        shape = list(frames[0].shape)
        shape.insert(time, len(frames))
        y = frames[0].new_zeros(shape)
        for t, frame in enumerate(frames):
            y[(slice(None), t) if time else t] = frame
        return y

    def __str__(self):
        return f"loop:{self.reading}:{self.writing}[{', '.join(map(str, self.layers))}]"


class Whole(nn.Module):
    """Applies a layer without state to all steps at once, perhaps folded into the batch."""

    def __init__(self, layer, folded):
        super().__init__()
        self.layer, self.folded = layer, folded

    def forward(self, x, time):
        if self.folded:
            return self.layer(x.flatten(0, 1)).unflatten(0, x.shape[:2])
        return self.layer(x)

    def __str__(self):
        return f"folded[{self.layer}]" if self.folded else str(self.layer)


class Swapped(nn.Module):
    """Runs a block with batch and time in the other order."""

    def __init__(self, block):
        super().__init__()
        self.block = block

    def forward(self, x, time):
        return self.block(x.transpose(0, 1), 1 - time).transpose(0, 1)

    def __str__(self):
        return f"swapped[{self.block}]"


class Skipped(nn.Module):
    """Joins a block's input to its output."""

    def __init__(self, block):
        super().__init__()
        self.block = block

    def forward(self, x, time):
        return x + self.block(x, time)

    def __str__(self):
        return f"skipped[{self.block}]"
