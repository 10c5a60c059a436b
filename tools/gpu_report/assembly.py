"""What ptxas and nvdisasm say of each kernel in a PTX file."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from bench.programs import call_with_log

# Opcodes are matched by prefix. Any other is integer arithmetic, logic or a move.
KINDS = {
    "mma": ("IMMA", "HMMA"),
    "float": ("FADD", "FMUL", "FFMA", "FSE", "FMNMX", "FRND", "DADD", "DSETP", "F2", "I2F"),
    "shared": ("LDS", "STS"),
    "global": ("LDG", "STG", "LDL", "STL", "ATOM", "RED"),
    "control": ("BRA", "BAR", "BSSY", "BSYNC", "WARPSYNC", "CALL", "EXIT"),
}
OTHER_KIND = "integer"

# These are padding, and a prologue that ptxas puts behind a branch in every kernel.
IDLE = ("NOP", "BMOV")

TARGET = "sm_87"
MOST_WARPS = 48
MOST_BLOCKS = 16

Mix = Counter[str]


@dataclass(frozen=True)
class Kernel:
    registers: int
    spilled_bytes: int
    inner_loops: list[Mix]  # These are in code order. A kernel without loops counts as one.


def kind_of(opcode: str) -> str:
    return next((kind for kind, starts in KINDS.items() if opcode.startswith(starts)), OTHER_KIND)


def inner_loops(listing: str) -> list[Mix]:
    """A loop is a branch back to a label."""
    opcodes: list[str] = []
    labels: dict[str, int] = {}
    loops: list[range] = []
    pattern = r"^(\.L\w+):|/\*[0-9a-f]+\*/\s+(?:@!?\w+\s+)?(\w+)[^;`]*(?:`\((\S+)\))?"
    for label, opcode, target in re.findall(pattern, listing, re.MULTILINE):
        if label:
            labels[label] = len(opcodes)
            continue
        opcodes.append(opcode)
        start = labels.get(target, len(opcodes))
        is_loop = start < len(opcodes) - 1  # A branch to itself only ends the listing.
        if is_loop and (not loops or loops[-1].stop <= start):
            loops.append(range(start, len(opcodes)))
    spans = loops or [range(len(opcodes))]
    return [Counter(kind_of(opcodes[i]) for i in span if opcodes[i] not in IDLE) for span in spans]


def assemble(ptx: Path, tools: Path) -> dict[str, Kernel]:
    cubin = ptx.with_suffix(".cubin")
    log = call_with_log(tools / "ptxas", "-v", "--gpu-name", TARGET, ptx, "-o", cubin).stderr
    listing = call_with_log(tools / "nvdisasm", "--print-code", cubin).stdout
    ptx.with_suffix(".sass").write_text(listing)
    pieces = re.split(r"^\.text\.(\w+):$", listing, flags=re.MULTILINE)
    listings = dict(zip(pieces[1::2], pieces[2::2], strict=True))
    reports = re.findall(r"properties for (\w+)\s.*?(\d+) bytes spill stores.*\s.*Used (\d+)", log)
    return {
        name: Kernel(int(registers), int(spilled), inner_loops(listings[name]))
        for name, spilled, registers in reports
    }


def resident_warps(registers: int, threads_per_block: int, shared_bytes: int) -> int:
    """Counts the warps that fit an sm_87 multiprocessor, by the CUDA C++ Programming Guide."""
    warps = threads_per_block // 32
    register_files, registers_per_file = 4, 16 * 1024
    registers_per_warp = -(-registers // 8) * 8 * 32
    by_registers = register_files * (registers_per_file // registers_per_warp) // warps
    by_shared_memory = 164 * 1024 // (shared_bytes + 1024)  # The driver keeps 1 KiB of each block.
    return warps * min(by_registers, by_shared_memory, MOST_WARPS // warps, MOST_BLOCKS)
