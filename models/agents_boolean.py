"""Agents, with one Boolean for each agent, step and cell.

Every agent walks from its start to its goal within the horizon. In a step each one waits or moves
to a neighbouring cell, all at the same time. Two may neither share a cell nor swap cells.

    at[t][agent][cell]   true when `agent` stands on `cell` after `t` steps

Only the candidates get a variable. That makes the model smaller, but the rules are complete
without any pruning.

A first reading can end at `never_swap`, since the rules after it are optional. The last of them
are for agents that turn or have stops, and only those agents get these as well:

    pose[agent][t][cell, heading]   true when it stands on `cell` and faces `heading`
    ready[t][agent]                 all true when it has served its stops and faces its goal heading
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import pairwise, product
from typing import Any

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Agents, Cell, Plan
from cpsolve.models import HEADINGS, AgentCandidates, Encoding, Pose

Layer = list[dict[Cell, IntVar]]  # One step's variables: layer[agent][cell].
Poses = dict[int, list[dict[tuple[Cell, str], IntVar]]]
Ready = list[list[list[IntVar]]]

# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal"}
SUPPORTS |= {"one_way", "closed", "release", "deadline", "potential_goals"}
SUPPORTS |= {"heading", "goal_heading", "stops"}


def build(puzzle: Agents, candidates: AgentCandidates) -> Encoding:
    model = CpModel()
    at = position_variables(model, puzzle, candidates)
    stand_on(model, at[0], [[start] for start in puzzle.starts])
    stand_on(model, at[-1], puzzle.allowed_goals)

    # This block adds nothing unless some agent turns or has stops.
    pose = pose_variables(model, puzzle, at)
    ready: Ready = [[[] for _ in now] for now in at]
    start_with_the_heading(model, puzzle, pose)
    turn_or_step_forward(model, pose)
    end_with_the_goal_heading(model, puzzle, pose, ready)
    serve_the_stops(model, puzzle, at, ready)

    fills = leave_at_goal(model, puzzle, at, pose, ready) if puzzle.leave_at_goal else at
    for now, filled in zip(at, fills, strict=True):
        stand_on_one_cell(model, now)
        never_share_a_cell(model, filled)
    for t, (now, then) in enumerate(pairwise(at)):
        wait_or_step_to_a_neighbour(model, puzzle, now, then)
        never_swap(model, puzzle, now, then, t)
        if puzzle.no_following:
            never_follow(model, fills[t], fills[t + 1], t)
    never_go_the_wrong_way(model, puzzle, at)
    keep_off_closed_cells(model, puzzle, fills)
    wait_for_the_release(model, puzzle, at, pose)
    meet_the_deadline(model, puzzle, at, ready)
    return Encoding(model, decode=partial(read_plan, at, pose), at=at, ready=ready)


def position_variables(model: CpModel, puzzle: Agents, candidates: AgentCandidates) -> list[Layer]:
    return [
        [
            {cell: model.new_bool_var(f"at[{t}][{name}][{cell[0]},{cell[1]}]") for cell in cells}
            for name, cells in zip(puzzle.names, step, strict=True)
        ]
        for t, step in enumerate(candidates)
    ]


def stand_on(model: CpModel, now: Layer, allowed: Sequence[Iterable[Cell]]) -> None:
    """Each agent stands on one of its given cells. A cell that has no variable counts as false."""
    for places, cells in zip(now, allowed, strict=True):
        model.add_bool_or([places.get(cell, False) for cell in sorted(cells)])


def stand_on_one_cell(model: CpModel, now: Layer) -> None:
    """An agent is in exactly one place."""
    for places in now:
        model.add_exactly_one(list(places.values()))


def never_share_a_cell(model: CpModel, now: Layer) -> None:
    """A cell holds at most one agent."""
    visitors = defaultdict(list)
    for places in now:
        for cell, here in places.items():
            visitors[cell].append(here)
    for rivals in visitors.values():
        if len(rivals) > 1:
            model.add_at_most_one(rivals)


def wait_or_step_to_a_neighbour(model: CpModel, puzzle: Agents, now: Layer, then: Layer) -> None:
    """Standing here implies standing here or next door one step later, and one step earlier.

    Either half would do. Together they about halve the search.
    """
    for one, other in ((now, then), (then, now)):
        for places, adjacent in zip(one, other, strict=True):
            for cell, here in places.items():
                nearby = [adjacent[c] for c in puzzle.within_one_step(cell) if c in adjacent]
                model.add_bool_or(~here, *nearby)


def never_swap(model: CpModel, puzzle: Agents, now: Layer, then: Layer, t: int) -> None:
    """In each step an edge is used in one direction only, and a Boolean says which.

    That takes one clause for each agent on the edge, not one for each pair of agents.
    """
    crossers = defaultdict(set)
    for agent, places in enumerate(now):
        for u in places:
            for v in puzzle.within_one_step(u):
                if v != u and v in then[agent]:
                    crossers[u, v].add(agent)
    for (u, v), forward in crossers.items():
        backward = crossers.get((v, u))
        if u < v and backward and len(forward | backward) > 1:
            u_to_v = model.new_bool_var(f"direction[{t}][{u[0]},{u[1]}>{v[0]},{v[1]}]")
            for agent in forward:
                model.add_bool_or(~now[agent][u], ~then[agent][v], u_to_v)
            for agent in backward:
                model.add_bool_or(~now[agent][v], ~then[agent][u], ~u_to_v)


def never_follow(model: CpModel, now: Layer, then: Layer, t: int) -> None:
    """Whoever fills a cell that was in use a step earlier must be the agent that used it."""
    shared = sorted(set[Cell]().union(*now) & set[Cell]().union(*then))
    in_use = {cell: model.new_bool_var(f"in_use[{t}][{cell[0]},{cell[1]}]") for cell in shared}
    for before, after in zip(now, then, strict=True):
        for cell in filter(in_use.__contains__, before):
            model.add_implication(before[cell], in_use[cell])
        for cell in filter(in_use.__contains__, after):
            model.add_bool_or(~after[cell], ~in_use[cell], before.get(cell, False))


def leave_at_goal(
    model: CpModel, puzzle: Agents, at: list[Layer], pose: Poses, ready: Ready
) -> list[Layer]:
    """An agent that is ready on its goal leaves. It stays listed there, and turns no more.

    The layers returned have it fill that cell only until it has left.
    """
    fills = [[dict(places) for places in now] for now in at]
    for t, (now, then) in enumerate(pairwise(at), 1):
        for agent, goals in enumerate(puzzle.allowed_goals):
            for goal in sorted(goals.intersection(now[agent])):
                has_left = all_of(model, [now[agent][goal], *ready[t - 1][agent]])
                is_there = then[agent].get(goal, False)
                fills[t][agent][goal] = arrives = model.new_bool_var(f"arrives[{t}][{agent}]")
                model.add(arrives == is_there - has_left)  # Never -1, so it stays.
                for way in HEADINGS if agent in pose else ():
                    faced, faces = (step.get((goal, way), 0) for step in pose[agent][t - 1 : t + 1])
                    model.add(faces == faced).only_enforce_if(has_left)
    return fills


def never_go_the_wrong_way(model: CpModel, puzzle: Agents, at: list[Layer]) -> None:
    """No agent steps from the second cell of a one-way move to the first."""
    for now, then in pairwise(at if puzzle.one_way else ()):
        for before, after in zip(now, then, strict=True):
            for v in before:
                for u in puzzle.within_one_step(v):
                    if (u, v) in puzzle.one_way and u in after:
                        model.add_bool_or(~before[v], ~after[u])


def keep_off_closed_cells(model: CpModel, puzzle: Agents, fills: list[Layer]) -> None:
    """Nobody fills a closed cell. Unless agents leave, the last step stands for all later ones."""
    for cell, first, last in puzzle.closed:
        since = first if puzzle.leave_at_goal else min(first, len(fills) - 1)
        for now in fills[since : last + 1]:
            model.add_bool_and([~places[cell] for places in now if cell in places])


def wait_for_the_release(model: CpModel, puzzle: Agents, at: list[Layer], pose: Poses) -> None:
    """An agent neither moves nor turns until its release."""
    for agent, release in enumerate(puzzle.release):
        steps = pose[agent] if agent in pose else [now[agent] for now in at]
        stay_put(model, steps[: release + 1])


def meet_the_deadline(model: CpModel, puzzle: Agents, at: list[Layer], ready: Ready) -> None:
    """From its deadline on, an agent is ready and stays where it is. It ends there, on a goal."""
    for agent, deadline in enumerate(puzzle.deadline):
        if deadline is not None:
            stay_put(model, [now[agent] for now in at[deadline:]])
            if conditions := [each for now in ready[deadline:] for each in now[agent]]:
                model.add_bool_and(conditions)


def stay_put(model: CpModel, steps: Sequence[Mapping[Any, IntVar]]) -> None:
    """An agent has the same cell, or the same pose, in all these steps."""
    for before, after in pairwise(steps):
        for place, here in before.items():
            model.add_bool_or(~here, after.get(place, False))


def pose_variables(model: CpModel, puzzle: Agents, at: list[Layer]) -> Poses:
    """An agent that turns faces exactly one way on the cell where it stands.

    Four headings for each step would do, but with four for each cell CP-SAT sees what turns cost.
    A candidate that is a `Pose` has only its own heading.
    """
    pose: Poses = {agent: [{} for _ in at] for agent, way in enumerate(puzzle.heading) if way}
    for agent, (t, now) in product(pose, enumerate(at)):
        for cell, here in now[agent].items():
            name = f"pose[{puzzle.names[agent]}][{t}][{cell[0]},{cell[1]}"
            ways = [cell.heading] if isinstance(cell, Pose) else list(HEADINGS)
            pose[agent][t] |= {(cell, way): model.new_bool_var(f"{name},{way}]") for way in ways}
            model.add_exactly_one(~here, *(pose[agent][t][cell, way] for way in ways))
    return pose


def start_with_the_heading(model: CpModel, puzzle: Agents, pose: Poses) -> None:
    """An agent that turns faces its given heading at first."""
    for agent, steps in pose.items():
        model.add_bool_or([p for (_, way), p in steps[0].items() if way == puzzle.heading[agent]])


def turn_or_step_forward(model: CpModel, pose: Poses) -> None:
    """An agent that turns stays on its cell and does not face about, or else steps forward.

    As with cells, this is stated for one step later and for one step earlier.
    """
    for now, then in (pair for steps in pose.values() for pair in pairwise(steps)):
        for one, other, sign in ((now, then, 1), (then, now, -1)):
            for ((x, y), way), here in one.items():
                dx, dy = HEADINGS[way]
                nearby = [((x, y), each) for each in HEADINGS if HEADINGS[each] != (-dx, -dy)]
                nearby.append(((x + sign * dx, y + sign * dy), way))
                model.add_bool_or(~here, *(other[each] for each in nearby if each in other))


def end_with_the_goal_heading(model: CpModel, puzzle: Agents, pose: Poses, ready: Ready) -> None:
    """An agent faces any goal heading at the last step. It is ready only while it does so."""
    for agent, wanted in enumerate(puzzle.goal_heading):
        if not wanted:
            continue
        for t, now in enumerate(pose[agent]):
            faces = model.new_bool_var(f"faces_goal_heading[{t}][{puzzle.names[agent]}]")
            model.add_exactly_one(~faces, *(p for (_, way), p in now.items() if way == wanted))
            ready[t][agent].append(faces)
        model.add_bool_or(faces)


def serve_the_stops(model: CpModel, puzzle: Agents, at: list[Layer], ready: Ready) -> None:
    """An agent serves its stops in order, by the last step. It is ready only once it has.

    Standing on a stop counts from the step at which the one before it is served.
    """
    for agent, stops in enumerate(puzzle.stops):
        served: list[IntVar] = []  # For each step, whether the stops so far are served by then.
        for number, (cell, dwell) in enumerate(stops):
            here = [now[agent].get(cell, model.new_constant(0)) for now in at]
            counts = [all_of(model, [here[t], *served[t : t + 1]]) for t in range(len(at))]
            name = f"[{puzzle.names[agent]}][{number}]"
            served = [model.new_bool_var(f"served[{t}]{name}") for t in range(len(at))]
            for t, ends_now in enumerate(in_a_row(model, counts, dwell + 1)):
                earlier = served[t - 1] if t else model.new_constant(0)
                model.add_bool_or(earlier, ends_now).only_enforce_if(served[t])
                model.add_bool_and(~earlier, ~ends_now).only_enforce_if(~served[t])
            model.add_bool_or(served[-1])
        for t, all_served in enumerate(served):
            ready[t][agent].append(all_served)


def in_a_row(model: CpModel, runs: list[IntVar], length: int) -> list[IntVar]:
    """For each step, whether the given literals have been true for so many steps in a row.

    Each round joins two runs into one of up to twice the length, so a long dwell takes few rounds.
    """
    covered = 1
    while covered < length:
        shift = min(covered, length - covered)
        earlier = [model.new_constant(0)] * shift + runs
        runs = [all_of(model, both) for both in zip(earlier, runs, strict=False)]
        covered += shift
    return runs


def all_of(model: CpModel, literals: Sequence[IntVar]) -> IntVar:
    """A literal that is true exactly when all of these are."""
    if len(literals) == 1:
        return literals[0]
    result = model.new_bool_var("")
    model.add_bool_and(literals).only_enforce_if(result)
    model.add_bool_or(result, *(~literal for literal in literals))
    return result


def read_plan(at: list[Layer], pose: Poses, solver: CpSolver) -> Plan:
    def chosen(places: Mapping[Any, IntVar]) -> Any:
        return max(places, key=lambda place: solver.boolean_value(places[place]))

    def position(t: int, agent: int) -> Cell:
        return Pose(*chosen(pose[agent][t])) if agent in pose else chosen(at[t][agent])

    return tuple(tuple(position(t, a) for a in range(len(now))) for t, now in enumerate(at))
