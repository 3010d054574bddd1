"""Cars as outlined shapes on their board."""

from cpsolve.core.grid import Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.rush.puzzle import Rush


def lay_out(puzzle: Rush, plan: Plan) -> Scene:
    figures = []
    for name, car, path in zip(puzzle.names, puzzle.cars, zip(*plan, strict=True), strict=True):
        left, top = car.cells[0]
        shape = frozenset((x - left, y - top) for x, y in car.cells)
        figures.append(Figure(name, path, shape, car.lane[-car.length] if name == "A" else None))
    return Scene(
        width=len(puzzle.rows),
        height=len(puzzle.rows),
        figures=tuple(figures),
        legend="Car A must reach the dashed squares.",
        rows=tuple("".join("#" if mark == "x" else "." for mark in row) for row in puzzle.rows),
    )
