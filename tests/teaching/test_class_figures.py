"""The figures of the class report."""

import pytest

from olsgrade.teaching.reports import class_figures


@pytest.mark.parametrize(
    ("total", "most", "from_percent"),
    [(2.4, 3, 80), (5.6, 7, 80), (0.1 + 0.7, 1, 80), (2.39, 3, 70), (3, 3, 90), (4, 3, 90), (-1, 3, 0), (0, 0, 0)],
)
def test_a_total_on_a_boundary_is_in_the_bar_that_starts_there(total, most, from_percent):
    bars = class_figures._histogram([total], most)
    assert [low for low, _, students in bars if students] == [from_percent]
