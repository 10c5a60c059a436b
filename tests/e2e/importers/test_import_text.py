"""`--emit mlir`: a model as editable text, with its parameters beside it."""

import json
import re

import pytest
from cases import CASES, PAPER_CASES, SHD_MODEL, Case
from handwritten import write_linear
from importing import NIR, conv, counts, edges, eighths, lif, linear, port, series, shuffled
from nir_files import graph, node
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run

ALL_CASES = sorted(
    path.parent.name
    for path in [*CASES.glob("*/case.json"), *PAPER_CASES.glob("paper_*/case.json")]
    if not json.loads(path.read_text()).get("may_refuse")
)


def emit_and_move(model, folder, *options):
    (folder / "here").mkdir()
    run(SNNCC, model, "--emit", "mlir", "-o", folder / "here/text.mlir", *options)
    moved = (folder / "here").rename(folder / "there")
    assert sorted(path.name for path in moved.iterdir()) == ["text.mlir", "text.safetensors"]
    return moved / "text.mlir"


def weights_of(program):
    return program.with_name(program.name + ".snnw").read_bytes()


@pytest.mark.parametrize("name", ALL_CASES)
def test_case_compiles_from_its_text(name, compiled, tmp_path):
    case = Case(name)
    text = emit_and_move(case.model, tmp_path, *case.options())
    assert not re.search(r"module|loc\(|dense<|%\d|%arg", text.read_text())
    assert len(text.read_text().splitlines()) < 60

    original, copy = compiled(case.model, *case.options()), compiled(text, "--gpu", "none")
    assert_same_bytes(infer(copy, case.input), infer(original, case.input))
    assert weights_of(copy) == weights_of(original), "the signature is among these bytes"


def test_written_text_is_written_again_unchanged(tmp_path):
    text = emit_and_move(SHD_MODEL, tmp_path)
    run(SNNCC, text, "--emit", "mlir", "-o", tmp_path / "text.mlir")
    for name in ("text.mlir", "text.safetensors"):
        assert (tmp_path / name).read_bytes() == text.with_name(name).read_bytes()


def test_values_are_named_after_layers(workbench):
    text = workbench.text(series([3], fc=linear(eighths(2, 3)), hidden=lif()), *NIR)
    assert '%fc = snn.linear "fc" %x, %fc.weight :' in text
    assert '%hidden = snn.lif "hidden" %fc decay(%hidden.decay)' in text


def test_names_from_nested_graphs_stay_readable(workbench):
    text = workbench.text(series([3], outer=series([3], inner=lif())), *NIR)
    assert '%outer.inner = snn.lif "outer/inner" %x decay(%outer.inner.decay)' in text


def test_parameters_whose_names_clash(tmp_path):
    model = tmp_path / "net.mlir"
    model.write_text("""
        snn.model @net(%in: !snn.seq<2 x counts>) -> !snn.seq<2 x f32> {
          %w = snn.param "p" : tensor<2x2xf32> = dense<[[1.0, 2.0], [3.0, 4.0]]>
          %b = snn.param "p" : tensor<2xf32> = dense<0.5>
          %v = snn.param "__metadata__" : tensor<2x2xf32> = dense<2.0>
          %c = snn.param "\\FF" : tensor<2xf32> = dense<[1.0, -1.0]>
          %out = snn.scan (%x = %in : <2 x counts>) -> <2 x f32> {
            %i = snn.linear %x, %w bias(%b) : <2 x counts> -> <2 x f32>
            %j = snn.linear %i, %v bias(%c) : <2 x f32> -> <2 x f32>
            snn.yield %j : <2 x f32>
          }
          snn.return %out : <2 x f32>
        }""")
    text = emit_and_move(model, tmp_path)
    assert_same_bytes(reference(text, counts(2)), reference(model, counts(2)))


def structure_of(text):
    """Without strings, and with values numbered as they first appear."""
    numbers = {}
    text = re.sub(r'"[^"]*"', '""', text)
    return re.sub(r"%[\w.$-]+", lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", text)


def test_names_and_order_leave_the_structure_alone(workbench):
    nodes = {
        "x": port("Input", 2, 4, 4),
        "a": conv(eighths(2, 2, 3, 3), padding="same"),
        "b": conv(eighths(2, 2, 1, 1), bias=[1, 2]),
        "A": lif(),
        "p": node("AvgPool2d", kernel_size=2),
        "f": node("Flatten"),
        "s": node("Scale", scale=3),
        "fc": linear(eighths(8, 8)),
        "T": node("Threshold", threshold=1),
        "d": node("Delay", delay=2),
        "y": port("Output", 8),
    }
    root = graph(nodes, edges("x>a>A x>b>A x>A>p>f>fc>T>d>fc f>s>T>y"))
    structures = {structure_of(workbench.text(shuffled(root, seed), *NIR)) for seed in range(5)}
    assert structures == {structure_of(workbench.text(root, *NIR))}


@pytest.mark.parametrize("output", ["text.mlir", "text.MLIR"], ids=["model", "parameters"])
def test_no_source_is_replaced(tmp_path, output):
    text = emit_and_move(SHD_MODEL, tmp_path)
    before = {path: path.read_bytes() for path in text.parent.iterdir()}
    refusal(SNNCC, text, "--emit", "mlir", "-o", text.with_name(output), naming=["being read"])
    assert {path: path.read_bytes() for path in text.parent.iterdir()} == before


@pytest.mark.parametrize(("blocked", "other"), [("mlir", "safetensors"), ("safetensors", "mlir")])
def test_neither_file_appears_without_the_other(tmp_path, blocked, other):
    run(SNNCC, write_linear(tmp_path, "spikes", [[1]]), "--emit", "mlir", "-o", tmp_path / "x.mlir")
    older = (tmp_path / f"x.{other}").read_bytes()
    tmp_path /= "out"
    (tmp_path / f"net.{blocked}").mkdir(parents=True)
    (tmp_path / f"net.{other}").write_bytes(older)
    command = [SNNCC, SHD_MODEL, "--emit", "mlir", "-o", tmp_path / "net.mlir"]
    refusal(*command, naming=[f"net.{blocked}"])
    assert (tmp_path / f"net.{other}").read_bytes() == older
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("net.safetensors", [], "must end in .mlir"),
        ("net.mlir", ["--precision", "int8"], "--precision"),
        ("net.mlir", ["--explain"], "--explain"),
    ],
)
def test_bad_usage(tmp_path, name, options, cause):
    refusal(SNNCC, SHD_MODEL, "--emit", "mlir", "-o", tmp_path / name, *options, naming=[cause])
    assert not list(tmp_path.iterdir())
