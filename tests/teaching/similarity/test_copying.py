"""What counts as alike, and what does not."""

from pathlib import Path

import pytest
from helpers import CLOSED_FORM, SOLUTION, WRITTEN, columns, confined, short
from marking_helpers import hand_in

from olsgrade.common.messages import Message
from olsgrade.results.storage import model_answers
from olsgrade.teaching.similarity import leaks, pairs
from olsgrade.teaching.similarity.pairs import SubmissionTexts

LESSON, MODELS = CLOSED_FORM.handout, model_answers.read(CLOSED_FORM)
ASKED = WRITTEN[0]
ODD = """def gram(X):
    out = np.ones((X.shape[1], X.shape[1]))
    for k in range(1, len(X), 2):
        out = out + np.kron(X[k], X[k - 1]).reshape(out.shape) / 2
    return out"""
RENAMED = ODD.replace("out", "total").replace("X", "data").replace("[k", "[ row").replace(" k ", " row ")
COMMENT = "\n# my uncle swears that going through the rows two at a time is quicker on old laptops"
PROSE = (
    "A tailor who measures you while you slouch will cut a jacket that suits the slouch and nothing else, "
    "so next week it hangs badly on you."
)


def found(*texts, question="gram", wrong=True, size=30):
    works = [
        SubmissionTexts(str(n), {question: text}, frozenset([question] if wrong else []))
        for n, text in enumerate(texts)
    ]
    works += [SubmissionTexts("honest", {"gram": SOLUTION["gram"]}, frozenset())] * (size - len(works))
    return [
        (*(work.submission for work in pair.works), pair.likenesses[0].kind.name)
        for pair in pairs.find(LESSON, MODELS, works)
    ]


def test_rare_things_in_common_are_listed():
    assert found(ODD, "", RENAMED) == [("0", "2", "wrong code")]
    assert found(SOLUTION["gram"] + COMMENT, ODD + COMMENT.upper(), wrong=False) == [("0", "1", "comments")]
    assert found(PROSE, PROSE.replace("jacket", "coat"), question=ASKED) == [("0", "1", "prose")]
    assert found(*["![](attachment:0123456789ab)"] * 2, question=ASKED) == [("0", "1", "picture")]


@pytest.mark.parametrize(
    ("texts", "options"),
    [
        ([ODD, RENAMED], {"wrong": False}),
        ([ODD] * 10, {}),
        (["def gram(X):\n    return (X - X.mean(axis=0)).T @ (X - X.mean(axis=0))"] * 2, {}),
        ([LESSON.by_tag["gram"].source] * 2, {}),
        ([LESSON.prompt(ASKED).source] * 2, {"question": ASKED}),
        (["The true line, because of overfitting."] * 2, {"question": ASKED}),
    ],
    ids=["right code", "a common mistake", "a catalogued mistake", "the blank", "the question", "a short answer"],
)
def test_what_anyone_might_write_is_no_evidence(texts, options):
    assert found(*texts, **options) == []


def test_the_model_answers_are_noticed():
    code = {name: SOLUTION[name].replace("residuals", "r") for name in LESSON.exercises}
    short_ones = {name: text for name, text in code.items() if name != "plot_fit"}
    texts = [code, short_ones, {ASKED: f"I think: {MODELS[ASKED].text}"}, {ASKED: PROSE}]
    works = [SubmissionTexts(str(number), each, frozenset()) for number, each in enumerate(texts)]
    listed = {work.submission: what for work, what in leaks.find(LESSON, MODELS, works)}
    assert listed == {"0": [Message("leak.code")], "2": [LESSON.title(ASKED)]}


@confined
def test_the_report_shows_a_pair_side_by_side_and_changes_no_mark(here):
    hand_in(s1=f"<b>Look.</b> {PROSE}", s2=PROSE, s3=short(text="Mine."))
    report = Path("out/index.html").read_text("utf-8")
    assert "(1 pair)" in report
    assert "&lt;b&gt;Look.&lt;/b&gt; <mark>A tailor" in report
    assert set(columns("out", "status", "score", "notes").values()) == {
        columns("out", "status", "score", "notes")["s3"]
    }
    assert "s2" not in Path("out/feedback/s1.html").read_text("utf-8").split("<body>")[1]
