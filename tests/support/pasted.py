"""Checks that a result's feedback is true: its example, pasted under the student's code, and its share."""

import ast
import contextlib
import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest

from olsgrade.common.messages import key_of
from olsgrade.grading import display
from olsgrade.grading.feedback.plain_text import share_reasons
from olsgrade.sandbox import wire
from olsgrade.sandbox.child.invoke import Invoker


def assert_example_is_true(sources, result):
    """Pasted into a fresh namespace under these cells, the call gives what we show, and that is not what is right."""
    example = result.example
    if key_of(example.got) in ("shown.nothing", "shown.no-model", "shown.axes") or result.picture:
        return  # a hang or a plot has no value to compare
    reply = _pasted(sources, example.call)
    got, expected = example.got, example.expected
    if key_of(got) == "shown.afterwards":
        got, expected = got.fields["value"], expected.fields["value"]
    assert str(got) in {str(display.show_reply(reply, digits)) for digits in (display.DIGITS, None)}, (sources, example)
    assert str(got) != str(expected), (sources, example)


def assert_share_follows_from_the_page(result):
    """A wrong answer is given a reason, and a count of cases gives the share that the rule states for it."""
    assert share_reasons(result), result
    if key_of(result.reason) not in ("reason.tally", "reason.seldom-right"):
        return
    numbers = result.reason.fields["tally"].fields
    right, cases = numbers["right"], numbers["cases"]
    part = numbers.get("rest", right) / numbers.get("others", cases)
    if key_of(result.reason.fields.get("part")) == "part.half":
        by_the_rule = 1 / 3 if 2 * right >= cases else 0
    else:
        by_the_rule = 0.75 if part >= 3 / 4 else 0.5 if part >= 1 / 3 else 1 / 3 if part >= 1 / 10 else 0
    assert result.share == pytest.approx(by_the_rule), result


def _pasted(sources, code):
    *statements, last = ast.parse(code).body

    def run():
        names = {"np": np, "plt": plt}
        for source in [*sources, *map(ast.unparse, statements)]:
            exec(source, names)
        return eval(ast.unparse(last), names)

    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        return Invoker()(run, wire.Call("pasted", ()))
