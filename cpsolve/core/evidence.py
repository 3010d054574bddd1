"""What a bound rests on. `bfs_reference/verify.py` says how it is checked."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple


class Evidence(NamedTuple):
    """Some pieces that need so much even alone, by the reference BFS or else by prices."""

    pieces: Sequence[str]
    """Their names, which mean the same in any subset of the puzzle."""
    prices: Mapping[str, Any] | None = None
    """As a certificate states them, except that each table is a tuple of NumPy's columns."""
    is_lead: bool = False
    """Whether another search found these pieces, so that the reference has yet to try them."""
    bound: float = 0
    """What it proves, which the search state fills in. It is infinite if there is no plan."""


def lead(names: Sequence[str], pieces: Sequence[int]) -> Evidence:
    return Evidence([names[piece] for piece in pieces], is_lead=True)
