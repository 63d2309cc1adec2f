// Naming joints: a click on a point gives it to the highlighted joint, and the next joint is highlighted.

const player = document.querySelector("dance-player");
const selects = [...document.querySelectorAll(".joint-choices select")];
const prompt = document.getElementById("prompt");
let current;

function ask(select) {
  current = select;
  for (const other of selects) other.parentElement.classList.toggle("current", other === select);
  prompt.textContent = select ? `Click the dancer’s ${select.name.replace("_", " ")}.` : "That is all of them. Check the colours, then save.";
}

function choose(select, point) {
  for (const other of selects) if (other.value === point) other.value = "";
  select.value = point;
  const [body] = player.bodies;
  body.rename(body.joints.map((_, joint) => selects.find(({ value }) => value === String(joint))?.name ?? ""));
  player.currentTime += 0; // redraws, with left and right in their colours
}

for (const select of selects) {
  select.onfocus = () => ask(select);
  select.onchange = () => choose(select, select.value);
}

let pressed;
player.addEventListener("pointerdown", (event) => (pressed = event));
player.addEventListener("click", (event) => {
  const isDrag = Math.hypot(event.x - pressed?.x, event.y - pressed?.y) > 4;
  if (event.target !== player.stage?.canvas || isDrag || !current) return;
  const joint = player.stage.jointAt(event.offsetX, event.offsetY);
  if (joint === undefined) return;
  choose(current, String(joint));
  ask(selects.slice(selects.indexOf(current) + 1).find(({ value }) => !value));
});

/** Starts at the frame in which the points are easiest to tell apart. */
function showOpenPose() {
  const [body] = player.bodies;
  const width = (frame) => {
    const across = body.pose(frame).filter(Boolean).map(([x]) => x).sort((a, b) => a - b);
    return across.length < body.joints.length / 2 ? 0 : across[Math.floor(across.length * 0.75)] - across[Math.floor(across.length * 0.25)];
  };
  const frames = Array.from({ length: 100 }, (_, step) => Math.floor((step * body.frames) / 100));
  player.stage.yaw = 0;
  player.currentTime = frames.reduce((best, frame) => (width(frame) > width(best) ? frame : best)) / body.fps;
}

ask(selects.find(({ value }) => !value));
if (player.stage) showOpenPose();
else player.addEventListener("loadeddata", showOpenPose);
