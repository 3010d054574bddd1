"""The largest inputs that are read. A size is checked as soon as a header claims it."""

from typing import NamedTuple


class Limit(NamedTuple):
    """The most that is allowed of something, and its unit for messages."""

    most: int
    unit: str


FILE_BYTES = Limit(16 << 20, "bytes in a puzzle file")
PLAN_BYTES = Limit(128 << 20, "bytes in a plan file")
LINES = Limit(1_000_000, "lines in a file")
TITLE_LINES = Limit(100, "lines in a title")
NUMBER = Limit(10**18, "for a number, either side of zero")
CASES = Limit(10_000, "cases in a file")
MAP_SIDE = Limit(10_000, "cells along a side of a map")
MAP_CELLS = Limit(2048 * 2048, "cells in a map")
AGENTS = Limit(20_000, "agents")
PIECES = Limit(200, "pieces")
PIECE_SIDE = Limit(2_000, "cells along a side of a piece")
PIECE_CELLS = Limit(200_000, "cells in all pieces together")
NUMBERS = Limit(PIECES.most + 2 * PIECE_CELLS.most, "numbers on a line")
YAML_DEPTH = Limit(20, "levels of nesting in YAML")
YAML_VALUES = Limit(1_000_000, "values in YAML, with each alias written out")
YAML_CHARACTERS = Limit(32_000_000, "characters in YAML's values, with each alias written out")
ONE_WAY_MOVES = Limit(200_000, "one-way moves, with each aisle written out")
PLAN_STEPS = Limit(1_000_000, "steps in a plan")
PLAN_POSITIONS = Limit(20_000_000, "positions in a plan file, with the waits written out")
