"""A stream gives the answers of `run` for samples that follow each other, or overlap."""

import ear
import numpy as np
import pytest
from cases import Case
from ear import STEPS, lines_of, piped, readouts_of
from events import TONIC, raster
from gpu import simulated
from programs import EXTRAS, assert_same_bytes, infer, refusal, run, run_json

PLAYED = ear.played(ear.SAMPLES[:4])
DENSE = raster(PLAYED, 2_000_000, 5 * STEPS, (16,), (16, 1), 255).astype(np.uint8)
RECORDINGS = EXTRAS / "data"


def step_rows(steps):
    return [",".join(map(str, step)) + "\n" for step in steps]


def sums(outputs, ends):
    """Of the steps between one end and the next, in the readout's own arithmetic."""
    pieces = np.split(outputs.astype(np.float64), ends)[:-1]
    return np.float32([piece.cumsum(axis=0)[-1] for piece in pieces])


def test_samples_one_after_another(listener, heard, tmp_path):
    assert_same_bytes(readouts_of(piped(listener, ear.played(ear.SAMPLES))), heard)
    rows = "".join(step_rows(DENSE[: 4 * STEPS]))
    assert_same_bytes(readouts_of(run(listener, "stream", input=rows)), heard[:4])
    np.save(tmp_path / "x.npy", DENSE[: 4 * STEPS])
    assert_same_bytes(readouts_of(run(listener, "stream", tmp_path / "x.npy")), heard[:4])


@pytest.mark.parametrize("window", [40, 50, 240])
def test_a_window_only_says_when_lines_are_written(listener, window):
    outputs = infer(listener, DENSE.reshape(5, STEPS, 16)).reshape(-1, 4)
    result = piped(listener, PLAYED, "--window", window)
    ends = list(range(window, 4 * STEPS + window, window))
    assert [line["step"] for line in lines_of(result)] == ends
    assert_same_bytes(readouts_of(result), sums(outputs, ends))


def test_continuous_never_starts_afresh(listener):
    expected = sums(infer(listener, DENSE)[0], [STEPS * k for k in (1, 2, 3, 4)])
    assert_same_bytes(readouts_of(piped(listener, PLAYED, "--continuous")), expected)


@pytest.mark.parametrize("readout", ["mean", "max"])
@pytest.mark.parametrize("hop", [7, 60, 120, 200])
def test_hop(listener, hop, readout):
    result = piped(listener, PLAYED, "--hop", hop, "--readout", readout)
    starts = [line["step"] - STEPS for line in lines_of(result)]
    assert starts == list(range(0, min(4 * STEPS, 3 * STEPS + hop), hop))
    samples = np.stack([DENSE[start : start + STEPS] for start in starts])
    assert_same_bytes(readouts_of(result), infer(listener, samples, "--readout", readout))


def test_steps_that_no_line_covers_make_a_shorter_sample(listener):
    result = run(listener, "stream", "--hop", 50, input="".join(step_rows(DENSE[:200])))
    assert [line["step"] for line in lines_of(result)] == [120, 170, 200]
    assert_same_bytes(readouts_of(result)[2:], infer(listener, DENSE[100:200], "--readout", "sum"))


@pytest.mark.parametrize("options", [[], ["--hop", 50], ["--window", 100]], ids=str)
def test_a_gpu_starts_afresh_alike(listener, options):
    text = "".join(step_rows(DENSE[:250]))
    on_gpu = run(listener, "stream", *options, "--device", "cuda", input=text, env=simulated(sm=86))
    assert on_gpu.stdout == run(listener, "stream", *options, input=text).stdout


@pytest.mark.parametrize(
    "options", [[], ["--hop", 50], ["--hop", 200], ["--continuous"], ["--window", 50]], ids=str
)
@pytest.mark.parametrize("kind", ["events", "steps"])
def test_saved_state(listener, options, kind, tmp_path):
    rows = ["t,x\n", *ear.rows_of(PLAYED)] if kind == "events" else step_rows(DENSE[:470])
    save, load = ["--save-state", tmp_path / "state"], ["--load-state", tmp_path / "state"]

    def stream(part, *more):
        return run(listener, "stream", *options, *more, input="".join(part)).stdout

    for first, second in [(1, 50), (120, 151), (152, 400)]:
        text = stream(rows[:first], *save) + stream(rows[first:second], *load, *save)
        assert text + stream(rows[second:], *load) == stream(rows), (first, second)


@pytest.mark.parametrize("other", [[], ["--hop", 30], ["--hop", 41]], ids=str)
def test_a_state_keeps_its_hop(listener, other, tmp_path):
    piped(listener, PLAYED, "--hop", 50, "--save-state", tmp_path / "state")
    refusal(
        listener, "stream", *other, "--load-state", tmp_path / "state", input="", naming=["hop"]
    )


def test_options_that_contradict_each_other(listener, plain):
    refusal(listener, "stream", "--hop", 5, "--continuous", input="", naming=["--continuous"])
    refusal(listener, "stream", "--hop", 5, "--window", 6, input="", naming=["--window"])
    refusal(listener, "stream", "--hop", 1, "--binning", "steps=5000", input="", naming=["4096"])
    refusal(plain, "stream", "--hop", 5, input="", naming=["--binning", "steps"])


def test_the_notes_are_those_of_run(listener, tmp_path):
    (tmp_path / "x.csv").write_text("t,x,gain\n" + "5000,3,1\n" * 300)
    notes = run(listener, "run", tmp_path / "x.csv").stderr
    assert "clipped" in notes
    assert "'gain'" in notes
    assert run(listener, "stream", tmp_path / "x.csv").stderr == notes


def test_real_letters_of_braille(compiled):
    case = Case("paper_braille_zero")
    options = ["--semantics", case.folder / "case.json", "--input", "spikes"]
    program = compiled(case.model, *options, "--binning", "step=0.005,steps=256")
    (spikes,) = np.load(RECORDINGS / "braille/spikes.npz").values()
    classes = run_json(program, "run", RECORDINGS / "braille/spikes.npz")["classes"]
    steps, channels = np.nonzero(spikes.reshape(-1, 12))
    events = np.zeros(len(steps), TONIC)
    events["t"], events["x"] = 5000 * steps, channels
    assert [line["class"] for line in lines_of(piped(program, events))] == classes


def test_a_gpu_tallies_alike(listener):
    options, events = ["--hop", 100, "--vote", 2, "--readout", "softmax-sum"], ear.SAMPLES[0]
    cuda = ["--device", "cuda"]
    on_gpu = run(
        listener, "stream", *options, *cuda, input=ear.text_of(events), env=simulated(sm=86)
    )
    assert on_gpu.stdout == piped(listener, events, *options).stdout != ""
