"""Weights never run under another binning than their own, nor in place of newer ones."""

import os
import shutil

import ear
import numpy as np
import pytest
from events import write_echo
from handwritten import compile_beside
from programs import SNNCC, assert_same_bytes, infer, refusal, run, run_json, snncc


def emit(folder, *options, gain=1.0):
    snncc(ear.write(folder, gain), *options, "--emit", "weights", "-o", folder / "new.snnw")
    return ["--weights", folder / "new.snnw"]


@pytest.fixture
def events(tmp_path):
    np.save(tmp_path / "x.npy", ear.SAMPLES[0])
    return tmp_path / "x.npy"


def test_weights_bring_their_binning(listener, events, tmp_path):
    finer = ["--binning", "step=0.001,steps=240"]
    weights = emit(tmp_path, *finer)
    assert_same_bytes(infer(listener, events, *weights), infer(listener, events, *finer))
    assert "step=0.001,steps=240" in run(listener, "run", events, *weights).stderr
    assert run_json(listener, "stream", events, *weights)["step"] == 240
    assert run_json(listener, "info", *weights)["binning"]["steps"] == 240
    assert infer(listener, events, *weights, "--binning", "steps=200").shape == (1, 200, 4)


def test_weights_that_state_no_binning_fit_any(listener, events, tmp_path):
    weights = emit(tmp_path)
    assert_same_bytes(infer(listener, events, *weights), infer(listener, events))
    assert not run(listener, "run", events, *weights).stderr


def test_the_sensors_clock_outlasts_new_weights(events, tmp_path):
    program = compile_beside(ear.write(tmp_path), "--binning", f"{ear.BINNING},origin=first")
    weights = emit(tmp_path, "--binning", ear.BINNING)
    assert run_json(program, "info", *weights)["binning"]["origin"] == "first"
    assert not run(program, "run", events, *weights).stderr


def test_like_asks_which_binning_is_meant(tmp_path):
    model, old = write_echo(tmp_path, "3 x counts", "binning<step = 0.1>"), tmp_path / "old.snnw"
    emitting = [model, "--emit", "weights", "-o"]
    like = [*emitting, tmp_path / "new.snnw", "--like", old]
    snncc(*emitting, old, "--binning", "origin=first")
    snncc(*like)
    snncc(*emitting, old, "--binning", "clip=1")
    refusal(SNNCC, *like, naming=["step=0.1,clip=1", "--binning"])
    snncc(*like, "--binning", "clip=2")


def test_a_newer_file_beside_embedded_weights(events, tmp_path):
    binning = ["--binning", ear.BINNING]
    program = compile_beside(ear.write(tmp_path), *binning, "--embed-weights")
    beside, embedded = tmp_path / "net.snnw", infer(program, events)

    def place(weights, seconds_newer):
        shutil.copy(weights[1], beside)
        os.utime(beside, (program.stat().st_mtime + seconds_newer,) * 2)

    place(emit(tmp_path, *binning), 5)
    assert_same_bytes(infer(program, events), embedded)
    place(emit(tmp_path, "--binning", "step=0.001"), 5)
    refusal(program, "run", events, naming=[beside, "--weights"])
    place(emit(tmp_path, *binning, gain=2), 5)
    refusal(program, "run", events, naming=[beside, "--weights"])
    assert_same_bytes(infer(program, events, "--weights", beside), 2 * embedded)
    place(emit(tmp_path, *binning, gain=2), -5)
    assert_same_bytes(infer(program, events), embedded)
