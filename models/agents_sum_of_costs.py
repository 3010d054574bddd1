"""Agents, with the least sum of costs.

An agent's cost is the step at which it reaches its goal for good: its distance, which is known,
plus its delay. So the model minimises the sum of the delays.

    delay[agent]         how many steps later it arrives than it could alone
    at[t][agent][cell]   true when `agent` may use `cell` after `t` steps

An agent that turns has such a variable for each heading too, and its rules of moving use those.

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
from cpsolve.models import HEADINGS
from cpsolve.models.relaxation import CostEncoding, Cut, Journey, Relaxation, Stance, Visit, Window

Walk = list[dict[Cell, IntVar]]  # One agent's variables: walk[t][cell].
Stances = list[dict[Stance, IntVar]]  # The same, but with a heading in each key if the agent turns.
Layer = dict[Cell, dict[int, IntVar]]  # One step's variables: layer[cell][agent].

OBJECTIVE = "sum-of-costs"
# The optional rules that this model knows.
SUPPORTS = {"no_following", "leave_at_goal", "one_way", "closed", "release", "deadline"}
SUPPORTS |= {"heading", "goal_heading"}


def build(puzzle: Agents, relaxation: Relaxation) -> CostEncoding:
    model, named = CpModel(), list(zip(puzzle.names, relaxation.windows, strict=True))
    delays = [model.new_int_var(0, window.longest_delay, f"delay[{n}]") for n, window in named]
    stances = [position_variables(model, name, window) for name, window in named]
    walks = [cell_variables(model, own) for own in stances]
    for agent, window in enumerate(relaxation.windows):
        own, walk = stances[agent], walks[agent]
        stand_on_the_start(model, walk, puzzle.starts[agent])
        come_from_next_door(model, puzzle, window, own)
        ending = [on_the_goal(puzzle, agent, now) for now in own[window.distance :]]
        if puzzle.leave_at_goal:
            leave_at_goal(model, ending, delays[agent])
        else:
            stay_on_the_goal(model, ending, delays[agent])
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
    return CostEncoding(model, decode=partial(read_journeys, delays, stances))


def position_variables(model: CpModel, name: str, window: Window) -> Stances:
    return [
        {each: model.new_bool_var(f"at[{t}][{name}][{','.join(map(str, each))}]") for each in now}
        for t, now in enumerate(window.candidates)
    ]


def cell_variables(model: CpModel, stances: Stances) -> Walk:
    """An agent that turns uses a cell if it stands there with any heading."""
    walk: Walk = [{} for _ in stances]
    for cells, now in zip(walk, stances, strict=True):
        for stance, here in now.items():
            if len(stance) == 2:
                cells[stance] = here
                continue
            if stance[:2] not in cells:
                cells[stance[:2]] = model.new_bool_var(here.name.rpartition(",")[0] + "]")
            model.add_implication(here, cells[stance[:2]])
    return walk


def one_step_before(puzzle: Agents, stance: Stance) -> Sequence[Stance]:
    """An agent that turns has waited, come from the cell behind it, or turned by 90 degrees."""
    if len(stance) == 2:
        return puzzle.within_one_step(stance)
    x, y, heading = stance
    dx, dy = HEADINGS[heading]
    here = [(x, y, earlier) for earlier, way in HEADINGS.items() if way != (-dx, -dy)]
    return [(x - dx, y - dy, heading), *here]


def on_the_goal(puzzle: Agents, agent: int, now: dict[Stance, IntVar]) -> list[IntVar]:
    """One step's variables for the agent's goal, and for its goal heading if it has one."""
    goal, wanted = puzzle.goals[agent], puzzle.goal_heading and puzzle.goal_heading[agent]
    finals = [goal, *((*goal, heading) for heading in ([wanted] if wanted else HEADINGS))]
    return [now[stance] for stance in finals if stance in now]


def by_cell(step: Sequence[dict[Cell, IntVar]]) -> Layer:
    layer: Layer = defaultdict(dict)
    for agent, places in enumerate(step):
        for cell, here in places.items():
            layer[cell][agent] = here
    return dict(layer)


def stand_on_the_start(model: CpModel, walk: Walk, start: Cell) -> None:
    """Redundant, as every path leads back to the start. It settles many clauses at once."""
    model.add_bool_or(walk[0][start])


def come_from_next_door(model: CpModel, puzzle: Agents, window: Window, own: Stances) -> None:
    """Standing here implies standing here or next door a step earlier, or taking a shortcut."""
    for t, (before, now) in enumerate(pairwise(own), 1):
        for stance, here in now.items():
            sources = [before[each] for each in one_step_before(puzzle, stance) if each in before]
            if shortcuts := window.shortcuts.get((t, stance)):
                sources += [own[step][each] for step, each in shortcuts]
            model.add_bool_or(~here, *sources)


def stay_on_the_goal(model: CpModel, ending: list[list[IntVar]], delay: IntVar) -> None:
    """An agent that is off its goal has yet to arrive, even if it has been there before."""
    for late, finals in enumerate(ending):
        if finals:
            model.add(delay > late).only_enforce_if([~there for there in finals])


def leave_at_goal(model: CpModel, ending: list[list[IntVar]], delay: IntVar) -> None:
    """An agent stands on its goal at the step of its arrival, and need be nowhere afterwards."""
    for late, finals in enumerate(ending):
        if finals:
            model.add(delay != late).only_enforce_if([~there for there in finals])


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


def read_journeys(delays: list[IntVar], stances: list[Stances], solver: CpSolver) -> list[Journey]:
    def visits(own: Stances) -> list[Visit]:
        return [(t, each) for t, now in enumerate(own) for each in now if solver.value(now[each])]

    return [Journey(solver.value(d), visits(own)) for d, own in zip(delays, stances, strict=True)]
