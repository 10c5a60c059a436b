"""What the tests of generated GPU code share: the targets, and how each multiplies."""

import re

from programs import run_json

ALL = [53, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90, 100, 110, 120, 121]
DEFAULT = [61, 70, 75, 80, 86, 89, 90, 100, 120, 121]
SIMULATED = [53, 61, 72, 75, 86, 87, 120]
# One for each way to multiply: plain code, dp4a, m8n8k16 and m16n8k32.
GENERATIONS = [53, 61, 75, 86]

# Neither divides the sizes of tiles, of blocks of steps, or of the tests' inputs.
IN_PIECES = ("--batch", 3, "--chunk", 13)


def gpu_list(sms):
    return ",".join(f"sm_{sm}" for sm in sms)


def schedule_of(program, sm):
    return run_json(program, "info")["gpu_code"][f"sm_{sm}"]["schedule"]


def multiplications(trace):
    """The shapes of the mmas that ran, and "dp4a" if that did."""
    found = (re.search(r"^dp4a|m\d+n\d+k\d+", opcode) for opcode in trace.opcodes)
    return {match[0] for match in found if match}


def integer_multiplications(sm):
    """What `multiplications` must find of integer products."""
    if sm >= 75:
        return {"m16n8k32" if sm >= 80 else "m8n8k16"}
    return set() if sm in (53, 62) else {"dp4a"}
