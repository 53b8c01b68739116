"""Keeps a language's files in step with the English, and makes its hand-outs from them."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from nbgrader.utils import compute_checksum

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
    """Start the files, or add what is new in the English. A translation whose English changed becomes fuzzy.

    A lesson that is written in this language needs only olsgrade's words and the course's.
    """
    if language == ENGLISH or not languages.is_code(language):
        raise UserError(f"{language!r} is not the code of another language. Write it like de, or like pt_BR.")
    in_english = [assignment for assignment in chosen if assignment.lesson.language == ENGLISH]
    for assignment in chosen:
        if assignment.lesson.language not in (ENGLISH, language):
            yield f"{_not_translatable(assignment)} It is left out."
    for assignment in in_english:
        if not assignment.is_own_format:
            raise UserError(
                f"{assignment.name} is an nbgrader assignment, which cannot be translated. Name the others."
            )
        languages.file_of(course, language, assignment.name).parent.mkdir(parents=True, exist_ok=True)
        languages.file_of(course, language, assignment.name).touch()
    if in_english:
        course.start_teaching(language)
    for path, template in _templates(course, language, in_english).items():
        is_of_the_package = path.is_relative_to(PACKAGE)  # which is ours to change only in olsgrade's own checkout
        if not is_of_the_package or PACKAGE.parent.parent == course.root:
            yield po_files.update(path, template, language)


def release(course: Course, language: str, names: list[str]) -> list[str]:
    """Writes the translated hand-outs, or says why it cannot. Those that were there then stay."""
    chosen = [each for each in translatable_text.translated(course, language) if each.name in names]
    templates = _templates(course, language, chosen)
    for path, template in templates.items():
        po_files.renumber(path, template, language)
    if faults := _faults(templates, language):
        return faults
    for assignment in chosen:
        path, content = assignment.released_in(language), translated_handout(assignment, language)
        if path.is_file() and path.read_bytes() != content:
            assignment.remember_released(language)
        files.write(path, content)
        for name, data in (assignment.data | _translated_self_checks(assignment, language)).items():
            files.write(path.parent / name, data)
    files.write(*_whole_guide(course, language))
    return []


def require_translation(assignment: Assignment, language: str) -> None:
    """Raise `UserError` unless the assignment has a translation into this language."""
    course = assignment.course
    if assignment.lesson.language != ENGLISH:
        raise UserError(f"{_not_translatable(assignment)} Leave out --language.")
    if language not in course.languages:
        raise UserError(f"There is no language {language!r}. Choose from: {', '.join([ENGLISH, *course.languages])}.")
    if not languages.file_of(course, language, assignment.name).is_file():
        raise UserError(
            f"{assignment.name} has no translation into {language}. Start one with `olsgrade translate {language}`."
        )


def missing_words(assignment: Assignment) -> Iterator[str]:
    """Yield a sentence if some of olsgrade's messages are not there in the language that the lesson is written in."""
    course, language = assignment.course, assignment.lesson.language
    if language == ENGLISH:
        return
    keys = {entry.context for entry in translatable_text.olsgrade_messages() if entry.id}
    if missing := keys - languages.wording(course, language).entries.keys():
        yield (
            f"{assignment.name} is written in {language}, but its students would read {len(missing)} of olsgrade's "
            f"messages in English. Run `olsgrade translate {language} {assignment.name}`, fill in "
            f"{languages.our_file(course, language)}, and release again."
        )


def guide(course: Course, language: str, chosen: list[Assignment]) -> bytes:
    english = packing.guide(course, chosen, alone=True).decode()
    if language == ENGLISH:
        return english.encode()
    with worded(languages.wording(course, language)):
        return segments.in_another_language(english, segments.in_markdown(english)).encode()


def translated_handout(assignment: Assignment, language: str) -> bytes:
    """The English hand-out, with other words in the same cells."""
    lesson, solution, wording = assignment.lesson, solution_file.read(assignment), _wording(assignment, language)
    content = copy.deepcopy(lesson.notebook)
    found = [translatable_text.cell_segments(cell, lesson) for cell in lesson.cells]
    with worded(wording):
        for cell, raw, in_cell in zip(lesson.cells, content["cells"], found, strict=True):
            raw["source"] = segments.in_another_language(cell.source, in_cell)
            if set_up.BEGIN in cell.source:
                raw["source"] = raw["source"].replace(set_up.BEGIN, set_up_cell.loader(solution))
    notebook = solution_file.as_notebook(content)
    for each in (each for each in notebook.cells if "checksum" in each.metadata.get("nbgrader", {})):
        each.metadata.nbgrader.checksum = compute_checksum(each)
    return solution_file.encoded(notebook)


def problems(assignment: Assignment, solution: Lesson) -> Iterator[str]:
    """Each translation that is taught must be whole and released, and must run both blank and with the answers."""
    course = assignment.course
    for language in (each for each in course.taught if assignment in translatable_text.translated(course, each)):
        path = assignment.released_in(language)
        if faults := _faults(_templates(course, language, [assignment]), language):
            yield from faults
        elif not path.is_file() or json.loads(path.read_bytes()) != json.loads(
            translated_handout(assignment, language)
        ):
            yield f"{path} is out of date. Run `olsgrade release`."
        elif selfcheck_file.released(assignment, language) != _translated_self_checks(assignment, language):
            yield f"{assignment.self_checks_in(language)} is out of date. Run `olsgrade release`."
        else:
            with worded(_wording(assignment, language)):
                failures = list(_failures(assignment, solution, language))
            yield from (f"{path} fails when it is run. {failure}" for failure in failures)
        released, text = _whole_guide(course, language)
        if not faults and (not released.is_file() or packing.text_of(released).encode() != text):
            yield f"{released} is out of date. Run `olsgrade release`."


def _translated_self_checks(assignment: Assignment, language: str) -> dict[str, bytes]:
    with worded(_wording(assignment, language)):
        return selfcheck_file.generated(assignment, solution_file.read(assignment))


def _whole_guide(course: Course, language: str) -> tuple[Path, bytes]:
    path = course.handed_out_in(language) / course.guide.name
    return path, guide(course, language, translatable_text.translated(course, language))


def _failures(assignment: Assignment, solution: Lesson, language: str) -> Iterator[str]:
    """In one kernel: the blank notebook, and then the same with the solution's answers."""
    blank = solution_file.as_notebook(json.loads(assignment.released_in(language).read_bytes()))
    answered, tags = copy.deepcopy(blank.cells), [cell.tag for cell in assignment.lesson.cells]
    for tag, cell in zip(tags, answered, strict=True):
        cell.source = solution.by_tag[tag].source if tag in solution.exercises else cell.source
        cell.id = f"{cell.id[:60]}-2"
    blank.cells += answered
    try:
        kernel.run(blank, assignment.data | selfcheck_file.released(assignment, language))
    except kernel.RunStopped as stop:
        yield str(stop)
        return
    for tag, first, second in zip(tags, blank.cells, answered, strict=False):
        may_fail_blank = tag.removeprefix(CHECK_PREFIX) in solution.exercises
        if fault := kernel.fault(second) or ("" if may_fail_blank else kernel.fault(first)):
            yield f"Cell {tag}: {fault}"


def _wording(assignment: Assignment, language: str) -> Wording:
    """nbgrader's placeholders are among our own words."""
    wording = languages.wording(assignment.course, language, assignment.name)
    english = list(map(str, PLACEHOLDERS))
    with worded(wording):
        placeholders = dict(zip(english, map(str, PLACEHOLDERS), strict=True))
    return Wording(wording.entries, wording.texts | placeholders, wording.plural)


def _faults(templates: dict[Path, Catalog], language: str) -> list[str]:
    return [fault for path, template in templates.items() for fault in po_files.faults(path, template, language)]


def _templates(course: Course, language: str, chosen: list[Assignment]) -> dict[Path, Catalog]:
    found = {
        languages.our_file(course, language): translatable_text.olsgrade_messages(),
        languages.file_of(course, language, languages.SHARED): translatable_text.course_texts(course, language),
    }
    for each in chosen:
        path = languages.file_of(course, language, each.name)
        found[path] = translatable_text.assignment_texts(each, solution_file.read(each), suite.load(each))
    return found


def _not_translatable(assignment: Assignment) -> str:
    return f"{assignment.name} is written in {assignment.lesson.language}, and only English can be translated."
