"""The reference is everyone else's oracle, so here it meets answers worked out without it."""

import ast
import random
import sys
from functools import partial
from itertools import product
from pathlib import Path

import pytest

import bfs_reference
from bfs_reference import solve_agents, solve_blocks
from cpsolve import Agents, Blocks, check
from cpsolve.core.errors import IllegalPlanError


def letters(picture):
    found = {}
    for y, row in enumerate(picture.split()):
        for x, letter in enumerate(row):
            if letter.isalpha():
                found.setdefault(letter, []).append((x, y))
    return dict(sorted(found.items()))


def walk(before, after, **limits):
    """Solve from one picture of the agents to another, replaying any plan."""
    rows = tuple("".join(c if c == "#" else "." for c in row) for row in before.split())
    starts, goals = (tuple(c for [c] in letters(p).values()) for p in (before, after))
    outcome = solve_agents(rows, starts, goals, **limits)
    return replayed(Agents(rows, starts, goals), outcome)


def slide(picture, **limits):
    pieces = tuple(map(frozenset, letters(picture).values()))
    return replayed(Blocks(pieces), solve_blocks(pieces, **limits))


def replayed(puzzle, outcome):
    assert (outcome.status == "optimal") == (outcome.plan is not None)
    assert (outcome.status == "unsolvable") == bool(outcome.stuck)
    if outcome.plan:
        check(puzzle, outcome.plan)
        assert outcome.lower_bound == len(outcome.plan) - 1
    return outcome


@pytest.mark.parametrize(
    ("before", "after", "steps"),
    [
        pytest.param("ab", "ab", 0, id="already there"),
        pytest.param("abc.", ".abc", 1, id="following"),
        pytest.param("ab dc", "da cb", 1, id="rotating"),
        pytest.param("ab. #.#", "ba. #.#", 3, id="passing by a pocket"),
        pytest.param("ab. #.#", ".ba #.#", 2, id="leaving a goal"),
        pytest.param(".#a ...", "a#. ...", 4, id="no wrapping round the edge"),
    ],
)
def test_agents_take_the_fewest_steps(before, after, steps):
    assert len(walk(before, after).plan) - 1 == steps


@pytest.mark.parametrize(
    ("before", "after", "stuck"),
    [
        pytest.param("ab.#.", "a..#b", (1,), id="walled off"),
        pytest.param("abc.", "acb.", (1, 2), id="swapping"),
        pytest.param("bcd#a .#.#. ...#.", "bdc#a .#.#. ...#.", (1, 2, 3), id="order on a ring"),
        pytest.param("ab dc", "ba dc", (0, 1, 2), id="order on a full square"),
    ],
)
def test_unsolvable_agents_are_named_in_a_smallest_group(before, after, stuck):
    assert walk(before, after).stuck == stuck


def fewest_steps_by_the_checker(puzzle):
    """Try every joint move, and let the checker say which are legal."""

    def legal(now, then):
        try:
            check(Agents(puzzle.rows, now, then), [now, then])
        except (IllegalPlanError, ValueError):
            return False
        return True

    layer, seen, steps = {puzzle.starts}, set(), 0
    while layer and puzzle.goals not in layer:
        seen |= layer
        moves = ((s, t) for s in layer for t in product(*map(puzzle.within_one_step, s)))
        layer = {then for now, then in moves if then not in seen and legal(now, then)}
        steps += 1
    return steps if layer else None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(30))
def test_agents_agree_with_a_search_that_asks_the_checker(seed):
    rng = random.Random(seed)
    free = rng.sample(list(product(range(3), repeat=2)), 6)
    rows = tuple("".join(".#"[(x, y) not in free] for x in range(3)) for y in range(3))
    count = rng.randint(2, 4)
    puzzle = Agents(rows, tuple(rng.sample(free, count)), tuple(rng.sample(free, count)))
    plan = replayed(puzzle, solve_agents(rows, puzzle.starts, puzzle.goals)).plan
    assert (plan and len(plan) - 1) == fewest_steps_by_the_checker(puzzle)


@pytest.mark.parametrize(
    ("picture", "steps"),
    [
        pytest.param("a", 0, id="one piece"),
        pytest.param("ab ab", 0, id="touching boxes"),
        pytest.param("aa ab", 1, id="a corner"),
        pytest.param("aaaa ab.. aaaa", 3, id="a slot"),
        pytest.param("aaaa abc. aaaa", 3, id="sliding the first piece saves steps"),
        pytest.param("a" * 41 + " ab" + "." * 39 + " " + "a" * 41, 40, id="no window"),
    ],
)
def test_blocks_take_the_fewest_slides(picture, steps):
    assert len(slide(picture).plan) - 1 == steps


def test_a_locked_pair_beside_a_free_piece_ends_the_search():
    assert slide("bbb.a bcb.. bbb..").stuck == (1, 2)


def test_three_pieces_can_be_locked_though_no_two_are():
    assert slide("aaaaa aabba .ccba .acba aa..a ..... d").stuck == (0, 1, 2)


def test_many_idle_pieces_do_not_hide_a_short_plan():
    pieces = [{(0, 0), (1, 0), (0, 1)}, {(1, 1)}, *({(3 * i, 10**6)} for i in range(40))]
    assert len(solve_blocks(pieces, state_limit=20_000).plan) == 2


def test_each_better_bound_is_reported_once():
    bounds = []
    slide("aaaa abc. aaaa", on_depth=bounds.append)
    assert bounds == list(range(1, len(bounds) + 1))
    assert bounds[-1] == slide("aaaa abc. aaaa").lower_bound


def test_any_state_limit_gives_the_answer_or_unknown_with_a_true_bound():
    solve = partial(walk, "ab. #.#", "ba. #.#")
    full = solve()
    for limit in range(full.states):
        outcome = solve(state_limit=limit)
        assert outcome.status == "unknown"
        assert outcome.states <= limit
        assert outcome.lower_bound <= full.lower_bound
    assert solve(state_limit=full.states) == full


@pytest.mark.parametrize("count", [25, 400])
def test_a_crowd_reaches_the_state_limit(count):
    starts = [(2 * (i % 20), 2 * (i // 20)) for i in range(count)]
    goals = [(x + 1, y) for x, y in starts]
    outcome = solve_agents(["." * 40] * 40, starts, goals, state_limit=20_000)
    assert (outcome.status, outcome.lower_bound) == ("unknown", 1)


def test_the_reference_imports_only_the_standard_library():
    imported = set()
    for file in Path(bfs_reference.__file__).parent.glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported.update(alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names == {"bfs_reference"}
