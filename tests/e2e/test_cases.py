"""Each dense network gives what its own framework gave."""

import pytest
from cases import DENSE_CASES, Case
from programs import assert_same_bytes, infer, reference


@pytest.fixture(params=DENSE_CASES)
def case(request):
    return Case(request.param)


def test_reference_in_float64(case):
    case.check(reference(case.model, case.input, *case.options()))


def test_exact_reference(case):
    case.check(reference(case.model, case.input, "--exact", *case.options()))


def test_compiled(case, compiled):
    output = infer(compiled(case.model, *case.options()), case.input)
    case.check(output)
    assert_same_bytes(output, reference(case.model, case.input, "--exact", *case.options()))
