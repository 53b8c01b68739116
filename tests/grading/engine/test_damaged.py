import json

import pytest
from helpers import (
    CLOSED_FORM,
    FULL,
    SOLUTION,
    WRITTEN,
    after,
    cell,
    floors,
    index,
    keys,
    notebook,
    parts,
    result,
    scores,
)

from olsgrade.common.messages import message
from olsgrade.grading.suites import suite_run

RIGHT, WRONG = SOLUTION["gram"], "def gram(X):\n    return X @ X.T"
VIA_HELPER = "def gram(X):\n    return t(X) @ X"
DATACLASS = "import dataclasses as d, typing as t\n@d.dataclass\nclass Unit:\n    name: t.ClassVar = 1\n    k: int"
BLANK = CLOSED_FORM.handout.by_tag["gram"].source


def copy_of_gram(source, offset):
    return lambda cells: cells.insert(index(cells, "gram") + offset, cells[index(cells, "gram")] | {"source": source})


def strip(cells):
    cells[:] = [cell(each["source"], each["cell_type"]) for each in cells]


def split(cells):
    first = cells[i := index(cells, "sse")]
    head, doc, tail = first["source"].partition('"""\n    residuals = y - X @ b\n')
    cells[i : i + 1] = [first | {"source": head[:60]}, first | {"source": head[60:] + doc}, cell(tail)]


def retype(tag, kind):
    return lambda cells: cells[index(cells, tag)].update(cell_type=kind)


def delete(*tags):
    return lambda cells: [cells.pop(index(cells, tag)) for tag in tags]


def version_3():
    old = [
        {"cell_type": c["cell_type"], "input" if c["cell_type"] == "code" else "source": c["source"]}
        for c in json.loads(notebook())["cells"]
    ]
    return json.dumps({"nbformat": 3, "worksheets": [{"cells": old}]}).encode()


REPAIRS = {
    "duplicated": (notebook(copy_of_gram(RIGHT, 1)), "note.duplicated"),
    "blank copy last": (notebook(copy_of_gram(BLANK, 1)), "note.duplicated"),
    "wrong copy first": (notebook(copy_of_gram(WRONG, 0)), "note.copies"),
    "redefined in a scratch cell": (notebook(after("recap", WRONG)), "note.copies"),
    "locked cells deleted": (notebook(delete("setup", "check_gram", "self_check_tools")), "note.deleted"),
    "set-up edited": (notebook(setup="import math as np"), ""),
    "split": (notebook(split), "note.joined"),
    "reordered": (notebook(lambda cells: cells.insert(0, cells.pop(index(cells, "fit_ols")))), "note.out-of-order"),
    "retyped below": (notebook(after("gram", RIGHT), gram=BLANK), "note.found-elsewhere"),
    "markdown": (notebook(retype("gram", "markdown")), "note.in-text-cell"),
    "fenced": (notebook(retype("gram", "markdown"), gram=f"Here:\n```python\n{RIGHT}\n```"), "note.in-text-cell"),
    "written answer as code": (notebook(retype(WRITTEN[0], "code")), ""),
    "no metadata": (notebook(strip), "note.no-tags"),
    "version 3": (version_3(), "note.no-tags"),
    "invalid version": (notebook().replace(b'"nbformat_minor": 5', b'"nbformat_minor": 1'), ""),
    "other kernel": (notebook().replace(b'"python3"', b'"conda-env-x"'), ""),
    "BOM and CRLF": (b"\xef\xbb\xbf" + notebook(gram=RIGHT.replace("\n", "\r\n")).replace(b"\n", b"\r\n"), ""),
    "UTF-16": (notebook().decode().encode("utf-16"), ""),
    "maths symbols": (notebook(gram="def gram(X):\n    Σ = X.T @ X  # Xᵀ·X\n    return Σ"), ""),
    "magics": (notebook(gram=f"\n!pip install numpy\n%matplotlib inline\n%time t = 1\n{RIGHT} * t"), "note.magics"),
    "cell magic": (notebook(gram=f"%%time\n{RIGHT}"), "note.magics"),
    "leftover stub": (
        notebook(gram=f"{RIGHT}\n    raise NotImplementedError()\nraise NotImplementedError()"),
        "note.stub",
    ),
    "name reused": (
        notebook(after("gram", "gram = gram(np.eye(2))\nnp = None"), sse=SOLUTION["sse"] + "\nsse = sse(1, 2, 3)"),
        "",
    ),
    "constant reused": (notebook(after("check_gram", "k = 5"), gram=f"k = 1\n{RIGHT} * k"), ""),
    "lesson's variable halved": (notebook(gram=f"tips = tips / 2\n{RIGHT} * tips.ndim"), ""),
    "lesson's variable halved in place": (notebook(gram=f"tips /= 2\n{RIGHT} * tips.ndim"), ""),
    "lesson's variable halved in a loop": (
        notebook(gram=f"for _ in range(2):\n    tips /= 2\n{RIGHT} * tips.ndim"),
        "",
    ),
    "lesson's variable halved under an if": (
        notebook(gram=f"if True:\n    half = tips / 2\n    tips = half\n{RIGHT} * tips.ndim"),
        "",
    ),
    "lesson's variable halved in two steps": (notebook(gram=f"t = tips / 2\ntips = t\n{RIGHT} * tips.ndim"), ""),
    "lesson's value halved above": (notebook(after("coffee_data", "tips = tips / 2"), gram=f"{RIGHT} * tips.ndim"), ""),
    "helper elsewhere": (
        notebook(after("recap", "def t(X):\n    return X.T"), gram="def gram(X):\n    return t(X) @ X"),
        "",
    ),
    "helper's constant corrected": (
        notebook(
            after("setup", "k = 5", "def t(X):\n    return X.T * k", "k = 1"), gram="def gram(X):\n    return t(X) @ X"
        ),
        "",
    ),
    "table built in steps": (
        notebook(after("setup", "T = {}", "for k in 'a':\n    T.update({k: 1})"), gram=f"{RIGHT} * T['a']"),
        "",
    ),
    "global set by a call": (notebook(gram=f"{RIGHT} * k\ndef init():\n    global k\n    k = 1\ninit()"), ""),
    "builtin reused": (
        notebook(after("recap", "sum = 0"), gram="def gram(X):\n    return sum(r[:, None] * r for r in X)"),
        "",
    ),
    "helper replaced": (notebook(after("setup", "def t(X): pass", "t = np.transpose"), gram=VIA_HELPER), ""),
    "helper corrected below": (notebook(after("gram", "t = np.transpose"), gram=f"def t(X): pass\n{VIA_HELPER}"), ""),
    "registry": (notebook(after("setup", "R = []\nadd = lambda f: R.append(f)", "add(1)"), gram=f"{RIGHT} * R[0]"), ""),
    "made by a call": (
        notebook(after("gram", "gram = (lambda f: f)(lambda X: X.T @ X)"), gram=BLANK),
        "note.found-elsewhere",
    ),
    "dataclass": (notebook(after("setup", DATACLASS), gram=f"{RIGHT} * Unit(1).k"), ""),
    "future import": (
        notebook(after("setup", "from __future__ import annotations"), gram=RIGHT.replace("X)", "X: T)", 1)),
        "",
    ),
    "pylab": (notebook(after("setup", "%pylab inline"), gram="def gram(X):\n    return dot(X.T, X)"), "note.magics"),
    "half an import missing": (notebook(gram=f"import no_such, math; one = 1\n{RIGHT} * math.sqrt(one)"), ""),
    "name reused in its own cell": (notebook(sse=SOLUTION["sse"] + "\nsse = tips @ tips"), ""),
    "wrapped": (notebook(gram=f"{RIGHT}\nkeep = lambda f: f\ngram = keep(gram)"), ""),
    "lambda": (notebook(gram="gram = lambda X: X.T @ X"), ""),
    "defined under try": (
        notebook(gram="try:\n    def gram(X):\n        return X.T @ X\nexcept Exception:\n    gram(1)"),
        "",
    ),
    "star import": (notebook(after("setup", "from numpy import *"), gram="def gram(X):\n    return dot(X.T, X)"), ""),
    "unused missing package": (notebook(gram=f"import no_such_package\n{RIGHT}"), ""),
    "broken scratch cell": (notebook(after("setup", "def (", "1 / 0")), ""),
}


@pytest.mark.parametrize(("data", "note"), REPAIRS.values(), ids=REPAIRS)
def test_graded_without_repair(grade, data, note):
    findings = grade(data)
    assert scores(findings) == FULL
    assert not findings.all_flags
    assert not note or note in keys(findings.notes)
    assert [findings.by_name[tag].text for tag in WRITTEN] == [SOLUTION[tag] for tag in WRITTEN]


def test_a_clean_notebook_has_no_notes(grade):
    assert grade(notebook()).notes == []


def test_the_blank_is_not_attempted(grade):
    findings = grade(CLOSED_FORM.handout_path.read_bytes())
    assert {(each.status, each.score) for each in findings.exercises} == {("not attempted", 0)}
    assert [findings.by_name[tag].text for tag in WRITTEN] == ["", ""]


@pytest.mark.parametrize(
    ("source", "key"),
    [
        (
            "def gram(X):\n    raise NotImplementedError()\n    return X.T @ X",
            "ask.placeholder",
        ),
        ("def gram(X):\n    return X.T @", "cell.syntax"),
        ("def Gram(X):\n    return X.T @ X", "wrong.no-function"),
        ("def gram(X):\n    return X_coffee.T @ X_coffee", "said.lessons-variable"),
    ],
)
def test_an_answer_that_cannot_work_is_told_why(grade, source, key):
    findings = grade(notebook(gram=source))
    assert floors(findings) == FULL | {"gram": 0}
    assert key in parts(result(findings, "gram").explanation)


def test_a_deleted_answer_is_noted(grade):
    findings = grade(notebook(delete("sse")))
    assert scores(findings) == FULL | {"sse": 0}
    assert message("note.cell-missing", name="sse") in findings.notes


def test_copies_that_disagree_are_flagged(grade):
    findings = grade(notebook(copy_of_gram(WRONG, 1)))
    assert scores(findings) == FULL
    assert keys(findings.all_flags) == ["doubt.copies"]


@pytest.mark.parametrize(
    "edit",
    [
        after("recap", cell("By def of rank. Because.", "markdown")),
        after(WRITTEN[0], cell("Because.", "markdown")),
        lambda cells: cells[index(cells, WRITTEN[0]) - 1].update(
            source=CLOSED_FORM.handout.prompt(WRITTEN[0]).source + "\nBecause."
        ),
        lambda cells: [
            after(WRITTEN[0], cell("Because.", "markdown"))(cells),
            delete(WRITTEN[0], "question_true_line")(cells),
        ],
    ],
    ids=["at the end", "in a new cell", "under the question", "question deleted"],
)
def test_a_written_answer_is_found_elsewhere(grade, edit):
    assert "Because." in grade(notebook(edit, **{WRITTEN[0]: "YOUR ANSWER HERE"})).by_name[WRITTEN[0]].text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "file.empty"),
        (notebook()[:9000], "file.cut-short"),
        (b"<!DOCTYPE html><html>", "file.web-page"),
        (b"%PDF-1.7", "file.pdf"),
        (RIGHT.encode(), "file.no-notebook"),
        (b'{"cells": ["\xe9"]}', "file.not-text"),
        (b'{"cells": []}', "file.no-exercises"),
        (CLOSED_FORM.course.assignment("remedies").solution_path.read_bytes(), "file.other-assignment"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_flagged_and_empty(grade, data, cause):
    findings = grade(data)
    assert set(scores(findings).values()) == {None}
    assert cause in parts(findings.all_flags)


@pytest.mark.parametrize(
    "source",
    [
        "import no_such as p\ndef gram(X):\n    return p.f(X)",
        "def gram(X):\n    import no_such",
        "def gram(X):\n    try: import no_such\n    except ImportError: print('oh')",
        "try: import no_such as p\nexcept ImportError: p = None\ndef gram(X):\n    return p.f(X)",
    ],
)
def test_a_missing_package_is_flagged_and_costs_nothing_else(grade, source):
    findings = grade(notebook(gram=source))
    assert scores(findings) == FULL | {"gram": None}
    assert parts(findings.all_flags) == ["doubt.file-missing", "no_such", "gram"]


def test_our_own_crash_is_flagged(grade, monkeypatch):
    run = suite_run.run
    monkeypatch.setattr(suite_run, "run", lambda suite, *rest: 1 / 0 if suite.name == "sse" else run(suite, *rest))
    findings = grade(notebook())
    assert scores(findings) == FULL | {"sse": None}
    assert keys(findings.all_flags) == ["doubt.our-fault-on"]
