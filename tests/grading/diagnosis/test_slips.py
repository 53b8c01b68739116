"""A sound method with one beginner's slip keeps its share, and is sent to the slip."""

import pytest
from helpers import parts

SSE = """def sse(X, y, b):
    m, n = X.shape
    total = 0
    for i in range(m):
        miss = y[i] - X[i].dot(b)
        total += miss**2
    return total"""
MOMENTS = """def moment_vector(X, y):
    sums = []
    for column in X.transpose():
        total = 0
        for i in range(len(y)):
            total = total + column[i] * y[i]
        sums.append(total)
    return np.array(sums)"""
RIDGE = """class Ridge:
    def __init__(self, lam):
        self.lam = lam
    def fit(self, X, y):
        self.centre, self.spread, self.level = X.mean(axis=0), X.std(axis=0), y.mean()
        Z = (X - self.centre) / self.spread
        self.slopes = np.linalg.solve(Z.T @ Z + self.lam * np.eye(len(Z.T)), Z.T @ (y - self.level))
        return self
    def predict(self, X):
        return self.level + (X - self.centre) / self.spread @ self.slopes"""
SCALING = """def standardise(X):
    mean = X.mean(axis=0)
    scale = X.std(axis=0)
    return (X - mean) / scale, mean, scale"""
INVERSE = """def inverse_2x2(A):
    B = A.copy()
    B[0, 0], B[0, 1], B[1, 0] = A[1, 1], -A[0, 1], -A[1, 0]
    B[1, 1] = A[0, 0]
    return B / np.linalg.det(A)"""
FIT = """def fit_ols(X, y):
    Q, R = np.linalg.qr(X)
    return np.linalg.solve(R, Q.T @ y)"""
NAME, DETAIL, FORMULA = 0.75, 2 / 3, 0.5
# The sound method, the text that the slip replaces, the slip, its share, its question, and what is marked.
SLIPS = {
    "a misspelt name": (SSE, "+= miss", "+= mis", NAME, "ask.unknown-name", "mis"),
    "a missing import": (MOMENTS, "np.array", "array", NAME, "ask.unknown-name", "array"),
    "a missing module": (MOMENTS, "np.array", "numpy.array", NAME, "ask.unknown-name", "numpy"),
    "a call without brackets": (MOMENTS, "transpose()", "transpose", NAME, "ask.call", "X.transpose"),
    "the same on a name like np": (
        MOMENTS.replace("(X, y)", "(npX, y)").replace("X.t", "npX.t"),
        "transpose()",
        "transpose",
        NAME,
        "ask.call",
        "npX.transpose",
    ),
    "brackets without a call": (SSE, "X.shape", "X.shape()", NAME, "ask.call", "X.shape()"),
    "round for square": (SSE, "y[i]", "y(i)", NAME, "ask.call", "y(i)"),
    "no self. in one place": (RIDGE, "+ self.lam", "+ lam", NAME, "ask.self", "lam"),
    "no self. anywhere": (RIDGE, "self.centre", "centre", NAME, "ask.self", "centre"),
    "no self": (RIDGE, "predict(self, X)", "predict(X)", NAME, "ask.self", "def predict(X):"),
    "a reset too far in": (
        SSE,
        "    total = 0\n    for i in range(m):\n",
        "    for i in range(m):\n        total = 0\n",
        DETAIL,
        "ask.place",
        "total = 0",
    ),
    "a reset too far out": (
        MOMENTS,
        "    for column in X.transpose():\n        total = 0\n",
        "    total = 0\n    for column in X.transpose():\n",
        DETAIL,
        "ask.place",
        "total = 0",
    ),
    "the same with a name like pass": (
        MOMENTS.replace("sums", "passed"),
        "    passed = []\n    for column in X.transpose():\n",
        "    for column in X.transpose():\n        passed = []\n",
        DETAIL,
        "ask.place",
        "passed = []",
    ),
    "a line after its loop": (MOMENTS, "        sums.app", "    sums.app", DETAIL, "ask.place", "sums.append(total)"),
    "no copy": (INVERSE, "A.copy()", "A", DETAIL, "ask.alias", "A"),
    "a fixed size": (SSE, "range(m)", "range(20)", FORMULA, "ask.size", "20"),
    "the other axis twice": (SCALING, "axis=0", "axis=1", FORMULA, "ask.argument", "1"),
    "no axis": (SCALING, "std(axis=0)", "std()", FORMULA, "ask.argument", "X.std()"),
    "another order": (
        SCALING,
        "(X - mean) / scale, mean, scale",
        "mean, scale, (X - mean) / scale",
        FORMULA,
        "ask.order",
        "mean, scale, (X - mean) / scale",
    ),
    "a misspelt method": (MOMENTS, "append", "apend", NAME, "ask.spelling", "sums.apend"),
    "a misspelt constructor": (RIDGE, "__init__", "__int__", NAME, "ask.spelling", "def __int__(self, lam):"),
    "a hidden function": (MOMENTS, "total", "len", NAME, "ask.hidden-function", "len"),
    "too few names": (
        FIT,
        "Q, R = np.linalg.qr(X)",
        "Q = np.linalg.qr(X)\n    R = Q.T @ X",
        NAME,
        "ask.unpacking",
        "Q = np.linalg.qr(X)",
    ),
    "no start": (SSE, "    total = 0\n", "", DETAIL, "ask.no-start", "total"),
    "no start in a loop": (MOMENTS, "        total = 0\n", "", DETAIL, "ask.no-start", "total"),
    "no list": (MOMENTS, "    sums = []\n", "", DETAIL, "ask.no-start", "sums"),
    "no size": (SSE, "    m, n = X.shape\n", "", DETAIL, "ask.no-start", "m"),
    "a dropped sum": (MOMENTS, "total = total +", "total +", DETAIL, "ask.dropped", "total + column[i] * y[i]"),
    "never stored": (MOMENTS, "        sums.append(total)\n", "", DETAIL, "ask.unread", "total"),
}


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_keeps_its_share_and_is_marked(alone, slip):
    sound, old, new, share, question, place = SLIPS[slip]
    assert old in sound
    found = alone(sound.replace(old, new))
    assert found.share == pytest.approx(share)
    assert question in parts(found.explanation)
    assert found.text[slice(*found.highlight)].split("\n")[0] == place
    assert not found.is_unexplained


def test_a_line_that_is_not_needed_is_not_called_misplaced(alone):
    found = alone(SSE.replace("    total = 0", "    y = y + X[:, 0]\n    total = 0"))
    assert (found.share, "ask.needed" in parts(found.explanation)) == (0.5, True)


def test_a_slip_is_found_before_the_call_of_a_blank_earlier_exercise(alone):
    assert alone("def gram_inverse(X):\n    return np.linalg.inv(gram(X[99]))").share == 0.5


def test_every_misshapen_item_is_named(alone):
    found = alone(SCALING.replace("axis=0", "axis=0, keepdims=True"))
    assert [said.fields.get("item") for said in found.explanation] == ["2", "1", None]
    assert found.mistake.key == "form.item-axes:2"


def test_a_real_attempt_with_a_fixed_result_goes_to_a_person(alone):
    found = alone(SSE.replace("total += miss**2", "total *= abs(miss) + 3"))
    assert (found.score, found.is_unexplained) == (0, True)
    assert not alone("def sse(X, y, b):\n    return 0").is_unexplained


def test_a_cell_that_cannot_be_mended_has_a_reason_and_goes_to_a_person(alone):
    found = alone("def sse(X, y, b)\n    for i in y\n        return i")
    assert (found.score, found.reason.key, found.is_unexplained) == (0, "reason.does-not-run", True)
