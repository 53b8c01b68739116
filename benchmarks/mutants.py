"""Does a fixed threshold ever earn full marks? Puts one at each place in each sound method, and grades the result.

    python benchmarks/mutants.py [--seeds N] [--first N] [--inputs N] [EXERCISE...]

A mutant is wrong if it misses by 100 times the tolerance on some input that the task allows. Those inputs are drawn
from the task's ranges, without the suites' strategies, and the cases of the first seeds are added to them.
"""

import argparse
import ast
import functools
import itertools
import os
import re
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
from numpy.linalg import norm

from olsgrade.authoring.validation import thresholds
from olsgrade.grading.catalogue import Method
from olsgrade.grading.course import Course
from olsgrade.grading.expected import Close, Several
from olsgrade.grading.suites import sampling, suite
from olsgrade.grading.variables import Variable
from olsgrade.ols import matrices, units
from olsgrade.ols.describe import make_case
from olsgrade.sandbox import wire

MARGIN = 100  # times the tolerance. Nearer to it, rounding decides whether a mutant is wrong.
SEEDS_AS_INPUTS = 10
SHARE_OF_FULL_RANK = 0.7
MIN_SCALE = 0.9e-6  # the tasks' scales, with a little room
MAX_SCALE = 1.1e6
COURSE = Course(Path(__file__).parents[1])
HOMES = {
    name: assignment for assignment in COURSE.assignments for name in assignment.handout.exercises if name != "plot_fit"
}


@functools.cache
def suite_of(name):
    return suite.load_one(HOMES[name].suites_folder / f"test_{name}.py", HOMES[name].handout_path)


WITH_CODE = [name for name in HOMES if not isinstance(suite_of(name).exercise, Variable)]


@functools.cache
def cases_of(name, seed):
    return sampling.draw({name: suite_of(name)}, seed).exercises[name]


def compiled(name, source):
    """Run the source in this process, and return its function of this name as a `Method`."""
    namespace = {"np": np}
    exec(source, namespace)
    return Method(namespace[name])


def as_one_function(source):
    """Return a model class's `__init__`, `fit` and `predict` joined into one function, and a function as it is.

    Thresholds can be put only into functions.
    """
    model = ast.parse(source).body[0]
    if not isinstance(model, ast.ClassDef):
        return source
    methods = {method.name: method for method in model.body}
    settings = ", ".join(parameter.arg for parameter in methods["__init__"].args.args[1:])
    function = ast.parse(f"def {model.name}({settings}, X, y, X_new): X = X_new").body[0]
    function.body = [*methods["__init__"].body, *methods["fit"].body[:-1], *function.body, *methods["predict"].body]
    return re.sub(r"\bself\.", "self_", ast.unparse(function))


def between(rng, low, high):
    """Draw a number from this range, on a logarithmic scale. Half of the draws lie at an end of it."""
    return low * (high / low) ** np.clip(rng.uniform(-0.5, 1.5), 0, 1)


def any_case(rng, name, parameters):
    """Draw a case for the exercise from the ranges that its task allows, without the suites' strategies."""
    m, n = (2, 2) if name == "inverse_2x2" else (round(between(rng, 1, 60)), round(between(rng, 1, 8)))
    rank = min(m, n) if rng.random() < SHARE_OF_FULL_RANK else int(rng.integers(1, min(m, n) + 1))
    values = np.r_[1, rng.uniform(0.4, 1, rank - 1)]
    worst = {"inverse_2x2": 9e9, "min_norm": 9e8}.get(name, 9e4)
    values[rng.choice([1, max(1, rank - 1)]) :] /= between(rng, 1, worst)
    X = matrices.with_singular_values(rng, m, n, values)[0]
    X /= np.sqrt(np.mean(X**2))
    b = rng.normal(size=n)
    y = X @ b + between(rng, 1e-3, 1) * rng.normal(size=m)
    x_scale, y_scale = between(rng, 1e-6, 1e6), between(rng, 1e-6, 1e6) / np.sqrt(np.mean(y**2))
    X, y, b = X * x_scale, y * y_scale, b * y_scale / x_scale
    ridge, lasso = between(rng, 1.01e-4, 99) * norm(X, 2) ** 2, between(rng, 1e-5, 0.9) * np.abs(X.T @ y).max()
    args = {
        "x": X[:, :7],
        "A": X,
        "X": X,
        "y": y,
        "b": b,
        "i": rng.integers(m),
        "j": rng.integers(n),
        "delta": between(rng, 1e-4, 0.5) * norm(X, -2),
        "k": rng.integers(1, rank + 1),
        "lam": ridge if name == "ridge" else lasso,
        "sweeps": round(between(rng, 1, 50)),
        "rate": between(rng, 1e-3, 0.94) / norm(X, 2) ** 2,
        "steps": round(between(rng, 1, 200)),
    }
    if name == "choose_lambda":
        args["lams"] = np.array([between(rng, 1.01e-4, 99) for _ in range(rng.integers(2, 7))]) * norm(X, 2) ** 2
    if name == "Ridge":
        X_new = x_scale * rng.normal(size=(round(between(rng, 1, 60)), n))
        return units.with_penalty(
            make_case({"X": X, "y": y, "X_new": X_new}, rank), float(between(rng, 1.01e-3, 9.9e3))
        )
    return make_case({key: args[key] for key in parameters}, None if name == "design_matrix" else rank)


def allowed_inputs(name, count, seed=0):
    """Return `count` random calls that the task allows, each with what is right for it."""
    rng = np.random.default_rng(seed)
    loaded = suite_of(name)
    found = []
    methods = sampling.sound_callers(loaded)
    while len(found) < count:
        case = any_case(rng, name, loaded.exercise.sound_methods[0].parameters)
        if not sampling.objection(loaded.checks[:1], methods, case):
            found.append((wire.Call(name, tuple(case.args.values())), loaded.exercise.expected(case)))
    return found


def loosened(expected):
    """Return the expected result with `MARGIN` times its tolerance."""
    if isinstance(expected, Several):
        return Several(map(loosened, expected.items.values()))
    return Close(expected.value, MARGIN * expected.tolerance) if isinstance(expected, Close) else expected


def is_wrong(method, inputs):
    """Tell whether the method fails on any of the inputs.

    The input that shows it is moved to the front, where it is likely to show the next mutant too.
    """
    caller = method.caller()
    for position, (call, expected) in enumerate(inputs):
        if expected.fault(caller(call)):
            inputs.insert(0, inputs.pop(position))
            return True
    return False


def graded_inputs(name, seed):
    """Return the calls that grading makes under this seed, each with what is right for it."""
    exercise = suite_of(name).exercise
    return [
        (wire.Call(name, tuple(case.args.values())), exercise.expected(case)) for case in cases_of(name, seed).cases
    ]


def survivors(name, inputs, seeds):
    """Return how many mutants the inputs show to be wrong, and a (change, seed) wherever one earns full marks."""
    inputs = [(call, loosened(expected)) for call, expected in inputs]
    graded = {seed: graded_inputs(name, seed) for seed in seeds}
    wrong = 0
    found = []
    sources = [as_one_function(method.as_answer(name)) for method in suite_of(name).exercise.sound_methods]
    bounded = [source for source in sources if "while " not in source]  # a mutant of such a loop may never end
    for ladder in itertools.chain.from_iterable(map(thresholds.ladders, bounded)):
        for mutant in ladder:
            method = compiled(name, mutant.source)
            if not is_wrong(method, inputs):
                break
            wrong += 1
            found += [(mutant.change, seed) for seed in seeds if not is_wrong(method, graded[seed])]
    return wrong, found


def is_evidence(call, expected):
    """Tell whether one of grading's own calls may count as proof that a mutant is wrong.

    Some go beyond the task's scales. And those of `choose_lambda` are built to leave no margin at all.
    """
    arrays = [wire.unpack(arg) for arg in call.args if isinstance(arg, wire.Array)][:2]
    is_in_range = all(MIN_SCALE <= np.sqrt(np.mean(array**2.0)) <= MAX_SCALE for array in arrays if array.any())
    return is_in_range and call.function != "choose_lambda"


def finite_svd(matrix, *args, svd=np.linalg.svd, **options):
    """Stand in for `np.linalg.svd`, and raise an error for a matrix that is not finite.

    LAPACK can go on for ever where a mutant has divided by zero, and here no time limit would end that.
    """
    return svd(np.asarray_chkfinite(matrix), *args, **options)


def sweep(args, name):
    """Try all the mutants of one exercise, and return what `survivors` does."""
    seeds = [str(seed) for seed in range(args.first, args.first + args.seeds)]
    cases = [graded for seed in seeds[:SEEDS_AS_INPUTS] for graded in graded_inputs(name, seed)]
    inputs = allowed_inputs(name, args.inputs, args.first) + [graded for graded in cases if is_evidence(*graded)]
    with mock.patch.object(np.linalg, "svd", finite_svd):
        return survivors(name, inputs, seeds)


def main():
    """Sweep the exercises, print the counts, and tell whether any wrong mutant earned full marks."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*", default=WITH_CODE)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--inputs", type=int, default=2000)
    args = parser.parse_args()
    total = lucky = 0
    with ProcessPoolExecutor() as pool:
        results = pool.map(functools.partial(sweep, args), args.exercises)
        for name, (wrong, found) in zip(args.exercises, results, strict=True):
            print(f"{wrong:6} wrong mutants of {name}", flush=True)
            for change, times in Counter(change for change, _ in found).items():
                print(f"{times:6} FULL MARKS for {change}")
            total, lucky = total + wrong, lucky + len(found)
    print(f"{total} wrong mutants earned full marks {lucky} times over {args.seeds} seeds")
    return bool(lucky)


if __name__ == "__main__":
    raise SystemExit(main())
