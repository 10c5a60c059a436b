"""`--record` writes the probed layers, and `info` lists them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from programs import refusal, run, run_json
from two_layers import INPUT, LAYERS, saved, swapped


@pytest.mark.parametrize("options", [[], ["--batch", 5, "--chunk", 7]])
@pytest.mark.parametrize("layout", ["btf", "tbf"])
def test_record_writes_each_probe(probed, layout, options, tmp_path):
    arrange = swapped if layout == "tbf" else np.asarray
    command = [saved(tmp_path / "x", arrange(INPUT)), "--layout", layout, *options]
    run(probed, "run", *command, "--record", tmp_path / "layers.npz")
    recorded = np.load(tmp_path / "layers.npz")
    assert sorted(recorded) == sorted(LAYERS)
    for name, values in LAYERS.items():
        assert_allclose(recorded[name], arrange(values), atol=1e-5, strict=True)
    assert run_json(probed, "compare", *command, tmp_path / "layers.npz")["max_abs_error"] == 0


def test_record_without_probes_says_how_to_get_them(plain, tmp_path):
    command = [plain, "run", saved(tmp_path / "x", INPUT), "--record", tmp_path / "layers.npz"]
    refusal(*command, naming=["layers.npz", "--probe all"])
    assert not (tmp_path / "layers.npz").exists()


def test_no_file_is_written_over_another(probed, files, tmp_path):
    inputs, layers = files(LAYERS)
    refusal(probed, "compare", inputs, layers, "--record", layers, naming=["expected", "--record"])
    refusal(probed, "compare", inputs, layers, "--report", inputs, naming=["input", "--report"])
    both = ["-o", tmp_path / "out", "--record", tmp_path / "out"]
    refusal(probed, "run", inputs, *both, naming=["the recording would overwrite the output"])


def test_info_lists_the_probes(probed, plain):
    probes = run_json(probed, "info")["probes"]
    assert probes.keys() == LAYERS.keys()
    assert probes["second.v"] == {"kind": "real", "shape": [11]}
    assert "'first' [18] spikes" in run(probed, "info").stdout
    assert run_json(plain, "info")["probes"] == {}
