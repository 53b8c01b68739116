"""Written answers are found wherever they are, and are kept and shown whole."""

import base64
import io
import json
import re

import pytest
from helpers import CLOSED_FORM, ROOT, WRITTEN, after, cell, index, notebook
from PIL import Image

from olsgrade.grading.notebook import cells, written_answers
from olsgrade.teaching.reports import markup

LESSON = CLOSED_FORM.handout
BLANKS = {tag: LESSON.by_tag[tag].source for tag in WRITTEN}
BADGE = '<a href="https://example.invalid/"><img src="badge.svg"/>Created in an <b>editor</b></a>'


def answers(data, handed_in=None):
    return list(written_answers.answers(LESSON, cells.read(data), handed_in or {}).values())


def png(width, noise=False):
    picture = Image.effect_noise((width, 600), 99) if noise else Image.new("L", (width, 2))
    picture.save(data := io.BytesIO(), "PNG")
    return base64.b64encode(data.getvalue()).decode()


def test_an_answer_keeps_lines_that_the_lesson_has_too():
    text = f"So\n$$\nx\n$$\n\n{LESSON.prompt(WRITTEN[0]).source}\n\n```python\ndef f(): pass\n```"
    assert answers(notebook(**{WRITTEN[0]: text}))[0] == written_answers.WrittenAnswer(text)


@pytest.mark.parametrize(
    "added",
    [
        cell("# the fit minimises it"),
        cell('"""the fit minimises it"""'),
        cell("print('the fit minimises it')"),
        cell("I think the fit minimises it, don't you?"),
        cell("def f():\n    pass  # Question A: the fit minimises it"),
        cell("the fit minimises it\n```python\ndef f(): pass\n```", "markdown"),
        cell("the fit minimises it", "raw"),
    ],
)
def test_prose_anywhere_reaches_the_marker(added):
    found = answers(notebook(after("gram", added), **BLANKS))
    assert [("the fit minimises it" in each.text, each.elsewhere) for each in found] == [(True, True)] * 2


@pytest.mark.parametrize("label", ["Question B:", "**B.**", "(b)", None])
def test_one_cell_answers_another_question_only_if_it_names_it(label):
    text = f"It is a fit.\n\n{label or 'But'} it is singular."
    assert answers(notebook(**BLANKS | {WRITTEN[0]: text}))[1].text == (text if label else "")


@pytest.mark.parametrize(
    ("source", "data", "shown"),
    [
        ("Image('working.png')", {"image/png": png(3), "text/plain": "<Image>"}, f"base64,{png(3)}"),
        ("%%markdown\nSo $x$.", {"text/markdown": "So $x$."}, "<mi>x</mi>"),
        ("%%latex\n\\begin{align}x\\end{align}", {}, "<mi>x</mi>"),
        ("table", {"text/html": ["<style>a</style><table>\n\n    <tr><td>7</td></tr></table>"]}, "<td>7</td>"),
        ("np.linalg.det(G)", {"text/plain": "0.125"}, "0.125"),
    ],
)
def test_all_that_is_added_under_a_question_is_its_answer(source, data, shown):
    added = cell(source) | {"outputs": [{"output_type": "display_data", "data": data}]}
    first, second = answers(notebook(after(WRITTEN[1], added), **BLANKS))
    assert (first.text, second.elsewhere) == ("", False)
    assert shown in markup.render(second.text, second.pictures)


@pytest.mark.parametrize(
    "added",
    [
        cell(BADGE, "markdown"),
        cell("[![Open](badge.svg)](https://example.invalid/)", "markdown"),
        cell(
            "# print(gram(X_coffee), moment_vector(X_coffee, tips))\nprint('shape:', 3)\n!pip install some other thing"
        ),
        cell("def t(X):\n    # swap the rows and the columns\n    return X.T"),
    ],
)
def test_badges_and_code_are_not_prose(added):
    assert [each.text for each in answers(notebook(after("setup", added), **BLANKS))] == ["", ""]


def test_the_text_of_an_earlier_release_is_not_the_students():
    old = json.loads((ROOT / "tests/stored/format-1/lesson.ipynb").read_bytes())
    for each in old["cells"]:
        each.pop("id"), each["metadata"].clear()
    assert [each.text for each in answers(json.dumps(old).encode())] == ["", ""]


@pytest.mark.parametrize(
    "text",
    [
        "![a](attachment:my%20work.png)",
        '<img src="attachment:my work.png">',
        f"![a](data:image/png;base64,{png(3)})",
        "![a](figures/beside.png)",
    ],
)
def test_pictures_are_kept_and_shown(text):
    def attach(all_cells):
        all_cells[index(all_cells, WRITTEN[0])]["attachments"] = {"my work.png": {"image/png": png(3)}}

    found = answers(notebook(attach, **{WRITTEN[0]: text}), {"s1/beside.png": base64.b64decode(png(3))})[0]
    assert png(3) not in found.text
    assert f'src="data:image/png;base64,{png(3)}"' in markup.render(found.text, found.pictures)


def test_a_large_photo_is_scaled_down():
    (address,) = answers(notebook(**{WRITTEN[0]: f"![](data:image/png;base64,{png(3200, True)})"}))[0].pictures.values()
    assert Image.open(io.BytesIO(base64.b64decode(address.split(",")[1]))).size == (1600, 300)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("It is\n$$\na\n- b\n$$\nor $x_1 * y_2 * z$.", '<math display="block">'),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "<mtd><mn>4</mn></mtd>"),
        (r"`$a$` costs \$5 or \$6", "<code>$a$</code> costs $5 or $6"),
        (r"$\frac{1}{$ is broken", "is broken"),
        ("if m<n and k>0", "m&lt;n and k&gt;0"),
        ("if a<b and k>0", "a&lt;b and k&gt;0"),
        ('<div dir="rtl">\n\nso אפס\n\n</div>', '<div dir="rtl">\n<p>'),
        ("אפס is", '<p dir="auto">'),
        ("![a](https://example.invalid/a?b=1)", "https://example.invalid/a?b=1)</em>"),
        ("<font color='blue'>So.</font>", "<font>So.</font>"),
        ("|a|b|\n|-|-|\n|1|**2**|", "<td><strong>2</strong></td>"),
    ],
)
def test_markdown_reads_as_in_jupyter(text, shown):
    assert shown in markup.render(text)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "![](https://example.invalid/a.png)",
        '<p style="background: url(https://example.invalid/)">a</p>',
        "[a](javascript:alert(1)) <a href='data:text/html,a'>b</a>",
        r"$\text{<img src=https://example.invalid/ onerror=alert(1)>}\href{javascript:alert(1)}{a}$",
    ],
)
def test_a_students_html_neither_runs_nor_fetches(text):
    assert not re.search(r"<script|<[^>]*\b(src|href|style|on\w+)=", markup.render(text))
