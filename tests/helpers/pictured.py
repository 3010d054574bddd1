"""Solved cases for the tests of pictures, and a way to find a figure in one."""

from dataclasses import replace

from PIL import Image, ImageChops, ImageColor
from walked import plan_of

from cpsolve.core.result import Proof, Result
from cpsolve.core.statement import Status
from cpsolve.puzzles import Agents, Blocks
from cpsolve.render.style import FILLS


def optimal(plan):
    return Result(
        status=Status.OPTIMAL,
        plan=plan,
        lower_bound=len(plan) - 1,
        backend="cp",
        proof=Proof.CP_SAT,
        solver_calls=1,
        seconds=0,
    )


def walk(steps, name="a"):
    """One agent that walks to the right."""
    plan = tuple(((x, 0),) for x in range(steps + 1))
    return Agents(("." * (steps + 1),), plan[0], plan[-1], (name,)), optimal(plan)


CORNER = Blocks((frozenset({(1, 1)}), frozenset({(0, 0), (1, 0), (0, 1), (-(10**6), 0)})))
LIFT = CORNER, optimal((((0, 0), (0, 0)), ((0, 1), (0, 0))))
LINE, WALKED = walk(3)
FEASIBLE = replace(WALKED, status=Status.FEASIBLE, lower_bound=2, proof=Proof.DISTANCE)
UNKNOWN = replace(FEASIBLE, status=Status.UNKNOWN, plan=None, reason="out of time")
UNSOLVABLE = replace(UNKNOWN, status=Status.UNSOLVABLE, lower_bound=None, reason="a is shut in")


def first_figure(picture):
    """The middle of the pixels that have the first figure's colour."""
    fill = Image.new("RGB", picture.size, ImageColor.getrgb(FILLS[0]))
    difference = ImageChops.difference(picture.convert("RGB"), fill).convert("L")
    left, top, right, bottom = difference.point(lambda level: 255 * (level == 0)).getbbox()
    return (left + right) // 2, (top + bottom) // 2


PASSING = (((1, 0), (0, 0)), ((1, 0), (1, 0)), ((1, 0), (2, 0)))
LEAVER = (
    Agents(("...",), PASSING[0], PASSING[-1]),
    replace(optimal(PASSING), rules=("leave_at_goal",)),
)


def has_first_disc(picture):
    colours = picture.convert("RGB").getcolors(1 << 24)
    return any(count > 100 and colour == ImageColor.getrgb(FILLS[0]) for count, colour in colours)


# Agent a arrives and leaves, b walks over its goal, and then a comes back.
_BACK = (((1, 0), (3, 0)), ((1, 0), (2, 0)), ((1, 0), (1, 0)), ((1, 0), (0, 0)), ((2, 0), (0, 0)))
BACK = Agents(["...."], _BACK[0], _BACK[3], ["a", "b"], leave_at_goal=True), _BACK
_CRASH = (((0, 0), (2, 0)), ((1, 0), (1, 0)))
CRASH = Agents(["..."], _CRASH[0], _CRASH[0][::-1], ["a", "b"]), _CRASH

# Agent a starts on its goal. It waits, serves a stop next door, and comes back facing west.
_ERRAND = plan_of("0,0e 0,0e 1,0e 1,0e 1,0n 1,0w 0,0w")
_WORK = {"heading": ["east"], "goal_heading": ["west"], "stops": [[((1, 0), 2)]]}
ERRAND = Agents(["..."], [(0, 0)], [(0, 0)], ["a"], **_WORK), _ERRAND
