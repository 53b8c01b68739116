"""Puts answers that are alike next to each other, so that they are marked alike. It only orders, and gives no mark.

Likeness is the cosine of two TF-IDF vectors. Their terms are n-grams: runs of a few characters.
"""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

NGRAM_LENGTH = 4
BUCKETS = 2048  # the n-grams are hashed into this many counts
MAX_CHARACTERS = 3000  # how much of an answer is read
TINY_NORM = 1e-9  # keeps a text without n-grams from dividing by zero


@functools.lru_cache(maxsize=20)
def by_likeness(texts: tuple[str, ...]) -> list[int]:
    """Return the indices of the texts in the order in which to mark them.

    The most typical text comes first. Each is followed by the one most like it, among those that are left.
    """
    if not texts:
        return []
    counts = np.array([_ngram_counts(text) for text in texts])
    texts_per_bucket = np.count_nonzero(counts, axis=0)
    rarity = np.log((1 + len(texts)) / (1 + texts_per_bucket), dtype=np.float32) + 1  # the smoothed IDF
    vectors = np.log1p(counts) * rarity  # a row for each text
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(TINY_NORM)
    likeness = vectors @ vectors.T
    most_typical = int(likeness.sum(axis=0).argmax())
    order = [most_typical]
    is_taken = np.zeros(len(texts), dtype=bool)
    while len(order) < len(texts):
        last = order[-1]
        is_taken[last] = True
        likeness_to_last = np.where(is_taken, -1, likeness[last])  # -1 is below any likeness
        order.append(int(likeness_to_last.argmax()))
    return order


def _ngram_counts(text: str) -> NDArray[np.float32]:
    """Count how many of the text's n-grams fall in each bucket. Letter case and the amount of spacing are ignored."""
    plain = " ".join(text[:MAX_CHARACTERS].casefold().split()).encode(errors="replace")
    starts = range(len(plain) - NGRAM_LENGTH + 1)
    buckets = [zlib.crc32(plain[start : start + NGRAM_LENGTH]) % BUCKETS for start in starts]
    return np.bincount(np.array(buckets, dtype=int), minlength=BUCKETS).astype(np.float32)
