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
SCALING = """def standardise(X):
    mean = X.mean(axis=0)
    scale = X.std(axis=0)
    return (X - mean) / scale, mean, scale"""
INVERSE = """def inverse_2x2(A):
    B = A.copy()
    B[0, 0], B[0, 1], B[1, 0] = A[1, 1], -A[0, 1], -A[1, 0]
    B[1, 1] = A[0, 0]
    return B / np.linalg.det(A)"""
DETAIL, FORMULA = 2 / 3, 0.5
# The sound method, the text that the slip replaces, the slip, its share, its question, and what is marked.
SLIPS = {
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
