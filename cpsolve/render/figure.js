// A figure's data, made ready for drawing. Lengths are in cells.

const SIDES = [[1, 0], [-1, 0], [0, 1], [0, -1]];
const AHEAD = { e: [1, 0], w: [-1, 0], s: [0, 1], n: [0, -1] }; // By a heading's first letter.

/** Add its path, outline and bounding box. */
function prepared(figure, moves) {
  const [xs, ys] = figure.path[0].map((at) => new Int32Array(figure.moves.length + 1).fill(at));
  figure.moves.forEach((move, t) => {
    xs[t + 1] = xs[t] + moves[move].by[0];
    ys[t + 1] = ys[t] + moves[move].by[1];
  });
  const cells = new Set(figure.shape.map(String));
  const [body, outline] = [new Path2D(), new Path2D()];
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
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
  return { ...figure, xs, ys, body, outline, box: [left, top, right - left, bottom - top] };
}

const isPresent = ({ leaves, hidden, returns }, time) =>
  (time <= (leaves ?? time) || Math.ceil(time) === returns) && !hidden.includes(Math.ceil(time));

/** Whether a figure acts in the step that leads to this time. Move 0 is to wait. */
const isMoving = ({ moves }, time) => Boolean(moves[Math.ceil(time) - 1]);

/** Where a figure is at a time between two steps. */
function position({ xs, ys }, time) {
  const [before, after, part] = [Math.floor(time), Math.ceil(time), time % 1];
  return [xs, ys].map((axis) => axis[before] + (axis[after] - axis[before]) * part);
}

const isServing = ({ services }, time) =>
  services.some(([, first, last]) => first <= time && time <= last);

/** The corners of the tip that shows a heading, on the rim of the cell with this middle. */
function tip([x, y], heading) {
  const [dx, dy] = AHEAD[heading[0]];
  const corners = [[0.56, 0], [0.33, 0.2], [0.33, -0.2]];
  return corners.map(([ahead, aside]) => [x + ahead * dx - aside * dy, y + ahead * dy + aside * dx]);
}

/** The middle of each cell that a figure covers when it is shifted by so much. */
const middles = ({ shape }, [dx, dy]) => shape.map(([x, y]) => [x + dx + 0.5, y + dy + 0.5]);

const middle = (figure, time) => middles(figure, position(figure, time))[0];

/** Each two figures whose bounding boxes overlap, with the rectangle that they share. */
function overlaps(figures, time) {
  const boxes = figures.map((figure) => {
    const [[x, y, width, height], [dx, dy]] = [figure.box, position(figure, time)];
    return [x + dx, y + dy, x + dx + width, y + dy + height];
  });
  return boxes.flatMap((a, i) => {
    return boxes.slice(0, i).flatMap((b, j) => {
      const [left, top] = [Math.max(a[0], b[0]), Math.max(a[1], b[1])];
      const [width, height] = [Math.min(a[2], b[2]) - left, Math.min(a[3], b[3]) - top];
      const pair = [figures[j], figures[i]];
      return width > 0 && height > 0 ? [{ pair, shared: [left, top, width, height] }] : [];
    });
  });
}
