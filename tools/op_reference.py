"""Prints docs/ops.md, from the summaries and descriptions in the dialect's ODS files."""

import json
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent

SECTIONS = {
    "Types.td": "Types",
    "ModelOps.td": "Models and parameters",
    "TableOps.td": "Tables for audio",
    "ScanOps.td": "Time",
    "SynapseOps.td": "Synapses",
    "ConnectionOps.td": "Windows, delays and shapes",
    "ReductionOps.td": "Reductions and normalisation",
    "NeuronOps.td": "Built-in neurons",
    "CellOps.td": "Neurons of your own",
    "CoreOps.td": "The core, which only the compiler writes",
    "TrainingOps.td": "Training, which only the compiler writes",
}

Record = dict[str, Any]


def read_records() -> list[Record]:
    tablegen = shutil.which("llvm-tblgen") or sys.exit("run this as ./dev docs")
    includes = ["-I", str(ROOT), "-I", str(Path(tablegen).parent.parent / "include")]
    dump = subprocess.check_output([tablegen, "--dump-json", ROOT / "dialect/Ops.td", *includes])
    return [
        record
        for name, record in json.loads(dump).items()
        if name.startswith("SNN_") and {"Op", "TypeDef"} & set(record["!superclasses"])
    ]


def place_of(record: Record) -> tuple[str, int]:
    file, line = record["!locs"][0].split(":")
    return Path(file).name, int(line)


def entry(record: Record) -> str:
    name = f"snn.{record['opName']}" if "opName" in record else f"!snn.{record['mnemonic']}"
    summary = record["summary"][0].upper() + record["summary"][1:] + "."
    description = textwrap.dedent(record["description"]).strip()
    return "\n\n".join(part for part in (f"### `{name}`", summary, description) if part)


def main() -> None:
    records = sorted(read_records(), key=place_of)
    if unplaced := {place_of(record)[0] for record in records} - set(SECTIONS):
        sys.exit(f"op_reference.py needs a section for {', '.join(unplaced)}")
    parts = ["# The snn dialect", "`./dev docs` generates this page from the files in `dialect/`."]
    for file, title in SECTIONS.items():
        parts += [f"## {title}", *(entry(r) for r in records if place_of(r)[0] == file)]
    print("\n\n".join(parts))


if __name__ == "__main__":
    main()
