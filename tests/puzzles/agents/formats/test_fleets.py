"""Headings, stops, aisles and closures for good, in YAML and in MAPF_T's scenarios."""

from dataclasses import replace
from itertools import pairwise
from random import Random

import pytest

import cpsolve
from cpsolve import Agents, InputError
from cpsolve.puzzles import FORMATS
from cpsolve.puzzles.agents.formats import multirobot
from cpsolve.puzzles.agents.generate import sites
from tests.helpers.drawn import open_field, random_fleet

TEXT = """\
map:
  dimensions: [5, 3]
  obstacles: [[2, 1]]
  one_way: [{from: [3, 0], to: [1, 0]}, {from: [4, 0], to: [4, 1]}]
  closed: [{cell: [3, 2], from: 2}]
agents:
  - {name: a, start: [0, 0], heading: west, goal: [4, 0], goal_heading: north}
  - name: b
    start: [4, 0]
    goal: [0, 2]
    stops:
      - [1, 1]
      - {cell: [0, 1], dwell: 5}
"""
PLAIN = Agents([".....", "..#..", "....."], [(0, 0), (4, 0)], [(4, 0), (0, 2)])
FLEET = replace(
    PLAIN,
    names=["a", "b"],
    one_way=[((3, 0), (2, 0)), ((2, 0), (1, 0)), ((4, 0), (4, 1))],
    closed=[((3, 2), 2, None)],
    heading=["west", None],
    goal_heading=["north", None],
    stops=[[], [(1, 1), ((0, 1), 5)]],
)
STOPS = TEXT[TEXT.index("stops:") :]
SCENARIO = """\
type octile
height 3
width 5
map
.....
..@..
.....
rotation 1
0\thall 2.map\t5\t3\t0\t0\t0\t4\t0\t1\t4.0
0\thall 2.map\t5\t3\t4\t0\t2\t0\t2\t3\t6.0
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", ""),
        ("west", "West"),
        ("north", '"NORTH"'),
        ("from: 2", "from: 2, to: null"),
        ("name: a", "name: a, stops: []"),
        ("name: b", "name: b\n    heading: null"),
        ("- [1, 1]", "- cell: [1, 1]"),
        ("{from: [4, 0], to: [4, 1]}", "[[4, 0], [4, 1]], [[3, 0], [2, 0]]"),
    ],
)
def test_a_fleet_is_read_however_it_is_typed(old, new):
    assert cpsolve.parse(TEXT.replace(old, new)) == [FLEET]


def test_a_fleet_that_is_written_is_read_back():
    for puzzle in [FLEET, *map(random_fleet, range(40))]:
        variant = {"leave_at_goal": puzzle.leave_at_goal}
        (read,) = cpsolve.parse(FORMATS["yaml"].write([puzzle]), **variant)
        options = ("objective", "no_following", "any_goal")
        assert replace(read, **{name: getattr(puzzle, name) for name in options}) == puzzle


@pytest.mark.parametrize("format", ["halloween", "mapf"])
@pytest.mark.parametrize("rule", ["heading", "stops", "closed"])
def test_other_formats_refuse_to_write_a_fleet(format, rule):
    with pytest.raises(ValueError, match=f"cannot hold {rule}"):
        FORMATS[format].write([replace(PLAIN, **{rule: getattr(FLEET, rule)})])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("west", "up", "7: 'heading' must be north, east, south or west, not 'up'"),
        ("north", "0", "7: 'goal_heading' must be north, east, south or west, not '0'"),
        ("west", "[1, 0]", "7: 'heading' must be a single value"),
        ("west", "", "7: 'heading' has no value"),
        ("heading: west, ", "", "7: 'goal_heading' is for an agent that turns"),
        ("west", "null", "7: 'goal_heading' is for an agent that turns"),
        ("goal_heading", "goalHeading", "7: the key 'goalHeading' is not read here"),
        (STOPS, "stops: [3, 2]", "11: a stop must be a cell, as in `stops: [[3, 4], "),
        (STOPS, "stops:", "11: 'stops' has no value"),
        (STOPS, "stops: {cell: [0, 1]}", "11: 'stops' must be a list"),
        (STOPS, f"stops: {[[1, 1]] * 101}", "11: an agent has 101 stops, but the limit is 100"),
        ("- [1, 1]", "- [1, 1, 5]", "12: a stop must be two whole numbers"),
        ("- [1, 1]", "-", "12: a stop must be two whole numbers"),
        ("- [1, 1]", "- [2, 1]", "12: stops must be floor, but (2, 1) is a wall"),
        ("dwell: 5", "dwell: -1", "13: a dwell must be from 0 to 1,000 steps, not -1"),
        ("dwell: 5", "dwell: 1001", "13: a dwell must be from 0 to 1,000 steps, not 1001"),
        ("dwell: 5", "dwell: 2.5", "13: 'dwell' must be a plain whole number"),
        ("dwell: 5", "dwell: ", "13: 'dwell' has no value"),
        ("dwell", "wait", "13: the key 'wait' is not read here"),
        ("cell: [0, 1], ", "", "13: a stop has no 'cell'"),
        ("to: [1, 0]", "to: [1, 2]", "4: an aisle runs along one row or one column, not from"),
        ("to: [1, 0]", "to: [3, 0]", "4: an aisle runs along one row or one column, not from"),
        ("[4, 0], to", "[0, 1], to", "4: an aisle's cells must be floor, but (2, 1) is a wall"),
        ("to: [1, 0]", "to: [99999999999, 0]", "4: an aisle's ends must be floor"),
        ("to: [1, 0]", "to: ", "4: 'to' must be two whole numbers"),
        (", to: [1, 0]", "", "4: a one-way move has no 'to'"),
        ("[4, 0], to: [4, 1]", "[0, 0], to: [2, 0]", "4: the move between (1, 0) and (2, 0) is"),
        ("from: 2", "from: 2, to: ", "5: 'to' has no value"),
        ("from: 2", "from: 2, to: 536870911", "5: a closure's end must be a step from 0 to"),
        ("from: 2", "to: 2", "5: a closure has no 'from'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_rule_of_a_fleet_is_refused_at_its_line(old, new, message):
    with pytest.raises(InputError) as caught:
        cpsolve.parse(TEXT.replace(old, new))
    assert f":{message}" in str(caught.value)


def test_aisles_count_as_their_moves_towards_the_limit(monkeypatch):
    monkeypatch.setattr("cpsolve.formats.limits.ONE_WAY_MOVES", cpsolve.formats.limits.Limit(2, ""))
    with pytest.raises(InputError, match=":4: too large: the limit is 2"):
        cpsolve.parse(TEXT)


def test_a_scenario_that_begins_with_rotation_has_headings():
    turning = replace(PLAIN, heading=["north", "south"], goal_heading=["east", "west"])
    assert cpsolve.parse(SCENARIO) == [turning]
    assert cpsolve.parse(SCENARIO, agents=1) == [turning.subset([0])]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("rotation 1", "rotation 0", ":8: expected `version 1` or `rotation 1`"),
        ("3\t6.0", "4\t6.0", r":10: a heading is 0 \(north\), .* not 4"),
        ("0\t2\t0\t2", "0\t-1\t0\t2", ":10: a heading is 0 .* not -1"),
        ("hall 2.map\t5\t3\t0\t0\t0\t4\t0\t1", "a.map\t5\t3\t0\t0\t4\t0", ":9: expected 11 col"),
        ("rotation", "version", ":9: .* are the columns bucket"),
    ],
)
def test_a_bad_scenario_with_headings_is_refused_at_its_line(old, new, message):
    with pytest.raises(InputError, match=message):
        cpsolve.parse(SCENARIO.replace(old, new))


def test_many_one_way_moves_are_written_as_aisles_and_read_back():
    lines = [[(x, y) for x in range(80)] for y in range(80)]
    lines += [[(x, y) for y in range(80)] for x in range(80)]
    moves = [move for n, line in enumerate(lines) for move in pairwise(line[:: (-1) ** n])]
    moves.remove(((1, 0), (2, 0)))
    puzzle = replace(open_field(80, 1), one_way=moves)
    text = multirobot.write([puzzle])
    assert (text.count("{from: "), text.count("- [[")) == (161, 0)
    assert cpsolve.parse(text)[0].one_way == puzzle.one_way


def test_the_one_way_moves_of_gen_stay_single_however_many_they_are():
    field = open_field(160, 1)
    puzzle = replace(field, one_way=sites._one_way(Random(5), field))
    assert multirobot.write([puzzle]).count("- [[") == len(puzzle.one_way) > 10_000
