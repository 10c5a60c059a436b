"""The commands of an emitted program, their JSON, and their exit codes."""

import json
import re

import numpy as np
import pytest
from cases import SPYX_SHD, Case
from programs import SNNCC, assert_same_bytes, infer, refusal, run, run_json

INPUT = SPYX_SHD / "input.npy"
EXPECTED = SPYX_SHD / "expected.npy"
LABELS = SPYX_SHD / "labels.npy"


def spyx_classes():
    return np.load(EXPECTED).sum(axis=1).argmax(axis=1)


def test_snncc_has_help_and_a_version():
    assert "reference" in run(SNNCC, "--help").stdout
    assert "--exact" in run(SNNCC, "reference", "--help").stdout
    assert re.match(r"snncc \d+\.\d+\.\d+", run(SNNCC, "--version").stdout)


@pytest.mark.parametrize(
    ("command", "own"),
    [
        ([], {"--emit", "--prefix", "--output"}),
        (["reference"], {"--exact", "--output"}),
        (["convert"], {"--output"}),
        (["identify"], {"--rtol"}),
        (["targets"], set()),
    ],
)
def test_each_of_snnccs_commands_lists_its_own_options_only(command, own):
    listed = set(run(SNNCC, *command, "--help").stdout.split())
    assert listed & {"--emit", "--prefix", "--output", "--exact", "--rtol"} == own


def test_help_lists_the_commands(shd):
    text = run(shd, "--help").stdout
    for command in ("run", "compare", "bench", "info"):
        assert command in text


def test_run_prints_a_class_a_line(shd):
    assert run(shd, "run", INPUT).stdout.splitlines() == [str(n) for n in spyx_classes()]


def test_run_scores_labels(shd):
    report = run_json(shd, "run", INPUT, "--labels", LABELS)
    assert report["device"] == "cpu"
    assert report["samples"] == 64
    assert report["classes"] == spyx_classes().tolist()
    assert report["accuracy"] == pytest.approx((spyx_classes() == np.load(LABELS)).mean())
    assert "accuracy" in run(shd, "run", INPUT, "--labels", LABELS).stdout.lower()


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_run_reads_an_npz_of_one_array(shd, save, tmp_path):
    save(tmp_path / "x.npz", any_name=np.load(INPUT))
    path = (tmp_path / "x.npz").rename(tmp_path / "X.NPZ")
    assert_same_bytes(infer(shd, path), infer(shd, INPUT))


def test_compare_passes_the_frameworks_output(shd):
    report = run_json(shd, "compare", INPUT, EXPECTED)
    assert report["passed"] is True
    assert report["samples"] == report["samples_matching"] == report["classes_matching"] == 64
    assert report["first_difference"] is None
    error = np.abs(infer(shd, INPUT).astype(np.float64) - np.load(EXPECTED)).max()
    assert report["max_abs_error"] == pytest.approx(error, rel=1e-3)


def test_compare_takes_a_readout(shd, tmp_path):
    np.save(tmp_path / "sums.npy", np.load(EXPECTED).sum(axis=1))
    assert run_json(shd, "compare", INPUT, tmp_path / "sums.npy", "--readout", "sum")["passed"]


def test_compare_finds_the_earliest_difference(shd, tmp_path):
    expected = np.load(EXPECTED)
    expected[3, 200, 1] += 0.5
    expected[9, 40, 17] += 0.25
    np.save(tmp_path / "y.npy", expected)

    report = run_json(shd, "compare", INPUT, tmp_path / "y.npy", status=1)
    assert report["passed"] is False
    assert report["samples_matching"] == 62
    assert report["max_abs_error"] == pytest.approx(0.5, abs=1e-3)
    first = report["first_difference"]
    assert (first["sample"], first["step"], first["index"]) == (9, 40, 17)
    assert "layer" in first
    assert run_json(shd, "compare", INPUT, tmp_path / "y.npy", "--atol", 0.6)["passed"]


def test_compare_needs_equal_spikes(compiled, tmp_path):
    case = Case("spyx1_recurrent")
    program = compiled(case.model, *case.options())
    run(program, "compare", case.input, case.expected)
    expected = np.load(case.expected)
    expected[2, 50, 4] ^= 1
    np.save(tmp_path / "y.npy", expected)
    run(program, "compare", case.input, tmp_path / "y.npy", status=1)


@pytest.mark.parametrize("inputs", [[], [INPUT]], ids=["random", "given"])
def test_bench(shd, inputs):
    report = run_json(shd, "bench", *inputs, "--batch", 4, "--threads", 1)
    assert (report["device"], report["threads"], report["batch"]) == ("cpu", 1, 4)
    assert report["seconds_per_sample"] > 0


def test_info(shd):
    report = run_json(shd, "info")
    assert {"isas", "gpus", "input", "output", "format_version"} <= report.keys()
    assert "128" in str(report["input"])
    assert "20" in str(report["output"])
    assert len(report["isas"]) >= 2  # A baseline, and at least one that is faster.
    text = run(shd, "info").stdout
    for isa in report["isas"]:
        assert isa in text


def test_each_command_lists_its_own_options(shd):
    def listed(*words):
        return set(re.findall(r"^ +(?:-\w, +)?(--[a-z-]+)", run(shd, *words).stdout, re.M))

    assert {"--output", "--labels", "--repeat"} <= listed("run", "--help")
    assert not {"--hop", "--rtol", "--stream"} & listed("run", "--help")
    assert {"--hop", "--continuous", "--binning"} <= listed("--help", "stream")
    assert not {"--output", "--batch"} & listed("stream", "--help")
    assert "--rtol" in listed("compare", "x.npy", "-h")
    assert listed("doctor", "--help") == {
        *["--help", "--version", "--json"],
        *["--weights", "--device", "--isa"],
    }


@pytest.mark.parametrize(
    ("words", "naming"),
    [
        ([], ["no command", "run"]),
        (["walk"], ["unknown command 'walk'"]),
        (["run"], ["INPUT"]),
        (["run", INPUT, INPUT], ["not one of the files of run"]),
        (["run", INPUT, "--hop", 2], ["'--hop' is not an option of run"]),
        (["info", "--threads", 2], ["'--threads' is not an option of info"]),
        (["stream", "--batch", 2], ["'--batch' is not an option of stream"]),
        (["doctor", "--binning", "step=1"], ["'--binning' is not an option of doctor"]),
        (["run", INPUT, "--threads", 0], ["--threads", "above zero"]),
        (["run", INPUT, "--batch", "0x10"], ["--batch", "'0x10'"]),
        (["run", INPUT, "--layout", "1"], ["--layout", "btf|tbf"]),
        (["run", INPUT, "--samples", "3:1"], ["--samples", "A:B"]),
        (["run", INPUT, "--repeat", 2**31], ["--repeat"]),
        (["run", INPUT, "-o", ""], ["--output"]),
        (["compare", INPUT, EXPECTED, "--rtol", "nan"], ["--rtol", "'nan'"]),
        (["compare", INPUT, EXPECTED, "--atol", "0,5"], ["--atol"]),
    ],
)
def test_bad_usage_is_named(shd, words, naming):
    refusal(shd, *words, naming=naming)


def test_options_may_stand_before_their_command_and_counts_are_decimal(shd):
    report = run_json(shd, "--batch", "010", "--threads", 1, "bench", INPUT, "--chunk", "9" * 30)
    assert report["batch"] == 10


def test_json_has_a_space_after_each_comma_and_colon(shd):
    line = run(shd, "run", INPUT, "--samples", "0:2", "--json").stdout
    assert line == json.dumps(json.loads(line)) + "\n"
