"""Runs clang-tidy on C and C++ files, several at a time.

Most of its time goes into the headers, so the files of a library are joined and checked as one. A
group that fails is halved, down to single files, whose findings are the ones that count.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

Flags = tuple[str, ...]

# clang-tidy cannot read the precompiled header of another release. Warnings are the build's job.
NOT_FOR_TIDY = re.compile(r"-Xclang -include(-pch)? -Xclang \S+| -o \S+| -c \S+| -W\S+")
DEFINITION = re.compile(
    r"^(?!namespace)(?:struct|class|enum class|using|\w[^(={\n]*?)\s[*&]*(\w+)"
    r"(?: final)?(?:[(\[]| [={:[])",
    re.M,
)


@dataclass
class Group:
    flags: Flags
    files: list[Path]
    names: set[str]


def group_files(files: list[Path], build: Path, extra_flags: list[str]) -> list[Group]:
    """Joins the files that share their library and their flags, and define no name in common."""
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): entry["command"] for entry in entries}
    groups: dict[tuple[tuple[str, ...], Flags], list[Group]] = defaultdict(list)
    for file in files:
        words = shlex.split(NOT_FOR_TIDY.sub("", commands[file]))[1:]
        flags = (*words, *extra_flags, "-w")
        names = set(DEFINITION.findall(file.read_text()))
        library = file.parent.relative_to(Path.cwd()).parts[:2]
        peers = groups[library, flags]
        group = next((peer for peer in peers if not peer.names & names), None)
        if group is None:
            peers.append(group := Group(flags, [], set()))
        group.files.append(file)
        group.names |= names
    return [group for peers in groups.values() for group in peers]


def findings_in(files: list[Path], flags: Flags, build: Path) -> str:
    with tempfile.NamedTemporaryFile("w", dir=build, suffix=files[0].suffix) as joined:
        joined.writelines(file.read_text() for file in files)
        joined.flush()
        checked = joined.name if len(files) > 1 else str(files[0])
        command = ["clang-tidy", "--quiet", checked, "--", *flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    if len(files) == 1:
        return result.stdout + result.stderr
    half = len(files) // 2
    return findings_in(files[:half], flags, build) + findings_in(files[half:], flags, build)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--flag", action="append", default=[], help="for every file")
    parser.add_argument("files", nargs="+", type=Path)
    options = parser.parse_args()

    build = options.build.resolve()
    groups = group_files([file.resolve() for file in options.files], build, options.flag)
    status = 0
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        for found in threads.map(
            lambda group: findings_in(group.files, group.flags, build), groups
        ):
            print(found, end="", flush=True)
            status |= bool(found)
    return status


if __name__ == "__main__":
    sys.exit(main())
