"""The commands of docs/outputs-differ.md print what the page shows."""

import os
import re
import subprocess

from programs import ROOT, SNNCC

GUIDE = ROOT / "docs/outputs-differ.md"


def sessions():
    """Each command of the page's `console` blocks, with the lines that follow it."""
    for block in re.findall(r"```console\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, _, shown = entry.partition("\n")
            yield command, shown


def test_the_guide(tmp_path):
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    env = os.environ | {"PATH": f"{SNNCC.parent}:/usr/bin:/bin"}
    last = None
    for command, shown in sessions():
        last = subprocess.run(
            command, shell=True, cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        assert last.returncode == shown.startswith("the outputs differ"), (command, last.stderr)
        # Three dots stand for what the page leaves out.
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert re.fullmatch(pattern, last.stdout, re.DOTALL), f"$ {command}\n{last.stdout}"
    assert last.stdout.startswith("the outputs agree")
    assert (tmp_path / "report.html").exists()
