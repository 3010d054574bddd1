// Draws one case on the canvas. Lengths are in cells, unless a comment says pixels.

const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const LARGEST_CELL = 96; // CSS pixels, as are the next two.
const SMALLEST_LABELLED = 11;
const SMALLEST_DISC = 6;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

const newPen = (width, height) => new OffscreenCanvas(width, height).getContext("2d");

/** Add what drawing needs to a figure's data: its path, outline and bounding box. */
function prepared(figure, fill, moves) {
  const [xs, ys] = figure.start.map((at) => new Int32Array(figure.moves.length + 1).fill(at));
  figure.moves.forEach((move, t) => {
    xs[t + 1] = xs[t] + moves[move].by[0];
    ys[t + 1] = ys[t] + moves[move].by[1];
  });
  const cells = new Set(figure.shape.map(String));
  const [body, outline] = [new Path2D(), new Path2D()];
  let [left, top, right, bottom] = [Infinity, Infinity, 0, 0];
  for (const [x, y] of figure.shape) {
    body.rect(x, y, 1, 1);
    for (const [dx, dy] of SIDES) {
      if (cells.has(String([x + dx, y + dy]))) continue;
      outline.moveTo(x + (1 + dx - dy) / 2, y + (1 + dy - dx) / 2);
      outline.lineTo(x + (1 + dx + dy) / 2, y + (1 + dy + dx) / 2);
    }
    [left, top] = [Math.min(left, x), Math.min(top, y)];
    [right, bottom] = [Math.max(right, x + 1), Math.max(bottom, y + 1)];
  }
  return { ...figure, fill, xs, ys, body, outline, box: [left, top, right - left, bottom - top] };
}

const isPresent = ({ leaves }, time) => leaves === null || time <= leaves;

/** Where a figure is at a time between two steps. */
function position({ xs, ys }, time) {
  const [before, after, part] = [Math.floor(time), Math.ceil(time), time % 1];
  return [xs, ys].map((axis) => axis[before] + (axis[after] - axis[before]) * part);
}

class Board {
  constructor(canvas, scene, colours) {
    Object.assign(this, { canvas, scene, colours, zoom: 1, followed: null });
    this.pen = canvas.getContext("2d");
    const { fills } = colours;
    const fill = (i) => fills[i % fills.length];
    this.figures = scene.figures.map((figure, i) => prepared(figure, fill(i), scene.moves));
    this.margin = scene.rows.length ? 0 : 1;
    this.centre = [scene.width / 2, scene.height / 2];
    this.walls = scene.rows.length ? this.paintWalls() : null;
    this.look();
  }

  /** Zoom by a factor and pan by CSS pixels, then repaint all that does not move. */
  look(factor = 1, pan = [0, 0]) {
    const { canvas, scene, margin } = this;
    const room = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(side, 1));
    const size = [scene.width, scene.height];
    const fit = Math.min(LARGEST_CELL, ...room.map((side, i) => side / (size[i] + 2 * margin)));
    this.zoom = clamp(this.zoom * factor, 1, LARGEST_CELL / fit);
    const exact = fit * this.zoom * devicePixelRatio;
    this.scale = exact < 8 ? exact : Math.floor(exact); // Whole pixels keep the lines sharp.
    this.cell = this.scale / devicePixelRatio;
    this.centre = this.centre.map((at, i) => {
      const reach = Math.min(room[i] / 2 / this.cell - margin, size[i] / 2);
      return clamp(at - pan[i] / this.cell, reach, size[i] - reach);
    });
    this.pixels = room.map((side) => Math.ceil(side * devicePixelRatio));
    [canvas.width, canvas.height] = this.pixels;
    this.origin = this.pixels.map((side, i) => Math.round(side / 2 - this.centre[i] * this.scale));
    if (this.tileScale !== this.scale) [this.tiles, this.tileScale] = [new Map(), this.scale];
    this.ground?.close();
    this.ground = this.paintGround();
  }

  /** The disc standing on, or bound for, the cell at this CSS pixel. */
  discAt(pixel, time) {
    const at = pixel.map((p, i) => (p * devicePixelRatio - this.origin[i]) / this.scale - 0.5);
    const reach = Math.max(0.6, SMALLEST_DISC / this.cell);
    const near = (cell) => Math.hypot(cell[0] - at[0], cell[1] - at[1]) < reach;
    const discs = this.scene.discs ? this.figures : [];
    const standing = discs.find((disc) => isPresent(disc, time) && near(position(disc, time)));
    return standing ?? discs.find(({ goal }) => goal && near(goal)) ?? null;
  }

  inCells(pen, paint) {
    pen.save();
    pen.setTransform(this.scale, 0, 0, this.scale, ...this.origin);
    pen.lineJoin = "round";
    paint();
    pen.restore();
  }

  stroke(pen, colour, width, dashes = []) {
    pen.strokeStyle = colour;
    pen.lineWidth = Math.max(width, 0.75 / this.scale);
    pen.setLineDash(dashes);
    pen.stroke();
  }

  /** The map's walls, one pixel a cell. */
  paintWalls() {
    const pen = newPen(this.scene.width, this.scene.height);
    pen.fillStyle = this.colours.wall;
    this.scene.rows.forEach((row, y) => {
      for (const run of row.matchAll(/#+/g)) pen.fillRect(run.index, y, run[0].length, 1);
    });
    return pen.canvas.transferToImageBitmap();
  }

  paintGround() {
    const { scene, colours, margin } = this;
    const pen = newPen(...this.pixels);
    const [right, bottom] = [scene.width + margin, scene.height + margin];
    const lines = (columns, rows, shift) => {
      pen.beginPath();
      for (const x of columns) pen.moveTo(x + shift, -margin), pen.lineTo(x + shift, bottom);
      for (const y of rows) pen.moveTo(-margin, y + shift), pen.lineTo(right, y + shift);
    };
    this.inCells(pen, () => {
      pen.fillStyle = colours.paper;
      pen.fillRect(-margin, -margin, right + margin, bottom + margin);
      if (this.cell >= SMALLEST_DISC) {
        lines(Array(right).keys(), Array(bottom).keys(), 0.5 / this.scale);
        this.stroke(pen, colours.grid, 1 / this.scale);
      }
      lines(scene.cutColumns, scene.cutRows, 0.5);
      this.stroke(pen, colours.grid, 0.6, [0.2, 0.2]);
      pen.imageSmoothingEnabled = this.scale < 1;
      if (this.walls) pen.drawImage(this.walls, 0, 0);
    });
    for (const figure of this.figures) this.stampGoal(pen, figure);
    return pen.canvas.transferToImageBitmap();
  }

  stampGoal(pen, figure) {
    const { goal, shape } = figure;
    if (goal) for (const [x, y] of shape) this.stamp(pen, figure, "goal", [x + goal[0], y + goal[1]]);
  }

  /** Copy a figure's tile to a cell. Copying is what keeps hundreds of labelled discs smooth. */
  stamp(pen, figure, kind, cell) {
    const side = Math.ceil(Math.max(this.cell, SMALLEST_DISC) * devicePixelRatio);
    const inset = (this.scale - side) / 2;
    const [x, y] = cell.map((at, i) => Math.round(this.origin[i] + at * this.scale + inset));
    if (x < -side || y < -side || x > this.pixels[0] || y > this.pixels[1]) return;
    const key = `${kind} ${figure.fill} ${this.cell < SMALLEST_LABELLED ? "" : figure.name}`;
    if (!this.tiles.has(key)) this.tiles.set(key, this.paintTile(figure, kind, side));
    pen.drawImage(this.tiles.get(key), x, y);
  }

  /** A disc, a dashed square for a goal, or just the label for a cell of a shape. */
  paintTile({ name, fill }, kind, side) {
    const pen = newPen(side, side);
    pen.scale(side, side);
    if (kind !== "label") {
      if (kind === "disc") pen.arc(0.5, 0.5, 0.43, 0, 2 * Math.PI);
      else pen.rect(0.07, 0.07, 0.86, 0.86);
      pen.fillStyle = kind === "disc" ? fill : `${fill}44`;
      pen.fill();
      pen.strokeStyle = kind === "disc" ? this.colours.ink : `${this.colours.ink}88`;
      pen.lineWidth = Math.max(0.035, 0.8 / side);
      pen.setLineDash(kind === "disc" ? [] : [0.12, 0.095]);
      pen.stroke();
    }
    if (this.cell >= SMALLEST_LABELLED) {
      pen.resetTransform();
      pen.font = `${kind === "goal" ? 400 : 700} ${side * 0.46}px system-ui, sans-serif`;
      pen.fillStyle = `${this.colours.ink}${kind === "disc" ? "" : "aa"}`;
      pen.textAlign = "center";
      pen.fillText(name, side / 2, side * 0.66, side * 0.74);
    }
    return pen.canvas.transferToImageBitmap();
  }

  draw(time) {
    const { pen } = this;
    pen.clearRect(0, 0, ...this.pixels);
    pen.drawImage(this.ground, 0, 0);
    if (this.scene.discs) this.drawDiscs(time);
    else this.drawShapes(time);
  }

  drawDiscs(time) {
    const { pen, followed } = this;
    const figures = this.figures.filter((disc) => isPresent(disc, time));
    const few = this.figures.length <= 8;
    if (few && !followed) for (const disc of figures) this.drawWay(disc, time, 3);
    for (const disc of figures) this.stamp(pen, disc, "disc", position(disc, time));
    if (!followed) return;
    this.inCells(pen, () => {
      pen.fillStyle = `${this.colours.paper}88`;
      pen.fillRect(0, 0, this.scene.width, this.scene.height);
    });
    this.stampGoal(pen, followed);
    if (!isPresent(followed, time)) return;
    this.drawWay(followed, time, Infinity);
    this.stamp(pen, followed, "disc", position(followed, time));
  }

  /** A line along a disc's next steps. The followed one's is dark, and rings its end. */
  drawWay(disc, time, steps) {
    const { pen } = this;
    this.inCells(pen, () => {
      pen.translate(0.5, 0.5);
      pen.lineCap = "round";
      pen.beginPath();
      const end = Math.min(time + steps, this.scene.steps);
      pen.moveTo(...position(disc, time));
      for (let t = Math.ceil(time); t < end; t++) pen.lineTo(disc.xs[t], disc.ys[t]);
      pen.lineTo(...position(disc, end));
      if (disc !== this.followed) return this.stroke(pen, `${disc.fill}99`, 0.14);
      const radius = Math.max(0.62, SMALLEST_DISC / this.cell);
      const last = position(disc, this.scene.steps);
      pen.moveTo(last[0] + radius, last[1]);
      pen.arc(...last, radius, 0, 2 * Math.PI);
      this.stroke(pen, this.colours.ink, Math.max(0.07, 2 / this.cell));
    });
  }

  drawShapes(time) {
    const { pen, colours } = this;
    const each = (paint) => {
      for (const piece of this.figures) {
        this.inCells(pen, () => (pen.translate(...position(piece, time)), paint(piece)));
      }
    };
    const boxes = this.scene.boxes ? each : () => {};
    boxes(({ fill, box }) => {
      pen.fillStyle = `${fill}30`;
      pen.fillRect(...box);
    });
    each(({ fill, body, outline }) => {
      pen.fillStyle = fill;
      pen.fill(body);
      Object.assign(pen, { strokeStyle: colours.ink, lineWidth: 0.06, lineCap: "round" });
      pen.stroke(outline);
    });
    boxes(({ box: [x, y, width, height] }) => {
      pen.beginPath();
      pen.rect(x + 0.1, y + 0.1, width - 0.2, height - 0.2); // Inset, so touching boxes stay two.
      this.stroke(pen, colours.ink, 0.03, [0.14, 0.11]);
    });
    if (this.cell < SMALLEST_LABELLED) return;
    for (const piece of this.figures) {
      const [dx, dy] = position(piece, time);
      for (const [x, y] of piece.shape) this.stamp(pen, piece, "label", [x + dx, y + dy]);
    }
  }
}
