"""Moving AI scenarios, and how they find their maps."""

from pathlib import Path

import pytest

import cpsolve
from cpsolve.api import reading
from cpsolve.core.errors import InputError
from cpsolve.puzzles import Agents

MAP = "type octile\nheight 3\nwidth 4\nmap\n.G@S\n..TW\n..O.\n"
SCENARIO = "version 1\n0\tyard.map\t4\t3\t0\t0\t1\t2\t2.41\n0\tyard.map\t4\t3\t1\t0\t3\t0\t2\n"
PUZZLE = Agents(("..#.", "..##", "..#."), ((0, 0), (1, 0)), ((1, 2), (3, 0)))


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "d").mkdir()

    def load(scenario=SCENARIO, map_text=MAP, map_path="d/yard.map", **options):
        (tmp_path / map_path).parent.mkdir(exist_ok=True)
        (tmp_path / map_path).write_text(map_text)
        (tmp_path / "d/yard.scen").write_text(scenario)
        return reading.load("d/yard.scen", **options)

    return load


def test_a_scenario_finds_its_map_beside_it(load):
    document = load()
    assert (document.format.name, document.puzzles) == ("mapf", [PUZZLE])
    assert [path.as_posix() for path in document.files] == ["d/yard.scen", "d/yard.map"]
    assert (document.puzzles[0].names, document.puzzles[0].lines) == (("0", "1"), (2, 3))


def test_only_the_rows_asked_for_are_judged(load):
    again = SCENARIO.splitlines()[1]
    assert load(SCENARIO + again, agents=1).puzzles == [PUZZLE.subset([0])]


@pytest.mark.parametrize(
    ("written", "map_path", "options"),
    [
        ("maps/dao/yard.map", "d/yard.map", {}),
        ("C:\\maps\\yard.map", "d/yard.map", {}),
        ("../maps/yard.map", "maps/yard.map", {}),
        ("back yard 2.map", "d/back yard 2.map", {}),
        ("yard.map", "d/map/yard.map", {}),
        ("yard.map", "maps/yard.map", {}),
        ("yard.map", "other.map", {"map": "other.map"}),
    ],
)
def test_a_map_is_found_however_it_is_named(load, written, map_path, options):
    scenario = SCENARIO.replace("yard.map", written)
    assert load(scenario, map_path=map_path, **options).puzzles == [PUZZLE]


def test_two_different_maps_of_one_name_are_not_chosen_between(load):
    load()
    with pytest.raises(InputError, match=r"could be d.yard\.map or d.new.yard\.map"):
        load(SCENARIO.replace("yard", "new/yard"), MAP.replace("T", "."), "d/new/yard.map")


@pytest.mark.parametrize(
    "header",
    ["WIDTH 4\nHeight\t3\nType Octile\nMAP\n", "map\nheight 3\nwidth 4\n", "height 3\nwidth 4\n"],
)
def test_header_words_come_in_any_case_or_order(load, header):
    scenario = SCENARIO.replace("version 1", "Version 1.0").replace("\t", "  ")
    assert load(scenario, header + MAP.partition("map\n")[2]).puzzles == [PUZZLE]


@pytest.mark.parametrize("size", ["0\t0", "4\t4", "3\t4"])
def test_a_size_that_is_not_the_maps_gets_one_warning(load, size):
    document = load(SCENARIO.replace("4\t3", size))
    (warning,) = document.warnings
    assert document.puzzles == [PUZZLE]
    assert warning.startswith(f"d/yard.scen:2: the scenario is for a map {size[0]} wide")


@pytest.mark.parametrize("name", ["yard.map", "back yard.map"])
def test_the_length_column_may_be_missing_from_every_row(load, name):
    scenario = SCENARIO.replace("\t2.41", "").replace("\t2\n0", "\t2 \n0").replace("\t2\n", "\n")
    document = load(scenario.replace("yard.map", name), map_path=f"d/{name}")
    assert (document.puzzles, document.warnings) == ([PUZZLE], ())


def test_a_tenth_column_is_not_taken_for_a_wrong_size():
    with pytest.raises(InputError, match="are the columns bucket, map"):
        cpsolve.parse(MAP + "version 1\n0 yard.map 4 3 1 1 0 0 1 7\n")


def test_a_robot_runners_station_is_floor(load):
    assert load(map_text=MAP.replace("G", "E")).puzzles == [PUZZLE]


def test_one_text_may_hold_the_map_and_then_its_scenario():
    assert cpsolve.parse(MAP + SCENARIO) == [PUZZLE]
    assert cpsolve.parse(MAP.rstrip() + SCENARIO) == [PUZZLE]
    with pytest.raises(InputError, match="holds its own map"):
        cpsolve.parse(MAP + SCENARIO, map="other.map")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version 1", "version 2", "1: expected `version 1`"),
        ("\t0\t2\n", "\t0\n", "3: expected 9 columns"),
        ("0\t0\t1\t2", "0\t0.5\t1\t2", "2: expected a map's size, a start and a goal"),
        ("yard.map", "gone.map", "2: the map 'gone.map' is not in d/; name it with --map"),
        ("yard.map\t4\t3\t1", "b.map\t4\t3\t1", "3: the map is 'b.map' here"),
        (SCENARIO, "version 1\n0 yard.map 3 0 0 1 1 0\n", "2: the scenario is for a map 3 wide"),
        ("1\t0\t3\t0", "0\t0\t3\t0", "3: agent 1 has the same start (0, 0) as agent 0 on line 2"),
        ("1\t0\t3\t0", "1\t0\t1\t2", "3: agent 1 has the same goal (1, 2) as agent 0 on line 2"),
        ("1\t0\t3\t0", "1\t0\t-1\t0", "3: agent 1's goal (-1, 0) is outside the map"),
        ("1\t0\t3\t0", "3\t1\t3\t0", "3: agent 1's start (3, 1) is on water"),
        (SCENARIO, "version 1\n", "1: the scenario has no agents"),
        (SCENARIO, MAP, "1: this is a map, which has no agents"),
    ],
)
def test_a_wrong_scenario_is_refused_at_its_line(load, old, new, message):
    with pytest.raises(InputError) as caught:
        load(SCENARIO.replace(old, new))
    assert str(caught.value).startswith("d/yard.scen:" + message)


@pytest.mark.parametrize(("start", "mends"), [("2 0", True), ("2 2", False)])
def test_a_start_on_a_wall_suggests_swapping_only_if_that_mends_it(load, start, mends):
    with pytest.raises(InputError, match="is on a wall") as caught:
        load(f"version 1\n0 yard.map 4 3 {start} 0 1 0\n")
    assert ("swapping x and y" in caught.value.cause) == mends


@pytest.mark.parametrize("mark", ["#", "# ", "//", "%"])
def test_a_row_that_is_commented_out_is_refused(load, mark):
    with pytest.raises(InputError, match=":2: this could be a comment or a row"):
        load(SCENARIO.replace("\n", f"\n{mark}", 1))


def test_more_agents_than_the_scenario_has_are_refused(load):
    with pytest.raises(InputError, match="3 agents were asked for, but the scenario has only 2"):
        load(agents=3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("..O.\n", "", "6: the map ends after 2 rows"),
        ("..O.\n", "..O.\n....\n", "8: the map has more rows"),
        ("..TW", "..T", "6: row has 3 characters"),
        ("..TW", "..T?", "6: '?' is not a terrain"),
        ("width 4\n", "", "4: expected a map's header"),
        ("width 4\n", "width 4\nwidth 5\n", "4: the header gives more than one width"),
        ("height 3", "height 999999", "2: too large"),
        (MAP, "", "1: the file is empty"),
    ],
)
def test_a_wrong_map_is_refused_at_the_maps_own_line(load, old, new, message):
    with pytest.raises(InputError) as caught:
        load(map_text=MAP.replace(old, new))
    assert str(caught.value).startswith(f"{Path('d/yard.map')}:{message}")


def test_a_map_may_be_named_without_its_suffix(load):
    assert load(SCENARIO.replace("yard.map", "yard")).puzzles == [PUZZLE]
