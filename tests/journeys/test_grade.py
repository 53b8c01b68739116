"""Grades a class from the command line: the table, regrades, bad input, and runs that are broken off."""

import errno
import os
import signal
import subprocess
import time

import psutil
import pytest
from helpers import (
    SCRIPTS,
    WRITTEN,
    confined,
    finals,
    flags,
    keys,
    mark_by_hand,
    notebook,
    olsgrade,
    parts,
    rows,
    save,
)

from olsgrade.results.storage import opening
from olsgrade.results.storage.folder import ResultsFolder

pytestmark = confined


def regrade(root):
    return olsgrade("grade", "closed-form", root / "in", "--out", root / "out")


def test_the_table(graded):
    table = rows(graded / "out")
    summary = {
        student: (row["status"], row["score"], row["max_score"], row["gram"], row["final"])
        for student, row in table.items()
    }
    assert summary == {
        "101": ("ok", "28", "32", "3", ""),
        "102": ("ok", "25.75", "32", "0.75", ""),
        "103": ("attention", "", "32", "", ""),
        "104": ("ok", "0", "32", "0", "0"),
    }
    assert "file.empty" in parts(finals(graded / "out")["103"].flags)
    assert table["101"]["late"] == "late"


def test_a_page_holds_no_secret(graded):
    page = (graded / "out/feedback/102.html").read_text("utf-8")
    assert "This is XXᵀ" in page
    assert not any(secret in page for secret in ("assert_agrees", "test_shapes", "return X.T @ X", "seed"))


def test_the_demo(tmp_path):
    olsgrade("demo", "--out", tmp_path)
    assert flags(tmp_path) == {"s025": ["doubt.no-notebook"]}
    table = rows(tmp_path)
    for number in range(1, 24):
        assert (table[f"s{number:03}"]["score"] == "28") == (number % 3 != 2)
    assert table["s024"]["score"] == "0"
    assert not any("note.no-feedback" in keys(final.notes) for final in finals(tmp_path).values())


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (["closedform", "in"], "Choose from: closed-form, in-practice, remedies, singularity"),
        (["closed-form", "nowhere"], "does not exist"),
        (["closed-form", "empty"], "no submissions"),
        (["remedies", "in", "--out", "out"], "holds the results of closed-form"),
        (["closed-form", "in", "--out", "out", "--seed", "2"], "another seed"),
        (["closed-form", "in", "--out", "site"], "index.html that is not ours"),
    ],
)
def test_bad_input_gets_one_line(graded, monkeypatch, args, words):
    monkeypatch.chdir(graded)
    (graded / "empty").mkdir()
    save(graded / "site/index.html", b"mine")
    assert [words in line for line in olsgrade("grade", *args, code=1).splitlines()] == [True]
    assert not (graded / "results").exists()


def test_only_what_changed_is_graded(graded):
    out = graded / "out"
    mark_by_hand(out, "101", "Well <put>.", **dict.fromkeys(WRITTEN, 2))
    save(graded / "in/bo_102_9002_hw.ipynb", notebook())
    said = regrade(graded)
    assert said.fields("grade.graded") == {"graded": 2, "unchanged": 2}  # the empty file is tried again as well
    assert said.listed("grade.moved") == [("moved.new-version", "102 bo", [("moved.points", "gram", "0.75", "3")])]
    assert [rows(out)["101"][column] for column in ("status", "final")] == ["ok", "32"]
    assert "Well <put>." in rows(out)["101"]["notes"]
    assert "Well &lt;put&gt;." in (out / "feedback/101.html").read_text("utf-8")


def test_changed_suites_regrade_everyone_and_keep_the_other_cases(graded, course):
    mark_by_hand(graded / "out", "102", sse=1)
    before = ResultsFolder(graded / "out").case_set()
    path = course.root / "autograder/closed-form/catalogue/inverse_2x2.py"
    path.write_text(path.read_text("utf-8").replace('"inv", ', '"inv", "array", '), "utf-8")
    said = olsgrade("grade", "closed-form", "--out", graded / "out")
    assert ("moved.regraded", "102 bo", [("moved.points", "inverse_2x2", "3", "0")]) in said.listed("grade.moved")
    assert [rows(graded / "out")["102"][column] for column in ("status", "sse")] == ["ok", "1"]
    case_sets = (ResultsFolder(graded / "out").case_set(), before)
    assert len({tuple(case.args["X"] for case in case_set.exercises["gram"].cases) for case_set in case_sets}) == 1


def test_the_seed_is_secret_and_kept_out_of_git(course):
    save(course.root / "class/s1.ipynb", notebook())
    subprocess.run(["git", "init", "-q"], check=True)
    olsgrade("grade", "closed-form", "class", "--out", "anywhere")
    assert len(ResultsFolder(course.root / "anywhere").case_set().seed) == 32
    status = subprocess.run(["git", "status", "-uall", "--porcelain"], capture_output=True, text=True).stdout
    assert "anywhere" not in status
    assert "s1.ipynb" not in status


def test_an_appeal_shows_the_evidence(graded):
    save(graded / "in/bo_102_9002_hw.ipynb", notebook(sse="def sse(X, y, b):\n    return sum((y - X @ b) ** 2) * 1.01"))
    regrade(graded)
    said = olsgrade("appeal", graded / "out", "102", "sse")
    assert "appeal.results" in said.keys
    assert all(part in said for part in ("X = np.array(", "tolerance"))
    assert "no student '9'" in olsgrade("appeal", graded / "out", "9", "sse", code=1)


def test_a_second_run_on_one_folder_is_refused(graded):
    with opening.locked(graded / "out"):
        second = subprocess.run(
            [SCRIPTS / "olsgrade", "grade", "closed-form", "in", "--out", "out"],
            cwd=graded,
            capture_output=True,
            text=True,
        )
    assert second.returncode == 1
    assert "Another olsgrade" in second.stderr


def test_a_full_disk_leaves_the_old_results_whole(graded, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    save(graded / "in/bo_102_9002_hw.ipynb", notebook())
    before = {path: path.read_bytes() for path in (graded / "out").rglob("*") if path.is_file()}
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in olsgrade("grade", "closed-form", graded / "in", "--out", graded / "out", code=1)
    assert {path: path.read_bytes() for path in (graded / "out").rglob("*") if path.is_file()} == before
    assert parts(regrade(graded).items("grade.moved"))[-3:] == ["gram", "0.75", "3"]


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("blow", ["Ctrl-C", "kill -9", "a worker dies"])
def test_an_interrupted_run_leaves_nothing_behind_and_resumes(tmp_path, blow):
    for number in range(30):  # enough to be still at work when the blow comes
        save(tmp_path / f"in/s{number}.ipynb", notebook())
    (temporary := tmp_path / "tmp").mkdir()
    command = [SCRIPTS / "olsgrade", "grade", "closed-form", "in", "--out", "out", "--jobs", "1"]
    with psutil.Popen(
        command, cwd=tmp_path, env=os.environ | {"TMPDIR": str(temporary)}, start_new_session=True
    ) as run:
        wait_until(lambda: list(tmp_path.glob("out/records/*.json")))
        family = run.children(recursive=True)
        if blow == "a worker dies":
            next(child for child in run.children() if "spawn_main" in " ".join(child.cmdline())).kill()
        elif blow == "Ctrl-C":
            os.killpg(run.pid, signal.SIGINT)
        else:
            run.kill()
        assert run.wait() == {"Ctrl-C": 130, "kill -9": -9, "a worker dies": 0}[blow]
    wait_until(lambda: all(map(gone, family)))
    assert not list(temporary.iterdir())
    done = len(list(tmp_path.glob("out/records/*.json")))
    assert regrade(tmp_path).fields("grade.graded") == {"graded": 30 - done, "unchanged": done}
    assert [row["score"] for row in rows(tmp_path / "out").values()] == ["28"] * 30
    assert {path.read_bytes() for path in (tmp_path / "in").iterdir()} == {notebook()}
