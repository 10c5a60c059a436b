"""`--stats` gives what the NeuroBench package gave; see tests/fixtures/snntorch."""

import json

import numpy as np
import pytest
from programs import ROOT, run, run_json
from two_layers import saved

FIXTURE = ROOT / "tests/fixtures/snntorch/neurobench"
MODEL = [FIXTURE.with_suffix(".nir"), "--from", "snntorch"]
NEUROBENCH = json.loads(FIXTURE.with_suffix(".json").read_text())
ARRAYS = np.load(FIXTURE.with_suffix(".npz"))


@pytest.fixture
def inputs(tmp_path):
    return saved(tmp_path / "x", ARRAYS["input"])


@pytest.mark.parametrize("options", [[], ["--batch", 2, "--chunk", 5]])
def test_stats_agree_with_neurobench(compiled, inputs, options, tmp_path):
    program = compiled(*MODEL, "--probe", "all")
    stats = run_json(program, "run", inputs, "--stats", *options)["stats"]

    theirs = {key.lower(): value for key, value in NEUROBENCH["SynapticOperations"].items()}
    assert stats["synaptic_operations"] == pytest.approx(theirs, rel=1e-12)
    assert stats["activation_sparsity"] == pytest.approx(NEUROBENCH["ActivationSparsity"])
    assert round(stats["connection_sparsity"], 4) == NEUROBENCH["ConnectionSparsity"]
    assert stats["footprint_bytes"] == NEUROBENCH["Footprint"] - NEUROBENCH["settings_bytes"]
    sparsities = {name.split(".")[0]: 1 - rate for name, rate in stats["firing_rates"].items()}
    assert sparsities == pytest.approx(NEUROBENCH["ActivationSparsityByLayer"])

    expected = saved(tmp_path / "y", ARRAYS["expected"])
    assert run_json(program, "compare", inputs, expected, "--stats")["stats"] == stats
    printed = run(program, "run", inputs, "--stats")
    assert str(theirs["effective_acs"]) in printed.stdout
    assert not printed.stderr


def test_without_probes_stats_give_what_can_be_known(compiled, inputs):
    whole = run_json(compiled(*MODEL, "--probe", "all"), "run", inputs, "--stats")["stats"]
    program = compiled(*MODEL)
    stats = run_json(program, "run", inputs, "--stats")["stats"]

    assert stats["firing_rates"] == {"output": pytest.approx(ARRAYS["expected"].mean())}
    assert stats["connections"][0] == whole["connections"][0]
    for key in ("connection_sparsity", "footprint_bytes"):
        assert stats[key] == whole[key]
    unknown = {"effective_acs": None, "effective_macs": None}
    assert stats["synaptic_operations"] == whole["synaptic_operations"] | unknown
    assert stats["activation_sparsity"] is None
    for form in ([], ["--json"]):
        assert "--probe all" in run(program, "run", inputs, "--stats", *form).stderr
