"""Valid models that nobody is likely to write still compile to the right bytes, or are refused."""

import numpy as np
import pytest
from everywhere import exact_on_cpus
from handwritten import random_spikes, write_model
from programs import SNNCC, refusal, snncc

REALS = np.random.default_rng(0).normal(size=(2, 7, 4)).astype(np.float32)


def write_doubling(folder, annotation):
    body = f"""%y = snn.cell "c" (%a = %x : <4 x f32>) state(v: %v = 0.0) -> <4 x f32> {{
      %sum = arith.addf %a, %a {annotation} : f32
      snn.next %sum : f32 state(%sum)
    }}"""
    return write_model(folder, "4 x f32", "4 x f32", body)


@pytest.mark.parametrize("annotation", ["{nvvm.kernel}", "{nvvm.unknown}", '{name = "sum"}'])
def test_annotations_in_a_cell_change_no_code(annotation, tmp_path):
    def ptx_with(text):
        model, ptx = write_doubling(tmp_path, text), tmp_path / "net.ptx"
        snncc(model, "--emit", "ptx", "--gpu", "sm_86", "--probe", "c.v", "--explain", "-o", ptx)
        return ptx.read_text()

    assert ptx_with(annotation) == ptx_with("")


def test_annotations_on_the_module_do_not_reach_llvm(tmp_path):
    model = write_doubling(tmp_path, "")
    attributes = '{llvm.module_asm = ["nop"], llvm.target_triple = 3}'
    model.write_text(f"module attributes {attributes} {{ {model.read_text()} }}")
    np.testing.assert_array_equal(exact_on_cpus(model, REALS), 2 * REALS)


def test_a_back_ends_attribute_is_refused(tmp_path):
    model = write_doubling(tmp_path, "{fastmathFlags = #llvm.fastmath<fast>}")
    refusal(SNNCC, model, "-o", tmp_path / "net", naming=[model, "fastmath"])


def test_what_the_output_does_not_use_is_no_error(tmp_path):
    """Unused are an overflow that only feeds itself, an infinite weight and too long a delay."""
    frame = "<4 x f32>"
    body = f"""%all = snn.add %x : {frame}, %before : <4 x counts>
    %s = snn.if "n" %all threshold(1.0e-9) fire(multi) reset(zero, immediate)
        : {frame} -> <4 x counts>
    %i = snn.linear %x, %w : {frame} -> {frame}
    %late = snn.delay %x by %steps up_to 2 : {frame}
    %y = snn.add %x : {frame}, %x : {frame}"""
    params = {"w": np.full((4, 4), np.inf), "steps": [0, 1, 2, 3]}
    carried = ("%s", "<4 x counts>")
    model = write_model(tmp_path, "4 x f32", "4 x f32", body, carried=carried, **params)
    np.testing.assert_array_equal(exact_on_cpus(model, REALS), 2 * REALS)


def test_a_scans_unused_output_is_no_error(tmp_path):
    model = tmp_path / "net.mlir"
    model.write_text("""\
snn.model @net(%in: !snn.seq<4 x f32>) -> !snn.seq<4 x f32> {
  %both:2 = snn.scan (%x = %in : <4 x f32>) -> <4 x counts>, <4 x f32> {
    %s = snn.if "n" %x threshold(1.0e-9) fire(multi) reset(zero, immediate)
        : <4 x f32> -> <4 x counts>
    %twice = snn.add %x : <4 x f32>, %x : <4 x f32>
    snn.yield %s : <4 x counts>, %twice : <4 x f32>
  }
  %out = snn.scan (%unused = %both#0 : <4 x counts>, %y = %both#1 : <4 x f32>) -> <4 x f32> {
    snn.yield %y : <4 x f32>
  }
  snn.return %out : <4 x f32>
}
""")
    np.testing.assert_array_equal(exact_on_cpus(model, REALS), 2 * REALS)


@pytest.mark.parametrize("source", ["%x", "%before"])
def test_many_products_into_one_layer(source, tmp_path):
    """From `%before` they lie in a loop."""
    rng = np.random.default_rng(0)
    params = {f"w{n}": rng.normal(size=(40, 40)) for n in range(7)}
    lines = [
        f"%i{n} = snn.linear {source if n else '%x'}, %w{n} : <40 x spikes> -> <40 x f32>"
        for n in range(7)
    ]
    lines.append("%i = snn.add " + ", ".join(f"%i{n} : <40 x f32>" for n in range(7)))
    lines.append(
        '%y = snn.lif "n" %i decay(0.5) threshold(1.0) reset(zero, immediate)'
        " : <40 x f32> -> <40 x spikes>"
    )
    frame, carried = "40 x spikes", ("%y", "<40 x spikes>")
    model = write_model(tmp_path, frame, frame, "\n".join(lines), carried=carried, **params)
    assert 0.1 < exact_on_cpus(model, random_spikes((2, 20, 40))).mean() < 0.9


@pytest.mark.parametrize(("stride", "side"), [(1, 4), (2**24, 1)])
def test_a_window_whose_border_or_stamps_no_memory_holds(stride, side, tmp_path):
    gives = f"4096x{side}x{side} x f32"
    body = f"""%y = snn.conv "far" %x, %w stride [{stride}, {stride}] dilation [{2**24}, {2**24}]
        padding [{2**24}, {2**24}] : <1x4x4 x spikes>, tensor<4096x1x3x3xf32> -> <{gives}>"""
    model = write_model(tmp_path, "1x4x4 x spikes", gives, body, w=np.ones((4096, 1, 3, 3)))
    refusal(SNNCC, model, "-o", tmp_path / "net", "--gpu", "none", naming=["'far'", "dilation"])


def test_a_long_equation_is_explained_in_parts(tmp_path):
    sums = "\n".join(f"%s{n + 1} = arith.addf %s{n}, %s0 : f32" for n in range(200))
    body = (
        f'%y = snn.cell "c" (%s0 = %x : <4 x f32>) -> <4 x f32> {{ {sums} snn.next %s200 : f32 }}'
    )
    model = write_model(tmp_path, "4 x f32", "4 x f32", body)
    explanation = snncc(model, "--explain", "--gpu", "none").stdout
    assert explanation.count("+ input") == 200
    assert max(map(len, explanation.splitlines())) < 500
