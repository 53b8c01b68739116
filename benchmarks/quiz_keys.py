"""Makes a question on code from each labelled answer, and checks its key without the quiz's own machinery.

python benchmarks/quiz_keys.py [FOLDER...]

The printed code is run here, with the printed numbers. So is the whole answer, once the box has the old text again.
This runs the answers outside the sandbox, so give it only folders that you trust.
"""

import ast
import contextlib
import io
import re
import sys
from collections import Counter
from pathlib import Path

import labelled
import numpy as np

from olsgrade.grading.course import Course
from olsgrade.grading.engine.worker import Worker, WorkerSetup
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.program import Extent
from olsgrade.sandbox.confinement import isolation
from olsgrade.teaching.quiz.page_maker import PageMaker

SHARED = [labelled.SHARED / name for name in ("answers", "answers-public", "slips")]


def value_of(code, expression, question):
    """Run the code, and work out the expression on the numbers that the question prints, or give its error."""
    names = {"np": np}
    with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
        exec(code, names)
        given = {}
        for datum in question.data:
            value = datum.rows or ast.literal_eval(datum.text)
            given[datum.name] = np.array(value, float) if isinstance(value, list) else value
        try:
            return eval(expression, names, given)
        except Exception as error:
            return type(error)


def is_right(question, whole_answer):
    """Tell whether the page gives exactly the key, and without its change gives what the student's code does."""
    old_text, asked = re.findall(r"`(.*?)`", question.text)
    before, _, after = question.code
    call = asked[: asked.index(")") + 1]
    is_statement = bool(re.search(r"[-+*/@]= ", old_text))
    unchanged = before + (old_text if is_statement else f"({old_text})") + after
    in_full = f"repr(np.array({call}, object).tolist())"
    is_their_code = value_of(unchanged, in_full, question) == value_of(whole_answer, in_full, question)
    return is_their_code and value_of("".join(question.code), asked, question) == int(question.answer)


def check(assignment, folders):
    """Make a question from each of the assignment's labelled answers, print any wrong key, and return counts."""
    counts = Counter()
    with contextlib.closing(Worker(WorkerSetup(assignment, isolation.for_our_own()))) as worker:
        maker = PageMaker(assignment, worker.draw_cases("0"), worker.sandbox, "secret")
        for answer in (answer for folder in folders for answer in labelled.read(folder, assignment.name)):
            counts["answers"] += 1
            answers = Answers(assignment.handout, [Cell(1, "code", answer.source, answer.function)], {})
            if not answers.copies[answer.function]:
                continue
            program = answers.namespace({}).program(answer.function, (), Extent.NEEDED)
            question = maker.on_code(answer.function, program, np.random.default_rng(counts["answers"]))
            counts["questions"] += question is not None
            if question and not is_right(question, answer.source):
                counts["wrong keys"] += 1
                print(f"Wrong: {answer.function} {answer.name}\n{question}")
    return counts


if __name__ == "__main__":
    folders = sys.argv[1:] or [*labelled.FOLDERS, *SHARED]
    total = sum((check(assignment, folders) for assignment in Course(Path.cwd()).assignments), Counter())
    print(f"{total['answers']} answers gave {total['questions']} questions, with {total['wrong keys']} wrong keys.")
    sys.exit(bool(total["wrong keys"]))
