"""Candidates in bulk. A *visit* is a cell at a step, as the number `step * motion.size + cell`."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from cpsolve.core.limits import checkpoint
from cpsolve.models import AgentCandidates
from cpsolve.puzzles.agents.motion import Ints, Motion


def visits_between(first: Ints, last: Ints) -> Ints:
    """The visits, in order, of each cell from its first step to its last."""
    cells = np.flatnonzero(first <= last)
    length = last[cells] + 1 - first[cells]
    steps = np.arange(length.sum()) + np.repeat(first[cells] + length - length.cumsum(), length)
    return np.sort(steps * len(first) + np.repeat(cells, length))


def as_candidates(motion: Motion, visits: Sequence[Ints], horizon: int) -> AgentCandidates:
    """Each agent's visits, which must be in order, in the form that a model is given."""
    columns = []
    for own, start in zip(visits, motion.puzzle.starts, strict=True):
        checkpoint()
        cells = motion.cells(own % motion.size)
        cuts = np.searchsorted(own, np.arange(horizon + 2) * motion.size).tolist()
        # Where nothing is left the start stands in: extras are harmless.
        columns.append([cells[first:last] or [start] for first, last in pairwise(cuts)])
    return list(zip(*columns, strict=True))
