"""One self-contained web page: page.html, with the style, the scripts and the cases inside it."""

import html
import json
from collections.abc import Sequence
from importlib.resources import files
from string import Template
from typing import Any

from cpsolve.output import printable
from cpsolve.puzzles import Puzzle
from cpsolve.render import style
from cpsolve.render.scene import lay_out
from cpsolve.result import Result


def page(cases: Sequence[tuple[Puzzle, Result]], title: str) -> bytes:
    data = {
        "colours": {
            "fills": style.FILLS,
            "ink": style.INK,
            "wall": style.WALL,
            "paper": style.PAPER,
            "grid": style.GRID,
        },
        "cases": [_case(puzzle, result) for puzzle, result in cases],
    }
    text = Template(_asset("page.html")).substitute(
        title=html.escape(printable(title)),
        style=_asset("page.css"),
        # With no "<" in it, no name can end the script element that holds the data.
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        script=_asset("board.js") + _asset("player.js"),
    )
    return text.encode()


def _asset(name: str) -> str:
    return files("cpsolve.render").joinpath(name).read_text(encoding="utf-8")


def _case(puzzle: Puzzle, result: Result) -> dict[str, Any]:
    scene = lay_out(puzzle, result.plan)
    headline, detail = style.verdict(result)
    return {
        "status": result.status.value,
        "headline": headline,
        "detail": detail,
        "width": scene.width,
        "height": scene.height,
        "steps": scene.steps,
        "rows": scene.rows,
        "cutColumns": scene.cut_columns,
        "cutRows": scene.cut_rows,
        "figures": [
            {
                "name": figure.name,
                "shape": sorted(figure.shape),
                "goal": figure.goal,
                "start": figure.path[0],
                "moves": "".join(move[0] for move in figure.moves()),
            }
            for figure in scene.figures
        ],
    }
