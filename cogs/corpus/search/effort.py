"""Bounds on the work of one search. `bench/scale.py` lifts them to learn what they cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    hits: int = 50  # by words, and as many by meaning
    wide: int = 16  # of each, those that bring more of the talk around them
    postings: int = 120_000  # read for a question
    scanned: int = 150_000  # a scope with more messages than this uses the graph
    rescored: int = 200  # of the nearest signatures


USUAL = Effort()
