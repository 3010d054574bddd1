"""Priority inheritance with backtracking (PIBT), which finds the next state of all the agents.

In order of priority, each agent takes the neighbouring cell that is nearest to its goal. An agent
that stands there is *pushed*: it inherits the priority and chooses next. If it has nowhere to go,
it stays, and the pusher tries its next choice (Okumura, Machida, Défago and Tamura, 2022).

Two agents that meet in a corridor would push each other to and fro. So under the *swap rule* one
backs away and pulls the other along, until they come to a junction (Okumura, 2023).
"""

from typing import NamedTuple

from cpsolve.puzzles.agents.graph.motion import PLACES, is_closed
from cpsolve.puzzles.agents.graph.states import FAR, NOWHERE, Graph
from cpsolve.puzzles.agents.routing.prices import scrambled
from cpsolve.runtime.kernels import helper, kernel

NOBODY = -1
UNDECIDED = -2


class Step(NamedTuple):
    """One step that is being decided. An agent that has left stands NOWHERE."""

    graph: Graph
    goals: memoryview
    releases: memoryview
    number: int  # That of this step.
    to_goal: memoryview  # The agents' tables of distances, end to end.
    before: memoryview  # Each agent's cell before the step.
    after: memoryview  # Each agent's cell after it, or UNDECIDED.
    standing: memoryview  # Each cell's agent before the step, or NOBODY.
    coming: memoryview  # Each cell's agent after it, or NOBODY.
    choices: memoryview  # For each agent, five cells from the best to the worst, or NOWHERE.
    tried: memoryview  # How many of those each agent has tried.
    partners: memoryview  # The agent that each one pulls under the swap rule, or NOBODY.
    pushers: memoryview  # The agent that pushes each one, or NOBODY.


@kernel
def advance(step: Step, order: memoryview, fixed: memoryview, seed: int) -> bool:
    """Fill in `after`, and say whether that worked. The first few agents' cells are `fixed`."""
    before, after = step.before, step.after
    for agent in order:
        is_gone = step.graph.leaves and before[agent] == step.goals[agent]
        after[agent] = NOWHERE if is_gone or before[agent] == NOWHERE else UNDECIDED
        if before[agent] != NOWHERE:
            step.standing[before[agent]] = agent
        if after[agent] == UNDECIDED and step.number <= step.releases[agent]:
            after[agent], step.coming[before[agent]] = before[agent], agent
    works = True
    for index in range(len(fixed)):
        agent, cell = order[index], fixed[index]
        if works and after[agent] == UNDECIDED:
            works = _is_open(step, agent, cell)
            after[agent], step.coming[cell] = cell, agent
    for agent in order:
        if works and after[agent] == UNDECIDED:
            works = _decide(step, agent, seed)
    for agent in order:
        if after[agent] >= 0:
            step.coming[after[agent]] = NOBODY
        if before[agent] != NOWHERE:
            step.standing[before[agent]] = NOBODY
    return works


@helper
def _decide(step: Step, agent: int, seed: int) -> bool:
    """Decide the cells of an agent and of all that it pushes, and say whether that worked."""
    pusher, is_new = NOBODY, True
    while agent != NOBODY:
        if is_new:
            step.pushers[agent] = pusher
            _list_choices(step, agent, seed)
        cell = _next_choice(step, agent)
        if cell == NOWHERE:  # It stays, and its pusher must choose again.
            step.after[agent], step.coming[step.before[agent]] = step.before[agent], agent
            agent, is_new = step.pushers[agent], False
            continue
        step.after[agent], step.coming[cell] = cell, agent
        pushed = step.standing[cell]
        if pushed == NOBODY or step.after[pushed] != UNDECIDED:
            break
        pusher, agent, is_new = agent, pushed, True
    works = agent != NOBODY
    while agent != NOBODY:
        partner, left = step.partners[agent], step.before[agent]
        is_free = partner != NOBODY and step.after[partner] == UNDECIDED
        if is_free and step.tried[agent] == 1 and _can_follow(step, partner, left):
            step.after[partner], step.coming[left] = left, partner
        agent = step.pushers[agent]
    return works


@helper
def _next_choice(step: Step, agent: int) -> int:
    """The best cell that is open and that the agent has not tried yet, or else NOWHERE."""
    while step.tried[agent] < PLACES:
        cell = step.choices[PLACES * agent + step.tried[agent]]
        step.tried[agent] += 1
        if cell != NOWHERE and _is_open(step, agent, cell):
            return cell
    return NOWHERE


@helper
def _is_open(step: Step, agent: int, cell: int) -> bool:
    """Whether this cell is not closed, nobody is coming to it, and a move there would be no swap.

    Where claims linger it must close no longer cycle either, so that the step can be spread out.
    """
    if step.coming[cell] != NOBODY or is_closed(step.graph, cell, step.number):
        return False
    other = step.standing[cell]
    while other != NOBODY and other != agent and step.after[other] >= 0:
        if step.after[other] == step.before[agent]:
            return False
        other = step.standing[step.after[other]] if step.graph.lingers else NOBODY
    return True


@helper
def _can_follow(step: Step, agent: int, cell: int) -> bool:
    """Whether the agent has a move to this cell, and the cell is open."""
    for direction in range(4):
        if step.graph.moves[4 * step.before[agent] + direction] == cell:
            return _is_open(step, agent, cell) and _distance(step, agent, cell) != FAR
    return False


@helper
def _distance(step: Step, agent: int, cell: int) -> int:
    return step.to_goal[agent * len(step.standing) + cell]


@helper
def _list_choices(step: Step, agent: int, seed: int) -> None:
    """Sort the agent's choices by distance, with ties at random. A swap reverses their order."""
    here, first, choices = step.before[agent], PLACES * agent, step.choices
    end = first
    for direction in range(-1, 4):
        choices[first + 1 + direction] = NOWHERE
        cell = here if direction < 0 else step.graph.moves[4 * here + direction]
        if cell != NOWHERE and _distance(step, agent, cell) != FAR:
            at, rank = end, _rank(step, agent, cell, seed)
            while at > first and _rank(step, agent, choices[at - 1], seed) > rank:
                choices[at] = choices[at - 1]
                at -= 1
            choices[at] = cell
            end += 1
    step.tried[agent] = 0
    step.partners[agent] = _swap_partner(step, agent, choices[first])
    for at in range((end - first) // 2 if step.partners[agent] != NOBODY else 0):
        choices[first + at], choices[end - 1 - at] = choices[end - 1 - at], choices[first + at]


@helper
def _rank(step: Step, agent: int, cell: int, seed: int) -> int:
    return 1024 * _distance(step, agent, cell) + (scrambled(seed + agent, cell) & 1023)


@helper
def _swap_partner(step: Step, agent: int, wanted: int) -> int:
    """The agent that this one must back away from to swap with it, or else NOBODY.

    That is the one ahead, or one behind that would soon have to pass this one.
    """
    here, partner = step.before[agent], NOBODY
    for direction in range(4 if wanted != here else 0):
        cell = step.graph.moves[4 * here + direction]
        other = NOBODY if cell == NOWHERE else step.standing[cell]
        if other == NOBODY or (cell == wanted and step.after[other] != UNDECIDED):
            continue
        pusher, pushed = (agent, other) if cell == wanted else (other, agent)
        if (partner == NOBODY or cell == wanted) and _must_swap(step, pusher, pushed, here, wanted):
            partner = other
    return partner if partner != NOBODY and _has_junction(step, wanted, here) else NOBODY


@helper
def _must_swap(step: Step, pusher: int, pushed: int, behind: int, ahead: int) -> bool:
    """Whether pushing an agent along the corridor from `behind` to `ahead` would not help."""
    while _distance(step, pusher, ahead) < _distance(step, pusher, behind):
        exits, onward = _exits(step, behind, ahead)
        if exits > 1:
            return False
        if not exits:
            break
        behind, ahead = ahead, onward
    left = _distance(step, pusher, behind)
    must_return = _distance(step, pushed, behind) < _distance(step, pushed, ahead)
    return must_return and (left == 0 or _distance(step, pusher, ahead) < left)


@helper
def _has_junction(step: Step, behind: int, ahead: int) -> bool:
    """Whether the corridor that leads from `behind` to `ahead` and on comes to a junction."""
    for _ in range(len(step.standing)):
        exits, onward = _exits(step, behind, ahead)
        if exits != 1:
            return exits > 1
        behind, ahead = ahead, onward
    return False


@helper
def _exits(step: Step, behind: int, cell: int) -> tuple[int, int]:
    """How many ways lead on from a cell, and one of them. A parked agent closes a dead end."""
    exits, onward = 0, NOWHERE
    for direction in range(4):
        near = step.graph.moves[4 * cell + direction]
        if near != NOWHERE and near != behind:
            other, walls = step.standing[near], 0
            for side in range(4):
                walls += step.graph.moves[4 * near + side] == NOWHERE
            if not (walls == 3 and other != NOBODY and step.goals[other] == near):
                exits, onward = exits + 1, near
    return exits, onward
