// Playing a case. `time` glides towards `target`, a whole step; playing sets that to the last one.

const element = (id) => document.getElementById(id);
const { colours, cases } = JSON.parse(element("data").textContent);
const canvas = element("board");
const calm = matchMedia("(prefers-reduced-motion: reduce)");
let board, time, target, playing, lastFrame, opened;
let frameRequest = 0;
let [addressTimer, addressesLately] = [0, 0];

/** An illegal plan opens at its fault, and any other at its start. */
const firstShown = ({ status, steps }) => (status === "illegal" ? steps : 0);

function openCase(index, step) {
  opened = clamp(index, 0, cases.length - 1);
  const scene = cases[opened];
  element("cases").selectedIndex = opened;
  element("headline").textContent = scene.headline;
  element("headline").className = scene.status;
  element("detail").textContent = scene.detail;
  element("slider").max = scene.steps;
  for (const id of ["back", "play", "forward", "slider", "speed"]) {
    element(id).disabled = !scene.steps;
  }
  Object.assign(element("find"), { hidden: !scene.discs, placeholder: `Find ${scene.piece}` });
  element("legend").textContent = scene.legend;
  element("waits").parentElement.hidden = !scene.waits.length;
  writeKey(scene);
  board = new Board(canvas, scene, colours);
  follow(null);
  jump(clamp(step ?? firstShown(scene), 0, scene.steps));
  const [blamed] = scene.blamed.map((i) => board.figures[i]);
  if (blamed) board.view.goTo(middle(blamed, scene.steps));
}

/** Write the key's lines about a cell that was clicked. If it has none, write the whole key. */
function writeKey({ key }, clicked) {
  const about = key.filter(([cell]) => cell && `${cell}` === `${clicked}`);
  element("key").textContent = (about.length ? about : key).map(([, line]) => line).join("; ");
}

function chooseCase(index) {
  if (index !== opened && cases[index]) openCase(index);
}

/** The address keeps the case and the step, so that Back and Reload return to them. */
function writeAddress() {
  const step = Number(element("slider").value);
  const usual = firstShown(board.scene);
  const [index, written = usual] = placeInAddress();
  if (index === opened && written === step) return;
  addressesLately++;
  history.replaceState(null, "", `#case-${opened + 1}${step === usual ? "" : `-step-${step}`}`);
}

/** Browsers refuse a flood of new addresses, so after a few in a row the next one waits. */
function keepAddress() {
  if (!playing && addressesLately < 8) writeAddress();
  addressTimer ||= setTimeout(() => {
    [addressTimer, addressesLately] = [0, 0];
    writeAddress();
  }, 1000);
}

/** The case and any step that the address names. Without one, the first illegal case opens. */
function placeInAddress() {
  const [, number, step] = /^#case-(\d+)(?:-step-(\d+))?$/.exec(location.hash) ?? [];
  const illegal = cases.findIndex(({ status }) => status === "illegal");
  return [number ? number - 1 : Math.max(illegal, 0), step && Number(step)];
}

/** Follow a disc, or none. `typed` says that its name is being typed, and must stay as it is. */
function follow(disc, typed = false) {
  board.followed = disc;
  if (!typed) element("find").value = disc?.name ?? "";
}

function goTo(disc, typed = false) {
  follow(disc, typed);
  if (disc) board.view.goTo(middle(disc, time));
  refresh();
}

function keepFollowedInView() {
  if (board.followed) board.view.keepInView(middle(board.followed, time));
}

function describeFollowed(step) {
  const { followed, scene } = board;
  if (!followed) return element("find").value.trim() ? `No ${scene.piece} has that name` : "";
  const cell = ([x, y]) => `(${x + scene.origin[0]}, ${y + scene.origin[1]})`;
  const who = `${scene.piece[0].toUpperCase()}${scene.piece.slice(1)} ${followed.name}`;
  const away = followed.leaves === null ? "is off the board" : `left after step ${followed.leaves}`;
  const where = isPresent(followed, step) ? `is on ${cell(position(followed, step))}` : away;
  const goal = followed.goal && `its goal is ${cell(followed.goal)}`;
  return [`${who} ${where}`, goal, followed.remark].filter(Boolean).join("; ");
}

function describeMoves(step) {
  const { figures, scene } = board;
  if (!step) return "Start";
  if (scene.move_names[step]) return scene.move_names[step];
  const moving = figures.filter((figure) => isMoving(figure, step));
  const gone = figures.filter(({ leaves }) => leaves === step - 1);
  const move = ({ name, moves }) => `${name} ${scene.moves[moves[step - 1]].word}`;
  const many = (some) => `${some.length} of ${figures.length} ${scene.piece}s`;
  const act = figures.some((each) => each.headings || each.services.length) ? "are at work" : "move";
  const words = [
    ...(moving.length > 6 ? [`${many(moving)} ${act}`] : moving.map(move)),
    ...(gone.length > 6 ? [`${many(gone)} have left`] : gone.map(({ name }) => `${name} has left`)),
  ];
  return words.join(", ") || "All wait";
}

function describeWaits() {
  const { waits, origin } = board.scene;
  if (!waits.length || !element("waits").checked) return "";
  const [[[x, y], most], total] = [waits[0], waits.reduce((sum, [, steps]) => sum + steps, 0)];
  return `Most waits: ${most} of ${total}, on (${x + origin[0]}, ${y + origin[1]})`;
}

function describeOverlaps(step) {
  const pairs = overlaps(board.figures, step).map(({ pair }) => pair.map((piece) => piece.name));
  if (pairs.length > 3) return `${pairs.length} pairs of boxes overlap`;
  const names = pairs.map((pair) => pair.join(" and ")).join("; ");
  return names ? `Boxes overlap: ${names}` : "All boxes are apart";
}

/** The words change at once, and the board at the next frame, however many events come first. */
function refresh() {
  const step = playing ? Math.ceil(time) : target;
  const write = (id, text) => element(id).textContent === text || (element(id).textContent = text);
  element("slider").value = step;
  write("step", board.scene.steps ? `Step ${step} of ${board.scene.steps}` : "No steps");
  write("followed", describeFollowed(step));
  write("moves", describeMoves(step));
  write("note", board.scene.boxes ? describeOverlaps(step) : describeWaits());
  write("play", playing ? "Pause" : "Play");
  keepAddress();
  frameRequest ||= requestAnimationFrame(onFrame);
}

function onFrame(now) {
  if (time !== target) {
    // Single steps hurry, so that the board keeps up with a key held down.
    const left = Math.abs(target - time);
    const speed = playing ? Number(element("speed").value) : 8 * Math.max(1, left);
    const travel = (speed * clamp(now - lastFrame, 0, 100)) / 1000;
    time = travel >= left ? target : time + Math.sign(target - time) * travel;
    playing &&= time !== target;
    keepFollowedInView();
    refresh();
  }
  board.draw(calm.matches ? Number(element("slider").value) : time, element("waits").checked);
  lastFrame = now;
  frameRequest = time === target ? 0 : requestAnimationFrame(onFrame);
}

function glide(step, play = false) {
  target = clamp(step, 0, board.scene.steps);
  playing = play && time !== target;
  lastFrame = performance.now();
  refresh();
}

function jump(step) {
  time = step;
  keepFollowedInView();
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
