"""The table of targets, and the options that choose from it and explain the choice."""

import csv
import re

import pytest
from cases import SHD_MODEL
from gpu_code import ALL, DEFAULT
from handwritten import MODELS, compile_beside, write_linear
from programs import EXTRAS, SNNCC, refusal, run_json, snncc

LEGALITY = EXTRAS / "gpu/mma-legality.tsv"
# The operands and sums that snncc has a use for.
TYPES = {("s8", "u8", "s32"), ("f16", "f16", "f32")}


@pytest.fixture(scope="module")
def table():
    """The columns of `snncc targets`, by GPU."""
    rows = re.finditer(
        r"^(?P<gpu>sm_\d+) .* (?P<default>yes|no) +(?P<ptx>\d\.\d) +(?P<shared>\d+) KiB +"
        r"(?P<registers>\d+) +(?P<instructions>.*)$",
        snncc("targets").stdout,
        re.MULTILINE,
    )
    return {row["gpu"]: row for row in rows}


@pytest.fixture(scope="module")
def measured():
    """What ptxas made of each instruction on each target."""
    if not LEGALITY.exists():
        pytest.skip("the measured table is not at extras/gpu/mma-legality.tsv")
    with LEGALITY.open() as file:
        rows = csv.DictReader(file, delimiter="\t")
        return [row for row in rows if (row["a"], row["b"], row["acc"]) in TYPES]


def test_every_target_is_listed_with_its_limits(table):
    assert list(table) == [f"sm_{sm}" for sm in ALL]
    assert [sm for sm in ALL if table[f"sm_{sm}"]["default"] == "yes"] == DEFAULT
    shared = {48: [53, 61, 62], 64: [75], 96: [70, 72], 163: [80, 87], 227: [90, 100, 110]}
    kibibytes = {sm: size for size, sms in shared.items() for sm in sms}
    for sm in ALL:
        assert int(table[f"sm_{sm}"]["shared"]) == kibibytes.get(sm, 99), sm
        assert int(table[f"sm_{sm}"]["registers"]) == (32768 if sm in (53, 62) else 65536), sm


@pytest.mark.parametrize("gpu", [f"sm_{sm}" for sm in ALL])
def test_the_instructions_are_those_that_ptxas_assembles(gpu, table, measured):
    rows = [row for row in measured if row["sm"] == gpu]
    assert rows
    # m8n8k4 is left out everywhere: only Volta's fragments are laid out for it.
    legal = {
        f"{row['shape']} ({row['a']} x {row['b']})"
        for row in rows
        if row["op"] == "mma" and row["assembles"] == "yes" and row["shape"] != "m8n8k4"
    }
    legal |= {"dp4a" for row in rows if row["op"] == "dp4a" and row["lowering"] == "native"}
    assert set(table[gpu]["instructions"].split(", ")) - {"no mma"} == legal

    versions = [row["min_ptx"] for row in rows if row["assembles"] == "yes"]
    assert table[gpu]["ptx"] == min(versions, default="4.2")


@pytest.mark.parametrize("precision", ["exact", "f16"])
@pytest.mark.parametrize("sm", ALL)
def test_ptx_has_the_lowest_version_that_works(sm, precision, table, measured, tmp_path):
    model, path = write_linear(tmp_path, "spikes", [[1.0]]), tmp_path / "net.ptx"
    snncc(model, "--emit", "ptx", "--gpu", f"sm_{sm}", "--precision", precision, "-o", path)
    ptx = path.read_text()
    target = re.search(r"^\.target (\w+)", ptx, re.MULTILINE)[1]
    assert int(target.removeprefix("sm_")) <= sm
    used = [row for row in measured if row["sm"] == target and row["instruction"] + " " in ptx]
    used += [row for row in measured if row["sm"] == target and row["instruction"] + "\n" in ptx]
    assert any(row["op"] == "mma" for row in used) == (sm >= 75)
    assert all(row["assembles"] == "yes" for row in used)
    lowest = max([table[target]["ptx"], *(row["min_ptx"] for row in used)])
    assert f"\n.version {lowest}\n" in ptx


def test_the_default_is_every_desktop_and_server_gpu(shd):
    assert run_json(shd, "info")["gpus"] == [f"sm_{sm}" for sm in DEFAULT]


@pytest.mark.parametrize(
    ("given", "embedded"), [("none", []), ("sm_87, sm_75,sm_87", ["sm_75", "sm_87"])]
)
def test_gpu_names_the_targets(given, embedded, tmp_path):
    program = compile_beside(write_linear(tmp_path, "spikes", [[1.0]]), gpus=given)
    assert run_json(program, "info")["gpus"] == embedded


@pytest.mark.parametrize(
    ("options", "naming"),
    [
        (["--gpu", "sm_35"], ["'sm_35'", "sm_53", "sm_121", "none"]),
        (["--gpu", "86"], ["'86'", "sm_86"]),
        (["--gpu", "sm_86,"], ["--gpu", "''"]),
        (["--gpu", "none,sm_86"], ["--gpu", "'none'"]),
        (["--emit", "ptx"], ["one GPU", "--gpu"]),
        (["--emit", "ptx", "--gpu", "none"], ["one GPU"]),
        (["--emit", "cubin", "--gpu", "sm_75,sm_86"], ["one GPU"]),
        (["--schedule", "fast"], ["--schedule", "general", "fused"]),
        (["--precision", "int4"], ["--precision", "int8", "f16"]),
    ],
)
def test_bad_options(options, naming, tmp_path):
    refusal(SNNCC, MODELS / "pass_through.mlir", "-o", tmp_path / "out", *options, naming=naming)
    assert not list(tmp_path.iterdir())


def test_explain_gives_each_choice_and_its_reason(tmp_path):
    gpus = "sm_53,sm_61,sm_75,sm_87"
    text = snncc(SHD_MODEL, "--explain", "--gpu", gpus, cwd=tmp_path).stdout
    sections = {section.split()[0]: section for section in text.split("\n\n")}
    assert "hidden1: 128 neurons" in sections["One"]
    assert "w1: 24-bit integer weights" in sections["Number"]
    assert "w1: plain integer code, as sm_53 has no suitable mma and no dp4a" in sections["sm_53"]
    assert "w2: dp4a" in sections["sm_61"]
    assert re.search(r"general.* would need \d+ KiB of shared memory, of 48", sections["sm_61"])
    assert "w3: mma m8n8k16 (s8 x u8), the largest that sm_75 has" in sections["sm_75"]
    assert "PTX 6.5 for sm_75" in sections["sm_75"]
    assert "w1: mma m16n8k32 (s8 x u8)" in sections["sm_87"]
    numbers = r"fused.* \d+ warps .* \d+ registers a thread, of 255, and \d+ KiB .*, of 163"
    assert re.search(numbers, sections["sm_87"])
    assert not list(tmp_path.iterdir())
