"""Cars as outlined shapes on their board."""

from cpsolve.core.grid import Plan
from cpsolve.core.scene import Figure, Scene
from cpsolve.puzzles.rush.puzzle import Rush


def lay_out(puzzle: Rush, plan: Plan) -> Scene:
    figures = []
    for name, car, path in zip(puzzle.names, puzzle.cars, zip(*plan, strict=True), strict=True):
        left, top = car.cells[0]
        shape = frozenset((x - left, y - top) for x, y in car.cells)
        goal = car.lane[-car.length] if car is puzzle.cars[0] else None
        figures.append(Figure(name, path, shape, goal))
    side = range(len(puzzle.rows))
    return Scene(
        width=len(side),
        height=len(side),
        figures=tuple(figures),
        legend="The red car must reach the exit. A thick outline marks the car that just moved.",
        rows=tuple("".join("#" if (x, y) in puzzle.walls else "." for x in side) for y in side),
        exit=(len(side), puzzle.cars[0].lane[0][1]),
    )
