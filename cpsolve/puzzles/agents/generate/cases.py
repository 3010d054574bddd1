"""Cases of agents that are worth testing: for the contest, as a scenario, or as a site."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from random import Random

from bfs_reference import Outcome
from cpsolve.core.grid import neighbours, rectangle
from cpsolve.core.variant import MAKESPAN
from cpsolve.formats.format import Recipe
from cpsolve.puzzles.agents.generate import draws, guarantees
from cpsolve.puzzles.agents.generate.redrawing import redrawn
from cpsolve.puzzles.agents.generate.sites import walks, with_rules
from cpsolve.puzzles.agents.puzzle import SITE_RULES, Agents, floor_of, reference_search
from cpsolve.puzzles.agents.restrictions import without
from cpsolve.puzzles.generating import (
    GLANCE_STATES,
    MOST_SEARCHED,
    MOST_STATES,
    QUICK_STATES,
    climb,
    draw_until_interesting,
    measured,
)

USUAL_RULES = ("one_way", "closed", "release", "deadline", "potential_goals")
"""What is drawn unasked. A change here would give each seed another case."""


def generate_site(recipe: Recipe, rng: Random) -> Agents:
    """Make one case with the recipe's site rules or, if it names none, with a random few."""
    among = SITE_RULES if recipe.any_site_rule else USUAL_RULES
    some = rng.sample(among, rng.choice((1, 1, 2, 2, 3, 4, 5)))
    rules = recipe.site_rules or tuple(some)
    if "goal_heading" in rules and "heading" not in rules:
        rules += ("heading",)
    return generate(replace(recipe, site_rules=rules), rng, contest=False)


def generate(recipe: Recipe, rng: Random, *, contest: bool) -> Agents:
    """Make one case for the recipe, as the contest's input or else as a scenario."""

    def draw() -> Agents | None:
        puzzle = (draws.ghosts if contest else draws.scenario)(recipe, rng)
        if puzzle is None:
            return None
        puzzle = replace(puzzle, **recipe.variant)
        if not contest and puzzle.objective != MAKESPAN:
            puzzle = _with_one_parked(rng, puzzle)
        return with_rules(rng, puzzle, recipe.site_rules)

    def propose(best: Agents | None) -> Agents | None:
        # Long answers come from a map's layout, which small changes seldom improve.
        afresh = rng.random() < 0.9
        return draw() if best is None or afresh else _changed(recipe, rng, best, contest)

    if recipe.min_steps:
        return climb(recipe.min_steps, propose, _measure)
    interest = partial(_interest, recipe, contest)
    return draw_until_interesting(recipe, rng, draw, reference_search, interest)


def _with_one_parked(rng: Random, puzzle: Agents) -> Agents:
    """Sometimes put the first agent's goal on its start, where it may be in the way later."""
    parked = puzzle.starts[0]
    if len(puzzle.starts) > MOST_SEARCHED or parked in puzzle.goals or rng.random() < 0.5:
        return puzzle
    return replace(puzzle, goals=(parked, *puzzle.goals[1:]))


def _interest(recipe: Recipe, contest: bool, puzzle: Agents, outcome: Outcome) -> float | None:
    """The chance of keeping a draw, or None to rule it out.

    Most draws are trivial and most crowds are unsolvable, so few of those are kept.
    """
    if outcome.status == "unsolvable":
        return (0.005 if recipe.site_rules else 0.06) if recipe.wild else None
    if outcome.status == "unknown":
        # A Moving AI scenario promises nothing, so one of a size that was asked for needs no proof.
        asked_for = not contest and (recipe.size or recipe.count or recipe.rows)
        return 1 if recipe.wild or asked_for or guarantees.has_room_to_pass(puzzle) else None
    if recipe.site_rules:
        return _interest_of_a_site(recipe, puzzle, outcome.lower_bound)
    if puzzle.objective != MAKESPAN and outcome.lower_bound > sum_of_distances(puzzle):
        return 1 if puzzle.leave_at_goal or _leaves_its_goal(outcome) else 0.3
    if puzzle.objective == MAKESPAN and outcome.lower_bound > max(walks(puzzle)):
        return 1
    if len(puzzle.names) > 3:
        return 0.3  # A crowd may rotate without losing a step.
    if recipe.small:
        return 0.04
    return 0.1 if outcome.lower_bound else 0.3


def _interest_of_a_site(recipe: Recipe, puzzle: Agents, answer: int) -> float:
    """The chance of keeping a solvable site.

    It is highest if each rule changes the answer, and the agents get in each other's way too.
    """

    def least(easier: Agents) -> int:
        return reference_search(easier, GLANCE_STATES).lower_bound

    alone = [least(puzzle.subset([agent])) for agent in range(len(puzzle.names))]
    chance = 1 if answer > (max(alone) if puzzle.objective == MAKESPAN else sum(alone)) else 0.2
    # A choice of goals cannot be taken away, as the other rules can.
    rules = [rule for rule in recipe.site_rules if rule != "potential_goals"]
    if not rules:
        return chance
    matter = sum(least(without(puzzle, rule)) < answer for rule in rules)
    return chance * max(0.1, matter / len(rules))


def _leaves_its_goal(outcome: Outcome) -> bool:
    """Whether an agent steps off its goal, so that the time it spent there counts after all."""
    paths = zip(*outcome.plan or (), strict=True)
    return any(len(set(path[path.index(path[-1]) :])) > 1 for path in paths)


def sum_of_distances(puzzle: Agents) -> int:
    return sum(walks(puzzle))


def _measure(puzzle: Agents, to_beat: int) -> tuple[int, int]:
    """The steps that a case surely needs (-1 if in doubt), and the states searched to see that."""
    puzzle = replace(puzzle, objective=MAKESPAN)  # A climb is for steps, whatever they cost.
    count, cells = len(puzzle.names), len(floor_of(puzzle))
    if count > MOST_SEARCHED:  # Like a benchmark's scenario, it is taken on trust.
        return max(walks(puzzle)), count * cells // 10
    pairs = [
        reference_search(puzzle.subset(pair), MOST_STATES) for pair in combinations(range(count), 2)
    ]
    states = sum(pair.states for pair in pairs)
    if any(pair.status == "unsolvable" for pair in pairs):
        return -1, states
    # The joint search is dear, and a pair's answer is a lower bound.
    if pairs and cells**count > 2 * QUICK_STATES and guarantees.has_room_to_pass(puzzle):
        return max(pair.lower_bound for pair in pairs), states
    steps, more = measured(reference_search, puzzle)
    return steps, states + more


def _changed(recipe: Recipe, rng: Random, puzzle: Agents, contest: bool) -> Agents | None:
    """The case with one small random change, or None if that spoiled it."""
    floor, starts, goals = floor_of(puzzle), list(puzzle.starts), list(puzzle.goals)
    change = rng.choice(("move", "trade", "toggle") if recipe.rows is None else ("move", "trade"))
    cells = rng.choice((starts, goals)) or starts
    a, b = rng.randrange(len(cells)), rng.randrange(len(cells))
    if change == "move":
        cells[a] = rng.choice(rng.choice((floor, neighbours(rng.choice(starts + goals)))))
    elif change == "trade":
        cells[a], cells[b] = cells[b], cells[a]
    else:
        margin = int(contest)
        floor = list(set(floor) ^ {rng.choice(rectangle(puzzle.width, puzzle.height, margin))})
    if len(set(goals)) < len(goals) or not (changed := redrawn(puzzle, floor, starts + goals)):
        return None
    if not contest:
        return changed if all(getattr(changed, rule) for rule in recipe.site_rules) else None
    spoiled = set(starts) & set(goals) or (not recipe.wild and any(guarantees.violations(changed)))
    return None if spoiled else changed
