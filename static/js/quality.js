// The clip page's timeline: for each joint, where it was seen, filled in or missing.
// Clicking it moves the player, and dragging over it chooses the frames in the span form.
import { cleared } from "./stage.js";
import { onThemeChange, token } from "./theme.js";

const MAIN_JOINT = /^(nose|head|neck|pelvis|(left|right)_(shoulder|elbow|wrist|hip|knee|ankle|toe))$/;
const [SEEN, FILLED, MISSING] = [0, 1, 2];
const ROW = 17;
const LABELS = 104;

const player = document.querySelector("dance-player");
const timeline = document.getElementById("quality");
const canvas = timeline.querySelector("canvas");
const [selection, playhead] = timeline.querySelectorAll("span");
const form = document.getElementById("span");

function begin() {
  const [body] = player.bodies;
  const state = (frame, joint) => (body.isMissing(frame, joint) ? MISSING : body.isFilled(frame, joint) ? FILLED : SEEN);
  const all = body.joints.map((name, joint) => ({ name, states: Uint8Array.from({ length: body.frames }, (_, frame) => state(frame, joint)) }));
  const rows = all.filter(({ name, states }) => MAIN_JOINT.test(name) || states.some(Boolean));
  const shown = rows.length ? rows : all;
  timeline.style.setProperty("--labels", `${LABELS}px`);
  canvas.style.height = `${shown.length * ROW}px`;
  describe(all, shown.length);
  new ResizeObserver(() => draw(shown)).observe(timeline);
  onThemeChange(() => draw(shown));
  player.addEventListener("timeupdate", () => playhead.style.setProperty("--from", player.currentTime / player.duration));
  listen(body);
}

function describe(joints, shown) {
  const counts = [0, 0, 0];
  for (const { states } of joints) for (const state of states) counts[state]++;
  const total = counts[SEEN] + counts[FILLED] + counts[MISSING];
  timeline.parentElement.querySelectorAll("[data-share]").forEach((place, state) => {
    place.textContent = (counts[state] / total).toLocaleString("en", { style: "percent", maximumFractionDigits: 1 });
  });
  if (shown < joints.length) document.getElementById("unlisted").textContent = `The other ${joints.length - shown} points are seen throughout.`;
}

/** A pixel shows the worst of its frames, so that no gap is too short to see. */
function draw(rows) {
  const { context, width } = cleared(canvas);
  const colours = ["line", "series-4", "series-5"].map(token);
  const pixels = Math.floor(width - LABELS);
  context.font = `12px ${token("text")}`;
  rows.forEach(({ name, states }, row) => {
    context.fillStyle = token("muted");
    context.fillText(name.replaceAll("_", " "), 0, row * ROW + 12, LABELS - 8);
    context.fillStyle = colours[SEEN];
    context.fillRect(LABELS, row * ROW + 2, pixels, ROW - 4);
    for (let pixel = 0; pixel < pixels; pixel++) {
      const first = Math.floor((pixel * states.length) / pixels);
      const worst = Math.max(...states.subarray(first, Math.max(first + 1, ((pixel + 1) * states.length) / pixels)));
      if (worst === SEEN) continue;
      context.fillStyle = colours[worst];
      context.fillRect(LABELS + pixel, row * ROW + 2, 1, ROW - 4);
    }
  });
}

function listen(body) {
  const frames = Number(timeline.dataset.frames);
  const frameAt = ({ offsetX }) => Math.max(0, Math.min(Math.floor(((offsetX - LABELS) / (canvas.clientWidth - LABELS)) * frames), frames - 1));
  const showSpan = () => {
    selection.style.setProperty("--from", form.first.value / frames);
    selection.style.setProperty("--share", form.last.value ? (form.last.valueAsNumber + 1 - form.first.value) / frames : 0);
  };
  let anchor;
  const follow = (event) => {
    const frame = frameAt(event);
    player.pause();
    player.currentTime = frame / body.stride / body.fps;
    if (!form || frame === anchor) return;
    [form.first.value, form.last.value] = [Math.min(anchor, frame), Math.max(anchor, frame)];
    showSpan();
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    anchor = frameAt(event);
    follow(event);
  };
  canvas.onpointermove = (event) => canvas.hasPointerCapture(event.pointerId) && follow(event);
  form?.addEventListener("input", showSpan);
}

if (player.stage) begin();
else player.addEventListener("loadeddata", begin);
