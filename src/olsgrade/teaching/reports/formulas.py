"""Finds the LaTeX formulas in a text as JupyterLab does, and typesets them as MathML.

Jupyter uses MathJax, and our converter knows less LaTeX than that does. A formula that might come out differently is
shown as its source, so that no part of a student's answer is lost.
"""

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

# A rule of markdown-it, called as `rule(state, silent)`. If it matches the text at `state.pos`, it moves that position
# past the match and returns True.
Rule = Callable[[StateInline, bool], bool]
MAX_FORMULA = 4000  # characters
OPENING_SIGN = re.compile(r"[$\\`]")  # with which a formula, an escape or code can begin
BLANK_LINE = re.compile(r"\n\s*\n")


def _formula_rule(token_type: str, opening: str, pattern: str) -> Rule:
    """Return a rule for formulas that start with `opening` and match `pattern`, whose first group is the LaTeX.

    For each such formula, the rule adds a token of `token_type` that holds the LaTeX.
    """
    regex = re.compile(pattern, re.DOTALL)
    html_template = ""  # the plugin asks for one, but we make the HTML ourselves
    return make_inline_func({"name": token_type, "tag": opening, "rex": regex, "tmpl": html_template})


# The rules for a notebook's Markdown: \\(...\\), \\[...\\], \begin{...}...\end{...}, $...$ and $$...$$.
AS_IN_JUPYTER: list[Rule] = [
    _formula_rule("math_inline", r"\\(", rf"\\\\\((.{{1,{MAX_FORMULA}}}?)\\\\\)"),
    _formula_rule("math_block", r"\\[", rf"\\\\\[(.{{1,{MAX_FORMULA}}}?)\\\\\]"),
    _formula_rule("math_block", r"\begin{", rf"(\\begin\{{([a-zA-Z]+\*?)\}}.{{0,{MAX_FORMULA}}}?\\end\{{\2\}})"),
    math_inline_dollar(allow_double=True),
]
# The rules for what a marker writes. A dollar sign with a space on its inside or a digit on its outside is money, so
# "from $5 to $10" has no formula.
UNLESS_MONEY: list[Rule] = [math_inline_dollar(allow_space=False, allow_digits=False, allow_double=True)]

# Commands that MathJax knows, each defined in LaTeX that the converter knows.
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
# Patterns of LaTeX that the converter lacks, each with its replacement.
RESPELLINGS = {
    r"\\(begin|end)\{equation\*?\}|\\label\{[^{}]*\}|\\(nonumber|notag|hfill)\b": "",
    r"\{(gather|multline)\}": r"{\1*}",  # the forms without numbers
    # The converter pads `align` with cells of half the width each, which squeeze what stands between them.
    r"(\\begin|\\end)\{(split|align|flalign)\*?\}": r"\1{aligned}",
    r"(\\begin|\\end)\{alignat\*?\}(\{\d\})?": r"\1{aligned}",
    r"\\begin\{eqnarray\*?\}": r"\\begin{darray}{rcl}",
    r"\\end\{eqnarray\*?\}": r"\\end{darray}",
    r"\{smallmatrix\}": "{matrix}",
    r"\\cr\b": r"\\\\",
    r"\\\\\[[-\d. ]+[a-z]{2}\]": r"\\\\",  # a line break with a height, such as \\[2pt]
    r"\\DeclareMathOperator(\*?)(\{\\\w+\})(\{[^{}]*\})": r"\\newcommand\2{\\operatorname\1\3}",
}
LINE_BREAK = re.compile(r"\\\\|\\newline\b")
COMMENT = re.compile(r"(?<!\\)%")  # a % without a backslash before it
# A definition such as \newcommand{\x}. Its group is the command that is defined.
DEFINITION = re.compile(r"(?:command|\\def|MathOperator\*?)\s*\{?(\\[a-zA-Z]+)")
# \text{...} with $...$ in it. Its second group is all that stands between the braces.
TEXT_WITH_MATH = re.compile(r"\\(text|mbox)\{((?:[^{}$]*\$(?:[^{}$]|\{[^{}$]*\})*\$)+[^{}$]*)\}")
# The elements and attributes that the MathML may have.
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
    source: str  # as it was typed, with its delimiters
    latex: str  # without them
    is_block: bool  # it is displayed on a line of its own


def split(text: str, rules: list[Rule]) -> Iterator[str | Formula]:
    """Yield the text in pieces: plain text, a formula, plain text, and so on. `rules` says what is a formula.

    A dollar sign in `code`, or after a backslash, starts no formula. Only a displayed formula can span paragraphs.
    """
    state = StateInline(text, MarkdownIt(), {}, [])
    yielded_up_to = 0
    while sign := OPENING_SIGN.search(text, state.pos):
        start = sign.start()
        state.pos = start
        state.tokens.clear()
        # Try our rules, and then markdown-it's rules for a backslash escape and for code. The first rule that matches
        # moves `state.pos` past the match. We pass False for `silent`, so that a formula also leaves a token.
        has_matched = any(rule(state, False) for rule in (*rules, escape, backtick))
        token = state.tokens[-1] if state.tokens else None
        source = text[start : state.pos]
        is_block = token is not None and token.type in ("math_block", "math_inline_double")  # the latter is $$...$$
        runs_past_paragraph = not is_block and BLANK_LINE.search(source)
        if not has_matched or runs_past_paragraph:
            state.pos = start + 1  # the sign is plain text
        elif token and token.type.startswith("math"):  # and not an escape or code, which is only stepped over
            yield text[yielded_up_to:start]
            yield Formula(source, token.content, is_block)
            yielded_up_to = state.pos
    yield text[yielded_up_to:]


class Typesetter:
    """Typesets the formulas of one text. Give them in order, since one may define a command that a later one uses."""

    def __init__(self) -> None:
        # With `global_group`, a command that one formula defines is still known in the next.
        self._converter = LatexToMathML(macros=MACROS, global_group=True, allow_unreliable_rendering=True)
        self._lost_commands: set[str] = set()  # those that were defined in a formula that could not be typeset

    def html(self, formula: Formula) -> str:
        """Return the formula as HTML: typeset if that can be done safely, and otherwise as its source."""
        css_class = "block" if formula.is_block else "inline"
        if mathml := self._mathml(formula):
            return f'<span class="formula {css_class}" dir="ltr">{mathml}</span>'
        self._lost_commands.update(DEFINITION.findall(formula.latex))
        return f'<code class="formula-source {css_class}" dir="ltr">{html.escape(formula.source)}</code>'

    def _mathml(self, formula: Formula) -> str:
        """Return the formula as sanitised MathML.

        Return "" if it is too long, has a `%` comment, uses a command whose definition was lost, or cannot be typeset.
        Also return "" if the converter drops a line break, or if the sanitiser drops an element or an attribute.
        """
        latex = _respell(formula.latex)
        commands = re.findall(r"\\[a-zA-Z]+", latex)
        if len(latex) > MAX_FORMULA or COMMENT.search(latex) or self._lost_commands.intersection(commands):
            return ""
        line_breaks = len(LINE_BREAK.findall(latex))
        if line_breaks:  # the converter breaks lines only inside an environment
            latex = rf"\begin{{gathered}}{latex}\end{{gathered}}"
        try:
            mathml = self._converter.convert_with_global_state(latex, displaystyle=formula.is_block)
        except LatexError:
            return ""
        breaks_kept = mathml.count("<mtr") - mathml.count("<mtable")  # a table with n rows (<mtr>) has n - 1 breaks
        sanitised = nh3.clean(mathml, tags=TAGS, attributes={"*": ATTRIBUTES})
        is_whole = breaks_kept >= line_breaks and _outline(sanitised) == _outline(mathml)
        return sanitised if is_whole else ""


def _respell(latex: str) -> str:
    """Rewrite LaTeX that MathJax accepts into LaTeX that the converter accepts."""
    latex = TEXT_WITH_MATH.sub(_lift_math_out_of_text, latex)
    for pattern, replacement in RESPELLINGS.items():
        latex = re.sub(pattern, replacement, latex)
    return latex


def _lift_math_out_of_text(match: re.Match[str]) -> str:
    r"""Rewrite a match such as `\text{if $x$ is odd}` as `\text{if }x\text{ is odd}`."""
    between_braces = re.sub(r"\$(.*?)\$", r"}\1\\text{", match[2])  # each $x$ becomes }x\text{
    return r"\text{" + between_braces + "}"


def _outline(markup: str) -> list[tuple[str, str]]:
    """Return the names of the elements and attributes in some markup, in order, to tell whether any were removed.

    For `<mo form="prefix">`, that is `[("mo", ""), ("", "form")]`.
    """
    return re.findall(r"<(\w+)|(\w+)=\"", markup)
