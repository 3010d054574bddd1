"""Finds one agent's path among the others' reservations. No bound depends on anything here."""

from random import Random

from cpsolve.core.limits import checkpoint
from cpsolve.puzzles.agents.sum_of_costs.floor import Bitboard, Layers, Path
from cpsolve.puzzles.agents.sum_of_costs.reservations import (
    CELL,
    COLUMN_EDGE,
    ROW_EDGE,
    Reservations,
)

TURN_CHANCE = 0.3  # Keeping one direction for a while spreads paths wider than a coin toss does.


def fewest_conflicts(table: Reservations, layers: Layers, rng: Random) -> Path:
    """A random one of the paths through the layers that have the fewest steps in conflict."""
    checkpoint()
    table.extend(len(layers))
    reached: list[Layers] = []  # reached[n][t]: with at most n steps in conflict.
    while not reached or not reached[-1][-1]:
        level = [layers[0]]
        for t in range(1, len(layers)):
            board = _advance(table, level[-1], t)
            if reached and reached[-1][t - 1]:
                board |= table.floor.spread(reached[-1][t - 1])
            level.append(board & layers[t])
        assert len(reached) < len(layers), "the layers hold no path"
        reached.append(level)
    return _trace_back(table, reached, rng)


def earliest_arrival(table: Reservations, agent: int, rng: Random) -> Path | None:
    """A shortest path with no conflict at all, if there is one."""
    checkpoint()
    floor, goal = table.floor, 1 << table.floor.goals[agent]
    all_still = max(map(len, table.paths.values()), default=0) + 1
    table.extend(all_still)
    first_chance = 0
    if not floor.puzzle.leave_at_goal:
        cells = table.vacant[CELL]
        first_chance = max((t + 1 for t in range(all_still) if not cells[t] & goal), default=0)
    reached = [1 << floor.starts[agent] & _open_cells(table, 0)]
    while len(reached) <= first_chance or not reached[-1] & goal:
        table.extend(len(reached))
        reached.append(_advance(table, reached[-1], len(reached)))
        if not reached[-1] or (len(reached) > all_still + 1 and reached[-1] == reached[-2]):
            return None
    return _trace_back(table, [[*reached[:-1], goal]], rng)


def avoiding(table: Reservations, layers: Layers, own: Path, rival: int) -> Layers:
    """The layers without a rival's path, or all of them if that would leave no way through."""
    floor, path = table.floor, table.paths[rival]
    narrowed = [layers[0]]
    for t in range(1, len(layers)):
        board = floor.spread(narrowed[-1]) & layers[t]
        if t < len(path):
            board &= ~(1 << path[t])
            if floor.puzzle.no_following:
                board &= ~(1 << path[t - 1] | 1 << path[min(t + 1, len(path) - 1)])
            elif own[t - 1 : t + 1] == [path[t], path[t - 1]]:
                board &= ~(1 << path[t - 1])
        elif t - len(path) < floor.goal_closed_for:
            board &= ~(1 << path[-1])
        if not board:
            return layers
        narrowed.append(board)
    return narrowed


def _open_cells(table: Reservations, t: int) -> Bitboard:
    """The cells on which one more agent may stand at step t."""
    cells = table.vacant[CELL]
    return cells[t] & cells[t + 1] if table.floor.puzzle.no_following else cells[t]


def _advance(table: Reservations, board: Bitboard, t: int) -> Bitboard:
    """Where step t leads from these cells without a conflict."""
    if not board:
        return 0
    stride = table.floor.stride
    rows, columns = table.vacant[ROW_EDGE][t], table.vacant[COLUMN_EDGE][t]
    sideways = (board & rows) << 1 | board >> 1 & rows
    up_or_down = (board & columns) << stride | board >> stride & columns
    return (board | sideways | up_or_down) & _open_cells(table, t)


def _trace_back(table: Reservations, reached: list[Layers], rng: Random) -> Path:
    """Choose a random path backwards through the cells that a search has reached."""
    moves, conflicts = list(table.floor.moves), len(reached) - 1
    path = [reached[-1][-1].bit_length() - 1]
    rng.shuffle(moves)
    for t in range(len(reached[0]) - 1, 0, -1):
        if rng.random() < TURN_CHANCE:
            rng.shuffle(moves)
        cell = path[-1]
        sources = [cell + move for move in moves]
        clear = (
            s
            for s in sources
            if reached[conflicts][t - 1] >> s & 1 and _is_clear(table, s, cell, t)
        )
        source = next(clear, None)
        if source is None:
            conflicts -= 1
            source = next(s for s in sources if reached[conflicts][t - 1] >> s & 1)
        path.append(source)
    return path[::-1]


def _is_clear(table: Reservations, source: int, cell: int, t: int) -> bool:
    """Whether the move from `source` to `cell` at step t conflicts with no path."""
    edges = table.vacant[ROW_EDGE if abs(source - cell) == 1 else COLUMN_EDGE][t]
    return bool(
        _open_cells(table, t) >> cell & 1 and (source == cell or edges >> min(source, cell) & 1)
    )
