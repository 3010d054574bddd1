// The controls. `time` glides towards `target`, a whole step; playing sets that to the last one.

const element = (id) => document.getElementById(id);
const { colours, cases } = JSON.parse(element("data").textContent);
const canvas = element("board");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let board, time, target, playing, lastFrame;
let frameRequest = 0;

function openCase(index) {
  const scene = cases[index];
  element("cases").selectedIndex = index;
  element("headline").textContent = scene.headline;
  element("headline").className = scene.status;
  element("detail").textContent = scene.detail;
  element("slider").max = scene.steps;
  for (const id of ["back", "play", "forward", "slider", "speed"]) {
    element(id).disabled = !scene.steps;
  }
  element("legend").textContent = scene.legend;
  board = new Board(canvas, scene, colours);
  jump(0);
}

function describe(step) {
  const { followed, figures, scene } = board;
  if (followed) {
    const cell = ([x, y]) => `(${x + scene.origin[0]}, ${y + scene.origin[1]})`;
    const who = `${scene.piece[0].toUpperCase()}${scene.piece.slice(1)} ${followed.name}`;
    const goal = followed.goal ? `; its goal is ${cell(followed.goal)}` : "";
    if (!isPresent(followed, step)) return `${who} has left${goal}`;
    return `${who} is on ${cell(position(followed, step))}${goal}`;
  }
  if (!step) return "Start";
  const moving = figures.filter((figure) => figure.moves[step - 1]); // Move 0 is to wait.
  if (moving.length > 6) return `${moving.length} of ${figures.length} ${scene.piece}s move`;
  const words = moving.map(({ name, moves }) => `${name} ${scene.moves[moves[step - 1]].word}`);
  return words.join(", ") || "All wait";
}

function refresh() {
  const step = playing ? Math.ceil(time) : target;
  const write = (id, text) => element(id).textContent === text || (element(id).textContent = text);
  element("slider").value = step;
  write("step", board.scene.steps ? `Step ${step} of ${board.scene.steps}` : "No steps");
  write("moves", describe(step));
  write("play", playing ? "Pause" : "Play");
  board.draw(calm.matches ? step : time);
  if (time !== target && !frameRequest) frameRequest = requestAnimationFrame(onFrame);
}

function onFrame(now) {
  // Single steps hurry, so that the board keeps up with a key held down.
  const left = Math.abs(target - time);
  const speed = playing ? Number(element("speed").value) : 8 * Math.max(1, left);
  const travel = (speed * clamp(now - lastFrame, 0, 100)) / 1000;
  time = travel >= left ? target : time + Math.sign(target - time) * travel;
  playing &&= time !== target;
  [lastFrame, frameRequest] = [now, 0];
  refresh();
}

function glide(step, play = false) {
  target = clamp(step, 0, board.scene.steps);
  playing = play && time !== target;
  lastFrame = performance.now();
  refresh();
}

function jump(step) {
  time = step;
  glide(step);
}

function stepBy(steps) {
  glide(Number(element("slider").value) + steps);
}

function playOrPause() {
  if (playing) return stepBy(0);
  if (target === board.scene.steps) time = 0;
  glide(board.scene.steps, true);
}

function look(factor, pan) {
  board.look(factor, pan);
  refresh();
}

const caseBy = (by) => openCase(clamp(element("cases").selectedIndex + by, 0, cases.length - 1));
const KEYS = {
  " ": playOrPause,
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  ArrowUp: () => cases.length > 1 && caseBy(-1),
  ArrowDown: () => cases.length > 1 && caseBy(1),
  Home: () => jump(0),
  End: () => jump(board.scene.steps),
  "+": () => look(1.5),
  "=": () => look(1.5),
  "-": () => look(1 / 1.5),
};

addEventListener("keydown", (event) => {
  // Leave the browser its shortcuts, and a focused control the keys that work it.
  const own = { BUTTON: [" "], SELECT: [" ", "ArrowUp", "ArrowDown"] }[event.target.tagName];
  if (event.ctrlKey || event.metaKey || event.altKey || own?.includes(event.key)) return;
  if (!KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
element("back").onclick = KEYS.ArrowLeft;
element("forward").onclick = KEYS.ArrowRight;
element("play").onclick = playOrPause;
element("zoom-in").onclick = KEYS["+"];
element("zoom-out").onclick = KEYS["-"];
element("slider").oninput = (event) => jump(Number(event.target.value));
element("cases").onchange = (event) => openCase(event.target.selectedIndex);

canvas.onwheel = (event) => {
  event.preventDefault();
  const before = board.cell;
  board.look(Math.exp(-clamp(event.deltaY, -100, 100) / 400));
  // Keep the cell under the pointer where it is.
  const away = [event.offsetX - canvas.clientWidth / 2, event.offsetY - canvas.clientHeight / 2];
  look(1, away.map((pixels) => pixels * (1 - board.cell / before)));
};
canvas.onpointerdown = (down) => {
  let last = down;
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = (move) => {
    look(1, [move.clientX - last.clientX, move.clientY - last.clientY]);
    last = move;
  };
  canvas.onlostpointercapture = () => (canvas.onpointermove = null);
  canvas.onpointerup = (up) => {
    if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) > 4) return;
    const disc = board.discAt([up.offsetX, up.offsetY], time);
    board.followed = disc === board.followed ? null : disc;
    refresh();
  };
};

cases.forEach((scene, i) => element("cases").add(new Option(`Case ${i + 1} · ${scene.headline}`)));
element("cases").hidden = cases.length === 1;
openCase(0);
new ResizeObserver(() => look()).observe(canvas);
