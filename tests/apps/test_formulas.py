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
    "$β ≈ σ · y$",
]
AS_SOURCE = [r"$10% of 5$", r"$\sum_{\substack{i \\ j}} x$", r"$\frac{1}$", r"\begin{eqnarray} a &=& 1 \end{eqnarray}"]
OURS = "cell => [...cell.querySelectorAll('math, .formula-source')].map(each => each.textContent)"
THEIRS = "cell => [...cell.querySelectorAll('mjx-container')].map(each => each.querySelector('math').textContent)"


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
