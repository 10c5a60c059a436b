"""A folder's files meet the labels that belong to them."""

import numpy as np
import pytest
from ear import LABELS, SAMPLES
from programs import refusal, run, run_json


def save(folder, names):
    for name, events in zip(names, SAMPLES, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(folder / name, events)
    np.save(folder.parent / "labels.npy", LABELS)
    return ["run", folder, "--labels", folder.parent / "labels.npy"]


@pytest.mark.parametrize(
    "names",
    [
        [f"{n}.npy" for n in range(12)],
        [f"user{n // 3 + 8}_take{n % 3 + 9}.npy" for n in range(12)],
        [f"{'abc'[-n % 3]}_{n:02}.npy" for n in range(12)],
        [f"{word}{n}.npy" for word in ("cat", "dog") for n in range(7, 13)],
    ],
    ids=lambda names: names[0],
)
def test_labels_need_an_order_where_there_are_two(listener, names, tmp_path):
    scoring = save(tmp_path / "x", names)
    refusal(listener, *scoring, naming=["--order name", "--order number"])
    report = run_json(listener, *scoring, "--order", "number")
    assert (report["files"], report["accuracy"]) == (names, 1)
    assert run_json(listener, *scoring, "--order", "name")["files"] == sorted(names)
    assert run_json(listener, *scoring[:2], "--samples", "2:5")["files"] == sorted(names)[2:5]


def test_padded_numbers_have_one_order(listener, tmp_path):
    scoring = save(tmp_path / "x", [f"take_{n:03}.npy" for n in range(12)])
    assert run_json(listener, *scoring)["accuracy"] == 1


def test_subfolders_give_the_labels(listener, tmp_path):
    names = [f"{label}/{n}.npy" for n, label in enumerate(LABELS)]
    folder = save(tmp_path / "x", names)[1]
    (folder / "notes").mkdir()
    report = run_json(listener, "run", folder)
    assert (report["files"], report["accuracy"]) == (sorted(names), 1)
    assert (
        run_json(listener, "run", folder, "--order", "number", "--samples", "4:")["accuracy"] == 1
    )
    assert "'notes'" in run(listener, "run", folder).stderr
    np.save(folder / "stray.npy", SAMPLES[0])
    refusal(listener, "run", folder, naming=["'stray.npy'", "subfolders"])
