"""The two puzzles as plain data, and the checker that replays their plans."""

from cpsolve.puzzles.agents import Agents
from cpsolve.puzzles.blocks import Blocks, Box
from cpsolve.puzzles.checker import check
from cpsolve.puzzles.grid import DIRECTIONS, Cell, Plan

Puzzle = Agents | Blocks

__all__ = ["DIRECTIONS", "Agents", "Blocks", "Box", "Cell", "Plan", "Puzzle", "check"]
