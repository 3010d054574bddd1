"""Writing then reading changes nothing, and mangled text gives a puzzle or an `InputError`."""

import json
from dataclasses import replace
from string import ascii_letters

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import cpsolve
from cpsolve.core.errors import InputError
from cpsolve.formats import plans
from cpsolve.formats.text import to_source
from cpsolve.puzzles import FORMATS, Agents, Blocks
from cpsolve.puzzles.agents.formats import halloween, movingai
from cpsolve.puzzles.blocks.formats import picture, unlock

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)
numbers = st.integers(-(10**17), 10**17)


@st.composite
def mazes(draw):
    width, height = draw(st.integers(2, 6)), draw(st.integers(1, 5))
    cells = draw(st.permutations([(x, y) for x in range(width) for y in range(height)]))
    agents = draw(st.integers(1, min(4, len(cells) // 2)))
    floor = cells[: draw(st.integers(2 * agents, len(cells)))]
    rows = ["".join("#."[(x, y) in floor] for x in range(width)) for y in range(height)]
    starts, goals = floor[:agents], floor[agents : 2 * agents]
    return Agents(tuple(rows), tuple(starts), tuple(goals), tuple(ascii_letters[:agents]))


@st.composite
def drawings(draw):
    letters = draw(st.text(ascii_letters, min_size=1, max_size=6))
    cells = st.tuples(st.integers(0, 5), st.integers(0, 3))
    owners = draw(st.dictionaries(cells, st.sampled_from(letters), min_size=1))
    names = tuple(sorted(set(owners.values())))
    pieces = (frozenset(cell for cell in owners if owners[cell] == name) for name in names)
    return Blocks(tuple(pieces), names, y_up=False)


def moved(puzzle, dx, dy):
    return tuple(frozenset((x + dx, y + dy) for x, y in piece) for piece in puzzle.pieces)


def in_the_corner(puzzle):
    left, top = (min(box[axis] for box in puzzle.boxes) for axis in (0, 1))
    return replace(puzzle, pieces=moved(puzzle, -left, -top))


def as_mapf(puzzle):
    return movingai.write([puzzle])


@st.composite
def mangled(draw, texts):
    text = draw(texts).encode()
    splinters = st.sampled_from([*b'0 1 99 - . # a A , : ( [ ] { " @ map'.split(), b" ", b"\n"])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(text)))
        end = start + draw(st.sampled_from([0, 1, 1, 2, 7, len(text)]))
        text = text[:start] + draw(splinters | st.binary(max_size=2)) + text[end:]
    return text


cases = st.lists(mazes(), min_size=1, max_size=3)
any_plan = st.lists(st.tuples(*[st.tuples(numbers, numbers)] * 2), min_size=1, max_size=4).map(
    tuple
)
TEXTS = {
    "halloween": cases.map(halloween.write),
    "unlock": drawings().map(lambda puzzle: unlock.write([puzzle])),
    "picture": drawings().map(lambda puzzle: picture.write([puzzle])),
    "mapf": mazes().map(as_mapf),
    "course": st.just("2 3\n. . @\n@ . .\n2\n0 1 1 2\n0 0 1 1\n"),
    "yaml": st.just(
        "map:\n dimensions: [3, 1]\n obstacles:\n - [2, 0]\n"
        "agents:\n- start: &a [0, 0]\n  goal: *a\n"
    ),
}


@seeded
@given(cases)
def test_halloween_round_trips(puzzles):
    assert cpsolve.parse(halloween.write(puzzles)) == puzzles


@seeded
@given(mazes())
def test_a_scenario_round_trips(puzzle):
    assert cpsolve.parse(as_mapf(puzzle)) == [replace(puzzle, names=())]


@seeded
@given(drawings(), numbers, numbers)
def test_unlock_round_trips_anywhere_on_the_plane(drawing, dx, dy):
    puzzle = Blocks(moved(drawing, dx, dy))
    assert cpsolve.parse(unlock.write([puzzle]), format="unlock") == [puzzle]


@seeded
@given(drawings())
def test_a_picture_round_trips_but_for_its_margin(puzzle):
    text = picture.write([puzzle])
    assert picture.recognise(to_source(text, "in"))
    assert in_the_corner(*cpsolve.parse(text, format="picture")) == in_the_corner(puzzle)


@seeded
@given(written=st.lists(any_plan, min_size=1, max_size=3))
def test_visualizer_plans_round_trip(tmp_path_factory, written):
    path = tmp_path_factory.getbasetemp() / "round-trip.txt"
    path.write_text("".join(map(plans.write_visualizer, written)))
    assert [claim.plan for claim in plans.read(path)] == written


@seeded
@given(mazes(), st.integers(0, 3), st.booleans(), st.sampled_from([None, 0, 2]), st.booleans())
def test_no_change_of_margins_turns_a_maze_into_another(puzzle, indent, header, trailing, dots):
    first, *rows = halloween.write([puzzle]).splitlines()[:-1]
    lines = [" " * indent * header + first]
    lines += [" " * indent + (row.replace(" ", ".") if dots else row) for row in rows]
    if trailing is None and header:
        lines = [line.rstrip() for line in lines]
    try:
        found = cpsolve.parse("".join(line + " " * (trailing or 0) + "\n" for line in lines))
    except InputError:
        assert not dots
    else:
        assert found == [puzzle]


@pytest.mark.slow
@pytest.mark.parametrize("format", TEXTS)
@seeded
@given(data=st.data())
def test_mangled_text_gives_a_puzzle_or_names_a_line(format, data):
    text = data.draw(mangled(TEXTS[format]))
    try:
        puzzles = cpsolve.parse(text, format=data.draw(st.sampled_from([None, *FORMATS])))
    except InputError as error:
        line = error.line
        assert 1 <= line <= len(text.splitlines()) + 1
    else:
        assert puzzles


@seeded
@given(
    text=mangled(
        any_plan.map(plans.write_visualizer)
        | any_plan.map(lambda p: json.dumps({"plan": p}))
        | st.just("Agent 0: (0,0)->(0,1)->\nAgent 1: (1,1)->\n")
        | st.just("schedule:\n a:\n - {x: 0, y: 0, t: 0}\n - {x: 1, y: 0, t: 1}\n")
    )
)
def test_a_mangled_plan_gives_a_claim_or_names_a_line(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "mangled.txt"
    path.write_bytes(text)
    try:
        claims = plans.read(path)
    except InputError as error:
        line = error.line
        assert 1 <= line <= len(text.splitlines()) + 1
    else:
        assert claims
