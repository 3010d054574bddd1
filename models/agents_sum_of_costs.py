"""Agents, with the least sum of costs.

An agent's cost is the step at which it reaches its goal for good: its distance, which is known,
plus its delay. So the model minimises the sum of the delays.

    delay[agent]         how many steps later it arrives than it could alone
    at[t][agent][cell]   true when `agent` may use `cell` after `t` steps

The rules work backwards: arriving means standing on the goal, and standing anywhere means having
come from next door. No rule keeps an agent in one place, since being in two never helps.

Only the candidates in an agent's window get a variable, so one that is delayed beyond its window
needs no path at all. That makes the model a relaxation. Its optimum is a lower bound, and is the
answer once there is a plan with those delays.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import pairwise, product

from ortools.sat.python.cp_model import CpModel, CpSolver, IntVar

from cpsolve import Agents, Cell
from cpsolve.models.relaxation import CostEncoding, Cut, Journey, Relaxation, Window

Walk = list[dict[Cell, IntVar]]  # One agent's variables: walk[t][cell].
Layer = dict[Cell, dict[int, IntVar]]  # One step's variables: layer[cell][agent].

OBJECTIVE = "sum-of-costs"
# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal", "one_way", "closed", "release", "deadline"}


def build(puzzle: Agents, relaxation: Relaxation) -> CostEncoding:
    model, named = CpModel(), list(zip(puzzle.names, relaxation.windows, strict=True))
    delays = [model.new_int_var(0, window.longest_delay, f"delay[{n}]") for n, window in named]
    walks = [position_variables(model, name, window) for name, window in named]
    for agent, window in enumerate(relaxation.windows):
        walk, goal = walks[agent], puzzle.goals[agent]
        stand_on_the_start(model, walk, puzzle.starts[agent])
        come_from_next_door(model, puzzle, window, walk)
        if puzzle.leave_at_goal:
            leave_at_goal(model, walk[window.distance :], goal, delays[agent])
        else:
            stay_on_the_goal(model, walk[window.distance :], goal, delays[agent])
        never_go_the_wrong_way(model, puzzle, walk)
        keep_off_closed_cells(model, puzzle, walk)
    wait_for_the_release(model, puzzle, walks)
    meet_the_deadline(model, puzzle, relaxation.windows, delays)
    layers = [by_cell(step) for step in zip(*walks, strict=True)]
    for now, then in pairwise(layers):
        never_share_a_cell(model, then)
        if puzzle.no_following:
            never_follow(model, now, then)
        else:
            never_swap(model, puzzle, now, then)
    respect_the_cuts(model, relaxation.cuts, delays)
    model.minimize(sum(delays))
    return CostEncoding(model, decode=partial(read_journeys, delays, walks))


def position_variables(model: CpModel, name: str, window: Window) -> Walk:
    return [
        {cell: model.new_bool_var(f"at[{t}][{name}][{cell[0]},{cell[1]}]") for cell in cells}
        for t, cells in enumerate(window.candidates)
    ]


def by_cell(step: Sequence[dict[Cell, IntVar]]) -> Layer:
    layer: Layer = defaultdict(dict)
    for agent, places in enumerate(step):
        for cell, here in places.items():
            layer[cell][agent] = here
    return dict(layer)


def stand_on_the_start(model: CpModel, walk: Walk, start: Cell) -> None:
    """Redundant, as every path leads back to the start. It settles many clauses at once."""
    model.add_bool_or(walk[0][start])


def come_from_next_door(model: CpModel, puzzle: Agents, window: Window, walk: Walk) -> None:
    """Standing here implies standing here or next door a step earlier, or taking a shortcut."""
    for t, (before, now) in enumerate(pairwise(walk), 1):
        for cell, here in now.items():
            sources = [before[c] for c in puzzle.within_one_step(cell) if c in before]
            if shortcuts := window.shortcuts.get((t, cell)):
                sources += [walk[step][c] for step, c in shortcuts]
            model.add_bool_or(~here, *sources)


def stay_on_the_goal(model: CpModel, ending: Walk, goal: Cell, delay: IntVar) -> None:
    """An agent that is off its goal has yet to arrive, even if it has been there before."""
    for late, places in enumerate(ending):
        if goal in places:
            model.add(delay > late).only_enforce_if(~places[goal])


def leave_at_goal(model: CpModel, ending: Walk, goal: Cell, delay: IntVar) -> None:
    """An agent stands on its goal at the step of its arrival, and need be nowhere afterwards."""
    for late, places in enumerate(ending):
        if goal in places:
            model.add(delay != late).only_enforce_if(~places[goal])


def never_share_a_cell(model: CpModel, now: Layer) -> None:
    """A cell holds at most one agent."""
    for rivals in now.values():
        if len(rivals) > 1:
            model.add_at_most_one(*rivals.values())


def never_swap(model: CpModel, puzzle: Agents, now: Layer, then: Layer) -> None:
    """No agent goes from u to v while another goes from v to u."""
    busy = {cell for cell in now if cell in then and len(now[cell] | then[cell]) > 1}
    for u in sorted(busy):
        for v in puzzle.within_one_step(u):
            if u < v and v in busy:
                forward = [a for a in now[u] if a in then[v]]
                backward = [b for b in now[v] if b in then[u]]
                for a, b in product(forward, backward):
                    if a != b:
                        model.add_bool_or(~now[u][a], ~then[v][a], ~now[v][b], ~then[u][b])


def never_follow(model: CpModel, now: Layer, then: Layer) -> None:
    """No agent stands where another stood a step earlier. That rules out swaps too."""
    for cell, comers in then.items():
        for agent, here in comers.items():
            if vacated := [~was for other, was in now.get(cell, {}).items() if other != agent]:
                model.add_bool_and(vacated).only_enforce_if(here)


def never_go_the_wrong_way(model: CpModel, puzzle: Agents, walk: Walk) -> None:
    """No agent steps from the second cell of a one-way move to the first."""
    for before, after in pairwise(walk if puzzle.one_way else ()):
        for v in before:
            for u in puzzle.within_one_step(v):
                if (u, v) in puzzle.one_way and u in after:
                    model.add_bool_or(~before[v], ~after[u])


def keep_off_closed_cells(model: CpModel, puzzle: Agents, walk: Walk) -> None:
    """Nobody stands on a closed cell. A window leaves those out, except for the agent's goal."""
    for cell, first, last in puzzle.closed:
        if barred := [~places[cell] for places in walk[first : last + 1] if cell in places]:
            model.add_bool_and(barred)


def wait_for_the_release(model: CpModel, puzzle: Agents, walks: list[Walk]) -> None:
    """Redundant, as a window holds only the start until the agent's release."""
    for agent, release in enumerate(puzzle.release):
        for places in walks[agent][1 : release + 1]:
            model.add_bool_and([~places[cell] for cell in places if cell != puzzle.starts[agent]])


def meet_the_deadline(
    model: CpModel, puzzle: Agents, windows: Sequence[Window], delays: list[IntVar]
) -> None:
    """An agent's distance and its delay add up to at most its deadline."""
    for agent, deadline in enumerate(puzzle.deadline):
        if deadline is not None:
            model.add(windows[agent].distance + delays[agent] <= deadline)


def respect_the_cuts(model: CpModel, cuts: Sequence[Cut], delays: list[IntVar]) -> None:
    """Redundant. One of two agents must give way, which saves trying each pair of their paths."""
    for number, cut in enumerate(cuts):
        first_gives_way = model.new_bool_var(f"first_gives_way[{number}]")
        model.add(delays[cut.first] >= cut.first_delay).only_enforce_if(first_gives_way)
        model.add(delays[cut.second] >= cut.second_delay).only_enforce_if(~first_gives_way)


def read_journeys(delays: list[IntVar], walks: list[Walk], solver: CpSolver) -> list[Journey]:
    def visits(walk: Walk) -> list[tuple[int, Cell]]:
        steps = enumerate(walk)
        return [(t, c) for t, places in steps for c in places if solver.boolean_value(places[c])]

    return [Journey(solver.value(d), visits(walk)) for d, walk in zip(delays, walks, strict=True)]
