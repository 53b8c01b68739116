"""Recognises a known mistake by its results. An answer with such a mistake keeps a fixed share of the points.

An exercise's catalogue has each known mistake as a wrong function, a `Method`. We run that function on the same test
cases as the student's answer, and compare the two case by case. Naming the wrong mistake is worse than naming none, so
any doubt gives no match. The share is line 5 of the rule in docs/grading.md.

A *verdict* is the outcome of one call on one case: `reply` is what came back, and `fault` is None if that was right. A
`Leniency` puts faults of form right, such as a spare axis, so that only the computations are compared.
"""

import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.linalg import norm
from numpy.typing import NDArray

from olsgrade.grading.case import Case
from olsgrade.grading.catalogue import Method
from olsgrade.grading.diagnosis import mistake_variants
from olsgrade.grading.diagnosis.result_form import Leniency
from olsgrade.grading.expected import Expected
from olsgrade.grading.student import Verdict
from olsgrade.grading.suites.suite import Suite
from olsgrade.sandbox import wire

# How the answer compares with a mistake on one case.
Comparison = Literal[
    "precise",  # Both give the same wrong fractions, to six digits. This is strong evidence.
    "same",  # Both give the same wrong whole numbers or word, or raise LinAlgError. This is weaker evidence.
    "neutral",  # Both are right, or both are wrong in a way that many mistakes are, such as all zeros or nan.
    "unstable-both-wrong",  # Their wrong results differ, but rounding errors decide what the mistake gives here.
    "unstable-one-right",  # Only one is right, but rounding errors decide what the mistake gives here.
    "crash",  # The answer raises an error, and the mistake does not.
    "different",  # Both are wrong, with different results.
    "opposite",  # One is right and the other is wrong, which rules the mistake out.
]

MIN_EVIDENCE = 2  # wrong results that the answer must have in common with the mistake
MIN_PRECISE_WITH_CRASHES = 8  # "precise" results that it takes, if the answer also crashes on other cases
MAX_DIFFERENT_FRACTION = 0.15  # of all cases
MISSES_TO_GIVE_UP = 4  # so many crashes and different results, before any evidence, rule a mistake out
# A mistake that keeps at least this share of the points is a habit from elsewhere, and often comes with a second one.
CONVENTION_SHARE = 0.6
SIX_DIGITS = 1e-6  # as relative errors
THREE_DIGITS = 1e-3
ROUNDING_ERROR = 1e-15
CACHE_SIZE = 40_000  # the whole class has the same cases, so what a mistake does on one is worked out once


@dataclass(frozen=True)
class MistakeMatch:
    """A known mistake whose results agree with an answer's."""

    method: Method
    crashes: list[Verdict]  # where the answer raises and the mistake does not, which is a second fault
    precise_count: int  # how many wrong results they share to six digits

    @property
    def strength(self) -> tuple[bool, int]:
        """A key to compare matches by. One that leaves no crash unexplained wins, and then the more precise one."""
        return not self.crashes, self.precise_count


def mistake(suite: Suite, leniency: Leniency, verdicts: list[Verdict]) -> MistakeMatch | None:
    """Return the known mistake that best matches an answer's results. None if none does, or two match equally well.

    `leniency` has already put right the form of the results in `verdicts`, and at least one result is still wrong.
    The suspected mistakes are tried in groups. The search ends at the first group with a match, even if there is a tie.
    """
    # Wrong results come first, then crashes and then right results, since that rules most mistakes out soonest.
    verdicts = sorted(verdicts, key=lambda verdict: (verdict.fault is None, verdict.reply.raised is not None))
    first_failure = verdicts[0]
    if isinstance(first_failure.reply.value, wire.Drawing):
        return None  # plots differ too much in style to compare, and the failing check already names the mistake
    for suspects in _groups_of_suspects(suite, first_failure.call):
        matches = [match for suspect in suspects if (match := _match(suspect, leniency.reshapes, verdicts))]
        if matches:
            best, *runners_up = sorted(matches, key=lambda match: match.strength, reverse=True)
            is_tie = runners_up and runners_up[0].strength == best.strength
            return None if is_tie else best
    return None


def is_right_on(method: Method, verdict: Verdict) -> bool:
    """Tell whether a catalogued method gives the right result on this verdict's case, leaving aside its form."""
    reshapes = True  # so a spare or missing axis is overlooked
    _, is_wrong = _run(method, reshapes, verdict.case, verdict.call.args, verdict.expected)
    return not is_wrong


def _groups_of_suspects(suite: Suite, call: wire.Call) -> Iterator[list[Method]]:
    """Yield three groups of mistakes to compare an answer with, the simplest explanation first.

    First come the catalogue's own mistakes. Then comes the right method with one argument changed, such as `2 * lam`
    for `lam`. Last come the catalogue's mildest mistakes, with such a change on top. `call` shows the arguments' types.
    """
    exercise = suite.exercise
    argument_types = tuple(map(type, call.args))
    yield exercise.mistakes
    right_method = exercise.sound_methods[0]
    yield mistake_variants.variants_of(right_method, argument_types)
    double_mistakes = []
    for method in exercise.mistakes:
        if method.keeps and method.keeps >= CONVENTION_SHARE:  # `keeps` is the mistake's share of the points, or None
            double_mistakes += mistake_variants.variants_of(method, argument_types)
    yield double_mistakes


def _match(suspect: Method, reshapes: bool, verdicts: list[Verdict]) -> MistakeMatch | None:
    """Compare an answer with one mistake on all cases. Return the match, or None if the evidence is too weak.

    The *evidence* is the number of cases on which both give the same wrong result. The loop gives up as soon as the
    mistake is ruled out, and the rules after it weigh the evidence against each kind of disagreement.

    `reshapes` says whether a spare or missing axis in the mistake's results is put right, as it was in the answer's.
    """
    counts: Counter[Comparison] = Counter()
    crashes = []
    for verdict in verdicts:
        comparison = _compare(suspect, reshapes, verdict)
        counts[comparison] += 1
        if comparison == "crash":
            crashes.append(verdict)
        evidence = counts["precise"] + counts["same"]
        is_hopeless = evidence == 0 and counts["different"] + counts["crash"] >= MISSES_TO_GIVE_UP
        differs_too_often = counts["different"] > MAX_DIFFERENT_FRACTION * len(verdicts)
        if comparison == "opposite" or is_hopeless or differs_too_often:
            return None

    # Each "different" result must be outweighed by three that the answer shares with the mistake.
    if evidence < MIN_EVIDENCE or counts["different"] > evidence / 3:
        return None
    # Each "unstable-one-right" case must be outweighed by three cases that are evidence or "unstable-both-wrong".
    if counts["unstable-one-right"] > (evidence + counts["unstable-both-wrong"]) / 3:
        return None
    # Crashes are taken for a second fault only with many "precise" results, and at least one for every two crashes.
    if crashes and counts["precise"] < max(MIN_PRECISE_WITH_CRASHES, len(crashes) / 2):
        return None
    return MistakeMatch(suspect, crashes, counts["precise"])


def _compare(suspect: Method, reshapes: bool, verdict: Verdict) -> Comparison:
    """Run a mistake on the case of one of the answer's verdicts, and return how the two outcomes compare."""
    mistake_reply, is_mistake_wrong = _run(suspect, reshapes, verdict.case, verdict.call.args, verdict.expected)
    if not is_mistake_wrong and not verdict.fault:
        return "neutral"  # both are right
    are_both_wrong = is_mistake_wrong and verdict.fault
    if are_both_wrong and (agreement := _agreement_of_wrong_replies(verdict, mistake_reply)):
        return agreement

    # From here on they disagree: either only one is right, or they are wrong in different ways.
    if _is_unstable(suspect, verdict.call.args):
        return "unstable-both-wrong" if are_both_wrong else "unstable-one-right"
    raises_wrongly = verdict.fault and verdict.reply.raised  # to raise is right where the task asks for an exception
    if raises_wrongly and not mistake_reply.raised:
        return "crash"
    return "different" if are_both_wrong else "opposite"


@functools.lru_cache(maxsize=CACHE_SIZE)
def _run(
    method: Method, reshapes: bool, case: Case, args: tuple[wire.Value, ...], expected: Expected
) -> tuple[wire.Reply, bool]:
    """Call a catalogued method. Return its reply, and whether that reply is wrong.

    With `reshapes`, a spare or missing axis in the reply is put right first.
    """
    call = wire.Call(method.name, args)
    call_method = method.caller()  # a function that runs the method in our own process, and replies as the sandbox does
    reply = call_method(call)
    verdict = Verdict(case, call, reply, expected, expected.fault(reply))
    mended = Leniency(reshapes=reshapes).mended(verdict)
    return mended.reply, mended.fault is not None


def _agreement_of_wrong_replies(verdict: Verdict, mistake_reply: wire.Reply) -> Comparison | None:
    """Return how well the answer's wrong reply in `verdict` agrees with a mistake's. None if they differ."""
    answer_reply = verdict.reply
    if mistake_reply.raised and answer_reply.raised:
        common_types = set(mistake_reply.raised.types) & set(answer_reply.raised.types)
        return "same" if "LinAlgError" in common_types else "neutral"  # any other error has too many causes
    if mistake_reply.raised or answer_reply.raised:
        return None
    mistake_numbers = wire.all_numbers(mistake_reply)
    answer_numbers = wire.all_numbers(answer_reply)
    if mistake_numbers is None or answer_numbers is None:  # a result is or holds something else, such as a word
        are_equal = (mistake_reply.value, mistake_reply.items) == (answer_reply.value, answer_reply.items)
        return "same" if are_equal else None
    return _agreement_of_wrong_numbers(mistake_numbers.squeeze(), answer_numbers.squeeze(), verdict.expected)


def _agreement_of_wrong_numbers(
    mistake_numbers: NDArray[Any], answer_numbers: NDArray[Any], expected: Expected
) -> Comparison | None:
    """Return how well a mistake's wrong numbers agree with the answer's. None if they differ in the first three digits.

    The two results are evidence only if they agree to six digits, and are 100 times nearer to each other than to the
    right result. Evidence is "same" for whole numbers, and otherwise "precise". Any lesser agreement is "neutral".
    """
    if mistake_numbers.shape != answer_numbers.shape:
        return None
    if not np.isfinite(mistake_numbers).all():
        return None if np.isfinite(answer_numbers).all() else "neutral"  # many mistakes give nan or inf

    mistake_numbers = mistake_numbers * 1.0  # since booleans cannot be subtracted
    right_numbers = getattr(expected, "value", None)  # None unless the task has one right number or array
    distance_to_right = np.inf  # if it cannot be measured, the results count as far from the right one
    if right_numbers is not None and right_numbers.squeeze().shape == mistake_numbers.shape:
        distance_to_right = float(norm(mistake_numbers - right_numbers.squeeze()))
    with np.errstate(all="ignore"):
        distance = norm(mistake_numbers - answer_numbers)
        size = norm(mistake_numbers)
    is_evidence = distance <= min(SIX_DIGITS * size, 0.01 * distance_to_right)
    if not is_evidence:
        return "neutral" if distance <= THREE_DIGITS * size else None
    if not mistake_numbers.any():
        return "neutral"  # many mistakes give all zeros
    are_whole_numbers = (mistake_numbers == mistake_numbers.round()).all()
    return "same" if are_whole_numbers else "precise"


@functools.lru_cache(maxsize=CACHE_SIZE)
def _is_unstable(method: Method, args: tuple[wire.Value, ...]) -> bool:
    """Tell whether rounding errors decide what the method gives for these arguments.

    We make two tries with random changes to the last digits of each array of floats, and see whether the result changes
    in its first six digits. If it does, another way to write the same mistake may give another result.
    """
    rng = np.random.default_rng(0)

    def perturbed(value: wire.Value) -> wire.Value:
        """Return an array of floats with its last digits changed, and any other value as it is."""
        if isinstance(value, wire.Array) and value.dtype == "<f8":  # float64
            factors = 1 + ROUNDING_ERROR * rng.standard_normal(value.shape)
            return wire.pack(wire.unpack(value) * factors)
        return value

    call_method = method.caller()
    reply = call_method(wire.Call(method.name, args))
    for _ in range(2):
        perturbed_call = wire.Call(method.name, tuple(map(perturbed, args)))
        if not _agree_to_six_digits(reply, call_method(perturbed_call)):
            return True
    return False


def _agree_to_six_digits(first: wire.Reply, second: wire.Reply) -> bool:
    """Tell whether two replies hold nearly the same numbers.

    Without numbers of one shape to compare, their values must be equal, and either both or neither must have raised.
    """
    first_numbers = wire.all_numbers(first)
    second_numbers = wire.all_numbers(second)
    if first_numbers is None or second_numbers is None or first_numbers.shape != second_numbers.shape:
        return first.value == second.value and bool(first.raised) == bool(second.raised)
    largest = np.abs(first_numbers * 1.0).max(initial=0)  # multiplying by 1.0 turns booleans into floats
    return np.allclose(first_numbers, second_numbers, rtol=SIX_DIGITS, atol=SIX_DIGITS * largest, equal_nan=True)
