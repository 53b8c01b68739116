"""One class that hands in both editions, and a language that an author starts."""

import json
import re
import string
import zipfile
from pathlib import Path

import pytest
from babel.messages import Catalog, pofile
from editing import edit, edit_cells
from helpers import CLOSED_FORM, ROOT, SOLUTION, WRITTEN, columns, confined, finals, notebook, olsgrade, save
from marking_helpers import make, ticking

from olsgrade.authoring import samples, segments
from olsgrade.authoring.handout import mistake_signatures, selfcheck_bundle, solution_file
from olsgrade.authoring.translation import po_files, translatable_text, translating
from olsgrade.common.messages import FOR_STUDENTS, Message, Wording, catalogue, entries_in, message, worded
from olsgrade.grading import languages
from olsgrade.grading.course import Course
from olsgrade.grading.notebook import set_up
from olsgrade.grading.notebook.cells import Cell
from olsgrade.results.storage import opening
from olsgrade.routes.gradescope import run as gradescope
from olsgrade.teaching.reports import lms_feedback, score_reasons

pytestmark = confined
SELF_CHECKS_SAY = set(re.findall(r'"([\w.-]+)"', selfcheck_bundle.joined("selfcheck_plot selfcheck_null")))
DUTCH = CLOSED_FORM.lesson_in("nl")
ENGLISH_WORDS = re.compile(r"\b(the|your|and|with|that|this|points|right|answer|its|from)\b", re.IGNORECASE)
WRONG = {
    "gram": "def gram(X):\n    return X @ X.T",
    "sse": "def sse(X, y, b):\n    return np.sum((y + X @ b) ** 2)",
    "moment_vector": "def moment_vector(X, y):\n    print(X.T @ y)",
    "fit_ols": "def fit_ols(X, y):\n    return np.linalg.lstsq(X, y)[0]",
    "plot_fit": "def plot_fit(x, y, b, b_true):\n    plt.figure()\n    plt.plot(x, y)\n    return plt.gca()",
    "inverse_2x2": "def inverse_2x2(A):\n    return A[",
}


def in_dutch(tags=True, **answers):
    """Each answer keeps its Dutch docstring."""
    own = {name: DUTCH.by_tag[name].source.partition("    # JOUW")[0] for name in DUTCH.exercises}
    own = {name: head + SOLUTION[name].rpartition('"""\n')[2] for name, head in own.items()}
    content = samples.filled(DUTCH, own | answers)
    for cell in content["cells"] if not tags else ():
        del cell["id"], cell["metadata"]
    return json.dumps(content).encode()


def text_of(html):
    return re.sub(r"<[^>]*>", " ", re.sub(r"(?s)<(style|pre|code)\b.*?</\1>", " ", html))


def test_both_editions_get_the_same_marks_and_each_its_own_language(here):
    save("in/en.ipynb", notebook(**WRONG))
    save("in/nl.ipynb", in_dutch(**WRONG, **{WRITTEN[0]: "Daarom."}))
    save("in/bare.ipynb", in_dutch(tags=False))
    save("in/twin.ipynb", in_dutch())
    save("in/blank.ipynb", CLOSED_FORM.handout_path_in("nl").read_bytes())
    save("in/leeg.ipynb", b"")
    olsgrade("grade", "closed-form", "in", "--out", "out")
    marks = columns("out", *DUTCH.exercises)
    assert marks["en"] == marks["nl"] != marks["bare"] == marks["twin"]
    assert finals()["bare"].total_before_penalty == 28
    assert [columns("out", *WRITTEN, "status")[who] for who in ("bare", "blank")] == [("0", "0", "ok")] * 2

    make(ticking("nl", 1))
    pages = {who: Path(f"out/feedback/{who}.html").read_text("utf-8") for who in marks}
    assert ENGLISH_WORDS.search(text_of(pages.pop("en")))
    assert {who: ENGLISH_WORDS.findall(text_of(page)) for who, page in pages.items()} == {who: [] for who in pages}
    with opening.reading(Path("out")) as folder:
        assert ENGLISH_WORDS.findall(lms_feedback.in_brief(folder, finals()["nl"])) == []
    report = Path("out/index.html").read_text("utf-8")
    assert "This is XXᵀ" in report and "bare</a> and" not in report


def test_gradescope_and_the_quiz_speak_dutch(grade, warm, tmp_path):
    findings = grade(in_dutch(**WRONG))
    with worded(languages.wording(Course(ROOT), findings.language, "closed-form")):
        report = gradescope.report(findings, "none", "visible")
    said = " ".join([report["output"], *(test["output"] for test in report["tests"])])
    assert "XXᵀ" in said and ENGLISH_WORDS.findall(said) == []

    olsgrade("grade", "closed-form", save(tmp_path / "s1.ipynb", in_dutch()), "--out", tmp_path / "out")
    olsgrade("quiz", tmp_path / "out")
    assert ENGLISH_WORDS.findall(text_of((tmp_path / "out/quiz/sheets.html").read_text("utf-8"))) == []


@pytest.mark.parametrize("assignment", Course(ROOT).assignments, ids=lambda assignment: assignment.name)
def test_a_dutch_hand_out_has_the_same_cells_and_no_english(assignment):
    english, dutch = assignment.handout, assignment.lesson_in("nl")
    assert dutch is not english and [cell.tag for cell in dutch.cells] == [cell.tag for cell in english.cells]
    read = (segments.in_code if cell.kind == "code" else segments.in_markdown for cell in dutch.cells)
    texts = [segment.text for cell, find in zip(dutch.cells, read, strict=True) for segment in find(cell.source)]
    prose = (
        segments.FIELD.sub("", segments.CODE.sub("", text))
        for text in texts
        if not re.search("self-checks|Longley .1967", text)
    )
    assert [text for text in prose if ENGLISH_WORDS.search(segments.FORMULA.sub("", text))] == []
    with worded(languages.wording(assignment.course, "nl")):
        assert all(str(line) in dutch.by_tag["fine_print"].source for line in score_reasons.RULE)


def sample_fields(key, count):
    """Return a value of a fitting type for each field of the message."""
    entries = catalogue()
    texts = str([entries[key], entries.get(f"{key}.more", "")])
    by_format = {"": "x", "and": ("a", "b", "c"), "sentences": ("A.", "B."), "semicolons": ("a", "b")}
    fields = {name: by_format.get(form, 2) for _, name, form, _ in string.Formatter().parse(texts) if name}
    return fields | ({"count": count} if "count" in fields else {})


@pytest.mark.parametrize("language", ["en", "nl"])
def test_every_message_for_students_comes_out_as_plain_text(language):
    with worded(languages.wording(Course(ROOT), language)):
        for key in entries_in(FOR_STUDENTS):
            for count in (1, 2):
                fields = sample_fields(key, count)
                text = str(Message(key, fields))
                assert text != key and not re.search(r"[{}]|\('", text), key
                if key in SELF_CHECKS_SAY:  # which fill in the text themselves
                    assert Message(key).template.format(**fields) == text


def test_a_list_has_one_and():
    with worded(languages.wording(Course(ROOT), "nl")):
        assert "jouw a, b en c," in str(message("said.follow-through", names=["a", "b", "c"]))


def test_the_zip_is_dutch_throughout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    olsgrade("release", "remedies", "--language", "nl", "--zip", "week.zip")
    with zipfile.ZipFile("week.zip") as archive:
        guide, lesson, self_checks = map(archive.read, archive.namelist())
    assert b"JOUW CODE HIER" in guide and b"closed-form.ipynb" not in guide
    assert lesson == Course(ROOT).assignment("remedies").handout_path_in("nl").read_bytes()
    assert b"zelftest geslaagd" in self_checks
    assert "Choose from: en, nl" in olsgrade("release", "--language", "xx", "--zip", "week.zip", code=1)


def problems(course):
    assignment = course.assignment("closed-form")
    return " ".join(translating.problems(assignment, solution_file.read(assignment)))


def test_a_translation_that_falls_behind_troubles_only_those_who_teach_it(course):
    edit("solutions/closed-form/closed-form.ipynb", "Always look at a fit", "Always plot a fit")
    olsgrade("release", "closed-form")
    assert problems(course) == ""
    assert "its English has changed" in olsgrade("release", "closed-form", "--language", "nl", "--zip", "a.zip", code=1)
    assert "its English has changed" in problems(course) and not Path("a.zip").exists()
    assert "closed-form.po: 1 of" in olsgrade("translate", "nl", "closed-form")
    assert "its English has changed" in problems(course)


def test_dropping_an_exercise_renumbers_the_dutch_headings(course, monkeypatch):
    monkeypatch.setattr(mistake_signatures, "mistakes", lambda *_: ())  # which takes seconds
    assignment = course.assignment("closed-form")
    (assignment.suites_folder / "test_inverse_2x2.py").unlink()
    edit_cells(assignment, task_inverse_2x2=None, inverse_2x2=None, check_inverse_2x2=None)
    olsgrade("release", "closed-form", "--language", "nl")
    dutch = course.assignment("closed-form").lesson_in("nl")
    titles = [f"Oefening {number}: `{name}`" for number, name in enumerate(dutch.exercises, 1)]
    assert len(titles) == 7 and list(map(dutch.title, dutch.exercises)) == titles


@pytest.mark.parametrize(
    ("before", "translation", "after", "renumbered"),
    [
        ("Exercise 2: `inverse_2x2`", "Oefening 2: `inverse_2x2`", "Exercise 10: `inverse_2x2`", "Oefening 10:"),
        ("Exercise 2: `gram`", "練習2：`gram`", "Exercise 1: `gram`", "練習1："),
        ("3. Fifty receipts", "3. Vijftig bonnen", "2. Fifty receipts", "2. Vijftig"),
        ("3. Fifty receipts", "3. Vijftig bonnen", "2. Sixty receipts", None),
        ("2. Pick 2 rows", "2. Kies 2 rijen", "1. Pick 2 rows", None),
        ("200 steps", "200 stappen", "1 steps", None),
    ],
)
def test_only_the_number_of_a_heading_follows_its_english(tmp_path, before, translation, after, renumbered):
    path = save(tmp_path / "nl.po", f'msgid "{before}"\nmsgstr "{translation}"\n'.encode())
    template = Catalog()
    template.add(after)
    po_files.update(path, template, "nl")
    assert (po_files.faults(path, template, "nl") == []) == bool(renumbered)
    assert languages.read(path)[after].string.startswith(renumbered or "")


@pytest.mark.parametrize(
    ("english", "other", "difference"),
    [
        ("Add $x_1$ twice.", "Tel $x_2$ twee keer op.", "formulas"),
        (r"$\text{tip} = 2$ or 0.5", r"$\text{fooi} = 2$ of 0.5", ""),
        ("At most 60 rows.", "Hoogstens 50 rijen.", "numbers"),
        ("Call `gram(X)`.", "Roep `gram(x)` aan.", "code"),
        ("Use `1 / 2`.", "Gebruik `1 / 3`.", "code"),
        ("You see `self-check not passed`.", "Je ziet `zelftest niet geslaagd`.", ""),
        ("SSE {error:.3f}", "SSE {error:.2f}", "fields"),
    ],
)
def test_a_translation_keeps_formulas_numbers_and_code(english, other, difference):
    assert po_files.difference(english, other) == difference


def test_a_third_language_needs_no_code(course):
    olsgrade("translate", "de", "closed-form")
    assert "is not translated" in problems(course)
    for path in Path("translations/de").iterdir():
        catalog = languages.read(path)
        for entry in (entry for entry in catalog if entry.id):
            entry.string = entry.id.replace("Exercise", "Aufgabe") if isinstance(entry.id, str) else entry.id
        with path.open("wb") as file:
            pofile.write_po(file, catalog)
    olsgrade("release", "closed-form", "--language", "de", "--zip", "week.zip")
    olsgrade(
        "grade", "closed-form", save("s1.ipynb", Path("assignments/de/closed-form/closed-form.ipynb").read_bytes())
    )
    assert "<th>Aufgabe</th>" in Path("results/closed-form/feedback/s1.html").read_text("utf-8")
    assert b"Aufgabe 2: `gram` (3 points)" in Path("s1.ipynb").read_bytes()


def test_a_language_has_its_own_plurals():
    polish = Wording({"points": ["punkt", "punkty", "punktów"]}, plural="n==1 ? 0 : n>=2 && n<=4 ? 1 : 2")
    with worded(polish):
        assert [str(message("points", count=count)) for count in (1, 3, 5)] == ["punkt", "punkty", "punktów"]


def test_a_file_that_poedit_saved_is_read(tmp_path):
    header = r'msgstr "POT-Creation-Date: \nPO-Revision-Date: \nContent-Type: text/plain; charset=UTF-8\n"'
    path = save(tmp_path / "nl.po", f'msgid ""\n{header}\n\nmsgid "Yes"\nmsgstr "Ja"\n'.encode())
    assert languages.read(path)["Yes"].string == "Ja"


@pytest.mark.parametrize(
    ("singular", "is_sound"), [("{count} punt", True), ("een punt", True), ("{aantal} punt", False)]
)
def test_every_plural_form_is_checked(tmp_path, singular, is_sound):
    template, translation = Catalog(), Catalog("nl")
    template.add(("{count} point", "{count} points"))
    translation.add(("{count} point", "{count} points"), (singular, "{count} punten"))
    with (tmp_path / "nl.po").open("wb") as file:
        pofile.write_po(file, translation)
    assert (po_files.faults(tmp_path / "nl.po", template, "nl") == []) == is_sound


def test_only_the_comment_that_opens_the_self_checks_stays_untranslated():
    cell = Cell(1, "code", f"{set_up.BEGIN}\nx = 1\n# The self-checks\ny = 2", "setup")
    found = translatable_text.cell_segments(cell, CLOSED_FORM.handout)
    assert [segment.text for segment in found] == ["The self-checks"]
