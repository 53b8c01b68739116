"""Measures a quiz that has been written: what guessing earns, and whether each page fits one sheet.

python benchmarks/quiz.py RESULTS...
"""

import argparse
import itertools
import re
import shutil
import statistics
from collections import Counter, defaultdict
from pathlib import Path

from playwright.sync_api import sync_playwright

from olsgrade.results.storage import opening
from olsgrade.teaching.quiz.pages import LETTERS
from olsgrade.teaching.quiz.quiz_marks import Quizzes


def guessing(pages):
    """Return the share of the points that each way of guessing earns on these quiz pages."""
    problems = [problem for page in pages for problem in page.questions]
    with_options = [problem for problem in problems if problem.options]
    numbers = defaultdict(Counter)
    for problem in problems:
        numbers[problem.kind].update([] if problem.options else [problem.answer])
    neighbours = itertools.pairwise(pages)
    return {
        "chance, on options": statistics.fmean(1 / len(problem.options) for problem in with_options),
        "the first option": statistics.fmean(problem.answer == "A" for problem in with_options),
        "the longest option": statistics.fmean(
            problem.answer == LETTERS[problem.options.index(max(problem.options, key=len))] for problem in with_options
        ),
        "chance, on a page": sum(1 / len(problem.options) for problem in with_options) / len(problems)
        + sum(n * n / counts.total() for counts in numbers.values() for n in counts.values()) / len(problems),
        "a neighbour's page": statistics.fmean(
            own.answer == theirs.answer
            for page, other in neighbours
            for own, theirs in zip(page.questions, other.questions, strict=True)
        ),
    }


def sheets(browser, results, paper):
    """Return the number of sheets that the quiz takes when it is printed on this size of paper."""
    page = browser.new_page()
    page.goto((results / "quiz/sheets.html").resolve().as_uri())
    return len(re.findall(rb"/Type /Page\b", page.pdf(format=paper)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="RESULTS")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for results in parser.parse_args().folders:
            with opening.reading(results) as folder:
                pages = Quizzes(folder).pages_of(0)
            first_two = [question for page in pages if page.owner for question in page.questions[:2]]
            own = statistics.fmean(question.kind == "code" for question in first_two)
            printed = ", ".join(f"{sheets(chromium, results, paper)} of {paper}" for paper in ("A4", "Letter"))
            print(f"{results}: {len(pages)} pages on {printed}; {own:.0%} of questions 1 and 2 are on their code")
            print(*(f"  {name}: {share:.0%}" for name, share in guessing(pages).items()), sep="\n")
