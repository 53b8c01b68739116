"""Do the self-checks name the same mistake as the grader? Tries labelled answers: by default, those in tests/answers.

    python benchmarks/self_checks.py [--all] [FOLDER...]

The answers run in this process, for speed, so name only folders that you trust.
"""

import argparse
import contextlib
import io
import linecache
from collections import Counter
from pathlib import Path

import labelled

from olsgrade.common.messages import ENGLISH
from olsgrade.grading.catalogue import Method
from olsgrade.grading.course import Course
from olsgrade.grading.diagnosis import known_mistakes, result_form
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites import sampling, suite, suite_run


def self_check(assignment, function, source):
    """Run the exercise's self-check on this source. Return its complaint, or "", and the source's function."""
    lesson = assignment.handout
    names = {"__name__": "__main__"}
    complaint = io.StringIO()
    linecache.cache["<answer>"] = (len(source), None, source.splitlines(keepends=True), "<answer>")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(complaint):
        exec(lesson.by_tag["setup"].source, names)
        exec(assignment.self_checks_in(ENGLISH).read_bytes(), names)
        exec(compile(source, "<answer>", "exec"), names)
        exec(lesson.by_tag[CHECK_PREFIX + function].source, names)
    return " ".join(complaint.getvalue().split()), names[function]


def graders_words(exercise_suite, cases, function):
    """Return the words of the catalogued mistake that the grader finds in the function, or "" if it finds none."""
    with contextlib.redirect_stdout(io.StringIO()):
        verdicts = suite_run.run(exercise_suite, cases, Method(function).caller()).verdicts
    leniency = result_form.leniency_for(verdicts)
    match = known_mistakes.mistake(exercise_suite, leniency, [leniency.mend(verdict)[0] for verdict in verdicts])
    return match.method.hint if match else ""


def main():
    """Try every answer, print those in doubt, and count the outcomes."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=[str(folder) for folder in labelled.FOLDERS])
    parser.add_argument("--all", action="store_true", help="show every report, and not only those in doubt")
    args = parser.parse_args()
    counts = Counter()
    for assignment in Course.find(Path.cwd()).assignments:
        suites = suite.load(assignment)
        drawn = sampling.draw(suites, "0").exercises
        for answer in (entry for folder in args.folders for entry in labelled.read(folder, assignment.name)):
            exercise_suite = suites[answer.function]
            complaint, function = self_check(assignment, answer.function, answer.source)
            named = next(
                (mistake.hint for mistake in exercise_suite.exercise.mistakes if complaint.endswith(mistake.hint)), ""
            )
            if named:
                is_agreed = graders_words(exercise_suite, drawn[answer.function], function) == named
                outcome = "named as by the grader" if is_agreed else "NAMED OTHERWISE"
            elif "Mistake:" in complaint:
                outcome = "a fault of form, plot or bar is named"
            else:
                outcome = "fails" if complaint else "passes"
            counts[answer.label, outcome] += 1
            if outcome == "NAMED OTHERWISE" or (complaint and (args.all or answer.label == "right")):
                print(f"{answer.name} ({answer.label}, {outcome})\n{answer.source.strip()}\n{complaint}\n")
    for key, count in sorted(counts.items()):
        print(f"{count:6} {': '.join(key)}")


if __name__ == "__main__":
    main()
