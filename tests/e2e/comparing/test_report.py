"""`compare --report` writes one small page that loads nothing."""

import re
from html.parser import HTMLParser

import numpy as np
import pytest
import two_layers
from cases import SPYX_SHD
from handwritten import compile_beside, random_spikes, write_model
from programs import infer, refusal, run
from two_layers import INPUT, changed, saved, simulate


class Page(HTMLParser):
    """Checks that the file is small and self-contained."""

    def __init__(self, path):
        super().__init__()
        self.elements, self.words = [], []
        assert path.stat().st_size < 5_000_000
        self.source = path.read_text(encoding="utf-8")
        self.feed(self.source)
        self.text = " ".join(self.words)
        assert not re.search(r"url\(|@import|https?:", self.source)
        for tag, attributes in self.elements:
            assert tag not in ("script", "img", "iframe")
            assert "src" not in attributes
            assert attributes.get("href", "data:").startswith("data:")

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.words.append(data)

    def find(self, classes):
        return [found for _, found in self.elements if found.get("class") == classes]

    def confusion_matrix(self):
        table = re.search(r'<table class="confusion">(.*?)</table>', self.source)[1]
        rows = [re.findall(r"<td[^>]*>(\d*)</td>", row) for row in table.split("<tr>")[2:]]
        return np.array([[int(count or 0) for count in row] for row in rows])


def cells_of(path):
    """The [step, neuron] of each cell that a raster's path strokes."""
    cells = []
    for command, x, y in re.findall(r"([Mmh])(\d+)(?: (\d+))?", path["d"]):
        if command == "M":
            step, neuron = int(x), int(y)
            continue
        if command == "h":
            cells += [[step + offset, neuron] for offset in range(int(x))]
        step += int(x)
    return sorted(cells)


@pytest.fixture
def report(files, tmp_path):
    def draw(program, inputs, expected, *options, status=1):
        operands = files(expected, inputs)
        path = tmp_path / "report.html"
        run(program, "compare", *operands, "--report", path, *options, status=status)
        return Page(path)

    return draw


def test_report_shows_the_differences_rates_and_confusions(report, tmp_path):
    name = "</code><script>alert('1')</script>&amp;é"
    model = two_layers.write(tmp_path, two_layers.BODY.replace("second", name))
    program = compile_beside(model, "--probe", "all")
    ours, theirs = simulate(), simulate(**changed("w2", 3, 7, by=1))
    labels = np.arange(12) % 4
    expected = {"first": theirs["first"], name: theirs["second"], "readout": theirs["readout"]}
    page = report(program, INPUT, expected, "--labels", saved(tmp_path / "labels", labels))

    assert "the outputs differ" in page.text
    assert name in page.words
    sample = np.argwhere((ours["second"] != theirs["second"]).swapaxes(0, 1))[0, 1]
    missing = np.argwhere(ours["second"][sample] < theirs["second"][sample]).tolist()
    assert cells_of(page.find("cells expected")[0]) == missing
    assert cells_of(page.find("cells agree")[0]) == np.argwhere(ours["first"][sample]).tolist()
    assert len(page.find("line ours")) == len(page.find("line expected")) > 0
    for layers in (ours, theirs):
        assert f"{layers['second'].mean():.3g}" in page.words
    confusions = np.zeros((4, 4))
    np.add.at(confusions, (labels, ours["readout"].sum(axis=1).argmax(axis=1)), 1)
    assert (page.confusion_matrix() == confusions).all()


def test_samples_without_a_class_get_a_column(plain, report, tmp_path):
    inputs = INPUT.copy()
    inputs[[1, 5]] = 0
    labels = ["--labels", saved(tmp_path / "labels", np.arange(12) % 4)]
    confusions = report(plain, inputs, infer(plain, inputs), *labels, status=0).confusion_matrix()
    assert confusions[:, 4].tolist() == [0, 2, 0, 0]
    assert confusions.sum() == 12


@pytest.mark.parametrize("summed", [False, True], ids=["steps", "readout"])
def test_report_of_640_samples(shd, report, summed):
    inputs = np.unpackbits(np.load(SPYX_SHD / "full_packed.npy"), axis=1)
    output = infer(shd, inputs, "--readout", "sum" if summed else "steps")
    page = report(shd, inputs, output, "--labels", SPYX_SHD / "full_labels.npy", status=0)
    assert "the outputs agree" in page.text
    assert page.confusion_matrix().sum() == 640
    assert not page.find("cells ours")


@pytest.mark.parametrize("shape", [(3, 700, 3000), (5000, 1, 3000)], ids=["long", "many"])
def test_report_is_bounded(report, shape, tmp_path):
    kind = "<3000 x spikes>"
    body = f"%y = snn.reshape %x : {kind} -> {kind}"
    program = compile_beside(write_model(tmp_path, kind[1:-1], kind[1:-1], body))
    labels = saved(tmp_path / "labels", np.arange(shape[0]) % 3000)
    ours, theirs = (random_spikes(shape, 0.02, seed) for seed in (1, 2))
    page = report(program, ours, theirs, "--labels", labels, "--layout", "btf")
    assert len(page.source) < 1_200_000
    assert page.confusion_matrix().shape == (40, 40)


def test_report_takes_values_that_are_not_finite(shd, report):
    expected = np.load(SPYX_SHD / "expected.npy")[:2]
    expected[0, 5:9, :3] = [np.nan, np.inf, -np.inf]
    page = report(shd, np.load(SPYX_SHD / "input.npy")[:2], expected)
    for _, attributes in page.elements:
        assert re.fullmatch(r"[MmLh\d. ]*", attributes.get("d", ""))
    assert "expected NaN" in page.text


def test_a_failure_leaves_an_older_report(shd, tmp_path):
    path = tmp_path / "report.html"
    path.write_text("older")
    inputs = saved(tmp_path / "x", np.load(SPYX_SHD / "input.npy") * 2)
    refusal(shd, "compare", inputs, SPYX_SHD / "expected.npy", "--report", path)
    assert path.read_text() == "older"
