"""The verifier accepts no false claim, whatever a certificate holds."""

import json
import shutil
import subprocess
import sys
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from certified import claiming, derived, verified
from drawn import agents, blocks, by_bfs, random_fleet

import bfs_reference
from bfs_reference.prices import Prices
from bfs_reference.replay import RejectedError
from bfs_reference.verify import main, puzzle_of
from cpsolve import IllegalPlanError, Rush, check, solve
from cpsolve.core.grid import HEADINGS, with_headings
from cpsolve.puzzles import type_of
from cpsolve.puzzles.agents.puzzle import floor_of

# Each agent alone takes 2 steps, and both then stand on the centre at step 1.
CROSSING = replace(agents("#b# a.A #B#"), objective="sum-of-costs")
PLAN = [[[0, 1], [1, 0]], [[1, 1], [1, 0]], [[2, 1], [1, 1]], [[2, 1], [1, 2]]]
PRICES = {"step": 1, "horizon": None, "cells": [[1, [1, 1], 1]]}
GOOD = claiming(CROSSING, 5, PLAN, prices=PRICES)
JAM = Rush(("..B.", "AAB.", "...x", ".CC."))
HOOKED = blocks("aaa a.b a..")


def altered(certificate, *path, to):
    inner = whole = deepcopy(certificate)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = to
    return whole


def paths_in(value):
    keys = value if isinstance(value, dict) else range(len(value) * isinstance(value, list))
    for key in keys:
        yield (key,)
        if isinstance(value[key], dict | list):
            yield from ((key, *rest) for rest in paths_in(value[key]))


def test_it_needs_only_its_folder_and_the_standard_library(tmp_path):
    shutil.copytree(Path(bfs_reference.__file__).parent, tmp_path / "bfs_reference")
    (tmp_path / "good.json").write_text(json.dumps(GOOD, indent=1), "utf-16")
    command = [sys.executable, "-S", "-E", "-m", "bfs_reference.verify", "good.json"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("legal, cost 5; no plan costs less than 5\n", "")


@pytest.mark.parametrize(
    ("path", "value", "code", "words"),
    [
        (["lower_bound"], 6, 1, "proves only that no plan costs less than 5"),
        (["lower_bound"], None, 1, "proves only"),
        (["evidence", "prices", "cells"], [[9, [0, 1], -9]], 1, "'cells' is missing, malformed"),
        (["evidence", "prices", "cells", 0, 2], 1.0, 1, "'cells'"),
        (["evidence", "prices", "cells", 0, 2], True, 1, "'cells'"),
        (["evidence", "prices", "cells", 0, 1], [4, 0], 1, "'cells'"),
        (["evidence", "prices", "cells"], PRICES["cells"] * 3, 1, "less than 3"),
        (["evidence", "prices", "horizon"], 2, 1, "with no horizon"),
        (["evidence", "pieces"], [0, 0, 0], 1, "less than 2"),
        (["evidence", "pieces"], [0, -1], 1, "'pieces'"),
        (["puzzle", "objective"], "makespan", 1, "only for the sum of costs"),
        (["puzzle", "rows", 1], ".#.", 1, "agent 0 breaks a rule at step 1"),
        (["plan"], PLAN[:-1], 1, "agent 1 does not end on a goal"),
        (["plan"], PLAN[1:], 1, "agent 0 breaks a rule at step 0"),
        (["puzzle", "teleports"], True, 2, "unknown key 'teleports'"),
        (["version"], 2, 2, "'version'"),
    ],
)
def test_a_false_or_malformed_certificate_is_refused(tmp_path, capsys, path, value, code, words):
    file = tmp_path / "bad.json"
    file.write_text(f"{json.dumps(altered(GOOD, *path, to=value))}\n{json.dumps(GOOD)}\n")
    assert main(str(file)) == code
    assert words in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    "text", ["", "[]", "[" * 9999, json.dumps(GOOD)[:-1], json.dumps(GOOD)[:-1] + ', "plan": null}']
)
def test_a_file_that_is_empty_cut_or_ambiguous_cannot_be_read(tmp_path, capsys, text):
    (tmp_path / "bad.json").write_text(text)
    assert main(str(tmp_path / "bad.json")) == 2
    assert "case 1 cannot be read" in capsys.readouterr().err


def test_progress_shows_on_a_terminal(tmp_path, capsys, monkeypatch):
    (tmp_path / "good.json").write_text(json.dumps(GOOD))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(str(tmp_path / "good.json")) == 0
    assert "pricing agent 2 of 2" in capsys.readouterr().err


@pytest.mark.parametrize("puzzle", [replace(CROSSING, closed=[((0, 1), 3, None)]), JAM, HOOKED])
def test_junk_in_any_place_is_rejected_or_does_no_harm(puzzle):
    result = solve(puzzle, backend="bfs", certificate=True)
    good = result.certificate | ({"evidence": GOOD["evidence"]} if result.costs else {})
    assert verified(good).startswith("legal")
    for path in paths_in(good):
        for junk in (None, True, -1, 0, 1.5, 10**30, "", [], [[]], {}):
            with suppress(RejectedError):
                bad = altered(good, *path, to=junk)
                verified(bad)
                assert path[0] == "puzzle" or derived(bad) <= result.cost


def random_price(rng, puzzle):
    """A table's name, and a row for it."""
    cell = rng.choice(floor_of(puzzle))
    near, goal = rng.choice(puzzle.within_one_step(cell)), rng.choice(puzzle.goals or [cell])
    step, price = rng.randrange(6), rng.choice([1, 2, 4, 12])
    pair = rng.choices(range(len(puzzle.names)), k=2)
    rows = {"cells": [step, cell], "edges": [step, cell, near], "goals": [goal]}
    rows |= {"head_ons": [step, cell, near, *pair], "passings": [step, goal, *pair]}
    table = rng.choice(list(rows))
    return table, json.loads(json.dumps([*rows[table], price]))


def test_no_prices_give_a_bound_above_the_optimum():
    """Random prices mostly prove nothing, so each is kept only if the walks pay no less for it."""
    gains = 0
    for seed in range(60):
        rng, puzzle = Random(seed), replace(random_fleet(seed, 3, 2), objective="sum-of-costs")
        if seed % 2:
            puzzle = replace(puzzle, heading=(), goal_heading=(), stops=())
        if (answer := by_bfs(puzzle)) < 0:
            continue
        read, best = puzzle_of(claiming(puzzle)), {"step": 4, "horizon": None}
        most = first = 4 * derived(claiming(puzzle, prices=best))
        for _ in range(60):
            table, row = random_price(rng, puzzle)
            with suppress(RejectedError):
                prices = Prices(read, tried := best | {table: [*best.get(table, []), row]})
                surplus = prices.cheapest(0) + prices.cheapest(1) - prices.total
                if surplus >= most:
                    best, most = tried, surplus
        gains += most > first
        assert derived(claiming(puzzle, prices=best)) <= answer
        steps = by_bfs(replace(puzzle, objective="makespan"))
        assert derived(claiming(puzzle, prices=best | {"step": 0, "horizon": steps})) == 0
    assert gains > 3


@pytest.mark.parametrize(
    ("rules", "table", "row"),
    [
        ({}, "head_ons", [1, [2, 0], [3, 0], 1, 1, 9]),
        ({}, "passings", [0, [1, 0], 0, 0, 9]),
        ({"leave_at_goal": True}, "passings", [1, [1, 0], 0, 1, 9]),
        ({"stops": [[], [(1, 0), (2, 0), (1, 0)]]}, "passings", [0, [1, 0], 0, 1, 9]),
        ({"closed": [((1, 0), 2, 2)]}, "passings", [0, [1, 0], 0, 1, 9]),
    ],
)
def test_a_price_that_one_legal_plan_could_pay_twice_is_rejected(rules, table, row):
    with pytest.raises(RejectedError, match=r"itself|pass"):
        derived(
            claiming(
                replace(agents("aAbB"), **rules), prices={"step": 0, "horizon": 9, table: [row]}
            )
        )


def test_a_passer_that_comes_back_pays_only_once():
    # The cheap way for b is to step off a's goal at step 2, back onto it, and off it again.
    puzzle = agents("a.#.. #A... #b#B#")
    dear = [[step, [x, 1], 50] for step, x in [(2, 1), (3, 2), (3, 3), (1, 2)]]
    dear += [[step, [1, 2], 50] for step in (1, 2, 3)]
    prices = {"step": 0, "horizon": None, "cells": dear, "passings": [[0, [1, 1], 0, 1, 1]]}
    assert Prices(puzzle_of(claiming(puzzle)), json.loads(json.dumps(prices))).cheapest(1) == 1


def test_the_replay_agrees_with_the_checker_on_altered_plans():
    fleets = [replace(random_fleet(seed), objective="sum-of-costs") for seed in range(60)]
    rng, verdicts = Random(0), []
    for puzzle in [*fleets, *[JAM, HOOKED] * 5]:
        # A plan that was made without some of the rules is likely to break only those.
        lifted = {"no_following": False, "leave_at_goal": False, "one_way": (), "closed": ()}
        lifted |= {"release": (), "deadline": (), "stops": (), "goal_heading": ()}
        rule = rng.choice([rule for rule in lifted if getattr(puzzle, rule, None)] + [None])
        found = solve(replace(puzzle, **{rule: lifted[rule]}) if rule else puzzle, backend="bfs")
        for changes in [0, 1, 1, 1, 1, 2, 2, 2] if found.plan else ():
            plan, headings = map(found.to_json().get, ("plan", "headings"))
            for _ in range(changes):
                step, piece = rng.randrange(len(plan)), rng.randrange(len(puzzle.names))
                if rng.random() < 0.4:
                    for table in filter(None, (plan, headings)):
                        table.insert(step, deepcopy(table[step]))
                elif headings and headings[step][piece] and rng.random() < 0.5:
                    headings[step][piece] = rng.choice(list(HEADINGS))
                else:
                    plan[step][piece][rng.randrange(2)] += rng.choice([-1, 1])
            expected = got = None
            with suppress(IllegalPlanError):
                check(puzzle, plan, headings=headings)
                states = tuple(tuple(map(tuple, now)) for now in plan)
                cost = type_of(puzzle).cost(puzzle, with_headings(states, headings))
                expected = f"legal, cost {cost}; no plan costs less than 0"
            with suppress(RejectedError):
                got = verified(claiming(puzzle, 0, plan, []) | {"headings": headings})
            assert got == expected
            verdicts.append(got is None)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


@pytest.mark.parametrize(
    ("puzzle", "walks", "words"),
    [
        (agents("ab", "ba"), ["01", "10"], "two swap at step 1"),
        (replace(agents("ab.", ".ab"), no_following=True), ["01", "12"], "follows"),
        (replace(agents("aBbA"), no_following=True, leave_at_goal=True), ["00123", "21111"], "fol"),
        (Rush(("AA..", "....", "....", "....")), ["12"], "does not begin at the start"),
    ],
)
def test_a_plan_along_one_row_is_rejected(puzzle, walks, words):
    plan = [[[int(x), 0] for x in now] for now in zip(*walks, strict=True)]
    with pytest.raises(RejectedError, match=words):
        verified(claiming(puzzle, 0, plan))


def test_an_agent_that_changes_its_goal_pays_until_the_last_one():
    puzzle = replace(agents("aA"), goals=(), potential_goals=[[]], objective="sum-of-costs")
    assert verified(claiming(puzzle, 0, [[[0, 0]], [[1, 0]], [[1, 0]]])).startswith("legal, cost 1")


def test_a_head_on_is_charged_in_two_steps_and_no_more():
    puzzle = puzzle_of(claiming(replace(agents("aAbB"), release=[2, 0], deadline=[3, 3])))
    rows = [[step, [0, 0], [1, 0], 0, 1, 10**step] for step in range(5)]
    assert Prices(puzzle, {"step": 0, "horizon": None, "head_ons": rows}).cheapest(0) == 1100
