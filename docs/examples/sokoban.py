"""Sokoban: the keeper pushes boxes, one at a time, until each is on a goal.

A step is one step of the keeper, with or without a push. A level is drawn in the usual way: `#` is
a wall, `@` the keeper, `$` a box and `.` a goal; `+` is the keeper on a goal, and `*` a box on one.
Floor is a space, `-` or `_`, and `;` starts a comment.

A state holds the keeper's cell, and then the boxes' cells.
"""

from collections import namedtuple

from ortools.sat.python.cp_model import CpModel

from cpsolve.models import Encoding, Positions, never_overlap, one_move_a_step

Level = namedtuple("Level", "rows floor keeper boxes goals")
KEEPER, BOX = 0, 1  # The boxes are alike, so in the model the first stands for any of them.
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


def parse(text):
    lines = (line.partition(";")[0].rstrip() for line in text.splitlines())
    rows = [line for line in lines if line]
    marks = {(x, y): mark for y, row in enumerate(rows) for x, mark in enumerate(row)}
    if strange := set(marks.values()) - set("#@+$*.-_ "):
        raise ValueError(f"{min(strange)!r} is not one of Sokoban's marks")

    def marked(wanted):
        return tuple(cell for cell, mark in marks.items() if mark in wanted)

    keepers, boxes, goals = marked("@+"), marked("$*"), marked(".+*")
    if len(keepers) != 1:
        raise ValueError("an input holds one level, with one keeper")
    if not 0 < len(boxes) == len(goals):
        raise ValueError("a level needs at least one box, and as many goals as boxes")
    return Level(rows, frozenset(marked("@+$*.-_ ")), keepers[0], boxes, frozenset(goals))


def start(level):
    return (level.keeper, *level.boxes)


def alike(level):
    return [range(BOX, BOX + len(level.boxes))]


def moves(level, state):
    keeper, *boxes = state
    for name, way in WAYS.items():
        ahead, beyond = two_cells_from(keeper, way)
        if ahead in level.floor and ahead not in boxes:
            yield f"walk {name}", (ahead, *boxes)
        elif ahead in boxes and beyond in level.floor and beyond not in boxes:
            yield f"push {name}", (ahead, *(beyond if box == ahead else box for box in boxes))


def is_goal(level, state):
    return set(state[BOX:]) == level.goals


def two_cells_from(cell, way):
    (x, y), (dx, dy) = cell, way
    return (x + dx, y + dy), (x + 2 * dx, y + 2 * dy)


def build(level, horizon):
    model, first = CpModel(), start(level)
    at = Positions(model, horizon, first, [level.floor] * len(first), alike(level))
    one_move_a_step(model, at, walks_and_pushes(level))
    never_overlap(model, at)
    end_on_the_goals(model, at, level)
    return Encoding(model, at.decode)


def walks_and_pushes(level):
    for cell in sorted(level.floor):
        for way in WAYS.values():
            ahead, beyond = two_cells_from(cell, way)
            yield [(KEEPER, cell, ahead)]
            yield [(KEEPER, cell, ahead), (BOX, ahead, beyond)]


def end_on_the_goals(model, at, level):
    model.add_bool_and(at[-1][BOX][goal] for goal in sorted(level.goals))


def draw(level):
    return {
        "names": ["K", *range(1, len(level.boxes) + 1)],
        "rows": level.rows,
        "goals": [None] + [level.goals] * len(level.boxes),
    }


def generate(rng):
    """A room of 4 by 4 cells. The boxes start away from its sides, where most would be stuck."""
    room = [(x, y) for y in range(1, 5) for x in range(1, 5)]
    boxes = rng.sample([(2, 2), (3, 2), (2, 3), (3, 3)], rng.choice((1, 2)))
    others = rng.sample([cell for cell in room if cell not in boxes], 2 + len(boxes))
    marks = dict(zip(boxes + others, "$" * len(boxes) + "@#" + "." * len(boxes), strict=True))
    rows = ("".join(marks.get((x, y), " ") for x in range(1, 5)) for y in range(1, 5))
    return "######\n" + "".join(f"#{row}#\n" for row in rows) + "######\n"
