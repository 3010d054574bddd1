"""One self-contained web page: page.html, with the style, the scripts and the cases inside it."""

import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from cpsolve.core.scene import WAIT
from cpsolve.puzzles import type_of
from cpsolve.render import style
from cpsolve.render.layout import in_words, lay_out_case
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
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script="".join(_asset(f"{name}.js") for name in SCRIPTS),
    )
    return text.encode()


def _asset(name: str) -> str:
    return files("cpsolve.render").joinpath(name).read_text(encoding="utf-8")


def _case(case: style.Case) -> dict[str, Any]:
    """One case as the page's scripts read it. Each move is an index into a list of the moves."""
    scene = lay_out_case(case)
    moves = dict.fromkeys([WAIT, *(move for figure in scene.figures for move in figure.moves())])
    numbers = {move: number for number, move in enumerate(moves)}
    return {
        "status": case.status,
        "headline": case.headline,
        "detail": case.detail,
        "width": scene.width,
        "height": scene.height,
        "steps": scene.steps,
        "rows": scene.rows,
        "piece": type_of(case.puzzle).piece,
        "legend": scene.legend,
        "discs": scene.discs,
        "boxes": scene.boxes,
        "origin": scene.origin,
        "moves": [{"word": in_words(move), "by": move} for move in moves],
        "moveNames": scene.move_names,
        "cutColumns": scene.cut_columns,
        "cutRows": scene.cut_rows,
        "exit": scene.exit,
        "teams": list(map(sorted, scene.shared_goals)),
        "sharedGoals": sorted(style.shared_goal_fills(scene).items()),
        "arrows": [style.arrow(*move) for move in scene.one_way],
        "closed": scene.closed,
        "blamed": scene.blamed,
        "blamedCells": scene.blamed_cells,
        "figures": [
            {
                "name": figure.name,
                "fill": fill,
                "shape": sorted(figure.shape),
                "goal": figure.goal,
                "leaves": figure.leaves,
                "hidden": sorted(figure.hidden),
                "team": figure.team,
                "remark": figure.remark,
                "start": figure.path[0],
                "moves": [numbers[move] for move in figure.moves()],
            }
            for figure, fill in zip(scene.figures, style.fills(scene), strict=True)
        ],
    }
