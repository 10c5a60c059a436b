"""With 3 GB of addresses, sound files work, and files that claim too much are refused in time."""

import json
import math
import resource
import struct
import zlib
from functools import cache

import h5py
import numpy as np
import pytest
from cases import SHD_MODEL, Case
from importing import NIR, linear, port
from nir_files import chain, graph, write_nir
from programs import SNNCC, refusal, run, without_ptxas

MIB = 2**20


def confine():
    """As `ulimit -v 3000000 -t 10`. Unlike a clock, CPU time does not depend on the load."""
    resource.setrlimit(resource.RLIMIT_AS, (3_000_000 * 1024,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def refused(*command, naming):
    refusal(*command, naming=naming, preexec_fn=confine)


def npy_header(shape, descr="|u1"):
    text = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def deflated(data):
    """Pieces that are flushed like this can be joined."""
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(data) + packer.flush(zlib.Z_FULL_FLUSH)


@cache
def deflated_mebibyte():
    return deflated(bytes(MIB))


def archive(**arrays):
    """Each array is (head, mebibytes of zeros, claimed size), deflated. Only a head is in the CRC,
    which only inflating all of an array would show."""
    members, entries = b"", b""
    for key, (head, zero_mebibytes, claimed) in arrays.items():
        name = f"{key}.npy".encode()
        data = deflated(head) + deflated_mebibyte() * zero_mebibytes + b"\3\0"
        extra = struct.pack("<2HQ", 1, 8, claimed or len(head) + zero_mebibytes * MIB)
        sizes = len(data), 2**32 - 1, len(name), len(extra)
        common = struct.pack("<5H3I2H", 45, 0, 8, 0, 33, zlib.crc32(head), *sizes)
        offset = struct.pack("<I", len(members))
        entries += b"PK\1\2\x2d\0" + common + bytes(10) + offset + name + extra
        members += b"PK\3\4" + common + name + extra + data
    end = struct.pack("<4H2IH", 0, 0, len(arrays), len(arrays), len(entries), len(members), 0)
    return members + entries + b"PK\5\6" + end


def npz(head, zero_mebibytes=0, claimed=None):
    return archive(w1=(head, zero_mebibytes, claimed))


def zeros(*shape):
    """An array for `archive`, which is sound if it is small."""
    mebibytes, rest = divmod(math.prod(shape), MIB)
    return npy_header(shape) + bytes(rest), mebibytes, None


def safetensors(header):
    text = (header if isinstance(header, str) else json.dumps({"w1": header})).encode()
    return struct.pack("<Q", len(text)) + text + bytes(4)


def test_sound_files_work(tmp_path):
    def works(*command):
        return run(*command, preexec_fn=confine, env=without_ptxas()).stdout

    program, events = tmp_path / "shd", SHD_MODEL.with_name("shd_demo.npz")
    works(SNNCC, SHD_MODEL, "--gpu", "sm_87", "-o", program)
    assert works(program, "run", events, "--threads", 64) == run(program, "run", events).stdout
    case = Case("rockpool_cuba")
    works(SNNCC, case.model, *case.options(), "--emit", "mlir", "-o", tmp_path / "net.mlir")
    inputs = case.model.with_name("input.npy")
    works(SNNCC, "reference", tmp_path / "net.mlir", inputs, "-o", tmp_path / "y.npy")
    works(SNNCC, "identify", case.model, inputs, tmp_path / "y.npy", "--threads", 64)


TERABYTES = npy_header((2**25, 256, 128))
NEGATIVE = npy_header((-1, 256, 128))
INPUTS = {
    "terabytes.npy": (lambda: TERABYTES, "cut short"),
    "negative.npy": (lambda: NEGATIVE, "negative"),
    "header.npy": (lambda: b"\x93NUMPY\2\0\xff\xff\xff\xff{", "4294967295 bytes"),
    "terabytes.npz": (lambda: npz(TERABYTES, claimed=len(TERABYTES) + 2**40), "cannot inflate"),
    "negative.npz": (lambda: npz(NEGATIVE), "negative"),
    "bomb.npz": (lambda: npz(npy_header((2**18, 256, 128)), 8192), "no memory"),
    "bomb-of-another-shape.npz": (lambda: npz(npy_header((2**31,)), 2048), "[batch, time, 128]"),
    "bomb-behind-an-array.npz": (lambda: npz(npy_header((1, 128)), 2048), "too long"),
    "event-bomb.npz": (lambda: archive(t=zeros(2**33), x=zeros(2**33)), "no memory"),
    "two-bombs.npz": (lambda: archive(t=zeros(2**31), x=zeros(2**31)), "inflate 4294967"),
    "events-of-two-lengths.npz": (lambda: archive(t=zeros(2**31), x=zeros(1)), "x has 1 value"),
    "events-of-two-axes.npz": (lambda: archive(t=zeros(2, 2**30), x=zeros(2)), "one axis"),
    "offsets.npz": (lambda: archive(t=zeros(0), x=zeros(0), offsets=zeros(2**31)), "samples"),
    "own-labels.npz": (lambda: archive(t=zeros(1), x=zeros(1), labels=zeros(2**31)), "labels"),
}


@pytest.mark.parametrize("name", INPUTS)
def test_input(shd, name, tmp_path):
    contents, cause = INPUTS[name]
    path = tmp_path / name
    path.write_bytes(contents())
    refused(shd, "run", path, naming=[path, cause])
    refused(SNNCC, "reference", SHD_MODEL, path, "-o", tmp_path / "y.npy", naming=[path, cause])


@pytest.mark.parametrize("samples", [2**16, 2**18])
def test_bomb_beside_the_input(shd, samples, tmp_path):
    """It is refused for its shape, whether or not it would fit into memory."""
    inputs, bomb = tmp_path / "x.npy", tmp_path / "bomb.npz"
    np.save(inputs, np.zeros((2, 128), "u1"))
    bomb.write_bytes(archive(arr_0=zeros(samples, 2**11, 20)))
    naming = [bomb, f"shape [{samples}, 2048, 20]"]
    refused(shd, "run", inputs, "--labels", bomb, naming=naming)
    refused(shd, "compare", inputs, bomb, naming=naming)
    case = Case("norse_if_ties")
    refused(SNNCC, "identify", case.model, case.input, bomb, naming=naming)


@pytest.mark.parametrize(("b", "cause"), [((1, 3), "same samples"), ((2**30, 2), "has shape")])
def test_bomb_among_named_inputs(b, cause, tmp_path):
    nodes = {"a": port("Input", 3), "b": port("Input", 3), "y": port("Output", 3)}
    model = write_nir(tmp_path / "net.nir", graph(nodes, [("a", "y"), ("b", "y")]))
    bomb = tmp_path / "bomb.npz"
    bomb.write_bytes(archive(a=zeros(2**29, 3), b=zeros(*b)))
    refused(SNNCC, "reference", model, bomb, *NIR, "-o", tmp_path / "y.npy", naming=[bomb, cause])


def test_running_out_of_memory(shd, tmp_path):
    """Both commands hold a whole sample, which here is 12.8 GB."""
    events, steps = tmp_path / "x.npz", ("--binning", "steps=100000000")
    np.savez(events, t=[0], x=[0])
    refused(shd, "bench", events, *steps, naming=["memory"])
    output = tmp_path / "y.npy"
    refused(SNNCC, "reference", SHD_MODEL, events, *steps, "-o", output, naming=["memory"])
    assert not output.exists()


def tensor(shape, end=4):
    return safetensors({"dtype": "F32", "shape": shape, "data_offsets": [0, end]})


PARAMETERS = {
    "terabytes.npz": (lambda: npz(TERABYTES, claimed=2**40), "cannot inflate"),
    "negative.npz": (lambda: npz(NEGATIVE), "[-1, 256, 128]"),
    "bomb.npz": (lambda: npz(npy_header((2**16, 2**15)), 2048), "declares [128, 128]"),
    "terabytes.safetensors": (lambda: tensor([2**20, 2**20], 2**42), "cut short"),
    "negative.safetensors": (lambda: tensor([-128, -128]), "'shape'"),
    "header.safetensors": (lambda: struct.pack("<Q", 2**64 - 1) + b"{}", "cut short"),
    "nested.safetensors": (lambda: safetensors('{"w1": ' + "[" * MIB), "nested"),
}


@pytest.mark.parametrize("name", PARAMETERS)
def test_parameters(name, tmp_path):
    contents, cause = PARAMETERS[name]
    path = tmp_path / name
    path.write_bytes(contents())
    refused(SNNCC, SHD_MODEL, "--weights", path, "-o", tmp_path / "net", naming=[path, cause])


@pytest.fixture
def model(tmp_path):
    return write_nir(tmp_path / "net.nir", chain(3, 2, fc=linear(np.ones((2, 3)))))


@pytest.mark.parametrize("rows", [2**40, -1])
def test_nir_array(model, rows):
    """HDF5 stores the sizes, and then the largest sizes, as 64-bit numbers."""
    sizes = struct.pack("<4q", 2, 3, 2, 3)
    assert model.read_bytes().count(sizes) == 1
    model.write_bytes(model.read_bytes().replace(sizes, struct.pack("<4q", rows, 3, rows, 3)))
    refused(SNNCC, model, *NIR, "-o", model.with_name("net"), naming=[model, "fc/weight"])


@pytest.mark.parametrize(("copies", "cause"), [(1, "nested more than"), (8, "10000 nodes")])
def test_graph_that_holds_itself(tmp_path, copies, cause):
    model = write_nir(tmp_path / "net.nir", graph({}, []))
    with h5py.File(model, "r+") as file:
        for copy in range(copies):
            file[f"node/nodes/{copy}"] = file["node"]
    refused(SNNCC, model, *NIR, "-o", tmp_path / "net", naming=[model, cause])


@pytest.mark.parametrize("opener", ["[", '{"a":'])
def test_nested_semantics(model, opener):
    path = model.with_name("case.json")
    path.write_text(opener * MIB)
    refused(
        SNNCC, model, "--semantics", path, "-o", model.with_name("net"), naming=[path, "nested"]
    )


def test_text_of_gigabytes(model):
    text = model.with_suffix(".mlir")
    with text.open("wb") as file:
        file.truncate(2**31)
    output = "-o", model.with_name("net")
    refused(SNNCC, text, *output, naming=[text, f"longer than {2**30}"])
    refused(SNNCC, model, "--semantics", text, *output, naming=[text, f"longer than {2**24}"])


@pytest.mark.parametrize("name", ["spikes", "spikes/times", "labels"])
def test_link_in_a_file_to_convert(name, tmp_path):
    source, other = tmp_path / "x.h5", tmp_path / "other.h5"
    for path in (source, other):
        with h5py.File(path, "w") as file:
            for field in ("times", "units"):
                file.create_dataset(f"spikes/{field}", (1,), h5py.vlen_dtype("u1"))[0] = [1, 2]
            file["labels"] = [0]
    with h5py.File(source, "r+") as file:
        del file[name]
        file[name] = h5py.ExternalLink(str(other), name)
    refused(SNNCC, "convert", source, "-o", tmp_path / "x.npz", naming=[source, "external link"])
