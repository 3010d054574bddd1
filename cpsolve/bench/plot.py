"""Draws the instances that each solver proved against the time allowed for each."""

from importlib.util import find_spec
from io import BytesIO
from pathlib import Path

from cpsolve.core.errors import InputError
from cpsolve.runtime.output import printable

SUFFIXES = (".png", ".svg", ".pdf")
SHORTEST_SECONDS = 0.001  # A logarithmic axis has no zero.
DASHES = ("-", "--", "-.", ":")


def require_plottable(path: Path) -> None:
    """Raise `InputError` now, before any long work, if `draw` could not serve this file."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(str(path), None, f"a plot's name must end in {' or '.join(SUFFIXES)}")
    if find_spec("matplotlib") is None:
        cause = 'needs matplotlib; in the cpsolve clone, run: pip install ".[plot]"'
        raise InputError("--plot", None, cause)


def draw(times: dict[str, list[float]], total: int, time_limit: float, suffix: str) -> bytes:
    """One staircase a solver, from the sorted seconds of its proofs."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    every = [time_limit, *(second for seconds in times.values() for second in seconds)]
    left, right = max(min(every), SHORTEST_SECONDS) / 2, max(*every, SHORTEST_SECONDS)
    figure = Figure(figsize=(7, 4.5), dpi=150, layout="constrained")
    axes = figure.subplots()
    lines = []
    for index, seconds in enumerate(times.values()):
        xs = [left, *(max(second, left) for second in seconds), right]
        ys = [*range(len(seconds) + 1), len(seconds)]
        lines += axes.step(xs, ys, DASHES[index % len(DASHES)], where="post")
    axes.set(xscale="log", xlim=(left, right), ylim=(-total * 0.02, total * 1.02))
    axes.set(xlabel="seconds for each instance", ylabel=f"instances proven, of {total}")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.3)
    labels = [f"{printable(name)} ({len(seconds)})" for name, seconds in times.items()]
    for text in axes.legend(lines, labels, loc="upper left").get_texts():
        text.set_parse_math(False)
    picture = BytesIO()
    figure.savefig(picture, format=suffix[1:].lower())
    return picture.getvalue()
