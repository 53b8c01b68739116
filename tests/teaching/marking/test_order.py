import itertools
import random

from olsgrade.teaching.marking.answer_order import by_likeness

THEMES = ["the determinant is zero so no inverse exists", "many lines fit equally well", "I do not know", "rank one"]


def test_answers_that_are_alike_come_together():
    texts = [f"{opening}{theme}" for theme in THEMES for opening in ("", "Well, ", "So: ")]
    random.Random(0).shuffle(texts)
    order = by_likeness((*texts, ""))
    assert sorted(order) == list(range(13))
    themes = [next(each for each in THEMES if each in texts[place]) for place in order if place < 12]
    assert sum(one != other for one, other in itertools.pairwise(themes)) == len(THEMES) - 1
