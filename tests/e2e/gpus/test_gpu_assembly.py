"""What NVIDIA's own tools make of the generated PTX."""

import re

import pytest
from cases import SHD_MODEL, Case
from cuda_tools import PTXAS, assemble, machine_code, needs_cuda_tools
from gpu_code import ALL, DEFAULT
from gpu_networks import write_network
from programs import ROOT, run, run_json, snncc

pytestmark = needs_cuda_tools

# CUDA 12.9 does not know this name yet.
KNOWN = [sm for sm in ALL if sm != 110]


def assert_no_spills(assembly):
    assert not any(assembly.spilled_bytes.values()), assembly


def test_these_are_all_the_targets_that_ptxas_knows():
    offered = run(PTXAS, "--help").stdout
    assert [sm for sm in ALL if f"'sm_{sm}'" in offered] == KNOWN


@pytest.mark.parametrize("sm", KNOWN)
def test_shd_assembles_without_spills(sm, tmp_path):
    assembly = assemble(tmp_path, sm, SHD_MODEL)
    assert_no_spills(assembly)
    assert (list(assembly.registers) == ["fused"]) == (sm >= 75)


@pytest.mark.parametrize("options", ["--schedule general", "--precision int8", "--precision f16"])
@pytest.mark.parametrize("sm", [53, 75, 87])
def test_so_do_its_other_forms(sm, options, tmp_path):
    assert_no_spills(assemble(tmp_path, sm, SHD_MODEL, *options.split()))


@pytest.mark.parametrize(
    "name", ["paper_braille_subtract", "paper_braille_zero", "spyx1_recurrent"]
)
@pytest.mark.parametrize("sm", [75, 86, 87])
def test_recurrent_cases_are_fused_without_spills(sm, name, tmp_path):
    case = Case(name)
    assert assemble(tmp_path, sm, case.model, *case.options()).spilled_bytes == {"fused": 0}


@pytest.mark.parametrize(
    ("sm", "sizes", "recurrent"),
    [
        (53, (40, 37, 7), True),  # It has half the registers.
        (75, (128, 128, 20), False),
        (86, (301, 37, 7), False),
        (86, (64, 96, 20), True),
        (90, (128, 128, 20), True),
        (120, (128, 256, 20), False),
    ],
)
def test_what_the_resource_model_fuses_does_not_spill(sm, sizes, recurrent, tmp_path):
    model = write_network(tmp_path, *sizes, recurrent=recurrent)
    assert assemble(tmp_path, sm, model).spilled_bytes == {"fused": 0}


@pytest.mark.parametrize(
    ("sm", "precision", "instruction"),
    [
        (61, "exact", "IDP.4A"),
        (75, "exact", "IMMA.8816"),
        (86, "exact", "IMMA.16832"),
        (87, "exact", "IMMA.16832"),
        (87, "int8", "IMMA.16832"),
        (75, "f16", "HMMA.1688"),
        (86, "f16", "HMMA.16816"),
    ],
)
def test_the_machine_code_multiplies_with(sm, precision, instruction, tmp_path):
    code = machine_code(tmp_path, sm, SHD_MODEL, "--precision", precision)
    assert set(re.findall(r"\b(?:[IH]MMA\.\d+|IDP\.4A)", code)) == {instruction}


def test_the_default_program_has_every_cubin_and_is_still_small(tmp_path):
    program = tmp_path / "shd"
    assert not snncc(SHD_MODEL, "-o", program, "--ptxas", PTXAS).stderr
    code = run_json(program, "info")["gpu_code"]
    assert [gpu for gpu in code if code[gpu]["cubin"]] == [f"sm_{sm}" for sm in DEFAULT]
    assert program.stat().st_size < 3_000_000
    report = run_json(
        "env", "-i", "CUDA_VISIBLE_DEVICES=", program, "run", ROOT / "models/shd_demo.npz"
    )
    assert (report["device"], report["samples"]) == ("cpu", 10)
