"""Puts answers that are alike next to each other, by TF-IDF on characters. It only orders, and gives no mark."""

import functools
import zlib

import numpy as np
from numpy.typing import NDArray

FEATURES, LENGTH = 2048, 4  # runs of so many characters are hashed into so many counts
LONGEST = 3000  # characters of one answer that are read


@functools.lru_cache(maxsize=20)
def by_likeness(texts: tuple[str, ...]) -> list[int]:
    """Their places. It starts with the most typical, and each is followed by the most like it that is left."""
    if not texts:
        return []
    counts = np.array(list(map(_counts, texts)))
    rarity = np.log((1 + len(texts)) / (1 + np.count_nonzero(counts, axis=0)), dtype=np.float32) + 1
    vectors = np.log1p(counts) * rarity
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    likeness = vectors @ vectors.T
    order = [int(likeness.sum(axis=0).argmax())]
    is_taken = np.zeros(len(texts), dtype=bool)
    while len(order) < len(texts):
        is_taken[order[-1]] = True
        order.append(int(np.where(is_taken, -1, likeness[order[-1]]).argmax()))
    return order


def _counts(text: str) -> NDArray[np.float32]:
    plain = " ".join(text[:LONGEST].casefold().split()).encode(errors="replace")
    runs = [zlib.crc32(plain[start : start + LENGTH]) % FEATURES for start in range(len(plain) - LENGTH + 1)]
    return np.bincount(np.array(runs, dtype=int), minlength=FEATURES).astype(np.float32)
