import re
from fractions import Fraction

import numpy as np
import pytest
from labelled import SHARED

from olsgrade.ols import exact

NIST = ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley", *(f"Wampler{i}" for i in range(1, 6))]


@pytest.mark.skipif(not (SHARED / "nist").is_dir(), reason="NIST's datasets are not beside the checkout")
@pytest.mark.parametrize("name", NIST)
def test_fit_matches_nist_to_14_digits(name):
    text = (SHARED / "nist" / f"{name}.dat").read_text("ascii")
    certified = {int(k): float(value) for k, value in re.findall(r"^\s+B(\d+)\s+(\S+)\s+\S+\s*$", text, re.M)}
    data = [[Fraction(field) for field in line.split()] for line in text.splitlines()[60:] if line.strip()]
    X = [[row[1] ** k for k in certified] if len(row) == 2 else [1, *row[1:]] for row in data]
    b = exact.fit(np.array(X, dtype=object), np.array([row[0] for row in data]))
    np.testing.assert_allclose(b, list(certified.values()), rtol=1e-14, atol=0)


def test_fit_is_exact_where_float64_has_no_digit_left():
    X = np.array([[1, 1], [2.0**-40, 0], [0, 2.0**-40]])
    assert np.linalg.matrix_rank(X.T @ X) == 1
    assert exact.fit(X, X @ [3, -2]).tolist() == [3, -2]


def test_iterations_worked_by_hand():
    X, y = np.array([[1.0, 1], [0, 1]]), np.array([3.0, 1])
    assert exact.descend(X, y, 0.125, 2).tolist() == [1.0625, 1.3125]
    assert exact.coordinate_descent(X, y, 1.0, 2).tolist() == [1.5, 0.75]
