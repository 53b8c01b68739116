"""Finds the answers to the written questions, which a person marks, whole and with their pictures.

Students do not always write in the answer cell, so an answer is all that they added under the question. A question has
the tag of its answer cell as its name. A *task* is nbgrader's kind of question that has no answer cell. A cell's
*counterpart* is the lesson's cell that it came from, or None if the student added it. `lesson.cell_with_same_text`
finds a cell only if its text is as it was handed out. `docs/grading.md` has the rule, under "Which code runs".
"""

import ast
import contextlib
import difflib
import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from olsgrade.common.messages import Message
from olsgrade.grading.notebook import outputs, pictures, statements
from olsgrade.grading.notebook.cells import Cell
from olsgrade.grading.notebook.lesson import Lesson

# One link around one picture, such as the "Open in Colab" that an editor adds to a notebook.
BADGE = re.compile(r"\s*(<a\b(?:(?!</a>).)*<img\b(?:(?!</a>).)*</a>|\[!\[[^\n]*\)\]\([^\n]*\))\s*", re.DOTALL)
PROSE_MAGIC = re.compile(r"\s*%%(markdown|latex|html)\b.*\n", re.IGNORECASE)  # makes a code cell show text
LOADS_PHOTO = re.compile(r"\b(Image|imread)\b")  # the cell's picture is then a file's, and no plot of the student's
LOOKS_LIKE_CODE = re.compile(r"(?m)^\s*(def |[%!])|[=(].*[%(]")  # as `def f`, `%time`, `!pip` and `b = fit(` do

# Prose has a few words. Some scripts put no spaces between words, so a few letters outside ASCII will also do.
WORD = re.compile(r"[^\W\d_]{2,}")  # two letters or more
NON_ASCII_LETTER = re.compile(r"[^\W\x00-\x7f]")
MIN_WORDS = 3
MIN_NON_ASCII_LETTERS = 6


@dataclass
class WrittenAnswer:
    """What a marker sees as the answer to one question."""

    text: str  # in Markdown
    pictures: dict[str, str] = field(default_factory=dict)  # `data:` addresses, by what the text calls them
    elsewhere: bool = False  # nothing was added under the question, so the text is from other places in the notebook


def answers(lesson: Lesson, cells: list[Cell], handed_in: Mapping[str, bytes]) -> dict[str, WrittenAnswer]:
    """Return the answer to each written question, by name. `handed_in` has the files that came with the notebook.

    An answer is all that the student added under the question. If they added nothing there, it is instead:

    - for a task, all the text that they added anywhere, and their code;
    - for a question whose cells they deleted, all the text that they added anywhere;
    - for any other question, the added text that stands under no question, or that names this one.
    """
    all_pictures: dict[str, str] = {}
    placed_cells = list(by_question(lesson, cells))
    questions_present = {question for question, _ in placed_cells}
    additions = []  # (question, text) for each text that the student added. The question is "" if it is under none
    for question, cell in placed_cells:
        if markdown := _added_markdown(lesson, question, cell):
            text = pictures.move_out_of(markdown, cell, all_pictures)  # which adds its pictures to `all_pictures`
            additions.append((question, text))

    found = {}
    for tag in lesson.written_questions:
        in_place = [text for question, text in additions if question == tag]
        if in_place:
            texts = in_place
        elif lesson.is_task(tag):
            texts = [text for _, text in additions] + _code_for_task(lesson, tag, cells)
        elif tag not in questions_present:  # the student deleted the question's cells
            texts = [text for _, text in additions]
        else:
            texts = [text for question, text in additions if not question or _names_question(text, lesson.title(tag))]
        answer = "\n\n".join(dict.fromkeys(texts))  # a text that was pasted twice is shown once
        its_pictures = {name: address for name, address in all_pictures.items() if name in answer}
        its_pictures |= pictures.files_named_in(answer, handed_in)
        found[tag] = WrittenAnswer(answer, its_pictures, elsewhere=bool(answer) and not in_place)
    return found


def by_question(lesson: Lesson, cells: list[Cell]) -> Iterator[tuple[str, Cell]]:
    """Yield (question, cell) for each cell, with the name of the written question that it stands under, or else "".

    A question starts at the cell that asks it, or at its answer cell. It goes on over the cells that the student added,
    and ends before any other cell of the lesson. In an nbgrader assignment, what a student put at the very top of a
    notebook is taken for a header, and is left out.
    """
    # A prompt is the cell that asks a question.
    question_by_prompt = {lesson.prompt(tag).tag: tag for tag in lesson.written_questions}
    question = ""
    notebook = ""
    for cell in cells:
        counterpart = lesson.counterpart(cell)
        starts_next_notebook = cell.notebook_name != notebook  # only an nbgrader assignment's cells have such a name
        if starts_next_notebook:
            if not counterpart:  # a header: skip every cell until the first that comes from the lesson
                continue
            notebook = cell.notebook_name
            question = ""
        if cell.tag in lesson.written_questions:  # an answer cell, wherever it was moved
            question = cell.tag
        elif counterpart and counterpart.tag not in lesson.written_questions:  # a cell of the lesson that is no answer
            # Such a cell ends the question. If the cell is a prompt, it starts the next question.
            question = question_by_prompt.get(counterpart.tag, "")
        yield question, cell


def _code_for_task(lesson: Lesson, task: str, cells: list[Cell]) -> list[str]:
    """Return the student's code cells in the notebook of a task, as Markdown.

    If there are none, return a sentence that says so. The answer is then never empty, so a task always awaits a marker.
    """
    notebook = lesson.by_tag[task].notebook_name
    own_code = (
        cell
        for cell in cells
        if cell.notebook_name == notebook and cell.kind == "code" and not lesson.cell_with_same_text(cell)
    )
    return [outputs.fenced(cell.source, "python") for cell in own_code] or [str(Message("test.task"))]


def _added_markdown(lesson: Lesson, question: str, cell: Cell) -> str:
    """Return what the student added in a cell as Markdown, or "" if it can be no part of a written answer.

    `question` is the one that the cell stands under, or "". Code comes with its outputs. Code that is under no question
    only counts if it has prose in it.
    """
    text = _added_text(lesson, cell)
    is_editors_badge = not question and BADGE.fullmatch(cell.source)  # such as "Open in Colab"
    if not text.strip() or is_editors_badge:
        return ""
    if cell.kind != "code":
        return text
    if magic := PROSE_MAGIC.match(text):  # a first line such as `%%markdown`, which is dropped
        return text[magic.end() :]
    if not question and not _has_prose(lesson, cell):
        return ""
    was_text_cell = cell.tag in lesson.written_questions and lesson.by_tag[cell.tag].kind != "code"
    if was_text_cell and not cell.outputs:  # the student changed the cell's type, but what they wrote is still prose
        return text
    return "\n\n".join([outputs.fenced(text, "python"), *outputs.as_markdown(cell)])


def _added_text(lesson: Lesson, cell: Cell) -> str:
    """Return the text that a student added in a cell.

    A new cell or a changed answer cell counts whole. In any other cell, only the new or changed lines count.
    """
    if lesson.cell_with_same_text(cell):
        return ""
    counterpart = lesson.counterpart(cell)
    if counterpart is None:  # a new cell
        return cell.source.strip("\n")
    # `lesson.questions` has the tags of the answer cells. It also has those of the tasks, which only ask a question.
    is_answer_cell = counterpart.tag in lesson.questions and not lesson.is_task(counterpart.tag)
    if is_answer_cell:
        return cell.source.strip("\n")
    lines = cell.source.split("\n")
    comparison = difflib.SequenceMatcher(None, counterpart.source.split("\n"), lines)
    new_lines = []
    for change, _, _, start, end in comparison.get_opcodes():  # `start` and `end` are in the student's lines
        if change != "equal":
            new_lines += lines[start:end]
    return "\n".join(new_lines).strip("\n")


def _names_question(text: str, title: str) -> bool:
    """Tell whether a text names the question with this title.

    For "Question B: fifty equal orders", it does if it says "Question B", or if a line starts like "B:" or "(b)".
    """
    label = title.partition(":")[0].strip()  # "Question B"
    letter = label.rpartition(" ")[2]  # "B"
    label_anywhere = rf"\b{re.escape(label)}\b"
    # This is any punctuation, at most one word, the letter, and then `:`, `.`, `)` or the line's end: "**Answer B**:".
    letter_at_line_start = rf"^\W*(\w+ )?{re.escape(letter)}\b[*_]*([:.)]|\s*$)"
    return re.search(f"{label_anywhere}|{letter_at_line_start}", text, re.IGNORECASE | re.MULTILINE) is not None


def _has_prose(lesson: Lesson, cell: Cell) -> bool:
    """Tell whether a code cell may hold a written answer.

    The signs are an output that is formatted text or a photo, or a comment or string in which the student wrote
    several words. Inside a function, comments and strings usually just explain the code. So there they count only if
    they contain the first word of a question's title, such as "question" from "Question B".
    """
    shows_photo = cell.outputs and LOADS_PHOTO.search(cell.source)
    if outputs.has_prose(cell) or shows_photo:
        return True
    words_of_titles = [lesson.title(tag).casefold().split() for tag in lesson.written_questions]
    first_words_of_titles = [words[0] for words in words_of_titles if words]
    handed_out = [blank.cell.source for blank in lesson.blank_answers.values()]  # the exercises' cells, before any work
    if counterpart := lesson.counterpart(cell):
        handed_out.append(counterpart.source)
    for text, is_in_function in _comments_and_strings(cell.source):
        was_handed_out = any(text.strip() in source for source in handed_out)
        names_a_question = any(word in text.casefold() for word in first_words_of_titles)
        only_explains_code = is_in_function and not names_a_question
        if _is_prose(text) and not was_handed_out and not only_explains_code:
            return True
    return False


def _is_prose(text: str) -> bool:
    """Tell whether a comment or a string has several words, and is not code that was commented out."""
    is_wordy = len(WORD.findall(text)) >= MIN_WORDS or len(NON_ASCII_LETTER.findall(text)) >= MIN_NON_ASCII_LETTERS
    # Prose can be valid Python: "this is wrong" is a comparison, and a Chinese sentence may be one long name. So valid
    # Python is only taken for code if it is all ASCII, and has a `(`, a `[` or a `=`.
    is_code = text.isascii() and re.search(r"[(=\[]", text) and statements.is_python(text.strip())
    return is_wordy and not is_code


def _comments_and_strings(source: str) -> Iterator[tuple[str, bool]]:
    """Yield each comment and string in a code cell, with whether it is inside a function.

    A cell that is not Python, and does not look like an attempt at it, is also yielded whole.
    """
    if not statements.is_python(source) and not LOOKS_LIKE_CODE.search(source):
        yield source, False  # it is inside no function

    code = statements.parse(Cell(number=0, kind="code", source=source, tag=""))
    nodes = [node for statement in code.statements for node in statement.walk()]
    function_lines: set[int] = set()
    for node in nodes:
        if isinstance(node, ast.FunctionDef):
            function_lines.update(range(node.lineno, (node.end_lineno or 0) + 1))
    # Parsing turns a magic like `%pip install x` into a call with strings, so a cell with magics yields no strings.
    if not code.has_magics:
        for node in nodes:
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value, node.lineno in function_lines

    with contextlib.suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(source).readline):
            if token.type == tokenize.COMMENT:
                # `function_lines` misses a comment below a function's last statement, so any indented one counts too.
                is_indented = token.line[0].isspace()
                line_number, _ = token.start
                yield token.string.lstrip("#"), is_indented or line_number in function_lines
