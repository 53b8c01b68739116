"""Plants copies in honest classes, and counts the hits and the false alarms.

    python benchmarks/copying.py [FOLDER...]    folders of labelled answers; default: tests/answers

An honest student takes each exercise from the catalogue, so common answers and mistakes recur, or else is the only
one with some labelled answer. Each sample of prose goes to one student. In a large class, the rest get stock sentences.
"""

import argparse
import ast
import itertools
import random
import re
import time
from collections import Counter
from pathlib import Path

import labelled

from olsgrade.authoring import samples
from olsgrade.grading.course import Course
from olsgrade.grading.suites import suite
from olsgrade.results.storage import model_answers
from olsgrade.teaching.similarity import leaks, pairs
from olsgrade.teaching.similarity.pairs import SubmissionTexts
from olsgrade.teaching.similarity.phrases import AS_CODE

CLASSES = {20: 10, 300: 3, 3000: 1}  # how many of each size
DEMO_COPY = "cuts a coat"  # these words are in a sample answer that is a copy on purpose
LARGE_CLASS = 100
SHARE_WRONG = 0.15
MIN_WORDS = 40  # in a passage
LONG_CODE = 50  # tokens
NEVER = 1000  # a passage is shorter, so none of its words is changed


def renamed(source):
    """Return the code with other names for all variables, other spacing and quotation marks, and no comments."""
    tree = ast.parse(source)
    own = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    own |= {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = f"my_{node.id}"
        elif isinstance(node, ast.arg):
            node.arg = f"my_{node.arg}"
    return ast.unparse(tree)


def reworded(text, every):
    """Return the text with one word in `every` replaced."""
    return " ".join("thing" if number % every == 0 else word for number, word in enumerate(text.split(), 1))


def passages(assignment):
    """Return prose that this lesson does not have: 40 to 60 words from each paragraph of the other lessons."""
    others = (other for other in assignment.course.assignments if other != assignment)
    own = "".join(cell.source for cell in assignment.handout.cells)
    cells = (cell for other in others for cell in other.handout.cells if cell.kind == "markdown")
    paragraphs = {text for cell in cells for text in cell.source.split("\n\n") if text[:40] not in own}
    plain = (re.sub(r"\$[^$]*\$", "", text).split() for text in sorted(paragraphs) if "|" not in text)
    return [" ".join(words[:60]) for words in plain if len(words) >= MIN_WORDS]


class Class:
    """A made-up class of honest students, in which copies can then be planted. A student is known by a number."""

    def __init__(self, assignment, suites, answers, size, rng):
        self.assignment = assignment
        self.rng = rng
        self.texts = [{} for _ in range(size)]  # each student's answers, by question
        self.wrong = [set() for _ in range(size)]  # the exercises that each student has wrong
        self.unusual = []  # a (student, exercise) for each labelled wrong answer
        for name, exercise_suite in suites.items():
            self._fill_exercise(
                name, exercise_suite.exercise, [answer for answer in answers if answer.function == name]
            )
        for name in assignment.handout.written_questions:
            self._fill_written(name)

    def _fill_exercise(self, name, exercise, answers):
        """Give each student a method from the catalogue, and then give each labelled answer to one student."""
        right, wrong = (
            [method.as_answer(name) for method in some] for some in (exercise.sound_methods, exercise.mistakes)
        )
        for texts, mistakes in zip(self.texts, self.wrong, strict=True):
            pool = wrong if self.rng.random() < SHARE_WRONG and wrong else right
            texts[name] = self.rng.choices(pool, [1 / rank for rank in range(1, len(pool) + 1)])[0]
            mistakes.update([name] if pool is wrong else [])
        answers = answers[: len(self.texts)]
        for student, answer in zip(self.rng.sample(range(len(self.texts)), len(answers)), answers, strict=True):
            self.texts[student][name] = answer.source
            self.wrong[student].discard(name)
            if answer.label != "right":
                self.wrong[student].add(name)
                self.unusual.append((student, name))

    def _fill_written(self, name):
        """Give each sample answer to one student. In a large class, give the rest three stock sentences each."""
        whole = [text for text in samples.prose_for(name) if DEMO_COPY not in text]
        stock = [sentence for text in whole for sentence in re.split(r"(?<=\.)\s", text)]
        for student, texts in enumerate(self.texts):
            if student < len(whole):
                texts[name] = whole[student]
            elif len(self.texts) > LARGE_CLASS:  # in a small class, stock sentences would be copies of one classmate's
                texts[name] = " ".join(self.rng.sample(stock, 3))

    def plant(self, count):
        """Make `count` students copy from as many others, and return a description of each copy by its pair."""
        free = set(range(len(self.texts)))  # the students who are in no pair yet
        planted = {}
        in_order = passages(self.assignment)
        prose = self.rng.sample(in_order, len(in_order))
        # A number stands for copied prose, with one word in so many changed.
        ways = ["wrong code", "comment", "wrong code", NEVER, "wrong code", 8, 4]
        for way in itertools.islice(itertools.cycle(self.rng.sample(ways, len(ways))), count):
            sources = [entry for entry in self.unusual if entry[0] in free]
            if way == "wrong code":
                source, name = self.rng.choice(sources)
            else:
                source = self.rng.choice(sorted(free))
            copier = self.rng.choice(sorted(free - {source}))
            free -= {source, copier}
            if way == "wrong code":
                how = self._copy_code(source, copier, name)
            elif way == "comment":
                how = self._copy_comment(source, copier, prose.pop())
            else:
                how = self._copy_prose(source, copier, prose.pop(), way)
            planted[frozenset(map(str, (source, copier)))] = how
        return planted

    def _copy_code(self, source, copier, name):
        """Give the copier the source's wrong answer to this exercise, renamed, and describe that copy."""
        self.texts[copier][name] = renamed(self.texts[source][name])
        self.wrong[copier].add(name)
        length = len(list(AS_CODE.tokens(self.texts[copier][name])))
        return f"wrong code, renamed, {'50 tokens or more' if length >= LONG_CODE else 'under 50 tokens'}"

    def _copy_comment(self, source, copier, passage):
        """Give both students nearly the same comment in one answer, and describe that copy."""
        name = self.rng.choice(list(self.assignment.handout.exercises))
        comment = " ".join(passage.split()[:24])
        self.texts[source][name] += f"\n# {comment}"
        self.texts[copier][name] += f"\n# {reworded(comment, 8)}"
        return "comment of 24 words, every 8th changed"

    def _copy_prose(self, source, copier, passage, every):
        """Give both students the passage as a written answer, with one word in `every` changed, and describe that."""
        name = self.rng.choice(list(self.assignment.handout.written_questions))
        self.texts[source][name], self.texts[copier][name] = passage, reworded(passage, every)
        return "prose, as it was" if every == NEVER else f"prose, every {every}th word changed"

    def works(self):
        """Return each student's texts, as the search for copies takes them."""
        return [
            SubmissionTexts(str(number), texts, frozenset(self.wrong[number]))
            for number, texts in enumerate(self.texts)
        ]


def measure(folders):
    """Search classes of each size for the planted copies, and print the hits, the false alarms and the time."""
    planted, hits = Counter(), Counter()
    false, classes, seconds = Counter(), Counter(), Counter()
    for assignment in Course.find(Path.cwd()).assignments:
        suites = suite.load(assignment)
        models = model_answers.read(assignment)
        answers = [answer for folder in folders for answer in labelled.read(folder, assignment.name)]
        answers = [answer for answer in answers if is_python(answer.source)]
        for size, repeats in CLASSES.items():
            for seed in range(repeats):
                made = Class(assignment, suites, answers, size, random.Random(seed))
                copies = made.plant(4 if size < LARGE_CLASS else 21)
                works = made.works()
                start = time.process_time()
                found = pairs.find(assignment.handout, models, works)
                false[size, "model answers"] += len(list(leaks.find(assignment.handout, models, works)))
                seconds[size] += time.process_time() - start
                classes[size] += 1
                planted.update(copies.values())
                for pair in found:
                    if how := copies.get(frozenset(work.submission for work in pair.works)):
                        hits[how] += 1
                    else:
                        false[size, max(pair.likenesses, key=lambda likeness: likeness.strength).kind.name] += 1
    for how in sorted(planted):
        print(f"{how}: {hits[how]} of {planted[how]} found")
    for size, count in classes.items():
        alarms = {kind: number for (of_size, kind), number in false.items() if of_size == size and number}
        print(f"{count} classes of {size}: false alarms {alarms or 0}, {seconds[size] / count:.2f} s of CPU each")


def is_python(source):
    try:
        return bool(ast.parse(source))
    except SyntaxError:
        return False


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", default=labelled.FOLDERS, metavar="FOLDER")
    measure(parser.parse_args().folders)
