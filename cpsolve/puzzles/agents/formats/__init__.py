"""The formats of agents, one module each. docs/formats.md describes them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cpsolve.formats import limits
from cpsolve.formats.format import Contest, Format, Generator
from cpsolve.formats.text import NUMBERS
from cpsolve.puzzles.agents.formats import course, halloween, movingai, multirobot, pibt, terrain
from cpsolve.puzzles.agents.formats.plain import is_plain
from cpsolve.puzzles.agents.generate import extremes, guarantees
from cpsolve.puzzles.agents.generate.cases import generate, generate_site
from cpsolve.puzzles.agents.generate.shrink import smaller
from cpsolve.puzzles.agents.puzzle import RULES, SITE_RULES, Agents

_VARIANTS = ("objective", *RULES)
_SCENARIOS = Generator(
    generate=partial(generate, contest=False),
    sizes=range(2, 2049),
    most_pieces=limits.AGENTS.most,
    read_map=terrain.read_map,
    variants=_VARIANTS,
)


def _smaller_scenarios(puzzle: Agents) -> Iterator[Agents]:
    """Headings are kept, since a program that reads them may not read a scenario without them."""
    return (other for other in smaller(puzzle) if bool(other.heading) == bool(puzzle.heading))


HALLOWEEN = Format(
    name="halloween",
    parse=halloween.parse,
    write=halloween.write,
    opening=NUMBERS,
    recognise=halloween.recognise,
    most_cases=guarantees.MOST_CASES,
    generator=Generator(
        generate=partial(generate, contest=True),
        sizes=range(4, 201),
        most_pieces=26,
        variants=_VARIANTS,
    ),
    contest=Contest(
        violations=guarantees.violations,
        forbids=guarantees.forbids,
        cells=guarantees.cells,
        edges=extremes.EDGES,
        extremes=extremes.EXTREMES,
        surely_solvable=guarantees.has_room_to_pass,
    ),
    smaller=partial(smaller, border=1),
)

MAPF = Format(
    name="mapf",
    parse=movingai.parse,
    write=movingai.write,
    opening=terrain.FIRST_LINE,
    recognise=movingai.recognise,
    options=("agents", "map"),
    movingai_files=movingai.files,
    generator=_SCENARIOS,
    smaller=_smaller_scenarios,
)

YAML = Format(
    name="yaml",
    parse=multirobot.parse,
    write=multirobot.write,
    opening=multirobot.FIRST_LINE,
    recognise=multirobot.recognise,
    options=("agents", "map"),
    plain=MAPF,
    is_plain=is_plain,
    generator=replace(_SCENARIOS, generate=generate_site, site_rules=tuple(SITE_RULES)),
    smaller=smaller,
)

PIBT = Format(
    name="pibt",
    parse=pibt.parse,
    opening=pibt.FIRST_LINE,
    recognise=pibt.recognise,
    options=("agents", "map"),
    plain=MAPF,
)

COURSE = Format(
    name="course",
    parse=course.parse,
    opening=NUMBERS,
    recognise=course.recognise,
    options=("agents",),
    plain=MAPF,
)

# The first three go first, as the contests' formats would take their headers for titles or counts.
FORMATS = (YAML, PIBT, COURSE, HALLOWEEN, MAPF)
