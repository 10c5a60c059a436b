"""Names with spaces and accents, and text as Windows saves it."""

import shutil

import numpy as np
import pytest
from cases import SHD_MODEL, Case
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run, without_ptxas

CASE = Case("norse_if_ties")


def test_spaces_and_accents_in_every_path(tmp_path):
    folder = tmp_path / "Mes données (été) 日本"
    folder.mkdir()
    model = shutil.copy(CASE.model, folder / "modèle 1.nir")
    inputs = shutil.copy(CASE.input, folder / "entrée 1.npy")
    text, program, output = folder / "réseau 1.mlir", folder / "réseau 1", folder / "sortie é.npy"
    env = without_ptxas() | {"TMPDIR": folder, "LC_ALL": "C"}
    run(SNNCC, model, *CASE.options(), "--emit", "mlir", "-o", text, env=env)
    run(SNNCC, text, "--gpu", "none", "-o", program, env=env)
    run(program, "run", inputs, "-o", output, env=env)
    CASE.check(np.load(output))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_semantics_saved_on_windows(encoding, tmp_path):
    text = (CASE.folder / "case.json").read_text().replace("\n", "\r\n")
    saved = tmp_path / "CASE.JSON"
    saved.write_bytes(f"\N{BYTE ORDER MARK}{text}".encode(encoding))
    output = reference(CASE.model, CASE.input, "--semantics", saved, *CASE.options()[2:])
    assert_same_bytes(output, reference(CASE.model, CASE.input, *CASE.options()))


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_unicode_text_as_input(shd, encoding, tmp_path):
    text = "t,x\n" + "".join(f"{997 * event},{event * 7 % 700}\n" for event in range(999))
    clean, saved = tmp_path / "clean.csv", tmp_path / "Unicode text.txt"
    clean.write_text(text)
    saved.write_text("\N{BYTE ORDER MARK}" + text.replace(",", "\t"), encoding, newline="\r\n")
    named = ["--encoding", "UTF-16"]
    assert_same_bytes(infer(shd, saved, *named), infer(shd, clean))
    with saved.open("rb") as file:
        assert run(shd, "stream", *named, stdin=file).stdout == run(shd, "stream", clean).stdout
    assert_same_bytes(reference(SHD_MODEL, saved, *named), reference(SHD_MODEL, clean))
    for command in ("run", "stream"):
        refusal(shd, command, saved, naming=[saved, "--encoding"])
        refusal(shd, command, saved, "--encoding", "Klingon", naming=["--encoding", "Klingon"])
