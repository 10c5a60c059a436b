"""Joins the parts that job_array.sh wrote, and prints what one `run --json` of it all would."""

import argparse
import json
import re
import sys
from pathlib import Path

import numpy as np


def reports_in_order(folder: Path) -> list[Path]:
    """Exits unless the parts hold each sample once."""
    parts = sorted(
        (int(match[1]), int(match[2]), int(match[3]), path)
        for path in folder.glob("*.json")
        if (match := re.fullmatch(r"(\d+)-(\d+)-of-(\d+)", path.stem))
    )
    if not parts:
        sys.exit(f"{folder}: there are no parts")
    covered, total = 0, parts[0][2]
    for first, end, samples, path in parts:
        if first < covered or samples != total:
            sys.exit(f"{path}: this part is from another job")
        if first > covered:
            break
        covered = end
    if covered < total:
        sys.exit(f"{folder}: the part that starts at sample {covered} is missing")
    return [path for *_, path in parts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the readouts, as .npy")
    arguments = parser.parse_args()

    paths = reports_in_order(arguments.folder)
    readouts = [np.load(path.with_suffix(".npy")) for path in paths]
    np.save(arguments.output, np.concatenate(readouts))

    reports = [json.loads(path.read_text()) for path in paths]
    classes = [number for report in reports for number in report["classes"]]
    joined = {"samples": len(classes), "classes": classes, "undecided": classes.count(None)}
    if all("correct" in report for report in reports):
        correct = sum(report["correct"] for report in reports)
        joined |= {"correct": correct, "accuracy": correct / len(classes)}
    print(json.dumps(joined))


if __name__ == "__main__":
    main()
