"""A plan as lines for a terminal: its moves in words, then its frames side by side."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from string import ascii_lowercase
from unicodedata import east_asian_width

from cpsolve.core.errors import IllegalPlanError
from cpsolve.core.grid import HEADINGS, Cell, Plan
from cpsolve.core.scene import WAIT, Figure, Scene
from cpsolve.puzzles import Puzzle, type_of
from cpsolve.render.labels import goals, key
from cpsolve.render.layout import actions, in_words, lay_out, lay_out_fault, turns_and_services

LINE = 80  # Frames stand side by side while they fit in this many characters.
WIDEST, TALLEST = 200, 100  # A larger frame fits no terminal.
CROWD = 12  # With more that move at once, nobody follows a plan frame by frame.
GUTTER = "   "
MOST_LISTED = 6  # The remarks that the key to the marks spells out.
ARROWS = {(1, 0): ">", (-1, 0): "<", (0, 1): "v", (0, -1): "^"}


def show(puzzle: Puzzle, plan: Plan) -> Iterator[str]:
    """The lines that `solve --show` prints for a legal plan."""
    scene = lay_out(puzzle, plan)
    steps = zip(*map(Figure.moves, scene.figures), strict=True)
    is_crowded = len(scene.figures) > CROWD and not scene.move_names
    if is_crowded and any(len(moves) - moves.count(WAIT) > 2 for moves in steps):
        yield from (f"{type_of(puzzle).piece} {_route(each, scene)}" for each in scene.figures)
        yield from _frames(scene, sorted({0, scene.steps}))
    else:
        yield from _steps(scene)
        yield from _frames(scene, range(scene.steps + 1))


def show_start(puzzle: Puzzle) -> Iterator[str]:
    return _frames(lay_out(puzzle, None), [0])


def show_illegal(fault: IllegalPlanError) -> Iterator[str]:
    """A plan that the checker has refused, up to its illegal step, which is marked and drawn."""
    scene = lay_out_fault(fault)
    yield from islice(_steps(scene), max(0, fault.step - 1))
    is_drawn = 0 < fault.step == scene.steps
    last = list(_steps(scene))[-1] if is_drawn else f"step {fault.step}"
    yield f"{last}   <-- illegal: {fault.cause}"
    yield from _frames(scene, range(scene.steps + 1)[-2:])


def _steps(scene: Scene) -> Iterator[str]:
    """One line for each step, with the moves that it makes."""
    if not scene.steps:
        yield "solved at the start"
    names = [figure.name for figure in scene.figures]
    for step, done in enumerate(zip(*map(actions, scene.figures), strict=True), 1):
        words = [f"{name} {what}" for name, what in zip(names, done, strict=True) if what]
        words += [f"{each.name} has left" for each in scene.figures if each.leaves == step - 1]
        yield f"step {step}: {scene.move_names.get(step) or ', '.join(words) or 'all wait'}"


def _route(figure: Figure, scene: Scene) -> str:
    """One figure's whole path in words."""
    more = turns_and_services(figure)
    parts: list[Cell | str] = [*more.get(0, [])]
    for step, move in enumerate(figure.moves(), 1):
        parts += more.get(step, [WAIT]) if move == WAIT else [move, *more.get(step, [])]
    runs = [(part, len(list(run))) for part, run in groupby(parts)]
    if runs and runs[-1][0] == WAIT:
        runs.pop()
    words = [part if isinstance(part, str) else _repeated(part, steps) for part, steps in runs]
    if figure.leaves is not None:
        words.append("leaves")
    left, top = scene.origin
    first, last = ((x + left, y + top) for x, y in (figure.path[0], figure.path[-1]))
    return f"{figure.name}, {first} to {last}: {', '.join(words) or 'stays'}"


def _repeated(move: Cell, steps: int) -> str:
    return f"wait {steps}" if move == WAIT else in_words((move[0] * steps, move[1] * steps))


def _tip(heading: str | None) -> str:
    return ARROWS[HEADINGS[heading]] if heading else ""


def _frames(scene: Scene, steps: Sequence[int]) -> Iterator[str]:
    """The board at these steps, side by side, below a key to its marks."""
    names = [figure.name for figure in scene.figures]
    labels = names if all(map(_fits_a_cell, names)) else [str(i + 1) for i in range(len(names))]
    too_wide = scene.width * (2 + max(map(len, labels))) > WIDEST
    if too_wide and len(names) <= len(ascii_lowercase):  # A letter's goal is as narrow as it is.
        labels = list(ascii_lowercase[: len(names)])
    lettered = all(len(label) == 1 and "a" <= label <= "z" for label in labels)
    marks = {
        figure: label.upper() if lettered else f"{label}*"
        for figure, label in zip(scene.figures, labels, strict=True)
        if figure.goal
    }
    # A goal that several teams may take gets a plain `+`, and a line in the key.
    shared = {cell: "+" if "\n" in mark else mark for cell, mark, _, team in goals(scene) if team}
    # After its mark a cell has room for a `!` or `:`, and then for any arrow.
    size = max(map(len, [*labels, *marks.values(), *shared.values()])) + 1 + bool(scene.one_way)
    size += any(f.headings for f in scene.figures) + any(f.services for f in scene.figures)
    yield ""
    if scene.width * size > WIDEST or scene.height > TALLEST:
        yield f"{scene.width} x {scene.height} cells are too many to draw here; use --render"
        return
    if labels != names:
        yield ", ".join(f"{label} is {name}" for label, name in zip(labels, names, strict=True))
    for figure, mark in islice(marks.items(), 1):
        yield f"{mark} marks the goal of {labels[scene.figures.index(figure)]}"
    yield from _key_to_the_site(scene, labels)
    if scene.cut_columns or scene.cut_rows:
        yield "~ stands for a long empty stretch"
    if scene.blamed:
        yield "! marks what is illegal"

    ground = _ground(scene, marks, shared, size)
    width = max(scene.width * size, len(f"step {scene.steps}"), len("start"))
    abreast = max(1, (LINE + len(GUTTER)) // (width + len(GUTTER)))
    for first in range(0, len(steps), abreast):
        if first:
            yield ""
        frames = [_frame(scene, step, ground, labels) for step in steps[first : first + abreast]]
        for parts in zip(*frames, strict=True):
            yield GUTTER.join(part.ljust(width) for part in parts).rstrip()


def _fits_a_cell(name: str) -> bool:
    return len(name) <= 4 and name.isalnum() and not {*map(east_asian_width, name)} & {"W", "F"}


def _key_to_the_site(scene: Scene, labels: list[str]) -> Iterator[str]:
    """What the marks of a site's rules mean, and which of its rules have no mark."""
    yield from (line for _, line in key(scene))
    remarks = [(name, f.remark) for name, f in zip(labels, scene.figures, strict=True) if f.remark]
    for name, remark in remarks if len(remarks) <= MOST_LISTED else ():
        yield f"{name}: {remark}"
    if any(figure.headings for figure in scene.figures):
        yield "> < ^ v right after a name or a goal mark its heading"
    if any(figure.services for figure in scene.figures):
        yield "@ marks a stop that is yet to be served, and an agent that is serving"
    if scene.one_way:
        yield "> < ^ v between two cells mark a one-way move"
    if scene.closed:
        yield "% marks a cell while it is closed, and : at the other steps"


def _ground(
    scene: Scene, marks: dict[Figure, str], shared: dict[Cell, str], size: int
) -> list[list[str]]:
    """All that never moves, as `size` characters a cell."""

    def cell(x: int, y: int) -> str:
        if scene.rows and scene.rows[y][x] == "#":
            return "#" * size
        return ("~" if x in scene.cut_columns or y in scene.cut_rows else ".").ljust(size)

    ground = [[cell(x, y) for x in range(scene.width)] for y in range(scene.height)]
    for (x, y), mark in shared.items():
        ground[y][x] = mark.ljust(size)
    for figure, mark in reversed(marks.items()):  # A goal of several gets the first one's mark.
        for x, y in figure.goal_cells():
            ground[y][x] = (mark + _tip(figure.goal_heading)).ljust(size)
    for x, y in {cell for cell, _, _ in scene.closed}:
        ground[y][x] = f"{ground[y][x].strip('. ')}:".ljust(size)
    return ground


def _frame(scene: Scene, step: int, ground: list[list[str]], labels: list[str]) -> list[str]:
    """The lines of the board at one step, below a heading."""
    cells = [row.copy() for row in ground]
    size, is_last = len(ground[0][0]), step == scene.steps
    marked = set(scene.blamed_cells if is_last else ())
    for x, y in scene.closed_at(step):
        cells[y][x] = "%".ljust(size)
    for x, y in scene.stops_after(step):
        cells[y][x] = f"{cells[y][x].strip('. ')}@".ljust(size)
    for index, (figure, label) in enumerate(zip(scene.figures, labels, strict=True)):
        tip = _tip(figure.headings[step]) if figure.headings else ""
        for x, y in figure.cells(figure.path[step]) if figure.is_present(step) else ():
            cells[y][x] = (label + tip + "@" * figure.is_serving(step)).ljust(size)
            if is_last and index in scene.blamed:
                marked.add((x, y))
    for x, y in marked:
        cells[y][x] = (cells[y][x][: size - 1 - bool(scene.one_way)] + "!").ljust(size)
    return [f"step {step}" if step else "start", *map("".join, _with_arrows(scene, cells))]


def _with_arrows(scene: Scene, cells: list[list[str]]) -> Iterator[list[str]]:
    """The rows with their one-way moves. Those up or down get a row of their own between two."""
    size = len(cells[0][0])
    below: dict[int, list[str]] = {}
    for here, there in scene.one_way:
        (x, y), arrow = min(here, there), ARROWS[there[0] - here[0], there[1] - here[1]]
        if arrow in "<>":
            cells[y][x] = cells[y][x][:-1] + arrow
            continue
        if y not in below:
            pairs = zip(*scene.rows[y : y + 2], strict=True)
            below[y] = [("#" if pair == ("#", "#") else " ") * size for pair in pairs]
        below[y][x] = arrow.ljust(size)
    for y, row in enumerate(cells):
        yield row
        if y in below:
            yield below[y]
