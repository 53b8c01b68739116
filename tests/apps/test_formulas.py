"""We show what JupyterLab shows, or else the source."""

import contextlib
import json
import re
import subprocess
import unicodedata

import browsers
import pytest
from helpers import SCRIPTS, cell

from olsgrade.teaching.reports import markup
from olsgrade.teaching.reports.rendering import TEMPLATES

TYPESET = [
    r"$\hat\beta = (X^\top X)^{-1} X^\top y$ and $\bar y$, $\tilde{x}$, $\overline{xy}$",
    r"$$ \sum x_i = 500 \\ 50 \cdot 5000 = 250000 $$",
    "It is\n$$\na\n- b\n$$\nor $x_1 * y_2 * z$.",
    r"2*3 is $a*b$, and *so $c*d$ too*",
    r"$\mathop{\mathrm{rank}}(X) = 1$, $\operatorname{tr}(A)$, $\det \not= 0$, $\boxed{b}$, $\cancel{2}x$",
    r"$\text{singular if n<p}$ and $\text{a<b and c>d}$",
    r"$$\det = 0 \text{ when $x_i = 10$ for all $i$}$$",
    r"$$\begin{bmatrix} 50 & 500 \\[4pt] 500 & 5000 \end{bmatrix} \label{gram}$$",
    r"$$\begin{gather} a = 1 \\ b = 2 \end{gather}$$",
    r"\begin{align} a &= 1 \nonumber \\ b &= 2 \end{align}",
    r"So \begin{equation} a = 1 \\ b = 2 \end{equation} holds.",
    r"$$\begin{split} a &= 1 \\ &= 2 \end{split}$$",
    r"$$\begin{cases} 1 & \text{if } x > 0 \\ 0 & \mbox{else} \end{cases}$$",
    r"$$\left(\begin{array}{c|c} 1 & 2 \\ \hline 3 & 4 \end{array}\right)^{-1} \begin{vmatrix} a \end{vmatrix}$$",
    r"So \\(\det(X^\top X) = 0\\) and \\[b_0 + 10\,b_1 = \bar{y}\\] hold.",
    "$\\newcommand{\\G}{X^\\top X}\\newcommand{\\size}[1]{\\lVert #1 \\rVert}$\n\n$\\det \\G = \\size{y - Xb}^2$",
    r"$\DeclareMathOperator{\rk}{rk} \rk X$",
    r"$\arg\min_b \|y - Xb\|_2^2 + \lambda \sum_{j=1}^{n} |b_j|$",
    r"$\frac{1}{2}$, $\dfrac12$, ${a \over b}$, $\binom{n}{k}$, $\sqrt[3]{x}$, $x^10$, $1{,}5$",
    r"$\mathbf{X}^T \boldsymbol{\beta} \in \mathbb{R}^{m \times n}$, ${\bf X}$, ${\rm rank}$",
    r"$a \stackrel{!}{=} 0 \implies \underbrace{x + y}_{n} \approx \infty \iff \kappa \gg 10^{6}$",
    "| a | b |\n|---|---|\n| $|x|$ | $y_1$ |",
    "- one $a_1$\n- two $b_2$\n\n> $c_3$",
    r"It costs $10, so a $1 change",
    "`$a$` and\n\n```\n$b$\n```\n\nbut $c$",
    "One $ here.\n\nAnother $ there.",
    r"\begin{eqnarray} a &=& \frac{1}{2} \nonumber \\ b &=& 500 \end{eqnarray}",
    r"$$\pmatrix{1 & 2 \cr 3 & 4} \matrix{5 \cr 6} \begin{bmatrix} 7 & 8 \cr 9 & 0 \end{bmatrix}$$",
    r"$$\eqalign{a &= 1 \cr b &= 2}$$ and $\sum_{\substack{i \\ j}} x$, $\hbox{so}$",
    r"\begin{alignat}{2} a &= 1 &\quad b &= 2 \\ c &= 3 &\quad d &= 4 \end{alignat}",
    r"$\left(\begin{smallmatrix} 1 & 2 \\ 3 & 4 \end{smallmatrix}\right)$",
    r"\begin{align} X^\top X &= \begin{pmatrix} 5 & 50 \\ 500 & 5000 \end{pmatrix} \\ \det(X^\top X) &= 0 \end{align}",
    r"\begin{align*} 12 \cdot 345 &= 4140 & \text{as in the book} \\ 6789 &\ne 0 \end{align*}",
    r"\begin{multline} 100 + 200 + 300 \\ = 600 \end{multline}",
    "$β ≈ σ · y$",
]
AS_SOURCE = [r"$10% of 5$", r"$\frac{1}$", r"\begin{unknown} a &=& 1 \end{unknown}"]
OURS = "cell => [...cell.querySelectorAll('math, .formula-source')].map(each => each.textContent)"
THEIRS = "cell => [...cell.querySelectorAll('mjx-container')].map(each => each.querySelector('math').textContent)"

# Gives what is wrong with the drawing of each letter, digit and relation. Accents and brackets may overlap others.
FLAWS = """() => [...document.querySelectorAll('.formula')].flatMap((formula) => {
  const frame = formula.getBoundingClientRect(), flaws = [], drawn = [];
  for (const token of formula.querySelectorAll('mi, mn, mo, mtext')) {
    const text = token.textContent.trim(), box = token.getBoundingClientRect();
    if (!/[\\p{Lu}\\p{Ll}\\d=<>+≠]/u.test(text)) continue;
    const alone = document.createElementNS(token.namespaceURI, 'math');
    const { fontSize, fontFamily } = getComputedStyle(token);
    Object.assign(alone.style, { fontSize, fontFamily, position: 'absolute', whiteSpace: 'nowrap' });
    document.body.append(alone);
    const needed = alone.appendChild(token.cloneNode(true)).getBoundingClientRect();
    alone.remove();
    if (box.width < needed.width - 1 || box.height > needed.height + 3) flaws.push(`${text} is squeezed`);
    const isOutside = box.left < frame.left - 1 || box.right > frame.left + formula.scrollWidth + 1;
    if (isOutside || box.top < frame.top - 1 || box.bottom > frame.bottom + 1) flaws.push(`${text} is cut off`);
    for (const [other, place] of drawn) {
      const across = Math.min(box.right, place.right) - Math.max(box.left, place.left);
      const down = Math.min(box.bottom, place.bottom) - Math.max(box.top, place.top);
      if (across > 3 && down > 3) flaws.push(`${text} is drawn over ${other}`);
    }
    drawn.push([text, box]);
  }
  return flaws.map((flaw) => `${flaw} in ${formula.textContent}`);
})"""


@contextlib.contextmanager
def jupyterlab(folder):
    homes = {f"JUPYTER{each}_DIR": str(folder / each) for each in ("_CONFIG", "_DATA", "_RUNTIME", "LAB_WORKSPACES")}
    command = [SCRIPTS / "jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=28888"]
    command += ["--LabApp.news_url=None", "--LabApp.extension_manager=readonly"]
    settings = folder / "_CONFIG/lab/user-settings/@jupyterlab/notebook-extension/tracker.jupyterlab-settings"
    settings.parent.mkdir(parents=True)
    settings.write_text('{"windowingMode": "none"}')
    with subprocess.Popen(command, cwd=folder, env=homes, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield next(filter(None, (re.search(r"http://127\S+token=\w+", line) for line in server.stderr)))[0]
        finally:
            server.kill()


def signs(text):
    """Its letters, digits and relations, whatever their style."""
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    return "".join(each for each in plain if each in "=<>+-≠" or unicodedata.category(each) in ("Lu", "Ll", "Nd"))


def test_formulas_read_as_in_jupyterlab(tmp_path):
    cells = [cell(text, "markdown") for text in TYPESET]
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}))
    with browsers.opened("chromium") as browser, jupyterlab(tmp_path) as address:
        page = browser.new_page()
        page.goto(address.replace("/lab?", "/doc/tree/a.ipynb?"))
        shown = page.locator(".jp-MarkdownCell .jp-RenderedMarkdown")
        shown.nth(len(cells) - 1).locator("mjx-container").wait_for(state="attached", timeout=120_000)
        page.wait_for_function("!document.querySelector('.jp-RenderedMarkdown').textContent.includes('$')")
        theirs = [each.evaluate(THEIRS) for each in shown.all()]
        page.goto("about:blank")
        page.set_content("".join(f"<section>{markup.render(text)}</section>" for text in TYPESET))
        ours = [each.evaluate(OURS) for each in page.locator("section").all()]
        assert page.locator(".formula-source").all_inner_texts() == []
    for text, one, other in zip(TYPESET, ours, theirs, strict=True):
        assert list(map(signs, one)) == list(map(signs, other)), text


@pytest.mark.parametrize("name", browsers.PROGRAMS)
def test_no_glyph_is_lost_or_overprinted(name, tmp_path):
    answers = "".join(f'<div class="written">{markup.render(text)}</div>' for text in TYPESET)
    page_text = TEMPLATES.from_string('{% extends "base.html" %}{% block body %}{{ answers | safe }}{% endblock %}')
    (tmp_path / "a.html").write_text(page_text.render(answers=answers), "utf-8")
    with browsers.opened(name) as browser:
        page = browser.new_page()
        page.goto((tmp_path / "a.html").as_uri())
        for width in (1280, 360, 200):
            page.set_viewport_size({"width": width, "height": 700})
            assert page.evaluate(FLAWS) == [], width


@pytest.mark.parametrize("text", AS_SOURCE)
def test_what_cannot_be_typeset_faithfully_is_shown_as_its_source(text):
    assert markup.render(text).striptags() == text


@pytest.mark.parametrize("text", [r"$$a = 500 \\ 50 = b$$", r"$a \\ b$", r"\begin{equation*} a \\ b \end{equation*}"])
def test_lines_never_run_together(text):
    assert markup.render(text).count("<mtr>") == 2


def test_a_command_whose_definition_failed_is_not_given_another_meaning():
    assert r"$\R$" in markup.render(r"$\newcommand{\R}{X^\top X}$ and $\R$")


@pytest.mark.parametrize(
    "text", ["$10, so a $1 change", "50*5000 - 500*500", "5$ or 6$", "x**2 + y**2", "- 1 <b> a_1 + b_1 \\ # 3"]
)
def test_a_markers_words_stay_as_they_were_typed(text):
    assert markup.as_typed(f"{text} $x^2$").striptags().removesuffix(" x2") == text
