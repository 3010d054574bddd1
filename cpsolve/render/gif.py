"""An animation that plays the cases one after another."""

import math
import textwrap
from collections.abc import Iterable, Iterator, Sequence

from PIL import GifImagePlugin, Image, ImageChops, ImageDraw

from cpsolve.core.scene import Scene
from cpsolve.render.drawing import Board, board_size, font, palette
from cpsolve.render.labels import key
from cpsolve.render.layout import lay_out_case
from cpsolve.render.style import INK, PAPER, WALL, Case
from cpsolve.runtime.output import printable

Frame = tuple[Image.Image, int]
"""A picture, and the milliseconds that it stays."""

MARGIN, HEADER, HEADLINE, LINE, NARROWEST = 14, 36, 34, 17, 380  # In pixels.
FRAMES_A_CASE, FRAMES_A_FILE = 400, 2000
SMOOTHEST = 6  # Frames a step.
CROWD = 50  # More agents never glide, since each frame then costs tens of kilobytes.
UNCHANGED = 255  # A palette index that no colour has.


def animation(cases: Sequence[Case], title: str) -> bytes:
    scenes = list(map(lay_out_case, cases))
    width, height = map(max, zip(*map(board_size, scenes), strict=True))
    headline = max(math.ceil(font(17).getlength(case.headline)) for case in cases)
    width = max(NARROWEST, max(width, headline) + 2 * MARGIN)
    verdicts = [_wrapped(case, scene, width) for case, scene in zip(cases, scenes, strict=True)]
    size = width, HEADER + height + HEADLINE + LINE * max(map(len, verdicts)) - 8
    budget = max(1, min(FRAMES_A_CASE, FRAMES_A_FILE // len(cases)))

    def frames() -> Iterator[Frame]:
        for number, (scene, lines) in enumerate(zip(scenes, verdicts, strict=True), 1):
            case = f"case {number} of {len(cases)}   " if len(cases) > 1 else ""
            room = width - 3 * MARGIN - font(13).getlength(_counter(case, scene, scene.steps))
            picture = _captioned(size, _shortened(printable(title), room), lines, HEADER + height)
            wide, high = board_size(scene)
            board = Board(scene, picture, ((width - wide) // 2, HEADER + (height - high) // 2))
            yield from _frames(board, case, budget)

    return b"".join(_encode(frames()))


def _wrapped(case: Case, scene: Scene, width: int) -> list[str]:
    """A case's headline, and then its detail and its key in lines that fit the width."""
    wrap = textwrap.TextWrapper((width - 2 * MARGIN) // 7, max_lines=8).wrap
    return [case.headline, *wrap(case.detail), *wrap("; ".join(line for _, line in key(scene)))]


def _shortened(title: str, room: float) -> str:
    """The title, cut to fit. A long path keeps its end, where the file's name is."""
    cuts = (f"...{title[-length:]}" for length in range(min(len(title), int(room)), 0, -1))
    return next((line for line in (title, *cuts) if font(13).getlength(line) <= room), "")


def _captioned(size: tuple[int, int], title: str, lines: list[str], below: int) -> Image.Image:
    """An empty picture with the title above the board and the verdict below it."""
    picture = Image.new("RGB", size, PAPER)
    pen = ImageDraw.Draw(picture)
    pen.text((MARGIN, 12), title, WALL, font(13))
    pen.text((MARGIN, below + 10), lines[0], INK, font(17))
    for index, line in enumerate(lines[1:]):
        pen.text((MARGIN, below + HEADLINE + index * LINE), line, WALL, font(13))
    return picture


def _counter(case: str, scene: Scene, step: int) -> str:
    """The words in the top right corner."""
    return f"{case}step {step} of {scene.steps}" if scene.steps else case.strip()


def _frames(board: Board, case: str, budget: int) -> Iterator[Frame]:
    """The frames of one case. Short plans glide, longer ones hop, and the longest skip steps."""
    steps = board.scene.steps
    smoothest = SMOOTHEST if len(board.scene.figures) <= CROWD else 1
    count = budget if steps > budget else steps * min(smoothest, budget // max(steps, 1))
    for index in range(count + 1):
        time = index * steps / max(count, 1) if count >= steps else index * steps // count
        frame = board.at(time)
        counter = _counter(case, board.scene, math.ceil(time))
        ImageDraw.Draw(frame).text((frame.width - MARGIN, 12), counter, WALL, font(13), "ra")
        if index in (0, count):
            yield frame, 2000 if index == count else 1000
        else:
            yield frame, 50 if time % 1 else 120


def _encode(frames: Iterable[Frame]) -> Iterator[bytes]:
    """Write each frame's changes as it comes. `Image.save` would hold every frame in memory."""
    before = None
    for picture, duration in frames:
        now = picture.quantize(palette=palette(), dither=Image.Dither.NONE)
        patch, box = now, (0, 0, *now.size)
        if before is None:
            yield from GifImagePlugin.getheader(now.copy(), info={"loop": 0})[0]
        else:
            changes = ImageChops.difference(now, before)
            box = changes.getbbox() or (0, 0, 1, 1)
            patch = now.crop(box)
            patch.paste(UNCHANGED, mask=changes.crop(box).point([255] + [0] * 255, "1"))
        yield from GifImagePlugin.getdata(
            patch, box[:2], duration=duration, transparency=UNCHANGED, disposal=1
        )
        before = now
    yield b";"
