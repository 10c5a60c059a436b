"""Runs fuzzers side by side, and exits 1 if any finds something.

Each keeps its corpus, its log and its findings in build/sanitize/fuzz/TARGET. To see a finding
again, pass its file to build/sanitize/bin/fuzz-TARGET.
"""

import argparse
import re
import subprocess
import sys

import seeds

BUILD = seeds.ROOT / "build/sanitize"
TARGETS = sorted(path.stem for path in (seeds.ROOT / "tests/fuzz/targets").glob("*.cpp"))


def log_of(target):
    return BUILD / "fuzz" / target / "log"


def start(target, seconds):
    folder = log_of(target).parent
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    for index, contents in enumerate(getattr(seeds, target)()):
        (folder / f"corpus/seed-{index}").write_bytes(contents)
    command = [BUILD / f"bin/fuzz-{target}", "corpus", f"-max_total_time={seconds}"]
    command += ["-max_len=4096", "-timeout=60", "-malloc_limit_mb=256", "-print_final_stats=1"]
    with log_of(target).open("w") as log:
        return subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)


def report(target, status):
    progress = re.findall(r"^#(\d+)\s.* cov: (\d+)", log_of(target).read_text("latin-1"), re.M)
    runs, edges = progress[-1] if progress else (0, 0)
    verdict = f"FAILED, see {log_of(target)}" if status else "no finding"
    print(f"{target:12} {int(runs):>11,} runs {int(edges):>6,} edges  {verdict}", flush=True)


def main():
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=", ".join(TARGETS))
    parser.add_argument("--seconds", type=int, default=600)
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"there is no target {unknown.pop()}; choose from {', '.join(TARGETS)}")
    if options.seconds < 1:
        parser.error("--seconds must be at least 1")
    running = {name: start(name, options.seconds) for name in set(options.targets or TARGETS)}
    for target, process in sorted(running.items()):
        report(target, process.wait())
    return any(process.returncode for process in running.values())


if __name__ == "__main__":
    sys.exit(main())
