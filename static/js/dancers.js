// The clip page's dancers: all are drawn on the video, and a click on one follows them.
import { decodeSteps, inVideo } from "./body.js";
import "./player.js";
import { seriesColours } from "./theme.js";

const player = document.querySelector("dance-player");
const panel = document.getElementById("dancers");
const rows = [...panel.querySelectorAll("[data-person]")];
const followed = Number(panel.dataset.followed);
const windowFrames = Number(panel.dataset.window);
const windows = new Map();
let boxes = [];

/** The other colours mean left, right and filled in on the body that is followed. */
const colourOf = (person) => seriesColours()[[2, 4, 5][person % 3]];

async function fetchWindow(number) {
  if (windows.has(number) || number * windowFrames >= player.bodies[0].frames) return;
  windows.set(number, null);
  const response = await fetch(panel.dataset.src.replace(/0\.json$/, `${number}.json`)).catch(() => null);
  if (!response?.ok) return setTimeout(() => windows.delete(number), 5000);
  const { people, ...drawing } = await response.json();
  windows.set(number, { ...drawing, people: people.map((steps) => decodeSteps(steps, drawing.joints * 2)) });
  player.redraw();
}

function draw(context, frame, place) {
  const number = Math.floor(frame / windowFrames);
  fetchWindow(number);
  if (!player.paused) fetchWindow(number + 1);
  const { people = [], joints, lines } = windows.get(number) ?? {};
  boxes = people.flatMap((steps, person) => {
    const first = (frame % windowFrames) * joints;
    const points = Array.from({ length: joints }, (_, joint) => place(inVideo(steps, first + joint)));
    if (!points.some(Boolean)) return [];
    const [xs, ys] = ["x", "y"].map((axis) => points.filter(Boolean).map((point) => point[axis]));
    const box = { person, left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
    if (person !== followed) drawLines(context, lines, points, colourOf(person));
    drawNumber(context, box);
    return [box];
  });
}

function drawLines(context, lines, points, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: 2 });
  context.beginPath();
  for (const line of lines) {
    line.forEach((joint, at) => points[joint] && context[points[line[at - 1]] ? "lineTo" : "moveTo"](points[joint].x, points[joint].y));
  }
  context.stroke();
}

function drawNumber(context, { person, left, right, top, bottom }) {
  const [x, y] = [(left + right) / 2, Math.max(top - (bottom - top) / 8 - 10, 10)];
  Object.assign(context, { fillStyle: "#000", strokeStyle: colourOf(person), lineWidth: 2.5, textAlign: "center", textBaseline: "middle" });
  context.beginPath();
  context.arc(x, y, 9, 0, 2 * Math.PI);
  context.fill();
  context.stroke();
  context.fillStyle = "#fff";
  context.fillText(person + 1, x, y + 1);
}

/** The button or link of the dancer under the pointer; of two, the one whose middle is nearer. */
function controlAt({ offsetX: x, offsetY: y }) {
  const away = ({ left, right }) => Math.abs((left + right) / 2 - x);
  const under = boxes.filter(({ left, right, top, bottom }) => left - 12 < x && x < right + 12 && top - 36 < y && y < bottom + 12);
  return rows[under.sort((one, other) => away(one) - away(other))[0]?.person]?.querySelector("button, a");
}

function attach() {
  const { film } = player;
  if (!film || !panel.dataset.src) return;
  film.drawOthers = draw;
  film.canvas.onpointermove = (event) => (film.canvas.style.cursor = controlAt(event) ? "pointer" : "");
  film.canvas.onclick = (event) => controlAt(event)?.click();
  player.redraw();
}

rows.forEach((row, person) => row.style.setProperty("--colour", colourOf(person)));
if (player.stage) attach();
else player.addEventListener("loadeddata", attach);

for (const button of panel.querySelectorAll("[data-frame]")) button.onclick = () => player.showFrame(Number(button.dataset.frame));

const swapFrame = document.getElementById("swap")?.frame;
player.addEventListener("timeupdate", () => {
  // Its default too, or the page would take the box for something typed and unsaved.
  if (swapFrame && document.activeElement !== swapFrame) swapFrame.value = swapFrame.defaultValue = player.bodies[0].frameAt(player.currentTime);
});
