"""Keeps a language's PO files in step with the English, and makes the translated hand-outs from them.

A *hand-out* is the students' copy of a lesson. Its visible examples, the *self-checks*, are in a file beside it. A
*template* has the English texts that one PO file should translate. Inside `with worded(wording)`, messages and
translated texts come out in that wording's language. docs/lessons.md has the rules, under "Languages".
"""

import copy
import json
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog

from olsgrade import PACKAGE
from olsgrade.authoring import kernel, segments
from olsgrade.authoring.handout import packing, selfcheck_file, set_up_cell, solution_file
from olsgrade.authoring.handout.student_version import PLACEHOLDERS
from olsgrade.authoring.translation import po_files, translatable_text
from olsgrade.common import files
from olsgrade.common.errors import UserError
from olsgrade.common.messages import ENGLISH, Wording, worded
from olsgrade.grading import languages
from olsgrade.grading.course import Assignment, Course
from olsgrade.grading.notebook import set_up
from olsgrade.grading.notebook.lesson import Lesson
from olsgrade.grading.notebook.questions import CHECK_PREFIX
from olsgrade.grading.suites import suite


def update(course: Course, language: str, chosen: list[Assignment]) -> Iterator[str]:
    """Start the language's PO files, or add what is new in the English. Yield how much is left to translate in each.

    There is one PO file for olsgrade's messages, one for the course's guide and fine print, and one for each chosen
    assignment that is written in English. An assignment that is written in this language needs none. One in a third
    language cannot be translated, and a sentence says so. A translation whose English has changed is marked as fuzzy.
    """
    if language == ENGLISH or not languages.is_code(language):
        raise UserError(f"{language!r} is not the code of another language. Write it like de, or like pt_BR.")
    for assignment in chosen:
        is_in_third_language = assignment.handout.language not in (ENGLISH, language)
        if is_in_third_language:
            yield f"{_why_not_translatable(assignment)} It is left out."
    in_english = [assignment for assignment in chosen if assignment.handout.language == ENGLISH]
    for assignment in in_english:
        _start_po_file(assignment, language)
    if in_english:
        course.start_teaching(language)  # from now on, its translations are kept up to date
    # A PO file that comes with olsgrade may be changed only in olsgrade's own checkout.
    is_own_checkout = course.root == PACKAGE.parent.parent  # there, the package is src/olsgrade
    for path, template in _templates(course, language, in_english).items():
        comes_with_olsgrade = path.is_relative_to(PACKAGE)
        if is_own_checkout or not comes_with_olsgrade:
            yield po_files.update(path, template, language)


def _start_po_file(assignment: Assignment, language: str) -> None:
    """Give the assignment an empty PO file, unless it has one. From then on, the assignment counts as translated."""
    if not assignment.is_own_format:
        raise UserError(f"{assignment.name} is an nbgrader assignment, which cannot be translated. Name the others.")
    path = languages.file_of(assignment.course, language, assignment.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()


def release(course: Course, language: str, names: list[str]) -> list[str]:
    """Write the guide, and the hand-outs of those named assignments that are translated, in this language.

    The guide is the students' README. Return sentences on what the PO files lack or translate wrongly. If there are any
    such faults, neither the guide nor a hand-out is written.
    """
    translated = translatable_text.translated_assignments(course, language)
    chosen = [assignment for assignment in translated if assignment.name in names]
    templates = _templates(course, language, chosen)
    for path, template in templates.items():
        po_files.renumber(path, template, language)  # if "Exercise 8" is now "Exercise 7", its translation follows
    if faults := _faults_in_po_files(templates, language):
        return faults
    for assignment in chosen:
        path = assignment.handout_path_in(language)
        handout = _translated_handout(assignment, language)
        if path.is_file() and path.read_bytes() != handout:
            assignment.remember_released(language)  # notes the old hand-out's cells, as students may still hand it in
        files.write(path, handout)
        files_beside = assignment.data_files | _translated_self_checks(assignment, language)  # the contents, by name
        for name, content in files_beside.items():
            files.write(path.parent / name, content)
    # The guide lists every translated assignment, and not only those in `names`.
    files.write(_guide_path(course, language), guide(course, language, translated))
    return []


def require_translation(assignment: Assignment, language: str) -> None:
    """Raise `UserError` unless the assignment has a translation into this language."""
    course = assignment.course
    if assignment.handout.language != ENGLISH:
        raise UserError(f"{_why_not_translatable(assignment)} Leave out --language.")
    if language not in course.languages:
        raise UserError(f"There is no language {language!r}. Choose from: {', '.join([ENGLISH, *course.languages])}.")
    if not languages.file_of(course, language, assignment.name).is_file():
        raise UserError(
            f"{assignment.name} has no translation into {language}. Start one with `olsgrade translate {language}`."
        )


def missing_words(assignment: Assignment) -> Iterator[str]:
    """Yield a sentence if some of olsgrade's messages are not translated into the language of the lesson."""
    course = assignment.course
    language = assignment.handout.language
    if language == ENGLISH:
        return
    # A message's key, such as "check.title", is the context of its PO entry. The entry without an id is the header.
    needed_keys = {entry.context for entry in translatable_text.olsgrade_messages() if entry.id}
    translated_keys = languages.wording(course, language).entries.keys()  # without fuzzy or incomplete translations
    if missing := needed_keys - translated_keys:
        yield (
            f"{assignment.name} is written in {language}, but its students would read {len(missing)} of olsgrade's "
            f"messages in English. Run `olsgrade translate {language} {assignment.name}`, fill in "
            f"{languages.our_file(course, language)}, and release again."
        )


def guide(course: Course, language: str, chosen: list[Assignment]) -> bytes:
    """Return the students' guide in this language, with only the chosen assignments in its table."""
    english = packing.guide(course, chosen, only_chosen=True).decode()
    if language == ENGLISH:
        return english.encode()
    with worded(languages.wording(course, language)):
        return segments.with_translations(english, segments.in_markdown(english)).encode()


def problems(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Yield what is wrong with the assignment's translation into each language that the course teaches.

    A translation must be complete and released, and its notebook must run both blank and with the answers.
    """
    course = assignment.course
    for language in course.taught:
        translated = translatable_text.translated_assignments(course, language)
        if assignment not in translated:
            continue
        if faults := _faults_in_po_files(_templates(course, language, [assignment]), language):
            yield from faults
            continue
        yield from _problems_in_handout(assignment, solution, language)
        guide_path = _guide_path(course, language)
        if not guide_path.is_file() or packing.text_of(guide_path).encode() != guide(course, language, translated):
            yield f"{guide_path} is out of date. Run `olsgrade release`."


def _problems_in_handout(assignment: Assignment, solution: Lesson, language: str) -> list[str]:
    """Return sentences on what is wrong with the translated hand-out.

    If the notebook or its self-checks are out of date, one sentence says so. Otherwise the notebook is run, and there
    is a sentence for each cell that fails.
    """
    path = assignment.handout_path_in(language)
    # Each released file is compared with what a release would write now.
    if not path.is_file() or json.loads(path.read_bytes()) != json.loads(_translated_handout(assignment, language)):
        return [f"{path} is out of date. Run `olsgrade release`."]
    if selfcheck_file.released(assignment, language) != _translated_self_checks(assignment, language):
        return [f"{assignment.self_checks_in(language)} is out of date. Run `olsgrade release`."]
    with worded(_wording(assignment, language)):  # a failed self-check is recognised by its translated words
        failures = list(_failures_when_run(assignment, solution, language))
    return [f"{path} fails when it is run. {failure}" for failure in failures]


def _translated_handout(assignment: Assignment, language: str) -> bytes:
    """Return the English hand-out with the text of each cell translated. Its cells and its code stay the same."""
    lesson = assignment.handout
    solution = solution_file.read(assignment)
    notebook = solution_file.as_notebook(lesson.notebook)
    with worded(_wording(assignment, language)):
        for english, cell in zip(lesson.cells, notebook.cells, strict=True):
            pieces_to_translate = translatable_text.cell_segments(english, lesson)  # such as paragraphs and comments
            cell.source = segments.with_translations(english.source, pieces_to_translate)
            # In `lesson.cells`, the code that loads the self-checks is cut down to its first line, the comment `BEGIN`.
            # Put the whole code back, now with translated messages.
            if set_up.BEGIN in english.source:
                cell.source = cell.source.replace(set_up.BEGIN, set_up_cell.loader(solution))
            set_up_cell.update_checksum(cell)
    return solution_file.encoded(notebook)


def _translated_self_checks(assignment: Assignment, language: str) -> dict[str, bytes]:
    """Make the file of self-checks in this language. Return `{its name: its content}`, or `{}` if there is none."""
    with worded(_wording(assignment, language)):
        return selfcheck_file.generated(assignment, solution_file.read(assignment))


def _guide_path(course: Course, language: str) -> Path:
    return course.handed_out_in(language) / course.guide.name


def _failures_when_run(assignment: Assignment, solution: Lesson, language: str) -> Iterator[str]:
    """Run the translated hand-out, first blank and then with the solution's answers, and yield each cell that fails.

    Both runs share one kernel: a second copy of all the cells, with the answers in it, is added to the end of the blank
    notebook. In the blank half, a failure of an exercise or of its self-check is expected, and is not reported.
    """
    notebook = solution_file.as_notebook(json.loads(assignment.handout_path_in(language).read_bytes()))
    # The cells' nbgrader IDs are read from the English hand-out, which has the same cells in the same order.
    tags = [cell.tag for cell in assignment.handout.cells]
    blank_cells = notebook.cells
    answered_cells = copy.deepcopy(blank_cells)
    for tag, cell in zip(tags, answered_cells, strict=True):
        cell.id = f"{cell.id[:60]}-2"  # an id must be unique, and has at most 64 characters
        if tag in solution.exercises:
            cell.source = solution.by_tag[tag].source
    notebook.cells = blank_cells + answered_cells
    files_beside = assignment.data_files | selfcheck_file.released(assignment, language)
    try:
        kernel.run(notebook, files_beside)  # this leaves the outputs in the cells of both lists
    except kernel.RunStopped as stop:
        yield str(stop)
        return
    for tag, blank, answered in zip(tags, blank_cells, answered_cells, strict=True):
        is_exercise_or_its_check = tag.removeprefix(CHECK_PREFIX) in solution.exercises
        fault_when_blank = "" if is_exercise_or_its_check else kernel.fault(blank)
        if fault := kernel.fault(answered) or fault_when_blank:
            yield f"Cell {tag}: {fault}"


def _wording(assignment: Assignment, language: str) -> Wording:
    """Return the translations of olsgrade's messages and of the assignment's texts.

    A `Wording` has two dicts: `entries` maps a message's key to its translation, and `texts` maps an English text to
    its translation. A placeholder such as "YOUR CODE HERE" is a message, but a hand-out's cells are translated through
    `texts`. So the placeholders are added to `texts`.
    """
    wording = languages.wording(assignment.course, language, assignment.name)
    english = list(map(str, PLACEHOLDERS))
    with worded(wording):
        translated = list(map(str, PLACEHOLDERS))  # the same line as above, but a message now prints in this language
    placeholders = dict(zip(english, translated, strict=True))
    return Wording(wording.entries, wording.texts | placeholders, wording.plural)


def _faults_in_po_files(templates: dict[Path, Catalog], language: str) -> list[str]:
    """Return sentences on what these PO files lack or translate wrongly. `templates` is by the files' paths."""
    return [fault for path, template in templates.items() for fault in po_files.faults(path, template, language)]


def _templates(course: Course, language: str, chosen: list[Assignment]) -> dict[Path, Catalog]:
    """Return the template of each PO file by its path: olsgrade's, the course's, and each chosen assignment's."""
    templates = {
        languages.our_file(course, language): translatable_text.olsgrade_messages(),
        languages.file_of(course, language, languages.SHARED): translatable_text.course_texts(course, language),
    }
    for assignment in chosen:
        path = languages.file_of(course, language, assignment.name)
        solution = solution_file.read(assignment)
        templates[path] = translatable_text.assignment_texts(assignment, solution, suite.load(assignment))
    return templates


def _why_not_translatable(assignment: Assignment) -> str:
    return f"{assignment.name} is written in {assignment.handout.language}, and only English can be translated."
