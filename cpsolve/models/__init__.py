"""What a model file is given, and what it gives back.

A model file has one entry point, `build(puzzle, candidates) -> Encoding`. Its model must allow no
illegal plan. It must have a solution whenever some legal plan keeps to the candidates and to the
horizon, which is `len(candidates) - 1` steps. So it may break symmetry, if one such plan remains.
For Rush Hour and for a user's own puzzle there are no candidates, and `build` gets the horizon.

The candidates are the positions worth a variable, and no collection of them is empty. Where a
horizon may have to be refuted they hold every plan. Where a plan is only to be found they may
hold few.

A file is refused under an optional rule, such as `puzzle.no_following`, unless it lists that rule:
`SUPPORTS = {"no_following"}`.

A file that sets `OBJECTIVE = "either"` serves the sum of costs too. If that is `puzzle.objective`,
its model must minimise that sum among those plans.

A file may set CP-SAT's parameters in CP-SAT's text format: `PARAMETERS = "linearization_level:2"`.
They override cpsolve's own, and `--cp-sat` overrides both.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from cpsolve.core.grid import HEADINGS as HEADINGS
from cpsolve.core.grid import Cell, Plan
from cpsolve.core.grid import Pose as Pose
from cpsolve.models.positions import Positions as Positions
from cpsolve.models.positions import never_overlap as never_overlap
from cpsolve.models.positions import one_move_a_step as one_move_a_step

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

_HERE = Path(__file__).parent
FOLDER = _HERE if (_HERE / "README.md").exists() else _HERE.parents[1] / "models"
"""The built-in model files. A wheel has them here, and a clone at its top level."""
__path__ = list(dict.fromkeys([*__path__, str(FOLDER)]))

Pair = tuple[int, int]
"""Two pieces (a, b), with a < b."""

AgentCandidates = Sequence[Sequence[Sequence[Cell]]]
"""`candidates[t][agent]` lists the cells where the agent may stand after t steps.

Where a plan is only to be found, a cell may be a `Pose`. The agent then needs no other heading.
"""

AgentLiterals = Sequence[Sequence[Mapping[Cell, "IntVar"]]]
"""`at[t][agent][cell]` is true exactly when the agent stands on that candidate after t steps."""

BlockCandidates = Sequence[Mapping[Pair, Collection[Cell]]]
"""`candidates[t][pair]` holds the offsets that the pair may have after t steps."""


@dataclass(frozen=True)
class Encoding:
    """A model, and the way to read a plan from a solver that has solved it."""

    model: "CpModel"
    decode: "Callable[[CpSolver], Plan]"
    at: AgentLiterals | None = None
    """The literals that `--rule` needs. A model that breaks a symmetry must not give them."""
    ready: "Sequence[Sequence[Sequence[IntVar]]] | None" = None
    """`ready[t][agent]` lists literals that are all true exactly when the agent has served its
    stops and faces any goal heading. cpsolve adds the sum of costs to the Boolean model by them."""
