"""The prices of the Lagrangian bound as evidence. Each kind of constraint fills its own tables."""

from collections.abc import Iterable

import numpy as np

from cpsolve.core.evidence import Evidence
from cpsolve.puzzles.agents.bounds import constraints
from cpsolve.puzzles.agents.graph.evidence import Table, as_pairs, priced
from cpsolve.puzzles.agents.graph.motion import PLACES, Motion
from cpsolve.puzzles.agents.graph.states import Ints


def of_a_sweep(
    motion: Motion, per_step: int, charged: Iterable[tuple[constraints.Constraints, Ints, Ints]]
) -> Evidence:
    """The evidence of one sweep, given each kind of constraint with its keys and their prices."""
    tables: dict[str, Table] = {}
    for kind, keys, prices in charged:
        if isinstance(kind, constraints.Places):
            on_cell = keys % PLACES == 0
            step, cell, _ = constraints.parts_of(motion, keys[on_cell])
            tables["cells"] = step, as_pairs(motion, cell), prices[on_cell]
            tables["edges"] = *_moves(motion, keys[~on_cell]), prices[~on_cell]
        elif isinstance(kind, constraints.GoalCuts):
            passer, owner, step = np.unravel_index(keys, kind.shape)
            tables["passings"] = (
                step,
                as_pairs(motion, motion.sole_goals[owner]),
                owner,
                passer,
                prices,
            )
        else:
            assert isinstance(kind, constraints.HeadOnCuts), "it has no table yet"
            one, other, way = np.unravel_index(keys, kind.shape)
            tables["head_ons"] = *_moves(motion, way), one, other, prices
    return priced(motion, motion.agents, per_step, None, **tables)


def _moves(motion: Motion, claims: Ints) -> Table:
    """For the claims of some moves, their steps and the two cells of each."""
    step, cell, direction = constraints.parts_of(motion, claims)
    return step, as_pairs(motion, cell), as_pairs(motion, motion.moves[cell, direction])
