"""An optional vocabulary for the model of a puzzle whose pieces move between cells.

`Positions` makes the variables, fixes the start and reads the plan. `one_move_a_step` and
`never_overlap` are the two rules that most such puzzles share. docs/extending.md shows their use.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from cpsolve.core.grid import Cell, Plan, as_cells, as_groups, as_state

if TYPE_CHECKING:
    from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

Literals = dict[Cell, "IntVar"]
Shift = tuple[int, Cell, Cell]
"""A piece, the cell that it leaves, and the cell that it enters."""
Move = tuple[Shift, ...]
"""All that happens in one step."""


class Positions(list[list[Literals]]):
    """The variables `at[t][piece][cell]`, each true when the piece is on the cell after t steps.

    `cells[piece]` lists where a piece may stand, besides its start. It stands on exactly one.
    Pieces that are `alike` share their variables, which then say that one of them is on the cell.
    That spares the solver from trying each of their orders.
    """

    def __init__(
        self,
        model: "CpModel",
        horizon: int,
        start: Iterable[Cell],
        cells: Sequence[Iterable[Cell]],
        alike: Iterable[Iterable[int]] = (),
    ) -> None:
        start = as_state(start, "the start's cells")
        if len(cells) != len(start):
            raise ValueError("Positions needs a collection of cells for each piece of the start")
        group_of = {piece: group for group in as_groups(alike, len(start)) for piece in group}
        self.group_of = [group_of.get(piece, (piece,)) for piece in range(len(start))]
        self.groups = list(dict.fromkeys(self.group_of))
        super().__init__([{} for _ in start] for _ in range(horizon + 1))
        for group in self.groups:
            starts = {start[piece] for piece in group}
            if len(starts) < len(group):
                raise ValueError("Positions cannot put two alike pieces on one cell")
            allowed = starts.union(*(as_cells(cells[p], "a piece's cells") for p in group))
            self._add_group(model, group, sorted(allowed))
            model.add_bool_and(self[0][group[0]][cell] for cell in sorted(starts))

    def _add_group(self, model: "CpModel", group: Sequence[int], cells: Sequence[Cell]) -> None:
        """Make a group's variables, and put it on as many cells as it has pieces."""
        for t, now in enumerate(self):
            on = {(x, y): model.new_bool_var(f"at[{t}][{group[0]}][{x},{y}]") for x, y in cells}
            for piece in group:
                now[piece] = on
            if len(group) == 1:
                model.add_exactly_one(on.values())
            else:
                model.add(sum(on.values()) == len(group))

    def decode(self, solver: "CpSolver") -> Plan:
        """The plan in a solution. Give this to `Encoding`."""
        plan = []
        for now in self:
            state: dict[int, Cell] = {}
            for group in self.groups:
                taken = [cell for cell, literal in now[group[0]].items() if solver.value(literal)]
                state.update(zip(group, taken, strict=True))
            plan.append(tuple(state[piece] for piece in range(len(now))))
        return tuple(plan)


def never_overlap(
    model: "CpModel", at: Positions, shapes: Sequence[Iterable[Cell]] | None = None
) -> None:
    """No two pieces cover one cell. `shapes[piece]` is what a piece covers when it is at (0, 0)."""
    covered = [list(shape) for shape in shapes or [[(0, 0)]] * len(at[0])]
    for now in at:
        covering = defaultdict(list)
        for piece, *_ in at.groups:
            for (x, y), literal in now[piece].items():
                for dx, dy in covered[piece]:
                    covering[x + dx, y + dy].append(literal)
        for literals in covering.values():
            model.add_at_most_one(literals)


def one_move_a_step(
    model: "CpModel", at: Positions, moves: Iterable[Iterable[Shift]]
) -> list[dict[Move, "IntVar"]]:
    """Each step makes one of these moves and changes nothing else, until the plan is over.

    A move that uses a cell where its piece may not stand is left out. The result is `made`, where
    `made[t][move]` is true when the move leads from `at[t]` to `at[t + 1]`.
    """
    # Moves that differ only in which of the alike pieces they name are one move.
    shared: dict[Move, Move] = {}
    for move in map(tuple, moves):
        if all(old in at[0][piece] and new in at[0][piece] for piece, old, new in move):
            shared[move] = tuple((at.group_of[piece][0], old, new) for piece, old, new in move)

    made = []
    was_idle = None
    for t, (now, then) in enumerate(pairwise(at)):
        distinct = enumerate(dict.fromkeys(shared.values()))
        chosen = {move: model.new_bool_var(f"made[{t}][{number}]") for number, move in distinct}
        is_idle = model.new_bool_var(f"idle[{t}]")
        model.add_exactly_one(is_idle, *chosen.values())
        if was_idle is not None:  # Otherwise the solver would try an idle step at every place.
            model.add_implication(was_idle, is_idle)
        was_idle = is_idle
        _change_only_by(model, chosen, now, then, [group[0] for group in at.groups])
        made.append({move: chosen[same] for move, same in shared.items()})
    return made


def _change_only_by(
    model: "CpModel",
    chosen: Mapping[Move, "IntVar"],
    now: Sequence[Literals],
    then: Sequence[Literals],
    pieces: Iterable[int],
) -> None:
    """A chosen move has its effects, and a cell is left or entered only by such a move."""
    leaving: dict[tuple[int, Cell], list[IntVar]] = defaultdict(list)
    entering: dict[tuple[int, Cell], list[IntVar]] = defaultdict(list)
    for move, literal in chosen.items():
        olds = [(piece, old) for piece, old, _ in move]
        news = [(piece, new) for piece, _, new in move]
        for piece, cell in dict.fromkeys(olds + news):
            is_old, is_new = (piece, cell) in olds, (piece, cell) in news
            before, after = now[piece][cell], then[piece][cell]
            model.add_implication(literal, before if is_old else ~before)
            model.add_implication(literal, after if is_new else ~after)
            if is_old != is_new:
                (leaving if is_old else entering)[piece, cell].append(literal)
    for piece in pieces:
        for cell, before in now[piece].items():
            after = then[piece][cell]
            model.add_bool_or(~before, after, *leaving[piece, cell])
            model.add_bool_or(before, ~after, *entering[piece, cell])
