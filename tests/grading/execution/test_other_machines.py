"""A right answer keeps its marks whatever it was written on, and what we cannot run is flagged."""

import sys

import older_answers
import pytest
from helpers import CLOSED_FORM, FULL, SOLUTION, after, cell, index, notebook, parts, result, scores

from olsgrade.grading.engine.notebook_choice import SubmittedFile
from olsgrade.grading.engine.worker import GradingTask
from olsgrade.results.lms import registry

BLANK = CLOSED_FORM.handout.by_tag["gram"].source
CROSS = "def cross(A, B):\n    return A.T @ B\n"
USES_CROSS = "def gram(X):\n    return cross(X, X)"


def alone(exercise, source):
    return notebook(lambda cells: cells.__setitem__(slice(None), [cell(source) | {"id": exercise}]))


@pytest.fixture
def with_files(worker):
    def grade(data, files):
        beside = [SubmittedFile(name, text.encode(), own_name=registry.own_name(name)) for name, text in files.items()]
        return worker.grade(GradingTask([SubmittedFile("s1/a.ipynb", data), *beside]))

    return grade


@pytest.mark.parametrize(
    ("exercise", "before", "body", "advice"), older_answers.CASES.values(), ids=older_answers.CASES
)
def test_code_for_older_libraries_is_right(grade, exercise, before, body, advice):
    found = result(grade(alone(exercise, older_answers.source(exercise, before, body))), exercise)
    assert found.score == found.max_score
    assert advice in " ".join(map(str, found.advice))


def test_older_libraries_do_not_outlast_their_answer(grade):
    old, new = "def gram(X):\n    return (np.mat(X).T * X).A", "def sse(X, y, b):\n    assert not hasattr(np, 'mat')\n"
    findings = grade(notebook(gram=old, sse=new + "    return sum((y - X @ b) ** 2)"))
    assert scores(findings) == FULL
    assert result(findings, "sse").advice == []


def test_what_the_old_libraries_refuse_too_is_wrong(grade):
    found = result(grade(alone("gram", "def gram(X):\n    return np.mat(X).T * X + float(np.ones(2))")), "gram")
    assert found.score < found.max_score
    assert "TypeError" in str(found.example.got)


@pytest.mark.parametrize(
    "line",
    [
        "import matplotlib; matplotlib.use('TkAgg'); plt.switch_backend('qtagg'); plt.figure(); plt.pause(60)",
        "plt.rcParams['text.usetex'] = True; ax.set_title(r'$\\bm{x}$'); plt.tight_layout()",
        "ax.set_title('a', usetex=True); plt.tight_layout()",
        "plt.style.use('seaborn-whitegrid'); plt.get_current_fig_manager().window.showMaximized()",
    ],
)
def test_desktop_settings_are_ignored(grade, line):
    """The plot lacks one label, so that its picture is drawn too."""
    source = SOLUTION["plot_fit"].replace("return ax", f"{line}; ax.set_xlabel(''); return ax")
    found = result(grade(alone("plot_fit", source)), "plot_fit")
    assert (found.score, found.mistake.key) == (3, "plot.no-label:x")
    assert found.picture


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="we know of no later syntax")
@pytest.mark.parametrize(
    "data",
    [
        notebook(gram=f"%matplotlib inline\n{SOLUTION['gram']}\nt'{{1}}'"),
        notebook(after("setup", f"{CROSS}\nt'{{1}}'"), gram=USES_CROSS),
        notebook(gram="import operator\ndef gram(X):\n    return operator.is_none(X) or X.T @ X"),
    ],
    ids=["syntax", "syntax in a helper's cell", "function"],
)
def test_what_needs_a_newer_python_is_flagged(grade, data):
    findings = grade(data)
    assert scores(findings) == FULL | {"gram": None}
    assert "Python 3.14" in parts(findings.all_flags)


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_an_unknown_function_is_flagged_only_if_it_worked_for_the_student(grade, stream):
    def run(cells):
        cells[index(cells, "check_gram")]["outputs"] = [{"output_type": "stream", "name": stream, "text": "a"}]

    findings = grade(notebook(run, gram="def gram(X):\n    return np.linalg.gramian(X)"))
    assert scores(findings) == FULL | {"gram": None if stream == "stdout" else 0}


@pytest.mark.parametrize(
    ("data", "files"),
    [
        (notebook(gram=f"%run -i tools.py\n{USES_CROSS}"), {"s1/tools.py": CROSS}),
        (notebook(gram=f"from lib.tools import cross\n{USES_CROSS}"), {"s1/lib/tools.py": f"\ufeff{CROSS}"}),
        (notebook(gram=f"from tools import cross\n{USES_CROSS}"), {"one_41_8802_tools-1.py": CROSS}),
        (notebook(after("setup", "from tools import *"), gram=BLANK), {"tools.py": CROSS + USES_CROSS}),
        (notebook(after("setup", f"%%writefile t.py\n{CROSS}"), gram="import t\ngram = lambda X: t.cross(X, X)"), {}),
        (notebook(after("gram", "%run mine"), gram=f"%%writefile mine.py\n{SOLUTION['gram']}"), {}),
        (notebook(gram="def gram(X):\n    G = %time X.T @ X\n    return G"), {}),
        (notebook(gram="def gram(X: NotDefined):\n    return X.T @ X"), {}),
    ],
    ids=["run", "package", "renamed by Canvas", "star", "writefile", "written and run", "timed", "annotation"],
)
def test_code_that_arrives_another_way(with_files, data, files):
    findings = with_files(data, files)
    assert scores(findings) == FULL
    assert not findings.all_flags


def test_a_run_takes_the_file_in_the_folder_that_it_names(with_files):
    files = {"s1/tools.py": "def cross(A, B):\n    return A @ B.T", "s1/new/tools.py": CROSS}
    assert scores(with_files(notebook(gram=f"%run new/tools.py\n{USES_CROSS}"), files)) == FULL


def test_a_written_data_file_does_not_hide_a_library(grade):
    gram = "import json\ndef gram(X):\n    return np.array(json.loads(json.dumps((X.T @ X).tolist())))"
    assert scores(grade(notebook(after("setup", "%%writefile data.json\n[1, 2]"), gram=gram))) == FULL


@pytest.mark.parametrize(
    "source", [f"%run tools.py\n{USES_CROSS}", "from tools import *", f"from tools import cross\n{USES_CROSS}"]
)
def test_a_file_that_was_not_handed_in_is_flagged(grade, source):
    findings = grade(notebook(gram=source))
    assert scores(findings) == FULL | {"gram": None}
    assert parts(findings.all_flags) == ["doubt.file-missing", "tools", "gram"]


@pytest.mark.parametrize(("function", "score"), [("careful", 0), ("plain", 5)])
def test_bars_hold_in_an_own_file(with_files, function, score):
    tools = (
        "import numpy as np\ndef plain(X, y):\n    return np.linalg.solve(X.T @ X, X.T @ y)\n"
        "def careful(X, y):\n    return plain(X, y) if len(X) else np.linalg.lstsq(X, y)[0]\n"
        "if __name__ == '__main__':\n    careful(1, 2)"
    )
    data = notebook(fit_ols=f"import tools\ndef fit_ols(X, y):\n    return tools.{function}(X, y)")
    assert scores(with_files(data, {"tools.py": tools})) == FULL | {"fit_ols": score}
