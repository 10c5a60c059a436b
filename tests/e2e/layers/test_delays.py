"""Delay lines are state: they reach across chunks, and never into another sample."""

import numpy as np
import pytest
from everywhere import exact_everywhere
from handwritten import delayed, random_spikes, write_model
from numpy.testing import assert_array_equal
from programs import SNNCC, assert_same_bytes, infer, refusal

STEPS = [0, 1, 2, 31, 64, 69, 70]


def write_delay(folder, kind, steps, longest):
    frame = f"{len(steps)} x {kind}"
    body = f"%y = snn.delay %x by %steps up_to {longest} : <{frame}>"
    return write_model(folder, frame, frame, body, steps=steps)


def write_delayed_linear(folder, kind, w, steps, longest):
    takes, gives = f"{len(w)} x {kind}", f"{len(w[0])} x f32"
    body = f"%y = snn.delayed_linear %x, %w by %steps up_to {longest} : <{takes}> -> <{gives}>"
    return write_model(folder, takes, gives, body, w=w, steps=steps)


def by_channel(x, steps):
    channels = [delayed(x[..., n], count) if count else x[..., n] for n, count in enumerate(steps)]
    return np.stack(channels, axis=-1)


@pytest.mark.parametrize("kind", ["spikes", "counts", "f32"])
def test_delays_longer_than_a_chunk(tmp_path, kind):
    x = random_spikes((3, 150, 7), rate=0.5).astype(np.float32)
    x *= {"spikes": 1, "counts": 255, "f32": -1e-40}[kind]  # The last gives -0 and denormals.
    output = exact_everywhere(write_delay(tmp_path, kind, STEPS, 70), x)
    assert_same_bytes(output, by_channel(x, STEPS))


def test_nothing_is_left_for_the_next_sample(tmp_path):
    w = 2.0 ** np.arange(7)[:, None] * [1, -1]
    model = write_delayed_linear(tmp_path, "spikes", w, np.transpose([STEPS, STEPS[::-1]]), 70)
    x = np.zeros((4, 80, 7), np.uint8)
    x[:2] = 1
    output = exact_everywhere(model, x)
    assert_array_equal(output[..., 0], by_channel(x, STEPS) @ w[:, 0])
    assert_array_equal(output[..., 1], by_channel(x, STEPS[::-1]) @ w[:, 1])
    assert_same_bytes(infer(model.with_suffix(""), x, "--batch", 1, "--threads", 1), output)


def test_the_zeros_between_delayed_weights_take_part_in_a_real_sum(tmp_path):
    model = write_delayed_linear(tmp_path, "f32", [[2.0]], [[1]], 2)
    x = np.array([3, 0, 0, np.inf, 0, 0, 0], np.float32).reshape(1, 7, 1)
    output = exact_everywhere(model, x)
    assert_array_equal(output.ravel(), [0, 6, 0, np.nan, np.inf, np.nan, 0])


@pytest.mark.parametrize("steps", [-0.6, 3.5, np.inf])
def test_a_delay_out_of_range_is_refused(tmp_path, steps):
    model = write_delay(tmp_path, "spikes", [-0.5, 3.4, steps], 3)
    np.save(tmp_path / "x.npy", random_spikes((1, 4, 3)))
    command = [SNNCC, "reference", model, tmp_path / "x.npy", "-o", tmp_path / "y.npy"]
    refusal(*command, naming=["from 0 to 3", "element 2"])
    refusal(SNNCC, model, "-o", tmp_path / "net", "--gpu", "none", naming=["snn.delay"])
