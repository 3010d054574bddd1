"""Prices as evidence, in the tables that docs/certificates.md describes."""

from collections.abc import Iterable

import numpy as np

from cpsolve.core.evidence import Evidence
from cpsolve.puzzles.agents.graph.motion import Motion
from cpsolve.puzzles.agents.graph.states import Ints

Table = tuple[Ints, ...]
"""Its columns, of which the last has the prices."""


def priced(
    motion: Motion, agents: Iterable[int], step: int, horizon: int | None = None, **tables: Table
) -> Evidence:
    """The evidence in which these agents pay `step` for each step, and the prices in the tables."""
    names = [motion.puzzle.names[agent] for agent in agents]
    kept = {key: tuple(each[table[-1] > 0] for each in table) for key, table in tables.items()}
    return Evidence(names, {"step": step, "horizon": horizon, **kept})


def as_pairs(motion: Motion, cells: Ints) -> Ints:
    """A column with the (x, y) of each of these cells."""
    return np.column_stack([motion.xs[cells], motion.ys[cells]])
