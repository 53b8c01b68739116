"""Finds the formulas in a text as JupyterLab does, and typesets them. What is in any doubt is shown as its source."""

import html
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline, backtick, escape
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.dollarmath.index import math_inline_dollar
from mdit_py_plugins.texmath.index import make_inline_func

Rule = Callable[[StateInline, bool], bool]
MAX_FORMULA = 4000
SIGN = re.compile(r"[$\\`]")  # with which a formula, an escape or code can begin
PARAGRAPH = re.compile(r"\n\s*\n")


def _between(name: str, opening: str, pattern: str) -> Rule:
    return make_inline_func({"name": name, "tag": opening, "rex": re.compile(pattern, re.DOTALL), "tmpl": ""})


AS_IN_JUPYTER: list[Rule] = [
    _between("math_inline", r"\\(", rf"\\\\\((.{{1,{MAX_FORMULA}}}?)\\\\\)"),
    _between("math_block", r"\\[", rf"\\\\\[(.{{1,{MAX_FORMULA}}}?)\\\\\]"),
    _between("math_block", r"\begin{", rf"(\\begin\{{([a-zA-Z]+\*?)\}}.{{0,{MAX_FORMULA}}}?\\end\{{\2\}})"),
    math_inline_dollar(allow_double=True),
]
# A dollar with a space inside it or a digit outside it is money.
UNLESS_MONEY: list[Rule] = [math_inline_dollar(allow_space=False, allow_digits=False, allow_double=True)]

# What MathJax knows under another name than the converter, or leaves out.
MACROS = {
    "mbox": r"\text{#1}",
    "hbox": r"\text{#1}",
    "tag": r"\qquad\text{(#1)}",
    "pmb": r"\boldsymbol{#1}",
    "matrix": r"\begin{matrix}#1\end{matrix}",
    "pmatrix": r"\begin{pmatrix}#1\end{pmatrix}",
    "substack": r"\begin{matrix}#1\end{matrix}",
    "eqalign": r"\begin{aligned}#1\end{aligned}",
}
RESPELLINGS = {
    r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\(nonumber|notag|hfill)\b": "",
    r"\{(gather|multline)\}": r"{\1*}",
    # The converter pads `align` with cells of half the width each, which squeeze what stands between them.
    r"(\\begin|\\end)\{(split|align|flalign)\*?\}": r"\1{aligned}",
    r"(\\begin|\\end)\{alignat\*?\}(\{\d\})?": r"\1{aligned}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\{smallmatrix\}": "{matrix}",
    r"\\cr\b": r"\\\\",
    r"\\\\\[[-\d. ]+[a-z]{2}\]": r"\\\\",
    r"\\DeclareMathOperator(\*?)(\{\\\w+\})(\{[^{}]*\})": r"\\newcommand\2{\\operatorname\1\3}",
}
BREAK = re.compile(r"\\\\|\\newline\b")
COMMENT = re.compile(r"(?<!\\)%")
DEFINED = re.compile(r"(?:command|\\def|MathOperator\*?)\s*\{?(\\[a-zA-Z]+)")
IN_TEXT = re.compile(r"\\(text|mbox)\{((?:[^{}$]*\$(?:[^{}$]|\{[^{}$]*\})*\$)+[^{}$]*)\}")
TAGS = {
    *("math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom", "mprescripts"),
    *("mroot", "mrow", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr"),
    *("munder", "munderover", "b", "i", "code"),
}
ATTRIBUTES = {
    *("accent", "accentunder", "class", "depth", "display", "displaystyle", "form", "height", "largeop"),
    *("linethickness", "lspace", "mathvariant", "maxsize", "minsize", "movablelimits", "notation", "rspace"),
    *("scriptlevel", "stretchy", "style", "symmetric", "voffset", "width"),
}


class Formula(NamedTuple):
    source: str  # with its delimiters
    latex: str
    is_block: bool


def split(text: str, rules: list[Rule]) -> Iterator[str | Formula]:
    """Code and escaped signs are passed over. Only a displayed formula can span paragraphs."""
    state, done = StateInline(text, MarkdownIt(), {}, []), 0
    while sign := SIGN.search(text, state.pos):
        state.pos = start = sign.start()
        state.tokens.clear()
        is_taken = any(rule(state, False) for rule in (*rules, escape, backtick))
        token, source = state.tokens[-1] if state.tokens else None, text[start : state.pos]
        is_block = token is not None and token.type in ("math_block", "math_inline_double")
        if not is_taken or (PARAGRAPH.search(source) and not is_block):
            state.pos = start + 1
        elif token and token.type.startswith("math"):
            yield from (text[done:start], Formula(source, token.content, is_block))
            done = state.pos
    yield text[done:]


class Typesetter:
    """For the formulas of one text, in order, since one may define what a later one uses."""

    def __init__(self) -> None:
        self._converter = LatexToMathML(macros=MACROS, global_group=True, allow_unreliable_rendering=True)
        self._undefined: set[str] = set()  # commands whose definition was not understood

    def html(self, formula: Formula) -> str:
        kind = "block" if formula.is_block else "inline"
        if mathml := self._mathml(formula):
            return f'<span class="formula {kind}" dir="ltr">{mathml}</span>'
        self._undefined.update(DEFINED.findall(formula.latex))
        return f'<code class="formula-source {kind}" dir="ltr">{html.escape(formula.source)}</code>'

    def _mathml(self, formula: Formula) -> str:
        """Empty if it cannot be typeset, or if a comment, a line break or a part of the result would be lost."""
        latex = _respelt(formula.latex)
        breaks, commands = len(BREAK.findall(latex)), re.findall(r"\\[a-zA-Z]+", latex)
        if len(latex) > MAX_FORMULA or COMMENT.search(latex) or self._undefined.intersection(commands):
            return ""
        try:
            in_rows = rf"\begin{{gathered}}{latex}\end{{gathered}}" if breaks else latex
            mathml = self._converter.convert_with_global_state(in_rows, displaystyle=formula.is_block)
        except LatexError:
            return ""
        has_its_rows = mathml.count("<mtr") - mathml.count("<mtable") >= breaks
        clean = nh3.clean(mathml, tags=TAGS, attributes={"*": ATTRIBUTES})
        return clean if has_its_rows and _outline(clean) == _outline(mathml) else ""


def _respelt(latex: str) -> str:
    latex = IN_TEXT.sub(lambda text: r"\text{" + re.sub(r"\$(.*?)\$", r"}\1\\text{", text[2]) + "}", latex)
    for pattern, spelling in RESPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    return latex


def _outline(markup: str) -> list[tuple[str, str]]:
    """The names of its elements and their attributes."""
    return re.findall(r"<(\w+)|(\w+)=\"", markup)
