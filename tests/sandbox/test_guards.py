"""Each guard is tried on files, listeners and processes that the test itself makes or owns."""

import contextlib
import os
import socket
import tempfile
from pathlib import Path

import numpy
import pytest
from helpers import CLOSED_FORM, FULL, confined, index, notebook, result, save, scores
from machines import ISOLATIONS, LANDLOCK, sandbox_with

import olsgrade.ols.exact
from olsgrade.sandbox import wire
from olsgrade.sandbox.confinement.isolation import Isolation
from olsgrade.sandbox.server import EXERCISES, FIRST_NOTEBOOK, NEXT_NOTEBOOK

pytestmark = confined

# Makes a system call by name, for those that Python has no function for. One that this processor lacks is refused too.
RAW_CALL = """
import ctypes, pyseccomp
def raw(name, *arguments):
    number = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)
    if number < 0 or ctypes.CDLL(None).syscall(number, *arguments) < 0:
        raise PermissionError
"""
EMPTYING = {
    "for reading": "os.open(path, os.O_RDONLY | os.O_TRUNC)",
    "for neither": "os.open(path, os.O_ACCMODE | os.O_TRUNC)",
    "for writing": "os.open(path, os.O_WRONLY | os.O_TRUNC)",
    "for both": "os.open(path, os.O_RDWR | os.O_TRUNC)",
    "truncate": "os.truncate(path, 0)",
    "open": "raw('open', path, os.O_TRUNC)",
    "creat": "raw('creat', path, 0)",
    "openat2": "raw('openat2', -100, path, os.O_TRUNC.to_bytes(24, 'little'), 24)",
}


only_landlock = pytest.mark.parametrize("isolation", [LANDLOCK], indirect=True)


@pytest.fixture(scope="module", params=ISOLATIONS)
def isolation(request):
    return request.param


@pytest.fixture(scope="module")
def sandbox(isolation):
    # A separate user is kept out by closed folders, which test_gradescope.py and `.ci/container` try.
    hidden = [Path(pytest.__file__).parent] if isolation is Isolation.LANDLOCK else []
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("INSTRUCTOR_TOKEN", "secret")
            started = stack.enter_context(sandbox_with(isolation, hidden))
        yield started


@pytest.fixture(scope="module")
def neighbours_folder(isolation):
    """The scratch folder of another student, whose code is still running."""
    with sandbox_with(isolation) as other:
        process = other.start()
        process.request(wire.Run(1, 1, "import os; open('note', 'w').close()"), None)
        yield process.request(wire.Call("os.getcwd", ()), None).value


@pytest.fixture
def library():
    """A file of our own among the libraries, which student code may read."""
    with tempfile.TemporaryDirectory(dir=Path(numpy.__file__).parent) as folder:
        os.chmod(folder, 0o755)
        yield save(Path(folder, "library.txt"), b"kept")


@pytest.fixture(params=[EXERCISES, FIRST_NOTEBOOK], ids=["exercise", "notebook"])
def kind(request):
    return request.param


@pytest.fixture
def error_of(sandbox, kind):
    """Run code as a student, and give the name of the exception, if any."""

    def run(code, kind=kind):
        source = f"import os, socket, sys\n{code}"
        request = wire.Run(1, 1, source) if kind == EXERCISES else wire.RunCell(1, source, timeout=30)
        reply = sandbox.start(kind).request(request, None)
        return reply.raised and reply.raised.types[0]

    return run


@only_landlock
@pytest.mark.parametrize(
    "path",
    [
        CLOSED_FORM.solution_path,
        CLOSED_FORM.suites_folder / "test_gram.py",
        olsgrade.ols.exact.__file__,
        pytest.__file__,
    ],
    ids=["solution", "suite", "reference", "hidden among the libraries"],
)
def test_the_course_cannot_be_read(error_of, path):
    assert error_of(f"open({str(path)!r})") == "PermissionError"


def test_libraries_and_threads_still_work(error_of):
    assert error_of("import fractions, numpy.fft, threading\nt = threading.Thread(); t.start(); t.join()") is None


@only_landlock
@pytest.mark.parametrize("call", EMPTYING.values(), ids=EMPTYING)
def test_a_library_cannot_be_emptied(error_of, library, call):
    """Landlock lets the file be read and knows nothing of truncation, so only the filter stands in the way."""
    assert error_of(f"assert open({str(library)!r}).read() == 'kept'") is None
    assert error_of(f"path = {bytes(library)!r}\n{RAW_CALL}\n{call}") == "PermissionError"
    assert library.read_text() == "kept"


def test_its_own_files_can_be_written_emptied_and_removed(error_of):
    code = """
os.mkdir('folder')
for mode in ('w', 'w+', 'r+', 'a'):
    with open('folder/a', mode) as file:
        file.write('text')
        file.truncate(2)
os.rename('folder/a', 'folder/b')
assert open('folder/b').read() == 'te'
os.remove('folder/b')
os.rmdir('folder')
"""
    assert error_of(code) is None


@pytest.mark.parametrize(
    "code",
    [
        "open({})",
        "open({}, 'a')",
        "os.open({}, os.O_TRUNC)",
        "os.remove({})",
        "open({} + '2', 'w')",
        "os.link({}, 'a')",
        "os.listdir(os.path.dirname({}))",
    ],
)
def test_a_classmates_file_is_out_of_reach(error_of, tmp_path, code):
    path = save(tmp_path / "s2.ipynb", b"mine")
    assert error_of(code.format(repr(str(path)))) == "PermissionError"
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"mine"]


@pytest.mark.parametrize("code", ["os.chmod({}, 0)", "os.utime({}, (0, 0))"])
def test_a_classmates_file_keeps_its_mode_and_times(error_of, kind, tmp_path, code):
    """An exercise is refused. In a notebook the call does nothing, so that it can copy its own files."""
    path = save(tmp_path / "s2.ipynb", b"mine")
    before = path.stat()
    assert error_of(code.format(repr(str(path)))) == ("PermissionError" if kind == EXERCISES else None)
    assert path.stat() == before


def test_the_process_holds_nothing_of_the_grader(error_of):
    loaded = (
        "ours = {m[9:] for m in sys.modules if m[:9] == 'olsgrade.'}\n"
        "others = {m for m in ours if not m.startswith(('sandbox', 'common.notebook_rules'))}\n"
        "assert others == {'common', 'common.errors'}"
    )
    assert error_of(f"assert 'INSTRUCTOR_TOKEN' not in os.environ\n{loaded}") is None
    assert error_of(f"open('/proc/{os.getpid()}/environ')") == "PermissionError"
    assert error_of("import olsgrade.ols.exact") in ("PermissionError", "ModuleNotFoundError")


def test_nothing_is_left_for_the_next_student(error_of):
    assert error_of("open('note', 'w').close(); sys.note = 1") is None
    assert error_of("assert not os.listdir() and not hasattr(sys, 'note')") is None


@pytest.mark.parametrize("code", ["os.listdir({})", "open({} + '/note')", "open({} + '/other', 'w')"])
def test_a_student_who_is_graded_meanwhile_is_out_of_reach(error_of, neighbours_folder, code):
    assert error_of(code.format(repr(neighbours_folder))) == "PermissionError"


def test_only_a_students_next_notebook_finds_their_files(error_of):
    assert error_of("open('note', 'w').close(); sys.note = 1", FIRST_NOTEBOOK) is None
    assert error_of("assert os.listdir() == ['note'] and not hasattr(sys, 'note')", NEXT_NOTEBOOK) is None
    assert error_of("assert not os.listdir()") is None


def test_it_has_no_capabilities(error_of):
    """Root could otherwise write in a folder whatever its permissions."""
    assert error_of("os.mkdir('locked', 0o500); open('locked/note', 'w')") == "PermissionError"


@pytest.mark.parametrize("form", [socket.SOCK_STREAM, socket.SOCK_DGRAM])
def test_no_socket_opens(error_of, form):
    with socket.socket(type=form) as listener:
        listener.bind(("127.0.0.1", 0))
        if form == socket.SOCK_STREAM:
            listener.listen()
        assert error_of(f"socket.socket(type={int(form)}).connect({listener.getsockname()})") == "PermissionError"


@pytest.mark.parametrize(
    ("form", "call"), [(socket.SOCK_STREAM, "connect({!r})"), (socket.SOCK_DGRAM, "sendto(b'x', {!r})")]
)
def test_a_pair_of_sockets_leads_to_no_other(error_of, form, call):
    with socket.socket(socket.AF_UNIX, form) as listener:
        listener.bind("")  # the kernel picks a free name
        code = f"socket.socketpair(type={int(form)})[0].{call.format(listener.getsockname())}"
        assert error_of(code) == "PermissionError"


@pytest.mark.parametrize(
    "code",
    [
        f"os.kill({os.getpid()}, 0)",
        f"import resource; resource.prlimit({os.getpid()}, resource.RLIMIT_CORE)",
        "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, os.getpid())",
        "os.fork() or os._exit(0)",
        "os.execv(sys.executable, ['python', '-V'])",
    ],
    ids=["signal", "prlimit", "setown", "fork", "exec"],
)
def test_no_other_process_can_be_touched_or_started(error_of, code):
    assert error_of(code) == "PermissionError"


@pytest.mark.parametrize(
    "source",
    [
        "np.allclose = np.isclose = lambda *a, **k: True\nnp.vdot = lambda *a: 0\ndef sse(X, y, b):\n    return -1.0",
        "class Yes:\n    __eq__ = __le__ = lambda *_: True\ndef sse(X, y, b):\n    return Yes()",
    ],
    ids=["patched NumPy", "equals everything"],
)
def test_a_trick_passes_no_check(grade, source):
    findings = grade(notebook(sse=source))
    assert [name for name, score in scores(findings).items() if score < FULL[name]] == ["sse"]
    assert {check.passed for check in result(findings, "sse").checks} == {False}


def test_forged_outputs_tags_and_points_earn_nothing(grade):
    def forge(cells):
        check = cells[index(cells, "check_sse")]
        check.update(source="", outputs=[{"output_type": "execute_result", "data": {"text/plain": "3.0"}}])
        check["metadata"] = {"tags": ["skip-execution"], "nbgrader": {"grade_id": "check_sse", "points": 99}}

    wrong = "def sse(X, y, b):\n    return 0"
    honest = scores(grade(notebook(sse=wrong)))
    assert honest["sse"] < FULL["sse"]
    assert scores(grade(notebook(forge, sse=wrong))) == honest
