"""A sentence as the sum of its words, each of which has a fixed random direction."""

import hashlib
import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from milviz.arrays import Floats

WORDS = tuple(f"words {number + 1}" for number in range(256))
# Thai, Lao, Burmese, Khmer, Japanese and Chinese have no spaces, so each letter counts as a word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3\u3040-\u30ff\u3400-\u9fff"
# To ``re``, the vowel signs of Hindi or Arabic are no part of a word.
_MARKS = "".join(sign for sign in map(chr, range(0xE00)) if unicodedata.category(sign)[0] == "M")
WORD = re.compile(rf"[{_UNSPACED}]|(?:[^\W{_UNSPACED}]|[{_MARKS}])+")


def hashed_words(sentences: Sequence[str]) -> Floats:
    """Rows of length 1. The product of two is about the share of their words that they share.

    A word's direction is the bits of its hash, so it is the same in every file and installation.
    """
    rows = np.zeros((len(sentences), len(WORDS)))
    for row, sentence in zip(rows, sentences, strict=True):
        words = set(WORD.findall(sentence.casefold()))
        hashes = (hashlib.shake_128(word.encode()).digest(len(WORDS) // 8) for word in words)
        bits = np.unpackbits(np.frombuffer(b"".join(hashes), np.uint8))
        row[:] = 2.0 * bits.reshape(-1, len(WORDS)).sum(axis=0) - len(words)
    rows /= np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(1)[:, None]
    return rows
