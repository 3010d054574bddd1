"""The plots of a benchmark: proofs against time, and success and gap against agents."""

from importlib.util import find_spec
from io import BytesIO
from math import ceil, nan
from pathlib import Path
from typing import Any

from cpsolve.bench.summary import Score, Scores
from cpsolve.core.errors import InputError
from cpsolve.runtime.output import printable

SUFFIXES = (".png", ".svg", ".pdf")
SHORTEST_SECONDS = 0.001  # A logarithmic axis has no zero.
DASHES = ("-", "--", "-.", ":")
MARKERS = "os^vD"
MAPS_ACROSS = 4


def require_plottable(path: Path, option: str) -> None:
    """Raise `InputError` now, before any long work, if no plot could be drawn into this file."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(str(path), None, f"a plot's name must end in {' or '.join(SUFFIXES)}")
    if find_spec("matplotlib") is None:
        cause = 'needs matplotlib; in the cpsolve clone, run: pip install ".[plot]"'
        raise InputError(option, None, cause)


def draw_times(times: dict[str, list[float]], total: int, time_limit: float, suffix: str) -> bytes:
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
    return _picture(figure, suffix)


def draw_scores(by_map: Scores, suffix: str) -> bytes:
    """Two panels for each map: the success rate above the mean gap, against the agents."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    across = min(len(by_map), MAPS_ACROSS)
    down = 2 * ceil(len(by_map) / across)
    figure = Figure(figsize=(3.5 * across + 3.5, 2.5 * down), dpi=150, layout="constrained")
    for place, (map_name, by_agents) in enumerate(by_map.items()):
        top = 2 * across * (place // across) + place % across + 1
        success = figure.add_subplot(down, across, top)
        gap = figure.add_subplot(down, across, top + across, sharex=success)
        legend = _draw_map(success, gap, by_agents)
        success.set_title(printable(map_name), parse_math=False)
        success.set(ylabel="success rate (%)", ylim=(-4, 104))
        highest = max(gap.get_ylim()[1], 1)
        gap.set(xlabel="agents", ylabel="mean gap (%)", ylim=(-0.04 * highest, highest))
        gap.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5], integer=True, min_n_ticks=1))
        success.grid(alpha=0.3)
        gap.grid(alpha=0.3)
    box = figure.legend(legend.values(), legend, title="above / below", loc="outside right upper")
    for text in box.get_texts():
        text.set_parse_math(False)
    return _picture(figure, suffix)


def _draw_map(success: Any, gap: Any, by_agents: dict[int, dict[str, Score]]) -> dict[str, Any]:
    """Draw each solver's lines on one map's two panels, and return them by their labels."""
    legend, agents = {}, list(by_agents)
    for index, name in enumerate(by_agents[agents[0]]):
        scores = [by_solver[name] for by_solver in by_agents.values()]
        solid = {"color": f"C{index}", "marker": MARKERS[index % len(MARKERS)], "markersize": 4}
        dashed = solid | {"linestyle": "--", "fillstyle": "none", "markersize": 8}
        for label, style, points in (
            ("proven / gap to own bound", solid, [(s.proven, s.own_gap) for s in scores]),
            (
                "with a plan / gap to best bound",
                dashed,
                [(s.with_plan, s.best_gap) for s in scores],
            ),
        ):
            rates = [100 * n / s.instances for (n, _), s in zip(points, scores, strict=True)]
            gap.plot(agents, [nan if mean is None else 100 * mean for _, mean in points], **style)
            (legend[f"{printable(name)}: {label}"],) = success.plot(agents, rates, **style)
    return legend


def _picture(figure: Any, suffix: str) -> bytes:
    picture = BytesIO()
    figure.savefig(picture, format=suffix[1:].lower())
    return picture.getvalue()
