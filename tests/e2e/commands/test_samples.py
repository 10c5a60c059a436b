"""`--samples`, and the job array of examples/slurm that is built on it."""

import json
import os
import sys

import numpy as np
import pytest
from cases import SPYX_SHD
from programs import ROOT, assert_same_bytes, infer, refusal, run, run_json

INPUT = SPYX_SHD / "input.npy"
EXAMPLE = ROOT / "examples/slurm"


@pytest.mark.parametrize(
    ("text", "part"),
    [("3:10", slice(3, 10)), (":1", slice(1)), ("60:", slice(60, 64)), ("63:99", slice(63, 64))],
)
def test_range(shd, text, part):
    assert_same_bytes(infer(shd, INPUT, "--samples", text), infer(shd, INPUT)[part])


@pytest.mark.parametrize("text", ["64:", "5:5", "6:5", "-1:5", "5", "a:b", "1:2:3"])
def test_bad_range(shd, text):
    refusal(shd, "run", INPUT, f"--samples={text}", naming=["--samples"])


def test_errors_count_samples_in_the_file(shd, tmp_path):
    inputs = np.zeros((6, 4, 128), np.uint8)
    inputs[[1, 4], 2, 7] = 2
    np.save(tmp_path / "x.npy", inputs)
    refusal(shd, "run", tmp_path / "x.npy", "--samples", "3:", naming=["sample 4, step 2"])


def test_job_array_gives_what_one_run_gives(shd, tmp_path):
    labels = ["--labels", SPYX_SHD / "labels.npy"]
    join = [sys.executable, EXAMPLE / "join.py", tmp_path / "parts", "-o", tmp_path / "all.npy"]
    for task in (4, 0, 1, 3, 2):
        if task == 2:
            assert "sample 25 is missing" in run(*join, status=1).stderr
        slurm = {"SLURM_ARRAY_TASK_ID": str(task), "SLURM_ARRAY_TASK_COUNT": "5"}
        script = [EXAMPLE / "job_array.sh", shd, INPUT, 64, tmp_path / "parts", *labels]
        run(*script, env=os.environ | slurm)
    joined, whole = json.loads(run(*join).stdout), run_json(shd, "run", INPUT, *labels)
    keys = ("samples", "classes", "undecided", "correct", "accuracy")
    assert joined == {key: whole[key] for key in keys}
    assert_same_bytes(np.load(tmp_path / "all.npy"), infer(shd, INPUT, "--readout", "sum"))
