"""NIR files as their writers store them, and files that are unsound."""

import os

import h5py
import numpy as np
import pytest
from importing import NIR, counts, eighths, lif, linear, port
from nir_files import chain, graph, node, write_group, write_nir

W = eighths(2, 3)
X = counts(3)
WEIGHT = "node/nodes/fc/weight"


@pytest.fixture
def model(tmp_path):
    return write_nir(tmp_path / "net.nir", chain(3, 2, fc=linear(W)))


def replace(model, name, value=None, **options):
    """Puts a link, or a dataset made with `options`, in the place of `name`."""
    with h5py.File(model, "r+") as file:
        del file[name]
        if options:
            file.create_dataset(name, data=value, **options)
        elif value is not None:
            file[name] = value


@pytest.mark.parametrize(
    ("name", "value", "options"),
    [
        (WEIGHT, W, {"compression": "gzip", "shuffle": True, "chunks": (1, 2)}),
        (WEIGHT, W, {"compression": "szip", "compression_opts": ("nn", 2)}),
        (WEIGHT, W, {"dtype": ">f4"}),
        (WEIGHT, W, {"dtype": "f2"}),
        (WEIGHT, W[None], {}),
        ("node/nodes/fc/type", np.bytes_("Linear"), {"dtype": "S12"}),
        ("node/edges", np.array([["fc", "output"], ["input", "fc"]], "S"), {}),
        ("node/nodes/input/shape", [1.0, 3.0], {}),
        ("node/nodes/output/shape", [1, 1, 2], {}),
        ("node/nodes/output/shape", None, {}),
        ("version", None, {}),
        ("version", "99.0", {}),
    ],
)
def test_ways_to_store_a_model(workbench, model, name, value, options):
    replace(model, name, value, **options)
    np.testing.assert_array_equal(workbench.output(model, X, *NIR), X @ W.T)


def test_metadata_and_a_bias_of_false(workbench, tmp_path):
    fc = node("Affine", weight=W, bias=False, metadata={"trained": {"by": "me"}})
    model = write_nir(tmp_path / "Net é.NIR", chain(3, 2, fc=fc) | {"metadata": {"dt": 5}})
    np.testing.assert_array_equal(workbench.output(model, X, *NIR), X @ W.T)


def test_empty_edge_list_of_floats(workbench):
    root = chain(3, 2, fc=linear(W))
    root["nodes"]["spare"] = node("NIRGraph", nodes={}, edges=np.array([]))
    np.testing.assert_array_equal(workbench.output(root, X, *NIR), X @ W.T)


def test_bare_node(workbench):
    np.testing.assert_array_equal(workbench.output(linear(W), X, *NIR), X @ W.T)
    output = workbench.output(node("I", r=[1, 2, 3]), X, *NIR)
    np.testing.assert_array_equal(output, X.cumsum(axis=1) * [1, 2, 3])


def test_unknown_field_draws_a_warning(workbench):
    workbench.output(chain(3, 2, fc=node("Linear", weight=W, bias=[1, 1])), X, *NIR, warns=True)
    assert "ignoring 'bias' of node 'fc'" in workbench.warnings


def test_all_unsupported_nodes_in_one_error(workbench):
    inner = chain(3, 3, wait=node("Izhikevich"))
    root = chain(3, 3, a=node("Attention"), b=node("Attention"), inner=inner)
    causes = ["'a' and 'b' of type 'Attention'", "'inner/wait' of type 'Izhikevich'", "CubaLIF"]
    assert workbench.refuses(root, *NIR, naming=causes).count("error:") == 1


@pytest.mark.parametrize("name", ["node", "node/nodes/fc", WEIGHT])
def test_external_link(workbench, model, name, tmp_path):
    other = write_nir(tmp_path / "other.nir", chain(3, 2, fc=linear(W)))
    replace(model, name, h5py.ExternalLink(str(other), name))
    workbench.refuses(model, *NIR, naming=[model, name.split("/")[-1], "external link"])


def test_soft_links_stay_within_the_file(workbench, model, tmp_path):
    other = write_nir(tmp_path / "other.nir", chain(3, 2, fc=linear(W)))
    with h5py.File(model, "r+") as file:
        file["shared"] = W
        file["outside"] = h5py.ExternalLink(str(other), "/")
    replace(model, WEIGHT, h5py.SoftLink("/shared"))
    np.testing.assert_array_equal(workbench.output(model, X, *NIR), X @ W.T)
    for target, cause in [
        (f"/outside/{WEIGHT}", "external link"),
        ("/missing", "leads nowhere"),
        (f"/{WEIGHT}", "leads nowhere"),
    ]:
        replace(model, WEIGHT, h5py.SoftLink(target))
        workbench.refuses(model, *NIR, naming=[model, "'weight'", cause])


@pytest.mark.parametrize(
    "options", [{"userblock_size": 1024}, {"libver": "latest"}, {"track_order": True}]
)
def test_kinds_of_file(workbench, options, tmp_path):
    with h5py.File(tmp_path / "net.nir", "w", **options) as file:
        write_group(file, {"node": chain(3, 2, fc=linear(W))})
    np.testing.assert_array_equal(workbench.output(tmp_path / "net.nir", X, *NIR), X @ W.T)


def test_lengths_of_four_bytes(workbench, tmp_path):
    creation = h5py.h5p.create(h5py.h5p.FILE_CREATE)
    creation.set_sizes(4, 4)
    with h5py.File(h5py.h5f.create(bytes(tmp_path / "net.nir"), fcpl=creation)) as file:
        write_group(file, {"node": chain(3, 2, fc=linear(W))})
    np.testing.assert_array_equal(workbench.output(tmp_path / "net.nir", X, *NIR), X @ W.T)


def test_committed_types_and_a_fill_value(workbench, model):
    with h5py.File(model, "r+") as file:
        file["real"], file["text"] = np.dtype("f4"), h5py.string_dtype()
        del file[WEIGHT], file["node/nodes/fc/type"]
        file.create_dataset(WEIGHT, W.shape, file["real"], chunks=(1, 3), fillvalue=2)[0] = W[0]
        file.create_dataset("node/nodes/fc/type", (), file["text"])[()] = "Linear"
    np.testing.assert_array_equal(workbench.output(model, X, *NIR), X @ np.c_[W[0], [2, 2, 2]])


def test_chunks_far_larger_than_their_dataset(workbench, model):
    wide = {"maxshape": (None, None), "chunks": (1, 2**27), "fillvalue": 1}
    replace(model, WEIGHT, shape=(3, 3), dtype="f4", **wide)
    workbench.refuses(model, *NIR, naming=[WEIGHT, "smaller chunks"])


def test_the_environment_and_a_writers_lock_change_nothing(workbench, model, monkeypatch):
    with h5py.File(model, "r+"):
        monkeypatch.setenv("HDF5_USE_FILE_LOCKING", "TRUE")
        monkeypatch.setenv("HDF5_VOL_CONNECTOR", "missing")
        monkeypatch.setenv("HDF5_DRIVER", "family")
        np.testing.assert_array_equal(workbench.output(model, X, *NIR), X @ W.T)


def test_named_pipe(workbench, tmp_path):
    os.mkfifo(tmp_path / "pipe.nir")
    workbench.refuses(tmp_path / "pipe.nir", *NIR, naming=["pipe.nir", "from a pipe"])


def test_external_storage(workbench, model, tmp_path):
    W.tofile(tmp_path / "raw")
    replace(model, WEIGHT, shape=W.shape, dtype="f8", external=str(tmp_path / "raw"))
    workbench.refuses(model, *NIR, naming=[WEIGHT, "external storage"])


def test_virtual_dataset(workbench, model, tmp_path):
    other = write_nir(tmp_path / "other.nir", chain(3, 2, fc=linear(W)))
    layout = h5py.VirtualLayout(W.shape, "f8")
    layout[:] = h5py.VirtualSource(other, WEIGHT, W.shape)
    with h5py.File(model, "r+") as file:
        del file[WEIGHT]
        file.create_virtual_dataset(WEIGHT, layout)
    workbench.refuses(model, *NIR, naming=[WEIGHT, "virtual"])


@pytest.mark.parametrize(
    ("name", "value", "options", "cause"),
    [
        (WEIGHT, W, {"compression": "lzf"}, "'lzf'"),
        (WEIGHT, None, {"shape": (2**31, 2**31), "dtype": "i1", "chunks": (8, 8)}, "more than"),
        (WEIGHT, None, {"shape": (2, 3), "dtype": "f4"}, "written"),
        (WEIGHT, "text", {}, "expected real numbers"),
        (WEIGHT, W * 1j, {}, "expected real numbers"),
        (WEIGHT, np.zeros((0, 3)), {}, "'weight' of node 'fc' is empty"),
        (WEIGHT, h5py.Empty("f4"), {}, "'weight' of node 'fc' is empty"),
        (WEIGHT, None, {}, "no field 'weight'"),
        ("node/nodes/fc/type", 7, {}, "expected text"),
        ("node/nodes/fc/type", "x" * 2000, {}, "longer than"),
        ("node/nodes/fc/type", None, {}, "'type' is missing"),
        ("node/nodes/fc", 7, {}, "expected a group"),
        ("node/edges", ["input", "fc", "output"], {}, "pairs"),
        ("node/edges", np.full((50_001, 2), b"fc"), {}, "50000 edges"),
        ("node/nodes/input/shape", [-3], {}, "-3"),
        ("node/nodes/input/shape", [2**40], {}, "whole numbers"),
        ("node", None, {}, "not a NIR model"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_unsound_entry(workbench, model, name, value, options, cause):
    replace(model, name, value, **options)
    assert "HDF5-DIAG" not in workbench.refuses(model, *NIR, naming=[model, cause])


def test_frame_that_is_too_large(workbench):
    nodes = {"x": port("Input", 2**20, 2**20), "lif": lif(), "y": port("Output")}
    workbench.refuses(graph(nodes, [("x", "lif"), ("lif", "y")]), *NIR, naming=["values a step"])


def test_cut_file_and_other_formats(workbench, model):
    model.write_bytes(model.read_bytes()[:-100])
    assert "HDF5-DIAG" not in workbench.refuses(model, *NIR, naming=[model, "cut short"])
    model.write_text("version https://git-lfs.github.com/spec/v1")
    workbench.refuses(model, *NIR, naming=[model, "not an HDF5 file"])


def test_zeroed_heap_of_strings(workbench, model):
    """The library walks a heap by the sizes of its objects, and so would never get further."""
    contents = bytearray(model.read_bytes())
    objects = contents.index(b"GCOL") + 16
    contents[objects : objects + 64] = bytes(64)
    model.write_bytes(contents)
    workbench.refuses(model, *NIR, naming=[model, "damaged"])


def test_chunk_that_is_shorter_than_its_checksum(workbench, model):
    """The library takes four bytes off its length, and then reads far past its end."""
    replace(model, WEIGHT, W, fletcher32=True)
    with h5py.File(model, "r+") as file:
        file[WEIGHT].id.write_direct_chunk((0, 0), b"?")
    workbench.refuses(model, *NIR, naming=[model, "damaged"])
