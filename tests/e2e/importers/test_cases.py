"""Each network gives what its own framework gave."""

import pytest
from cases import ALL_CASES, Case
from programs import SNNCC, assert_same_bytes, infer, reference, refusal, run


@pytest.fixture(params=ALL_CASES)
def case(request):
    return Case(request.param)


def test_reference_in_float64(case):
    case.check(reference(case.model, case.input, *case.options()))


def test_exact_reference(case):
    case.check(reference(case.model, case.input, "--exact", *case.options()))


def test_compiled(case, compiled):
    output = infer(compiled(case.model, *case.options(), "--gpu", "none"), case.input)
    case.check(output)
    assert_same_bytes(output, reference(case.model, case.input, "--exact", *case.options()))


def test_compare_passes(case, compiled):
    program = compiled(case.model, *case.options(), "--gpu", "none")
    options = ["--allow-ties"] if case.facts["fragile_samples"] else []
    run(program, "compare", case.input, case.expected, *options)


def test_the_published_file_with_a_misnamed_edge_is_refused(tmp_path):
    case = Case("paper_braille_zero_subgraph")
    assert case.facts["may_refuse"]
    command = [SNNCC, case.model, "-o", tmp_path / "braille", *case.options()]
    refusal(*command, naming=[case.model, "'lif'", "'lif1'"])
