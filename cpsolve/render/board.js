// Draws one case on the canvas. Lengths are in cells, unless a comment says pixels.

const SMALLEST_LABELLED = 11; // Pixels, as are the next two.
const SMALLEST_DISC = 6;
const SMALLEST_DETAILED = 28; // In a crowd, smaller goals are plain, and have no label.
const CROWD = 50;
const SQUARE = [[-0.43, -0.43], [0.43, -0.43], [0.43, 0.43], [-0.43, 0.43]];
const DIAMOND = [[0, -0.5], [0.5, 0], [0, 0.5], [-0.5, 0]];

const newPen = (width, height) => new OffscreenCanvas(width, height).getContext("2d");

function trace(pen, corners) {
  pen.beginPath();
  for (const corner of corners) pen.lineTo(...corner);
  pen.closePath();
}

class Board {
  constructor(canvas, scene, colours) {
    Object.assign(this, { canvas, scene, colours, followed: null });
    this.pen = canvas.getContext("2d");
    this.figures = scene.figures.map((figure) => prepared(figure, scene.moves));
    this.view = new View(canvas, [scene.width, scene.height], scene.rows.length ? 0 : 1);
    this.walls = scene.rows.length ? this.paintWalls() : null;
    this.ground = newPen(1, 1);
    // The latest stop is drawn first, so that a cell has the colour of the next to serve it.
    this.stops = this.figures.flatMap((disc) => disc.services.map((service) => [disc, ...service]));
    this.stops.sort((a, b) => b.at(-1) - a.at(-1));
  }

  /** The discs that stand near a place, or else those that may end there. */
  discsAt([x, y], time) {
    const reach = Math.max(0.6, SMALLEST_DISC / this.view.cell);
    const near = (cell) => Math.hypot(cell[0] + 0.5 - x, cell[1] + 0.5 - y) < reach;
    const discs = this.scene.discs ? this.figures : [];
    const standing = discs.filter((disc) => isPresent(disc, time) && near(position(disc, time)));
    return standing.length ? standing : discs.filter((disc) => this.goalsOf(disc).some(near));
  }

  goalsOf({ goal, team }) {
    return goal ? [goal] : (this.scene.shared_goals[team] ?? []);
  }

  draw(time, showsWaits) {
    const { pen, ground, view } = this;
    if (this.groundVersion !== view.version) {
      for (const { canvas } of [pen, ground]) {
        if (`${[canvas.width, canvas.height]}` !== `${view.device}`) {
          [canvas.width, canvas.height] = view.device;
        }
      }
      this.paintGround(ground);
      this.groundVersion = view.version;
    }
    pen.clearRect(0, 0, ...view.device);
    pen.drawImage(ground.canvas, 0, 0);
    if (showsWaits) this.shadeWaits();
    this.hatchClosed(Math.round(time));
    if (!this.scene.discs) this.drawShapes(time);
    if (time > this.scene.steps - 1) this.markBlame(time);
    if (this.scene.discs) this.drawDiscs(time); // They cover the cross, so that they can be read.
  }

  /** The longer agents wait on a cell, the darker it is. The darkest comes first in the list. */
  shadeWaits() {
    const { pen, colours, scene } = this;
    this.inCells(pen, () => {
      pen.fillStyle = colours.alert;
      for (const [cell, steps] of scene.waits) {
        pen.globalAlpha = 0.12 + (0.63 * steps) / scene.waits[0][1];
        pen.fillRect(...cell, 1, 1);
      }
    });
  }

  /** Ring the stops that are yet to be served. If a disc is followed, ring only its own. */
  ringStops(time) {
    const { pen, view, followed } = this;
    this.inCells(pen, () => {
      for (const [disc, [x, y], , last] of this.stops) {
        if (last <= time || disc !== (followed ?? disc) || !view.shows([x, y])) continue;
        pen.beginPath();
        pen.arc(x + 0.5, y + 0.5, 0.33, 0, 2 * Math.PI);
        this.stroke(pen, disc.fill, 0.14);
      }
    });
  }

  /** Cover the cells that are closed at this step, so that a goal still shows through. */
  hatchClosed(step) {
    const { pen, colours, view } = this;
    const closed = this.scene.closed.filter(([, first, last]) => first <= step && step <= last);
    this.inCells(pen, () => {
      pen.fillStyle = `${colours.wall}50`;
      pen.beginPath();
      for (const [[x, y]] of closed.filter(([cell]) => view.shows(cell))) {
        pen.fillRect(x, y, 1, 1);
        for (const part of [1, 2, 3, 4, 5]) {
          const [near, far] = [Math.max(0, part / 3 - 1), Math.min(1, part / 3)];
          pen.moveTo(x + near, y + far);
          pen.lineTo(x + far, y + near);
        }
      }
      this.stroke(pen, colours.wall, 0.06);
    });
  }

  /** Frame the figures that break a rule in the last step, and cross the cells. */
  markBlame(time) {
    const { pen, scene, colours, view } = this;
    const lineWidth = Math.max(0.1, 3 / view.cell);
    for (const figure of scene.blamed.map((i) => this.figures[i])) {
      this.inCells(pen, () => {
        pen.translate(...position(figure, time));
        Object.assign(pen, { strokeStyle: colours.alert, lineWidth, lineCap: "round" });
        pen.stroke(figure.outline);
      });
    }
    this.inCells(pen, () => {
      pen.beginPath();
      for (const [x, y] of scene.blamed_cells) {
        for (const side of [0, 1]) {
          pen.moveTo(x + side, y);
          pen.lineTo(x + 1 - side, y + 1);
        }
      }
      this.stroke(pen, colours.alert, lineWidth / 2);
    });
  }

  inCells(pen, paint) {
    pen.save();
    pen.setTransform(this.view.scale, 0, 0, this.view.scale, ...this.view.origin);
    pen.lineJoin = "round";
    paint();
    pen.restore();
  }

  stroke(pen, colour, width, dashes = []) {
    pen.strokeStyle = colour;
    pen.lineWidth = Math.max(width, 0.75 / this.view.scale);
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

  /** All that does not move. */
  paintGround(pen) {
    const { scene, colours, view } = this;
    const { margin } = view;
    const [right, bottom] = [scene.width + margin, scene.height + margin];
    const lines = (columns, rows, width, shift) => {
      for (const x of columns) pen.fillRect(x + shift, -margin, width, bottom + margin);
      for (const y of rows) pen.fillRect(-margin, y + shift, right + margin, width);
    };
    pen.clearRect(0, 0, ...view.device);
    this.inCells(pen, () => {
      pen.fillStyle = colours.paper;
      pen.fillRect(-margin, -margin, right + margin, bottom + margin);
      pen.fillStyle = colours.grid;
      if (view.cell >= SMALLEST_DISC) {
        lines(Array(right).keys(), Array(bottom).keys(), 1 / view.scale, 0);
      }
      lines(scene.cut_columns, scene.cut_rows, 0.6, 0.2);
      pen.imageSmoothingEnabled = view.scale < 1;
      if (this.walls) pen.drawImage(this.walls, 0, 0);
    });
    const detailed = this.figures.length <= CROWD || view.cell >= SMALLEST_DETAILED;
    this.paintGoals(pen, scene.goals, detailed);
    const turned = this.figures.filter((disc) => disc.goal && disc.goal_heading);
    const tips = turned.map((disc) => tip(middles(disc, disc.goal)[0], disc.goal_heading));
    this.paintTriangles(pen, tips, `${colours.ink}80`);
    this.paintTriangles(pen, scene.exit, this.figures[0].fill);
    const leg = Math.max(0.4, 4 / view.cell); // A cell that closes has a dark corner.
    const corners = scene.closed.map(([[x, y]]) => [[x, y], [x + leg, y], [x, y + leg]]);
    this.paintTriangles(pen, corners, colours.wall);
    if (view.cell >= SMALLEST_DISC) this.paintTriangles(pen, scene.one_way, colours.wall);
  }

  paintTriangles(pen, triangles, colour) {
    this.inCells(pen, () => {
      pen.fillStyle = colour;
      for (const corners of triangles.filter(([tip]) => this.view.shows(tip))) {
        trace(pen, corners);
        pen.fill();
      }
    });
  }

  /** Each figure with the middle of each cell of it that is in view. */
  inView(figures, shiftOf) {
    const cells = figures.flatMap((each) => middles(each, shiftOf(each)).map((at) => [each, at]));
    return cells.filter(([, place]) => this.view.shows(place));
  }

  /** A goal is a square or a diamond, with a band in the colour of each that may take it. */
  paintGoals(pen, goals, detailed) {
    const shown = goals.filter(([cell]) => this.view.shows(cell));
    const side = Math.max(1, SMALLEST_DISC / this.view.cell);
    for (const [[x, y], , fills, isDiamond] of shown) {
      this.inCells(pen, () => {
        pen.transform(side, 0, 0, side, x + 0.5, y + 0.5);
        trace(pen, isDiamond ? DIAMOND : SQUARE);
        const dashes = isDiamond ? [] : [0.1, 0.08];
        if (detailed || isDiamond) this.stroke(pen, `${this.colours.ink}88`, 0.03, dashes);
        if (fills.length > 1) pen.clip();
        fills.forEach((fill, i) => {
          pen.fillStyle = `${fill}66`;
          if (fills.length > 1) pen.fillRect(i / fills.length - 0.5, -0.5, 1 / fills.length, 1);
          else pen.fill();
        });
      });
    }
    if (detailed) this.labelGoals(pen, shown);
  }

  labelGoals(pen, goals, rim = false) {
    const labels = goals.map(([[x, y], label]) => [{ label }, [x + 0.5, y + 0.5]]);
    this.paintLabels(pen, labels, 400, rim ? "" : "aa", rim);
  }

  /** A label has one line or two. A pale rim sets it off from any line below it. */
  paintLabels(pen, cells, weight, alpha, rim = false) {
    const { cell, scale, origin } = this.view;
    if (cell < SMALLEST_LABELLED) return;
    Object.assign(pen, { fillStyle: `${this.colours.ink}${alpha}`, textAlign: "center" });
    Object.assign(pen, { strokeStyle: this.colours.paper, lineWidth: scale / 14, lineJoin: "round" });
    for (const [{ label }, [x, y]] of cells) {
      const lines = label.split("\n");
      const [size, baselines] = lines.length > 1 ? [0.32, [-0.04, 0.29]] : [0.44, [0.16]];
      pen.font = `${weight} ${Math.round(scale * size)}px system-ui, sans-serif`;
      lines.forEach((line, i) => {
        const at = [origin[0] + x * scale, origin[1] + (y + baselines[i]) * scale].map(Math.round);
        if (rim) pen.strokeText(line, ...at, scale * 0.76);
        pen.fillText(line, ...at, scale * 0.76);
      });
    }
  }

  /** Copying one small picture for each colour is what keeps hundreds of discs smooth. */
  paintDiscs(figures, time) {
    const { pen, view } = this;
    const side = Math.ceil(Math.max(view.cell, SMALLEST_DISC) * devicePixelRatio);
    if (side !== this.discSide) [this.discs, this.discSide] = [{}, side];
    const lastStepDone = Math.max(0, time - this.scene.steps + 1);
    const shift = (disc) => position(disc, time).map((at) => at + disc.aside * lastStepDone);
    const cells = this.inView(figures, shift);
    for (const [{ fill }, place] of cells) {
      const corner = place.map((at, i) => Math.round(view.origin[i] + at * view.scale - side / 2));
      pen.drawImage((this.discs[fill] ??= this.newDisc(fill, side)), ...corner);
    }
    const turning = cells.filter(([disc]) => disc.headings);
    const tips = turning.map(([disc, place]) => tip(place, disc.headings[Math.round(time)]));
    this.paintTriangles(pen, tips, this.colours.ink);
    this.inCells(pen, () => {
      pen.beginPath();
      for (const [disc, [x, y]] of cells) if (isServing(disc, time)) pen.rect(x - 0.5, y - 0.5, 1, 1);
      this.stroke(pen, this.colours.ink, 0.07);
    });
    this.paintLabels(pen, cells, 700, "");
  }

  newDisc(fill, side) {
    const pen = newPen(side, side);
    pen.arc(side / 2, side / 2, side * 0.43, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: fill, strokeStyle: this.colours.ink });
    pen.lineWidth = Math.max(0.035 * side, 0.8);
    pen.fill();
    pen.stroke();
    return pen.canvas.transferToImageBitmap();
  }

  drawDiscs(time) {
    const { pen, followed } = this;
    const present = this.figures.filter((disc) => isPresent(disc, time));
    const others = present.filter((disc) => disc !== followed);
    const shared = this.scene.goals.filter(([, label]) => label.includes("\n"));
    if (this.figures.length <= 8) {
      others.forEach((disc) => this.drawWay(disc, time, 3));
      this.labelGoals(pen, shared, true);
    }
    if (followed) {
      // A veil fades the ground, but the other discs stay clear, since they explain each wait.
      this.inCells(pen, () => {
        pen.fillStyle = `${this.colours.paper}88`;
        pen.fillRect(0, 0, this.scene.width, this.scene.height);
      });
      const goals = new Set(this.goalsOf(followed).map(String));
      this.paintGoals(pen, this.scene.goals.filter(([cell]) => goals.has(`${cell}`)), true);
    }
    this.ringStops(time);
    this.paintDiscs(present, time);
    if (!followed || !isPresent(followed, time)) return;
    this.drawWay(followed, time, Infinity);
    const taken = new Set(present.map((disc) => `${position(disc, time).map(Math.round)}`));
    const own = this.goalsOf(followed).map(String).filter((cell) => !taken.has(cell));
    this.labelGoals(pen, shared.filter(([cell]) => own.includes(`${cell}`)), true);
    this.paintDiscs([followed], time);
  }

  /** A line along a disc's next steps. The followed one's is dark, and rings its end. */
  drawWay(disc, time, steps) {
    const { pen, view } = this;
    this.inCells(pen, () => {
      pen.lineCap = "round";
      pen.beginPath();
      const end = Math.min(time + steps, Math.max(time, disc.leaves ?? this.scene.steps));
      pen.moveTo(...middle(disc, time));
      for (let t = Math.ceil(time); t < end; t++) pen.lineTo(...middle(disc, t));
      const last = middle(disc, end);
      pen.lineTo(...last);
      if (disc !== this.followed) return this.stroke(pen, `${disc.fill}99`, 0.14);
      const radius = Math.max(0.62, SMALLEST_DISC / view.cell);
      pen.moveTo(last[0] + radius, last[1]);
      pen.arc(...last, radius, 0, 2 * Math.PI);
      this.stroke(pen, this.colours.ink, Math.max(0.07, 2 / view.cell));
    });
  }

  drawShapes(time) {
    const { pen, colours, scene } = this;
    const figures = this.figures.filter((piece) => isPresent(piece, time));
    const each = (paint) => {
      for (const piece of figures) {
        this.inCells(pen, () => (pen.translate(...position(piece, time)), paint(piece)));
      }
    };
    const boxes = scene.boxes ? each : () => {};
    boxes(({ fill, box }) => {
      pen.fillStyle = `${fill}30`;
      pen.fillRect(...box);
    });
    const shared = new Path2D();
    for (const overlap of scene.boxes ? overlaps(figures, time) : []) shared.rect(...overlap.shared);
    this.inCells(pen, () => ((pen.fillStyle = `${colours.alert}38`), pen.fill(shared)));
    each(({ fill, body, outline }) => {
      pen.fillStyle = fill;
      pen.fill(body);
      Object.assign(pen, { strokeStyle: colours.ink, lineWidth: 0.06, lineCap: "round" });
      pen.stroke(outline);
    });
    each((piece) => {
      if (!isMoving(piece, time)) return;
      Object.assign(pen, { strokeStyle: colours.ink, lineWidth: 0.2, lineCap: "round" });
      pen.stroke(piece.outline);
    });
    boxes(({ box: [x, y, width, height] }) => {
      pen.beginPath();
      pen.rect(x + 0.1, y + 0.1, width - 0.2, height - 0.2); // Inset, so touching boxes stay two.
      this.stroke(pen, colours.ink, 0.03, [0.14, 0.11]);
    });
    this.inCells(pen, () => {
      const lineWidth = Math.max(0.1, 2 / this.view.cell);
      Object.assign(pen, { strokeStyle: colours.alert, lineWidth }).stroke(shared);
    });
    this.paintLabels(pen, this.inView(figures, (piece) => position(piece, time)), 700, "aa");
  }
}
