import json

import pytest
from helpers import CLOSED_FORM, FULL, notebook
from hypothesis import given
from hypothesis import strategies as st

from olsgrade.grading.notebook import cells, libraries, written_answers
from olsgrade.grading.notebook.answers import Answers
from olsgrade.grading.notebook.program import Extent

KEYS = st.sampled_from(
    ["cells", "worksheets", "source", "input", "cell_type", "metadata", "nbgrader", "grade_id", "id"]
)
JSON = st.recursive(
    st.none() | st.integers() | st.text(st.characters(), max_size=5) | st.just("code"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
)
LINES = [
    *(
        "def gram(X):",
        "    return helper(X)",
        "  x = 1",
        "helper = gram",
        "gram = helper",
        "from a import *",
        "del gram",
    ),
    *(
        "%time x = 1",
        "%%time",
        "!ls",
        "x?",
        "(",
        "'''",
        "\x00",
        "\x0c",
        "global x",
        "@x",
        "a = b; b = a",
        "await x",
        "\\",
    ),
    *(
        "class A:",
        "    nonlocal y",
        "import a.b as inv",
        "from . import inv",
        "x.y.z(inv)",
        "```",
        "for gram in x: pass",
    ),
]
WHOLE = notebook()


@given(JSON | JSON.map(lambda value: {"cells": [value]}))
def test_any_json_gives_cells_or_a_reason(value):
    try:
        found = cells.read(json.dumps(value).encode())
    except cells.UnreadableError as error:
        assert "not a notebook" in str(error)
    else:
        assert all(isinstance(text.encode(), bytes) for cell in found for text in (cell.kind, cell.source, cell.tag))


@given(st.integers(1, len(WHOLE) - 1))
def test_a_notebook_cut_anywhere_is_reported(length):
    with pytest.raises(cells.UnreadableError, match="cut short"):
        cells.read(WHOLE[:length])


@given(
    st.lists(
        st.tuples(
            st.sampled_from(["code", "markdown"]),
            st.lists(st.sampled_from(LINES), max_size=4),
            st.sampled_from(["", "gram"]),
        )
    )
)
def test_any_cells_give_a_program_for_each_exercise(content):
    found = [cells.Cell(i, kind, "\n".join(lines), tag) for i, (kind, lines, tag) in enumerate(content, 1)]
    namespace = Answers(CLOSED_FORM.handout, found, {}).namespace({})
    for name in FULL:
        assert set(namespace.definition(name)) <= set(namespace.program(name, (), Extent.NEEDED))
        assert libraries.barred(namespace, name, ["lstsq"]) == ""
    assert (
        written_answers.answers(CLOSED_FORM.handout, found, {}).keys() == CLOSED_FORM.handout.written_questions.keys()
    )


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b" " * (cells.MAX_NOTEBOOK_BYTES + 1), "larger than 32 MB"),
        (lambda: b'{"cells": ' + b"[" * 200_000, "nested more than 100"),
        (lambda: b'{"cells": [' + b"{}," * 600_000, "more than 500,000 lists"),
        (lambda: json.dumps({"cells": [{}] * 2001}).encode(), "more than 2000 cells"),
        (lambda: notebook(gram="x" * 500_001), "characters of code"),
        (lambda: b'{"a": "' + b'\\"' * 1_000_000, "cut short"),
    ],
)
def test_limits(make, cause):
    with pytest.raises(cells.UnreadableError, match=cause):
        cells.read(make())
