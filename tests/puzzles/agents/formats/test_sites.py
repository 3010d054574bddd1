"""A site's rules in YAML: reading them, writing them, and never dropping one."""

from dataclasses import replace
from pathlib import Path

import pytest

import cpsolve
from cpsolve import Agents, InputError
from cpsolve.puzzles import FORMATS

TEXT = """\
map:
  dimensions: [5, 3]
  obstacles: [[0, 1]]
  one_way: [[[1, 0], [2, 0]]]
  closed: [{cell: [3, 0], from: 2, to: 4}]
agents:
  - {name: a, start: [0, 0], goal: [4, 0], release: 2, deadline: 12}
  - {name: b, start: [4, 0], potentialGoals: [[0, 0], [0, 2]]}
"""
ROWS = (".....", "#....", ".....")
PLAIN = Agents(ROWS, [(0, 0), (4, 0)], [(4, 1), (0, 2)], ["a", "b"])
RULES = {
    "one_way": [((1, 0), (2, 0))],
    "closed": [((3, 0), 2, 4)],
    "release": [2, 0],
    "deadline": [12, None],
    "potential_goals": [[(4, 0)], [(0, 0), (0, 2)]],
}
SITE = replace(PLAIN, goals=(), **RULES)
DRAWN = "  dimensions: [5, 3]\n  obstacles: [[0, 1]]\n"


def with_only(rule):
    goals = () if rule == "potential_goals" else PLAIN.goals
    return replace(PLAIN, goals=goals, **{rule: RULES[rule]})


def test_null_stands_for_no_rule():
    (puzzle,) = cpsolve.parse(TEXT.replace("deadline: 12", "deadline: null"))
    assert puzzle == replace(SITE, deadline=())


def test_every_rule_is_read():
    assert cpsolve.parse(TEXT.replace("one_way: ", "one_way: !!null ")) == [SITE]
    assert cpsolve.parse(TEXT) == [SITE]
    assert cpsolve.parse(TEXT.replace("name: b", "name: b, deadline: null")) == [SITE]


@pytest.mark.parametrize(
    "puzzle",
    [
        PLAIN,
        SITE,
        *map(with_only, RULES),
        replace(PLAIN, deadline=[0, None], names=["no: [\n", "\xa0\U0001f916"]),
        replace(SITE, potential_goals=[[(x, 2) for x in range(5)]] * 2),
        replace(SITE, potential_goals=[[(1, 1)]] * 2),
    ],
)
def test_what_is_written_is_read_back(puzzle):
    assert cpsolve.parse(FORMATS["yaml"].write([puzzle])) == [puzzle]


@pytest.mark.parametrize("format", ["halloween", "mapf"])
@pytest.mark.parametrize("rule", RULES)
def test_other_formats_refuse_to_write_a_rule(format, rule):
    with pytest.raises(ValueError, match=f"cannot hold {rule}"):
        FORMATS[format].write([with_only(rule)])
    assert FORMATS["yaml"].for_programs([with_only(rule)]).name == "yaml"


def test_the_map_may_be_a_moving_ai_file(tmp_path):
    (tmp_path / "hall.map").write_text("height 3\nwidth 5\nmap\n.....\nT....\n.....\n")
    site = tmp_path / "site.yaml"
    site.write_text(TEXT.replace(DRAWN, "  file: hall.map\n"))
    assert cpsolve.read(site) == [SITE]
    site.write_text("map: gone.map\n" + TEXT[TEXT.index("agents") :])
    assert cpsolve.read(site, map=tmp_path / "hall.map") == [replace(SITE, one_way=(), closed=())]
    with pytest.raises(InputError, match=r":1: the map 'gone\.map' is not in"):
        cpsolve.read(site)
    with pytest.raises(InputError, match="holds its own map"):
        cpsolve.parse(TEXT, map=Path("hall.map"))


@pytest.mark.parametrize("top", ["x-docks: &d [[0, 0], [0, 2]]\n", "x-a:\n" + "  - 1\n" * 120])
def test_a_key_that_begins_with_x_holds_notes_and_anchors(top):
    text = TEXT.replace("name: b", "x-deadline: 1, name: b").replace("to: 4", "to: 4, x-why: wet")
    text = text.replace("[[0, 0], [0, 2]]", "*d") if "&d" in top else text
    assert cpsolve.parse(top + text) == [SITE]


def test_one_way_moves_are_checked_again_only_on_another_map():
    (puzzle,) = cpsolve.parse(TEXT)
    assert replace(puzzle, no_following=True).one_way is puzzle.one_way
    with pytest.raises(ValueError, match="a one-way move's cells must be floor"):
        replace(puzzle, rows=("..#..", *ROWS[1:]))


def test_a_team_whose_cells_are_rows_and_columns_gets_the_hint():
    text = "map: {dimensions: [3, 1], obstacles: []}\nagents: [{start: [0, 0], potentialGoals: %s}]"
    with pytest.raises(InputError, match="outside the map; swapping x and y would mend it"):
        cpsolve.parse(text % "[[0, 1], [0, 2]]")
    with pytest.raises(InputError, match=r"outside the map$"):
        cpsolve.parse(text % "[[1, 0], [0, 2]]")


def test_a_list_of_goals_that_a_large_team_shares_counts_once():
    row = [[x, 1] for x in range(600)]
    agents = [f"- {{start: [{x}, 0], potentialGoals: *all}}\n" for x in range(1, 600)]
    first = f"- {{start: [0, 0], potentialGoals: &all {row}}}\n"
    text = "".join(["map: {dimensions: [600, 2], obstacles: []}\nagents:\n", first, *agents])
    assert cpsolve.parse(text)[0].teams == (tuple(range(600)),)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[2, 0]]]", "[3, 0]]]", "4: a one-way move joins neighbours"),
        ("[2, 0]]]", "[2, 0], [3, 0]]]", "4: a one-way move has two cells, not 3"),
        ("[2, 0]]]", "[2, 0]],\n    [[2, 0], [1, 0]]]", "5: the move between (2, 0) and (1, 0)"),
        ("[[[1, 0], [2, 0]]]", "[[1, 0], [2, 0]]", "4: each cell of a one-way move must be two"),
        ("[[1, 0], [2, 0]]", "[[0, 0], [0, 1]]", "4: a one-way move's cells must be floor"),
        ("deadline: 12", "deadline: ", "7: 'deadline' has no value"),
        ("release: 2", "release: ", "7: 'release' has no value"),
        ("[[[1, 0], [2, 0]]]", "", "4: 'one_way' has no value"),
        ("[{cell: [3, 0], from: 2, to: 4}]", "", "5: 'closed' has no value"),
        ("to: 4", "to: 1", "5: a closure ends at step 1, before it begins at step 2"),
        ("to: 4", "to: 99999999", "5: a closure's end must be a step from 0 to 10,000"),
        ("to: 4", "until: 4", "5: the key 'until' is not read here; the keys here are 'cell', "),
        ("to: 4", "to: 4, every: 9", "5: the key 'every' is not read here"),
        ("[3, 0]", "[5, 0]", "5: closed cells must be floor"),
        ("release: 2", "release: -1", "7: 'release' must be a step from 0"),
        ("deadline: 12", "deadline: 12:30", "7: 'deadline' must be a plain whole number"),
        ("[[0, 0], [0, 2]]", "", "8: 'potentialGoals' has no list; for an agent with no task"),
        ("[0, 2]]", "\n      [0, 1]]", "8: agent b's potential goal (0, 1) is on a wall"),
        ("name: b", "goal: [1, 1]", "8: an agent has both 'goal' and 'potentialGoals'"),
        ("potentialGoals", "x-goals", "8: an agent has no 'goal' and no 'potentialGoals'"),
        ("name: b", "name: &n b, x-a: &n c", "8: bad YAML: found duplicate anchor 'n'"),
        ("agents:", "---\nagents:", "6: bad YAML: expected a single document"),
        ("deadline: 12", "deadline: 'null'", "7: 'deadline' must be a plain whole number"),
        ("deadline", "due", "7: the key 'due' is not read here; the keys here are 'start', "),
        ("deadline: 12", "via: []", "7: the key 'via' is not read here"),
        ("agents:", "obstacles: [[1, 1]]\nagents:", "6: the key 'obstacles' is not read here"),
        ("map:", "no-following: yes\nmap:", "1: the key 'no-following' is not read here; for that"),
        ("map:", "top speed: 2\nmap:", "1: the key 'top speed' is not read here"),
        ("  dimensions: [5, 3]", "  file: a.map", "2: 'map' takes either a 'file', or"),
        ("one_way", "One-Way", "4: the key 'One-Way' is not read here; the keys here are 'dime"),
        ("  closed: [", "  closures:\n    [", "5: the key 'closures' is not read here"),
        ("  closed", "closed", "5: the key 'closed' is not read here; for that rule, write"),
        ("  closed", "rules:\n  closed", "5: the key 'rules' is not read here"),
        ("deadline", "dedline", "7: the key 'dedline' is not read here"),
        ("release", "release_time", "7: the key 'release_time' is not read here"),
        ("potentialGoals", "potential_goals", "8: the key 'potential_goals' is not read here"),
        ("agents:", "any_goal: true\nagents:", "6: the key 'any_goal' is not read here; for that"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_or_misplaced_rule_is_refused_at_its_line(old, new, message):
    with pytest.raises(InputError) as caught:
        cpsolve.parse(TEXT.replace(old, new), name="in")
    assert str(caught.value).startswith("in:" + message)
