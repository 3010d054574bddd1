"""One scene as pictures, drawn with Pillow."""

import math
from functools import cache, partial

from PIL import Image, ImageColor, ImageDraw, ImageFont

from cpsolve.core.grid import DIRECTIONS, HEADINGS
from cpsolve.core.scene import Figure, Scene
from cpsolve.render import labels, style
from cpsolve.render.style import ALERT, FILLS, GRID, INK, PAPER, RED_CAR, WALL

LARGEST_CELL, SMALLEST_LABELLED, SMALLEST_DISC = 36, 11, 6  # In pixels.
LARGEST_BOARD = 1000, 720
TIP = (0.56, 0), (0.33, 0.2), (0.33, -0.2)  # A heading's corners: how far ahead, and to the side.
GOAL_TIP = "#8c8f96"
FINE = 4  # Pillow draws jagged curves, so tiles are drawn this much larger and then reduced.

font = cache(ImageFont.load_default)


def cell_size(scene: Scene) -> float:
    """The pixels along a cell. Small maps stay small, and crowded ones grow until labels show."""
    wanted = max(18, min(LARGEST_CELL, 480 / max(scene.width, scene.height)))
    size = min(wanted, LARGEST_BOARD[0] / scene.width, LARGEST_BOARD[1] / scene.height)
    return size if size < 2 else math.floor(size)


def board_size(scene: Scene) -> tuple[int, int]:
    cell = cell_size(scene)
    return math.ceil(scene.width * cell), math.ceil(scene.height * cell)


class Board:
    """Draws a scene at `origin` on copies of a picture."""

    def __init__(self, scene: Scene, picture: Image.Image, origin: tuple[int, int]) -> None:
        self.scene, self.origin, self.cell = scene, origin, cell_size(scene)
        self.side = max(SMALLEST_DISC, int(self.cell))
        self.fills = style.fills(scene)
        self.tiles = [
            self._tile(labels.figure_label(scene, figure), fill if scene.discs else None)
            for figure, fill in zip(scene.figures, self.fills, strict=True)
        ]
        self.hatching = self._hatching()
        self.rings = {fill: self._ring(fill) for fill in set(self.fills)}
        self.ground = picture.copy()
        self._draw_ground()

    def at(self, time: float) -> Image.Image:
        """The picture at a step, or on the way from one to the next."""
        picture = self.ground.copy()
        for cell in self.scene.closed_at(round(time)):
            self._stamp(picture, self.hatching, *cell)
        for cell, index in self.scene.stops_after(time).items():
            self._stamp(picture, self.rings[self.fills[index]], *cell)
        shifts = [_shift(figure, time) for figure in self.scene.figures]
        if not self.scene.discs:
            self._draw_shapes(picture, shifts, math.ceil(time))
        if last_step_done := max(0, time - self.scene.steps + 1):
            self._mark_blame(ImageDraw.Draw(picture), shifts)
        for figure, tile, (x, y) in zip(self.scene.figures, self.tiles, shifts, strict=True):
            if self.scene.discs and figure.is_present(time):
                aside = figure.aside * last_step_done
                place = x + aside, y + aside
                self._stamp(picture, tile, *place)
                if figure.is_serving(time):
                    self._outline(ImageDraw.Draw(picture), figure, x, y)
                if figure.headings:
                    self._draw_tip(picture, *place, figure.headings[round(time)], INK)
        return picture

    def _draw_tip(self, picture: Image.Image, x: float, y: float, way: str, ink: str) -> None:
        """Draw a heading on the rim of a disc or a goal."""
        dx, dy = HEADINGS[way]
        corners = [(x + 0.5 + a * dx - b * dy, y + 0.5 + a * dy + b * dx) for a, b in TIP]
        ImageDraw.Draw(picture).polygon([self._pixel(*corner) for corner in corners], ink)

    def _draw_shapes(
        self, picture: Image.Image, shifts: list[tuple[float, float]], step: int
    ) -> None:
        """Draw the pieces, with a bold outline for those that move in this step."""
        pen = ImageDraw.Draw(picture)
        present = [each for each in enumerate(self.scene.figures) if each[1].is_present(step)]
        for index, piece in present:
            dx, dy = shifts[index]
            for x, y in piece.shape:
                pen.rectangle(self._box(x + dx, y + dy, 1, 1), self.fills[index])
                self._stamp(picture, self.tiles[index], x + dx, y + dy)
        for index, piece in present:
            shift = shifts[index]
            moves = step > 0 and piece.path[step - 1] != piece.path[step]
            self._outline(pen, piece, *shift, bold=int(self.cell // 16) if moves else 0)
            if self.scene.boxes:
                self._dash_box(pen, piece, *shift)

    def _mark_blame(self, pen: ImageDraw.ImageDraw, shifts: list[tuple[float, float]]) -> None:
        """Frame the figures that break a rule in the last step, and cross the cells."""
        for index in self.scene.blamed:
            self._outline(pen, self.scene.figures[index], *shifts[index], bold=1, colour=ALERT)
        for x, y in self.scene.blamed_cells:
            pen.line(self._box(x, y, 1, 1), ALERT, width=2)
            pen.line(self._box(x + 1, y, -1, 1), ALERT, width=2)

    def _pixel(self, x: float, y: float) -> tuple[int, int]:
        return self.origin[0] + round(x * self.cell), self.origin[1] + round(y * self.cell)

    def _box(self, x: float, y: float, width: float, height: float) -> tuple[int, int, int, int]:
        return *self._pixel(x, y), *self._pixel(x + width, y + height)

    def _stamp(self, picture: Image.Image, tile: Image.Image, x: float, y: float) -> None:
        """Paste a tile on the middle of a cell."""
        inset = (1 - self.side / self.cell) / 2
        picture.paste(tile, self._pixel(x + inset, y + inset), tile)

    def _draw_ground(self) -> None:
        """Draw all that never moves: the grid, the walls, the goals and the arrows."""
        scene, pen = self.scene, ImageDraw.Draw(self.ground)
        if self.cell >= SMALLEST_DISC:
            for x in range(scene.width + 1):
                pen.line(self._box(x, 0, 0, scene.height), GRID)
            for y in range(scene.height + 1):
                pen.line(self._box(0, y, scene.width, 0), GRID)
        for x in scene.cut_columns:
            pen.rectangle(self._box(x, 0, 1, scene.height), GRID)
        for y in scene.cut_rows:
            pen.rectangle(self._box(0, y, scene.width, 1), GRID)
        if scene.rows:
            cells = "".join(scene.rows).encode().translate(bytes.maketrans(b"#.", b"\xff\0"))
            walls = Image.frombytes("L", (scene.width, scene.height), cells)
            walls = walls.resize(board_size(scene), Image.Resampling.BOX)
            self.ground.paste(WALL, self.origin, walls)
        for cell, label, fills, is_diamond in labels.goals(scene):
            self._stamp(self.ground, self._goal(fills, is_diamond), *cell)
            self._stamp(self.ground, self._tile(label), *cell)
        for figure in scene.figures:
            if figure.goal and figure.goal_heading:
                self._draw_tip(self.ground, *figure.goal, figure.goal_heading, GOAL_TIP)
        leg = max(0.4, 3 / self.cell)  # A cell that closes has a dark corner, which no disc covers.
        for (x, y), _, _ in scene.closed:
            pen.polygon([self._pixel(x, y), self._pixel(x + leg, y), self._pixel(x, y + leg)], WALL)
        for move in scene.one_way if self.cell >= SMALLEST_DISC else ():
            pen.polygon([self._pixel(*corner) for corner in style.arrow(*move)], WALL)
        if scene.exit:
            pen.polygon([self._pixel(*corner) for corner in style.exit_arrow(scene.exit)], RED_CAR)

    def _tile(self, name: str, disc: str | None = None) -> Image.Image:
        """A label of one or two lines. It is on a disc if that is given a colour."""
        side = self.side * FINE
        tile = Image.new("RGBA", (side, side))
        pen, ink = ImageDraw.Draw(tile), INK if disc else f"{INK}b0"
        if disc:
            box = (side * 0.06, side * 0.06, side * 0.94, side * 0.94)
            pen.ellipse(box, disc, ink, width=max(3, side // 24))
        if self.cell >= SMALLEST_LABELLED:
            widest = max(1, *map(font(side).getlength, name.split("\n")))
            size = side * min(0.38 if "\n" in name else 0.55, 0.74 * side / widest)
            bold = side // 60 if disc else 0
            centre, face = (side / 2, side / 2), font(max(4, int(size)))
            pen.text(centre, name, ink, face, "mm", spacing=0, align="center", stroke_width=bold)
        return tile.reduce(FINE)

    def _goal(self, fills: list[str], is_diamond: bool) -> Image.Image:
        """A pale square or diamond, with a band of each colour."""
        side = self.side * FINE
        bands, tile = Image.new("RGBA", (side, side)), Image.new("RGBA", (side, side))
        for index, fill in enumerate(fills):
            bands.paste(f"{fill}80", (side * index // len(fills), 0, side, side))
        radius, turn = (side / 2, 45) if is_diamond else (side * 0.62, 0)
        polygon = partial(
            ImageDraw.Draw(tile).regular_polygon, (side / 2, side / 2, radius), 4, turn
        )
        polygon(INK)
        tile.paste(bands, mask=tile)
        polygon(None, f"{INK}80", max(3, side // 30))
        return tile.reduce(FINE)

    def _ring(self, fill: str) -> Image.Image:
        """The mark of a stop, through which a goal still shows."""
        side = self.side * FINE
        tile = Image.new("RGBA", (side, side))
        box = (side * 0.1, side * 0.1, side * 0.9, side * 0.9)
        ImageDraw.Draw(tile).ellipse(box, None, fill, side // 7)
        return tile.reduce(FINE)

    def _hatching(self) -> Image.Image:
        """The cover of a closed cell, through which a goal still shows."""
        side = self.side * FINE
        tile = Image.new("RGBA", (side, side), f"{WALL}50")
        for x in range(0, 2 * side, side // 3):
            ImageDraw.Draw(tile).line((x, 0, x - side, side), WALL, max(3, side // 12))
        return tile.reduce(FINE)

    def _outline(
        self,
        pen: ImageDraw.ImageDraw,
        piece: Figure,
        dx: float,
        dy: float,
        bold: int = 0,
        colour: str = INK,
    ) -> None:
        """Draw a piece's edges, which `bold` widens by so many pixels on each side."""
        for x, y in piece.shape:
            for nx, ny in DIRECTIONS:
                if (x + nx, y + ny) not in piece.shape:
                    edge = self._box(x + dx + max(nx, 0), y + dy + max(ny, 0), abs(ny), abs(nx))
                    thick = self.cell >= SMALLEST_LABELLED
                    left, top, right, bottom = edge
                    pen.rectangle(
                        (left - bold, top - bold, right + thick + bold, bottom + thick + bold),
                        colour,
                    )

    def _dash_box(self, pen: ImageDraw.ImageDraw, piece: Figure, dx: float, dy: float) -> None:
        """Draw a piece's bounding box with a dashed line."""
        xs, ys = zip(*piece.shape, strict=True)
        # Inset, so that boxes which only touch are seen to be apart.
        left, top = self._pixel(min(xs) + dx + 0.14, min(ys) + dy + 0.14)
        right, bottom = self._pixel(max(xs) + dx + 0.89, max(ys) + dy + 0.89)
        for x in range(left, right, 8):
            for y in (top, bottom):
                pen.line((x, y, min(x + 3, right), y), INK)
        for y in range(top, bottom, 8):
            for x in (left, right):
                pen.line((x, y, x, min(y + 3, bottom)), INK)


def _shift(figure: Figure, time: float) -> tuple[float, float]:
    """Where a figure is at a time, which may lie between two steps."""
    (x0, y0), (x1, y1) = figure.path[math.floor(time)], figure.path[math.ceil(time)]
    return x0 + (x1 - x0) * (time % 1), y0 + (y1 - y0) * (time % 1)


@cache
def palette() -> Image.Image:
    """Every colour that a board uses, with the blends on its smooth edges, for `quantize`."""
    ramps = [(PAPER, INK), (GRID, WALL), (PAPER, ALERT)]
    ramps += [(fill, end) for fill in (*FILLS, RED_CAR) for end in (PAPER, INK)]
    picture = Image.new("P", (1, 1))
    picture.putpalette(
        [
            round(a + (b - a) * shade / 11)
            for start, end in ramps
            for shade in range(12)
            for a, b in zip(ImageColor.getrgb(start), ImageColor.getrgb(end), strict=True)
        ]
    )
    return picture
