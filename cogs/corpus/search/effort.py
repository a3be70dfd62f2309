"""Bounds on the work of one search. `bench/scale.py` lifts them to learn what they cost."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    hits: int = 50  # by words, and as many by meaning
    postings: int = 12_000  # read for each term, newest first
    scanned: int = 150_000  # a scope with more messages than this uses the graph
    rescored: int = 300  # of the nearest signatures


USUAL = Effort()
