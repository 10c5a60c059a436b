"""The forms that large networks take on a CPU change no bit, and cost what their work costs."""

import json

import numpy as np
import pytest
from everywhere import exact_everywhere, exact_on_cpus
from handwritten import compile_beside, normal, random_spikes, write_linear, write_model
from programs import HAS_AVX512, assert_same_bytes, infer, reference, run, run_json, snncc

LIF = "decay(0.75) threshold(1.0) reset(subtract, immediate)"


def explained(model, *options):
    return snncc(model, "--explain", "--gpu", "none", *options).stdout


def sparse_matrix(rows, columns, density):
    return normal(rows, columns) * random_spikes((rows, columns), density)


def write_delays(folder, kind, w, longest):
    takes, gives = f"{len(w)} x {kind}", f"{w.shape[1]} x f32"
    body = f"%y = snn.delayed_linear %x, %w by %d up_to {longest} : <{takes}> -> <{gives}>"
    delays = np.random.default_rng(0).integers(0, longest + 1, w.shape)
    return write_model(folder, takes, gives, body, w=w, d=delays)


@pytest.mark.parametrize(("kind", "most"), [("spikes", 1), ("counts", 255)])
def test_delays_go_through_a_saved_state(tmp_path, kind, most):
    """Large counts on weights of one sign take the future sums past 32 bits."""
    model = write_delays(tmp_path, kind, np.abs(normal(40, 300)), 60)
    assert "ring of future sums" in explained(model)
    x = random_spikes((2, 150, 40), 0.4) * np.uint8(most)
    expected = exact_on_cpus(model, x)

    lines = []
    for part, state in [(x[:1, :70], "--save-state"), (x[:1, 70:], "--load-state")]:
        np.save(tmp_path / "part.npy", part)
        options = ["--window", 1, "--readout", "last", state, tmp_path / "state"]
        lines += run(
            tmp_path / "net", "stream", tmp_path / "part.npy", *options
        ).stdout.splitlines()
    assert_same_bytes(np.float32([json.loads(line)["readout"] for line in lines]), expected[0])


def test_a_sparse_matrix_takes_any_new_weights(tmp_path):
    w, x = sparse_matrix(300, 700, 0.01), random_spikes((2, 20, 300), 0.3)
    model = write_linear(tmp_path, "spikes", w)
    assert f"adds each of {np.count_nonzero(w):,} synapses" in explained(model)
    assert exact_everywhere(model, x, sms=(87,)).any()
    program, weights = tmp_path / "net", tmp_path / "net.snnw"
    assert weights.stat().st_size < 12 * np.count_nonzero(w)

    for other in (normal(300, 700), np.zeros_like(w), w[::-1]):
        np.savez(tmp_path / "other.npz", w=other)
        retrained = ["--weights", tmp_path / "other.npz"]
        new = tmp_path / "other.snnw"
        snncc(model, *retrained, "--emit", "weights", "--like", weights, "-o", new)
        expected = reference(model, x, "--exact", *retrained)
        assert_same_bytes(infer(program, x, "--weights", new), expected)


@pytest.mark.parametrize("kind", ["spikes", "f32"])
def test_a_pruned_layer_stores_neither_its_zeros_nor_their_delays(tmp_path, kind):
    w = sparse_matrix(100, 200, 0.02)
    assert np.signbit(w[w == 0]).any()
    model = write_delays(tmp_path, kind, w, 5)
    x = random_spikes((1, 12, 100), 0.5).astype(np.float32)
    assert exact_on_cpus(model, x).any()
    assert (tmp_path / "net.snnw").stat().st_size < 24 * np.count_nonzero(w)


def test_sparse_sums_pass_32_bits(tmp_path):
    w = np.zeros((600, 400))
    w[:, 7] = 1.99
    model = write_linear(tmp_path, "counts", w)
    assert "synapses on its own" in explained(model)
    x = random_spikes((1, 6, 600), 0.9) * np.uint8([[0], [1], [255], [1], [3], [0]])
    assert exact_on_cpus(model, x).max() > 2**31 / 2**22


def test_still_and_moving_samples_mix(tmp_path):
    body = f"""%i = snn.linear %x, %w : <50 x f32> -> <70 x f32>
        %s = snn.lif "n" %i {LIF} : <70 x f32> -> <70 x spikes>
        %y = snn.concat %i : <70 x f32>, %s : <70 x spikes>, %x : <50 x f32> -> <190 x f32>"""
    model = write_model(tmp_path, "50 x f32", "190 x f32", body, w=normal(50, 70) / 5)
    assert "a still input is weighed once" in explained(model)
    x = normal(20, 1, 50).repeat(300, axis=1)
    x[3] = normal(300, 50)
    x[11, -1, -1] += 1  # It moves only at its very end.
    assert exact_on_cpus(model, x).any()


def write_camera(folder, kind, channels, neuron, columns=96):
    image, pooled = f"{channels}x75x{columns}", f"{channels}x37x{columns // 2}"
    body = f"""%i = snn.conv %x, %w padding [2, 2]
            : <2x75x{columns} x {kind}>, tensor<{channels}x2x5x5xf32> -> <{image} x f32>
        %s = {neuron} : <{image} x f32> -> <{image} x spikes>
        %y = snn.sum_pool %s kernel [2, 2] : <{image} x spikes> -> <{pooled} x counts>"""
    takes, gives = f"2x75x{columns} x {kind}", f"{pooled} x counts"
    return write_model(folder, takes, gives, body, w=normal(channels, 2, 5, 5))


@pytest.mark.parametrize(
    ("kind", "channels", "neuron", "says"),
    [
        ("counts", 16, f'snn.lif "n" %i {LIF}', "skip their sums; its pool is fused"),
        ("spikes", 16, 'snn.if "n" %i threshold(1.0) reset(subtract, delayed)', "at rest"),
        ("counts", 12, f'snn.lif "n" %i {LIF}', "bands of rows"),
    ],
)
def test_threads_share_the_bands_of_one_sample(tmp_path, kind, channels, neuron, says):
    model = write_camera(tmp_path, kind, channels, neuron)
    assert says in explained(model)
    x = random_spikes((1, 20, 2, 75, 96), 0.004)
    x[0, 5] = 255 if kind == "counts" else 1  # Neurons then go on firing without input.
    expected = exact_on_cpus(model, x)
    assert expected[0, -1].any()
    for threads in (2, 5):
        assert_same_bytes(infer(tmp_path / "net", x, "--threads", threads), expected)
    np.save(tmp_path / "x.npy", x[:, :1])
    assert run_json(tmp_path / "net", "bench", tmp_path / "x.npy", "--threads", 2)["threads"] == 2


@pytest.mark.parametrize(("stride", "padding"), [(1, 1), (2, 0)])
def test_many_channels_gather_or_scatter_by_the_step(tmp_path, stride, padding):
    """The busiest steps take the sums past 32 bits."""
    side = (9 + 2 * padding - 3) // stride + 1
    gives = f"72x{side}x{side} x f32"
    body = f"""%t = snn.permute %x axes [2, 0, 1] : <9x9x48 x counts> -> <48x9x9 x counts>
        %y = snn.conv %t, %w stride [{stride}, {stride}] padding [{padding}, {padding}]
            : <48x9x9 x counts>, tensor<72x48x3x3xf32> -> <{gives}>"""
    model = write_model(tmp_path, "9x9x48 x counts", gives, body, w=normal(72, 48, 3, 3) + 1)
    assert "from events, or gathers" in explained(model)
    rates = np.reshape([0, 0.002, 0.1, 1, 0.002, 0.5], (6, 1, 1, 1))
    x = random_spikes((2, 6, 9, 9, 48), rates) * np.uint8([1, 200]).reshape(2, 1, 1, 1, 1)
    assert exact_on_cpus(model, x).any()


@pytest.mark.skipif(not HAS_AVX512, reason="this processor has no AVX-512")
@pytest.mark.parametrize(("kind", "most"), [("spikes", 1), ("counts", 255)])
def test_bytes_are_multiplied_with_vnni(tmp_path, kind, most):
    model = write_linear(tmp_path, kind, normal(203, 150))
    assert "VNNI" in explained(model, "--precision", "int8")
    x = random_spikes((2, 4, 203), np.reshape([0.02, 0.5, 1, 0], (4, 1))) * np.uint8(most)
    assert exact_everywhere(model, x, "--precision", "int8", sms=()).any()
    np.save(tmp_path / "x.npy", x)
    assert run_json(tmp_path / "net", "bench", tmp_path / "x.npy")["isa"] == "avx512"


def write_chain(folder, layers):
    folder.mkdir()
    names = ["x", *(f"s{index}" for index in range(1, layers)), "y"]
    body = "".join(
        f"""%i{index} = snn.linear %{names[index]}, %w{index} : <40 x spikes> -> <40 x f32>
        %{names[index + 1]} = snn.lif "n{index}" %i{index} {LIF} : <40 x f32> -> <40 x spikes>
        """
        for index in range(layers)
    )
    weights = {f"w{index}": np.roll(normal(40, 40), index) / 2 for index in range(layers)}
    return write_model(folder, "40 x spikes", "40 x spikes", body, **weights)


def test_equal_layers_share_their_code(tmp_path):
    short, long = write_chain(tmp_path / "short", 10), write_chain(tmp_path / "long", 30)
    x = random_spikes((2, 9, 40), 0.3)
    assert exact_everywhere(short, x, sms=(87,), schedules=("general",)).any()

    def count(model, word, *options):
        snncc(model, "-o", tmp_path / "code", *options)
        return (tmp_path / "code").read_text().count(word)

    for word, *options in [
        ("\ndefine ", "--emit", "llvm", "--gpu", "none"),
        (".entry ", "--emit", "ptx", "--gpu", "sm_87", "--schedule", "general"),
    ]:
        assert count(long, word, *options) == count(short, word, *options) > 0


def test_32_channels_of_a_large_camera(tmp_path):
    """The reference would take too long, but one event has an answer that is easy to state."""
    image = "32x720x1280"
    body = f"""%i = snn.conv %x, %w padding [1, 1]
            : <2x720x1280 x counts>, tensor<32x2x3x3xf32> -> <{image} x f32>
        %s = snn.lif "n" %i {LIF} : <{image} x f32> -> <{image} x spikes>
        %y = snn.sum_pool %s kernel [80, 80] : <{image} x spikes> -> <32x9x16 x counts>"""
    w = normal(32, 2, 3, 3)
    model = write_model(tmp_path, "2x720x1280 x counts", "32x9x16 x counts", body, w=w)
    x = np.zeros((1, 1, 2, 720, 1280), np.uint8)
    x[0, 0, 1, 700, 1270] = 2
    expected = np.zeros((1, 1, 32, 9, 16), np.float32)
    expected[0, 0, :, 8, 15] = (2 * w[:, 1] > 1).sum((1, 2))
    assert_same_bytes(infer(compile_beside(model), x), expected)
