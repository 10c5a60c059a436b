"""examples/camera names the direction in which a synthetic scene moves."""

import itertools
import json
import subprocess

import numpy as np
import pytest
from camera_files import evt3
from libraries import EXAMPLES

EXAMPLE = EXAMPLES / "camera"
HEADINGS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
SCENES = ["right", "still", "up", "left", "flicker", "down"]
SCENE_MS, STEP_MS, SAMPLE_STEPS = 500, 5, 50


def brightness(scene, speed, width, height):
    """Yields each millisecond's picture of a bright disc. `speed` is in heights a second."""
    x, y = np.float32(np.arange(width) - width / 2), np.float32(np.arange(height) - height / 2)
    dx, dy = HEADINGS.get(scene, (0, 0))
    for ms in range(SCENE_MS + 1):
        shift = (ms - SCENE_MS / 2) / 1000 * speed * height
        radius = 0 if scene == "flicker" and ms % 20 < 10 else height / 8
        yield (x - dx * shift) ** 2 < (radius**2 - (y - dy * shift) ** 2)[:, None]


def recording(speed, width, height):
    """A pixel gives an event when it changes, and once a second for no reason."""
    random = np.random.default_rng(0)
    events = []
    for scene in SCENES:
        for before, after in itertools.pairwise(brightness(scene, speed, width, height)):
            noise = random.integers(0, before.size, random.poisson(before.size / 1000))
            pixels = random.permutation(np.concatenate([np.flatnonzero(before != after), noise]))
            t = 1000 * len(events) + np.sort(random.integers(0, 1000, len(pixels)))
            events.append(np.stack([t, pixels % width, pixels // width, after.flat[pixels]], 1))
    return evt3(np.concatenate(events), width, height)


@pytest.mark.parametrize(("speed", "width", "height"), [(0.4, 346, 260), (1.5, 640, 480)])
def test_names_each_direction_and_no_other_scene(speed, width, height, compiled):
    options = ["--format", "evt3", "--hop", "10", "--classes", EXAMPLE / "directions.txt"]
    command = [compiled(EXAMPLE / "motion.mlir"), "stream", *options]
    printed = subprocess.check_output(command, input=recording(speed, width, height))
    names = {line["step"]: line["name"] for line in map(json.loads, printed.splitlines())}

    # These are the samples that lie within one scene, and not at its very start or end.
    steps = SCENE_MS // STEP_MS
    for index, scene in enumerate(SCENES):
        ends = range(index * steps + SAMPLE_STEPS + 10, (index + 1) * steps, 10)
        assert {names[end] for end in ends} == {scene if scene in HEADINGS else None}, scene
