"""--vote, --classes and the readouts first-spike and softmax-sum agree with NumPy."""

import numpy as np
import pytest
from handwritten import MODELS
from piping import stream_bytes
from programs import SNNCC, assert_same_bytes, infer, refusal, run, run_json

STEPS = 10
RNG = np.random.default_rng(0)
INPUTS = np.float32(np.where(RNG.random((5, STEPS, 12)) < 0.2, RNG.normal(0, 3, (5, STEPS, 12)), 0))
INPUTS[3] = 0
READOUTS = ["sum", "mean", "max", "last", "first-spike", "softmax-sum"]
NAMES = ['say "hi"', "naïve 猫", "a\\b,\tc", "<b>{}%s"]


def voted(outputs, vote):
    groups = outputs.astype(np.float64).reshape(*outputs.shape[:-1], -1, vote)
    return groups.cumsum(-1)[..., -1] / vote


def read_out(outputs, readout, vote=1):
    """`outputs` is [batch, time, channels]."""
    values = voted(outputs, vote)
    if readout == "first-spike":
        return np.float32(np.where((values > 0).any(1), (values > 0).argmax(1), np.inf))
    if readout == "softmax-sum":
        powers = np.exp(values - values.max(-1, keepdims=True))
        values = powers / powers.sum(-1, keepdims=True)
    total = values.cumsum(1)[:, -1]
    others = {"mean": total / values.shape[1], "max": values.max(1), "last": values[:, -1]}
    return np.float32(others.get(readout, total))


def classes_of(readouts, readout):
    best = readouts.argmin(1) if readout == "first-spike" else readouts.argmax(1)
    pairs = zip(best.tolist(), readouts, strict=True)
    return [None if (row == row[0]).all() else index for index, row in pairs]


def rows_of(steps):
    return "".join(",".join(map(repr, step)) + "\n" for step in steps.tolist()).encode()


def check_lines(lines, samples, readout, vote):
    expected = read_out(np.stack(samples), readout, vote)
    found = [[np.inf if value is None else value for value in line["readout"]] for line in lines]
    assert_same_bytes(np.float32(found), expected)
    assert [line["class"] for line in lines] == classes_of(expected, readout)


@pytest.fixture
def program(compiled):
    return compiled(MODELS / "echo_sound.mlir")


@pytest.fixture
def inputs(tmp_path):
    np.save(tmp_path / "x.npy", INPUTS)
    return tmp_path / "x.npy"


@pytest.mark.parametrize("vote", [1, 3])
@pytest.mark.parametrize("readout", READOUTS)
def test_run(program, inputs, readout, vote):
    options = ["--readout", readout, "--vote", vote]
    expected = read_out(INPUTS, readout, vote)
    assert_same_bytes(infer(program, inputs, *options), expected)
    pieces = ["--batch", 2, "--chunk", 3, "--layout", "tbf"]
    assert_same_bytes(infer(program, INPUTS.swapaxes(0, 1), *options, *pieces), expected)
    result = run_json(program, "run", inputs, *options)
    assert result["classes"] == classes_of(expected, readout)
    assert result["classes"][3] is None


def test_every_step_is_written_after_the_vote(program):
    expected = np.float32(voted(INPUTS, 4))
    assert_same_bytes(infer(program, INPUTS, "--vote", 4, "--chunk", 3), expected)
    time_first = infer(program, INPUTS.swapaxes(0, 1), "--vote", 4, "--layout", "tbf", "--batch", 2)
    assert_same_bytes(time_first, expected.swapaxes(0, 1))


@pytest.mark.parametrize("readout", READOUTS)
def test_stream(program, readout):
    steps = INPUTS.reshape(-1, 12)
    options = ["--readout", readout, "--vote", 2]
    for more, length, hop in [([], 10, 10), (["--window", 5], 5, 5), (["--hop", 4], 10, 4)]:
        lines, _ = stream_bytes(program, rows_of(steps), *options, *more)
        samples = [steps[start : start + length] for start in range(0, 51 - length, hop)]
        check_lines(lines, samples, readout, 2)


@pytest.mark.parametrize("more", [[], ["--hop", 4], ["--hop", 13]], ids=str)
@pytest.mark.parametrize("readout", ["mean", "first-spike", "softmax-sum"])
def test_a_saved_state_keeps_the_tally(program, readout, more, tmp_path):
    steps, state = INPUTS.reshape(-1, 12), tmp_path / "state"
    options = ["--readout", readout, "--vote", 3, *more]
    first, _ = stream_bytes(program, rows_of(steps[:17]), *options, "--save-state", state)
    second, _ = stream_bytes(program, rows_of(steps[17:]), *options, "--load-state", state)
    assert first + second == stream_bytes(program, rows_of(steps), *options)[0]


@pytest.mark.parametrize(
    ("saved", "resumed"),
    [(["--vote", 2], []), (["--vote", 2], ["--vote", 3]), (["--readout", "last"], ["--vote", 2])],
    ids=str,
)
def test_a_tally_needs_its_options(program, saved, resumed, tmp_path):
    state = tmp_path / "state"
    stream_bytes(program, rows_of(INPUTS[0, :3]), *saved, "--save-state", state)
    refusal(program, "stream", *resumed, "--load-state", state, input="", naming=[state, "--vote"])


def test_ties_go_to_the_lowest_class(program, tmp_path):
    spikes = np.zeros((1, STEPS, 12), np.float32)
    spikes[0, 2, [3, 4, 9]] = spikes[0, 5, [5, 10, 11]] = 1
    np.save(tmp_path / "x.npy", spikes)
    for readout in ("sum", "first-spike", "softmax-sum"):
        options = ["--vote", 3, "--readout", readout]
        assert run(program, "run", tmp_path / "x.npy", *options).stdout == "1\n"


def test_accuracy_follows_the_vote(program, inputs, tmp_path):
    labels = tmp_path / "labels.npy"
    np.save(labels, read_out(INPUTS, "sum", 3).argmax(1))
    assert run_json(program, "run", inputs, "--vote", 3, "--labels", labels)["correct"] == 4
    np.save(labels, [0, 1, 2, 3, 4])
    refusal(program, "run", inputs, "--vote", 3, "--labels", labels, naming=["0 to 3"])


def test_a_vote_of_all_outputs_is_one_value(program, inputs):
    result = run_json(program, "run", inputs, "--vote", 12)
    assert result["classes"] is None
    assert_same_bytes(np.float32(result["readouts"]), read_out(INPUTS, "sum", 12)[:, 0])


@pytest.mark.parametrize(
    "text",
    ["\n".join(NAMES), "\ufeff" + "\r\n".join(NAMES) + "\r\n\r\n", " \n\n".join(NAMES) + "\n"],
    ids=["no last line end", "Windows", "blank lines"],
)
def test_names(program, inputs, text, tmp_path):
    (tmp_path / "names.txt").write_bytes(text.encode())
    options = ["--vote", 3, "--classes", tmp_path / "names.txt"]
    classes = classes_of(read_out(INPUTS, "sum", 3), "sum")
    names = [None if index is None else NAMES[index] for index in classes]
    printed = run(program, "run", inputs, *options).stdout
    assert printed.splitlines() == [name or "-1" for name in names]
    result = run_json(program, "run", inputs, *options)
    assert (result["classes"], result["names"]) == (classes, names)
    lines, _ = stream_bytes(program, rows_of(INPUTS.reshape(-1, 12)), *options)
    assert [line["name"] for line in lines] == names


@pytest.mark.parametrize(
    ("contents", "naming"),
    [
        (b"a\nb\nc\n", ["3 names", "12 classes", "--vote 4"]),
        (b"", ["0 names", "12 classes"]),
        ("café\n".encode("latin-1") * 12, ["line 1", "UTF-8"]),
        (("cat\n" * 12).encode("utf-16"), ["UTF-8"]),
    ],
    ids=["too few", "empty", "Latin-1", "UTF-16"],
)
def test_bad_names(program, inputs, contents, naming, tmp_path):
    names = tmp_path / "names.txt"
    names.write_bytes(contents)
    refusal(program, "run", inputs, "--classes", names, naming=[names, *naming])
    refusal(program, "stream", "--classes", names, input="", naming=[names, *naming])


def test_options_that_do_not_fit(program, compiled, inputs, tmp_path):
    refusal(program, "run", inputs, "--vote", 5, naming=["12", "5"])
    refusal(program, "stream", "--vote", 24, input="", naming=["12", "24"])
    several = compiled(MODELS / "two_ports.mlir")
    for options in (["--vote", 2], ["--readout", "softmax-sum"], ["--classes", inputs]):
        refusal(several, "stream", *options, input="", naming=["several outputs"])
    reference = [SNNCC, "reference", MODELS / "echo_sound.mlir", inputs, "-o", tmp_path / "y.npy"]
    for command in ([program, "compare", inputs, inputs], [program, "bench"], reference):
        refusal(*command, "--readout", "first-spike", naming=["--readout", "first-spike"])
