"""Measures the most memory that a command holds at once."""

import sys

from programs import run

# A process inherits the peak of the one that starts it, so a small one stands in between.
MEASURE = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


def peak_resident_bytes(*command, **options):
    return int(run(sys.executable, "-S", "-c", MEASURE, *command, **options).stdout)
