"""snncc.load, with the compiler's options as keywords."""

import integrator
import numpy as np
import programs
import pytest
import snncc
from cases import SHD_MODEL, Case
from importing import network, port
from integrator import WEIGHTS, draw, expect
from nir_files import write_nir
from programs import ROOT, assert_same_bytes


def compile_library(model, *options):
    library = model.with_name("libnet.so")
    programs.snncc(model, "--emit", "shared", "--gpu", "none", "-o", library, *options)
    return library


@pytest.mark.parametrize("precision", ["exact", "int8"])
def test_mlir(precision):
    x = (np.random.default_rng(0).random((3, 30, 128)) < 0.2).astype(np.uint8)
    expected = programs.reference(SHD_MODEL, x, "--exact", "--precision", precision)
    assert_same_bytes(snncc.load(SHD_MODEL, precision=precision)(x), expected)


@pytest.mark.parametrize(
    "options",
    [
        {"from_": "snntorch", "set": ["5:reset=zero", "fire=gt"]},
        {"preset": "snntorch", "set": {"5:reset": "zero"}},
    ],
)
def test_nir(options):
    case = Case("snntorch_recurrent")
    case.check(snncc.load(str(case.model), input="real", **options)(np.load(case.input)))


def test_named_inputs_and_outputs():
    net = snncc.load(ROOT / "tests/e2e/models/two_ports.mlir")
    audio, touch = draw().clip(0, 1), draw(inputs=4).clip(0, 1).reshape(2, 5, 2, 2)
    echo, level = net({"touch": touch, "audio": audio})
    assert net.output_names == ("echo", "level")
    assert_same_bytes(echo, touch)
    assert_same_bytes(level, audio @ WEIGHTS)
    with pytest.raises(snncc.Error, match=r"takes the inputs \['audio', 'touch']"):
        net({"audio": audio})
    with pytest.raises(snncc.Error, match="same batch and length"):
        net({"touch": touch[:1], "audio": audio})


@pytest.mark.parametrize("options", [[], ["--embed-weights"]])
def test_library(tmp_path, monkeypatch, options):
    compile_library(integrator.write(tmp_path), *options)
    monkeypatch.chdir(tmp_path)
    assert_same_bytes(snncc.load("libnet.so")(draw()), expect(draw()))


def test_library_with_other_weights(tmp_path):
    library = compile_library(integrator.write(tmp_path))
    retrained, weights = integrator.write(tmp_path, WEIGHTS + 1), tmp_path / "new.snnw"
    programs.snncc(retrained, "--emit", "weights", "-o", weights)
    assert_same_bytes(snncc.load(library, weights=weights)(draw()), expect(draw(), WEIGHTS + 1))


def test_library_that_was_compiled_again(tmp_path):
    nets = [
        snncc.load(compile_library(integrator.write(tmp_path, weights), "--embed-weights"))
        for weights in (WEIGHTS, WEIGHTS[:, :1] + 1)
    ]
    assert_same_bytes(nets[0](draw()), expect(draw()))
    assert_same_bytes(nets[1](draw()), expect(draw(), WEIGHTS[:, :1] + 1))


def test_paths_that_look_like_options(tmp_path, monkeypatch):
    integrator.write(tmp_path, name="-net")
    np.savez(tmp_path / "--other weights.npz", w=2 * WEIGHTS)
    monkeypatch.chdir(tmp_path)
    net = snncc.load("-net.mlir", weights="--other weights.npz")
    assert_same_bytes(net(draw()), expect(draw(), 2 * WEIGHTS))


def test_the_compilers_error_names_the_users_file(tmp_path):
    model = integrator.write(tmp_path)
    model.write_text(model.read_text().replace("snn.li ", "snn.lie "))
    with pytest.raises(snncc.Error, match=rf"{model}:6:\d+: error: .*snn.lie"):
        snncc.load(model)


def test_the_compilers_warning_is_a_warning(tmp_path):
    model = write_nir(tmp_path / "net.nir", network("x>y", z=port("Input", 2)))
    with pytest.warns(UserWarning, match="no path leads from the Input 'z'"):
        snncc.load(model, preset="nir", set={"dt": 1})


@pytest.mark.parametrize("name", ["missing.mlir", "missing.nir", "libmissing.so"])
def test_missing_file(tmp_path, name):
    with pytest.raises(snncc.Error, match=f"(?i){name}.*no such file"):
        snncc.load(tmp_path / name)


def test_not_a_library(tmp_path):
    (tmp_path / "net.pt").write_text("weights" * 20)
    with pytest.raises(snncc.Error, match=r"cannot load .*net\.pt"):
        snncc.load(tmp_path / "net.pt")
    with pytest.raises(snncc.Error, match=r"precision= is only for a \.mlir"):
        snncc.load(tmp_path / "net.pt", precision="int8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"precison": "int8"}, "precison= is no keyword"),
        ({"precision": "int7"}, "int7"),
        ({"gpu": ""}, "gpu= is empty"),
        ({"target": "aarch64"}, "another target|no aarch64"),
        ({"device": "tpu"}, "tpu"),
        ({"threads": 0}, "threads must be"),
        ({"time_axis": None}, "needs steps"),
        ({"time_axis": 1.5}, "time_axis must be"),
        ({"steps": 4}, "goes with time_axis=None"),
    ],
)
def test_wrong_keyword(tmp_path, options, message):
    with pytest.raises(snncc.Error, match=message):
        snncc.load(integrator.write(tmp_path), **options)


def test_missing_compiler(tmp_path, monkeypatch):
    monkeypatch.setenv("SNNCC", str(tmp_path / "gone"))
    with pytest.raises(snncc.Error, match=r"cannot run .*gone"):
        snncc.load(SHD_MODEL)
