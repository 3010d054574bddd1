// Keys, buttons, the mouse and fingers.

const PAN_PIXELS = 60;

/** About a pixel, or else about the followed disc or the middle. */
function zoom(factor, pixel) {
  const { view, followed } = board;
  keepFollowedInView();
  view.zoomAbout(pixel ?? view.pixelOf(followed ? middle(followed, time) : view.centre), factor);
  keepFollowedInView();
  refresh();
}

function pan(pixels) {
  board.view.pan(pixels);
  refresh();
}

function followNext(by) {
  const { figures, followed, scene } = board;
  const index = followed ? figures.indexOf(followed) + by : Math.min(by, 0);
  if (scene.discs) goTo(figures.at(index % figures.length));
}

const KEYS = {
  " ": playOrPause,
  ArrowLeft: () => stepBy(-1),
  ArrowRight: () => stepBy(1),
  ArrowUp: () => chooseCase(opened - 1),
  ArrowDown: () => chooseCase(opened + 1),
  Home: () => jump(0),
  End: () => jump(board.scene.steps),
  "+": () => zoom(1.5),
  "=": () => zoom(1.5),
  "-": () => zoom(1 / 1.5),
  0: () => (board.view.showAll(), refresh()),
  w: () => pan([0, PAN_PIXELS]),
  a: () => pan([PAN_PIXELS, 0]),
  s: () => pan([0, -PAN_PIXELS]),
  d: () => pan([-PAN_PIXELS, 0]),
  "/": () => (element("find").focus(), element("find").select()),
  h: () => element("waits").click(),
  n: () => followNext(1),
  p: () => followNext(-1),
  Escape: () => (element("keys").hidePopover(), element("find").blur(), goTo(null)),
  "?": () => element("keys").togglePopover(),
};

/** Whether the focused control works by this key itself. */
function isTakenBy({ tagName, type }, key) {
  if (type === "text") return key !== "Escape";
  if (type === "checkbox") return key === " ";
  const upOrDown = key === "ArrowUp" || key === "ArrowDown";
  if (type === "range") return upOrDown;
  return tagName === "SELECT" ? upOrDown : tagName === "BUTTON" && key === " ";
}

addEventListener("keydown", (event) => {
  const action = KEYS[event.key] ?? KEYS[event.key.toLowerCase()];
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isShortcut || isTakenBy(event.target, event.key)) return;
  event.preventDefault();
  action();
});
// A button that was clicked, and not reached by Tab, must leave Space free to play.
addEventListener("click", ({ target, detail }) => detail && target.closest("button, #waits")?.blur());

element("back").onclick = KEYS.ArrowLeft;
element("forward").onclick = KEYS.ArrowRight;
element("play").onclick = playOrPause;
element("zoom-in").onclick = KEYS["+"];
element("zoom-out").onclick = KEYS["-"];
element("slider").oninput = (event) => jump(Number(event.target.value));
element("waits").onchange = refresh;
element("cases").onchange = (event) => chooseCase(event.target.selectedIndex);
element("find").oninput = ({ target }) => {
  goTo(board.figures.find(({ name }) => name === target.value.trim()) ?? null, true);
};
element("find").addEventListener("keydown", ({ key, target }) => key === "Enter" && target.blur());

canvas.onwheel = (event) => {
  event.preventDefault();
  const pixels = event.deltaMode ? 30 * event.deltaY : event.deltaY; // Some wheels count lines.
  zoom(Math.exp(-clamp(pixels, -100, 100) / 400), [event.offsetX, event.offsetY]);
};

const pointers = new Map(); // The pixel of each finger or button that is down.
let travelled = 0;

/** Where the pointers are on the whole, and how far the first two are apart. */
function gesture() {
  const [a, b = a] = pointers.values();
  const apart = Math.hypot(a[0] - b[0], a[1] - b[1]);
  return { between: a.map((at, i) => (at + b[i]) / 2), apart };
}

canvas.onpointerdown = ({ pointerId, offsetX, offsetY }) => {
  canvas.setPointerCapture(pointerId);
  travelled = pointers.size ? Infinity : 0;
  pointers.set(pointerId, [offsetX, offsetY]);
};
canvas.onpointermove = ({ pointerId, offsetX, offsetY }) => {
  if (!pointers.has(pointerId)) return;
  const before = gesture();
  pointers.set(pointerId, [offsetX, offsetY]);
  const { between, apart } = gesture();
  const shift = between.map((at, i) => at - before.between[i]);
  travelled += Math.hypot(...shift);
  pan(shift);
  if (apart && before.apart) zoom(apart / before.apart, between);
};
canvas.onpointerup = ({ pointerId, offsetX, offsetY }) => {
  if (!pointers.delete(pointerId) || travelled > 4) return;
  const place = board.view.placeAt([offsetX, offsetY]);
  const discs = board.discsAt(place, time);
  follow(discs[discs.indexOf(board.followed) + 1] ?? null); // Each click takes the next.
  writeKey(board.scene, place.map(Math.floor));
  refresh();
};
canvas.onpointercancel = ({ pointerId }) => pointers.delete(pointerId);

cases.forEach((scene, i) => element("cases").add(new Option(`Case ${i + 1} · ${scene.headline}`)));
element("cases").hidden = cases.length === 1;
openCase(...placeInAddress());
onhashchange = () => openCase(...placeInAddress());
new ResizeObserver(() => (board.view.settle(), keepFollowedInView(), refresh())).observe(canvas);
