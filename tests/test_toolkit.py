"""The examples in the docstrings of what authors import."""

import doctest

import numpy as np
import pytest

from olsgrade import toolkit
from olsgrade.grading.catalogue import Method
from olsgrade.grading.student import StudentCode


def run_examples(name):
    """Run the examples of one name and of its methods, and return the variables that the first of them leaves."""
    authors_names = {"np": np} | {public: getattr(toolkit, public) for public in toolkit.__all__}
    docstrings = doctest.DocTestFinder().find(getattr(toolkit, name), name, globs=authors_names)
    assert docstrings[0].name == name
    assert docstrings[0].examples
    for docstring in docstrings:
        assert doctest.DocTestRunner(verbose=False).run(docstring, clear_globs=False).failed == 0
    return docstrings[0].globs


@pytest.mark.parametrize("name", toolkit.__all__)
def test_each_name_has_an_example_that_works(name):
    run_examples(name)


@pytest.mark.parametrize(("answer", "is_right"), [(lambda x: x**2, True), (lambda x: 2 * x, False)])
def test_the_example_of_a_suite_tells_right_from_wrong(answer, is_right):
    suite = run_examples("assert_agrees")
    steps = []
    check = suite["test_whole_numbers"].hypothesis.inner_test
    check(StudentCode(toolkit.Case.of(x=3), steps), suite["exercise"].expected, 3)
    (verdict,) = steps[0].verdicts(Method(answer).caller(), may_change_arguments=False)
    assert (verdict.fault is None) == is_right
