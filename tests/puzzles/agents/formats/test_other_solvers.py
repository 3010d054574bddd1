"""Other path-finding solvers' instances: YAML, pibt2's settings, and the course project's grid."""

from dataclasses import replace
from pathlib import Path

import pytest
from commands import run
from shells import python

import cpsolve
from cpsolve.api import reading
from cpsolve.core.errors import InputError
from cpsolve.puzzles import Agents

# Wider than high and with no symmetry, so that a mix-up of the axes shows.
PUZZLE = Agents(("....", "#.##"), ((0, 0), (1, 1)), ((3, 0), (2, 0)))
MAP = "height 2\nwidth 4\nmap\n....\nT.TT\n"
YAML = """\
agents:
- goal: [3, 0]
  name: 0
  start: [0, 0]
- goal: [2, 0]
  name: 1
  start: [1, 1]
map:
  dimensions: [4, 2]
  obstacles:
  - !!python/tuple [0, 1]
  - [2, 1]  # A remark.
  - [3, 1]
dynamic_obstacles: {}
"""
PIBT = "## A remark\nmap_file=t.map\nagents=2\nseed=1\nrandom_problem=0\n0,0,3,0\n1,1,2,0\n"
COURSE = "2 4\n. . . .\n@ . @ @\n2\n0 0 0 3\n1 1 0 2\n"
TEXTS = {"yaml": YAML, "pibt": PIBT, "course": COURSE}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("map").mkdir()
    Path("map/t.map").write_text(MAP)

    def load(text, encoding="utf-8", **options):
        Path("in").write_bytes(text.encode(encoding))
        return reading.load("in", **options)

    return load


@pytest.mark.parametrize("format", TEXTS)
def test_each_form_is_recognised_and_keeps_its_axes(load, format):
    document = load(TEXTS[format])
    assert (document.format.name, document.puzzles, document.warnings) == (format, [PUZZLE], ())
    assert load(TEXTS[format], agents=1).puzzles == [PUZZLE.subset([0])]
    with pytest.raises(InputError, match="3 agents were asked for"):
        load(TEXTS[format], agents=3)


def test_settings_read_as_windows_saves_them_and_take_another_map(load):
    text = "Sample Input\n" + PIBT.replace("t.map", "gone.map").replace("\n", " \r\n")
    assert load(text, "utf-16", map="map/t.map").puzzles == [PUZZLE]


def test_yaml_names_are_kept_as_they_are_written(load):
    text = YAML.replace("name: 0", "name: no").replace("name: 1", "name: 007")
    assert load(text).puzzles == [replace(PUZZLE, names=("no", "007"))]


def test_yaml_may_use_an_alias_as_python_writes_one(load):
    text = YAML.replace("goal: [3, 0]", "goal: &id001 [3, 0]").replace("[0, 0]", "*id001")
    assert load(text).puzzles[0].starts == ((3, 0), (1, 1))


def test_yaml_indented_with_tabs_is_refused_with_that_cause(load):
    with pytest.raises(InputError, match=r"^in:9: bad YAML: .* not tabs"):
        load(YAML.replace("  dimensions", "\tdimensions"))


@pytest.mark.parametrize("title", ["map:", "agents=1", "seed=3", "# Agents"])
def test_a_title_like_another_formats_key_is_still_a_title(title):
    assert cpsolve.parse(f"{title}\n2 1 1\naA\n") == [Agents(("..",), [(0, 0)], [(1, 0)], ["a"])]


def test_rows_that_are_left_unread_get_a_warning(load):
    document = load(PIBT.replace("=2", "=1"))
    assert document.puzzles == [PUZZLE.subset([0])]
    assert document.warnings == ("in:7: agents=1, so the rows from here on are left out",)


@pytest.mark.parametrize("key", ["speed", "top-speed"])
@pytest.mark.parametrize("template", ["{0}{1}=2\n", "{1}=2\n{0}"])
def test_an_unknown_key_of_pibt2_is_refused_unless_it_begins_with_x(load, template, key):
    with pytest.raises(InputError, match=f"the key '{key}' is unknown"):
        load(template.format(PIBT, key))
    assert load(template.format(PIBT, f"x-{key}")).puzzles == [PUZZLE]


@pytest.mark.parametrize(
    ("format", "old", "new", "message"),
    [
        ("yaml", "{}", "{cart: [{x: 0, y: 0, t: 0}]}", "14: 'dynamic_obstacles' asks for"),
        ("yaml", "map:", "roadmap:", "9: 'roadmap' is a graph"),
        ("yaml", "  obstacles", "  obstacle", "10: the key 'obstacle' is not read here"),
        ("yaml", "[4, 2]", "[2, 4]", "12: an obstacle at (2, 1) is outside a map 2 wide"),
        ("yaml", "[4, 2]", "[4, 2, 2]", "9: 'dimensions' must be two whole numbers"),
        ("yaml", "[1, 1]", "[1, 1.5]", "7: each part of 'start' must be a plain whole number"),
        ("yaml", "[1, 1]", "[1, 010]", "7: each part of 'start' must be a plain whole number"),
        ("yaml", "[1, 1]", "[2, 1]", "5: agent 1's start (2, 1) is on a wall"),
        ("yaml", "name: 1", "name: 0", "5: an agent is named '0', like the one on line 2"),
        ("yaml", "name: 1", "goal: [0, 0]", "6: a key is repeated: 'goal'"),
        ("yaml", "name: 1", "<<: {name: 1}", "6: a key merges others"),
        ("yaml", "tuple", "object/apply:print", "11: the YAML tag"),
        ("yaml", "[1, 1]", "&a [*a, 1]", "7: bad YAML: the alias names no finished value"),
        ("yaml", "[3, 1]", "[3, 1", "14: bad YAML"),
        ("yaml", "{}\n", "{}\n---\n" + YAML, "15: bad YAML: expected a single document"),
        ("pibt", "problem=0", "problem=1", "5: this asks for random starts and goals"),
        ("pibt", "agents=2", "agents=3", "3: agents=3, but the file lists 2 starts, so it asks"),
        ("pibt", "seed", "task_num", "4: this asks for pickup and delivery"),
        ("pibt", "seed", "agents", "4: 'agents' is repeated from line 3"),
        ("pibt", "map_file=t.map\n", "", "1: there is no `map_file=` line"),
        ("pibt", "t.map", "gone.map", "2: the map 'gone.map' is not in"),
        ("pibt", "1,1,2,0", "1,1,2", "7: expected `key=value`, or an agent's"),
        ("course", "2 4", "4 2", "2: row has 4 cells but the header says 2 columns"),
        ("course", "2 4", "3 4", "4: the map ends after 2 rows"),
        ("course", "2 4", "1 4", "3: expected the number of agents below the map's 1 row"),
        ("course", "@ . @", "@ x @", "3: 'x' is not"),
        ("course", "\n2\n", "\n3\n", "6: line 4 says 3 agents, but the file ends after 2"),
        (
            "course",
            "0 3\n1 1 0 2",
            "3 0\n1 1 2 0",
            "5: agent 0's goal (3, 0) is outside the map; sw",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_wrong_or_unsolved_form_is_refused_at_its_line(load, format, old, new, message):
    with pytest.raises(InputError) as caught:
        load(TEXTS[format].replace(old, new))
    assert str(caught.value).startswith("in:" + message)


@pytest.mark.parametrize(
    ("path", "verdict"),
    [
        ("(0,0)->(0,1)->(0,2)->(0,3)->", "costs 3 (travel 3, service 0, waits 0, detours 0)"),
        ("(0,0)->(1,0)->(2,0)->(3,0)->", "wall at (0, 1); swapping x and y would mend it"),
        ("(0,0)->(1,0)->(2,0)->", "wall at (0, 1)"),
    ],
)
def test_check_says_when_swapping_the_axes_would_mend_a_plan(load, path, verdict):
    load(COURSE)
    Path("plan").write_text(f"Agent 0: {path}\n")
    done = run("check", "in", "plan", "--agents", "1")
    assert done.output.endswith(verdict + "\n")


def test_check_takes_a_schedule_by_name(load):
    load(YAML.replace("name: 0", "name: b").replace("name: 1", "name: a"))
    paths = {"a": [(1, 1), (1, 1), (1, 0), (2, 0)], "b": [(0, 0), (1, 0), (2, 0), (3, 0)]}
    Path("plan").write_text(
        "schedule:\n"
        + "".join(
            f" {name}: {[{'x': x, 'y': y, 't': t} for t, (x, y) in enumerate(path)]}\n"
            for name, path in paths.items()
        )
    )
    assert run("check", "in", "plan").output.startswith("case 1: legal,")


@pytest.mark.parametrize("format", TEXTS)
def test_a_program_under_test_gets_a_moving_ai_scenario(load, format):
    load(TEXTS[format])
    program = python("assert 'version 1' in sys.stdin.read(); print(3)")
    done = run("diff", "in", "--program", program)
    assert done.exit_code == 0, done.output


def test_spare_rows_of_the_course_get_a_warning_unless_they_are_asked_for(load):
    text = COURSE.replace("\n2\n", "\n1\n")
    document = load(text)
    assert document.puzzles == [PUZZLE.subset([0])]
    assert document.warnings == (
        "in:6: line 4 says 1 agent, so the rows from here on are left out",
    )
    assert (load(text, agents=2).puzzles, load(text, agents=2).warnings) == ([PUZZLE], ())
