"""One self-contained web page: page.html, with the style, the scripts and the cases inside it."""

import html
import json
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain
from string import Template
from typing import Any

from cpsolve.core.scene import WAIT
from cpsolve.puzzles import type_of
from cpsolve.render import labels, style
from cpsolve.render.layout import actions, lay_out_case
from cpsolve.runtime.output import printable

SCRIPTS = ("view", "figure", "board", "player", "controls")


def page(cases: Sequence[style.Case], title: str) -> bytes:
    data = {
        "colours": {
            "ink": style.INK,
            "wall": style.WALL,
            "paper": style.PAPER,
            "grid": style.GRID,
            "alert": style.ALERT,
        },
        "cases": list(map(_case, cases)),
    }
    text = Template(_asset("page.html")).substitute(
        title=html.escape(printable(title)),
        style=_asset("page.css"),
        # With no "<" in it, no name can end the script element that holds the data.
        data=json.dumps(data, separators=(",", ":"), default=sorted).replace("<", "\\u003c"),
        script="".join(_asset(f"{name}.js") for name in SCRIPTS),
    )
    return text.encode()


def _asset(name: str) -> str:
    return files("cpsolve.render").joinpath(name).read_text(encoding="utf-8")


def _case(case: style.Case) -> dict[str, Any]:
    """One case as the page's scripts read it, which is its scene's fields and some more.

    A path is given by its start and its moves, each of which is an index into a list of the moves.
    A turn or a service counts as a move by (0, 0), and each heading is given by its first letter.
    """
    scene = lay_out_case(case)
    paths = [list(zip(each.moves(), actions(each), strict=True)) for each in scene.figures]
    moves = dict.fromkeys([(WAIT, ""), *chain.from_iterable(paths)])
    numbers = {move: number for number, move in enumerate(moves)}
    return {
        **vars(scene),
        "status": case.status,
        "headline": case.headline,
        "detail": case.detail,
        "steps": scene.steps,
        "piece": type_of(case.puzzle).piece,
        "moves": [{"word": word, "by": by} for by, word in moves],
        "exit": [style.exit_arrow(scene.exit)] if scene.exit else [],
        "one_way": [style.arrow(*move) for move in scene.one_way],
        "goals": list(labels.goals(scene)),
        "key": list(labels.key(scene)),
        "figures": [
            {
                **vars(figure),
                "label": labels.figure_label(scene, figure),
                "fill": fill,
                "path": figure.path[:1],
                "moves": [numbers[move] for move in path],
                "headings": "".join(heading[0] for heading in figure.headings),
            }
            for figure, fill, path in zip(scene.figures, style.fills(scene), paths, strict=True)
        ],
    }
