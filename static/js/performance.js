// Ties a performance's player to its arrangement, its key poses and every plot along its time.
import "./player.js";
import "./save-again.js";
import { Stage } from "./stage.js";
import { onThemeChange } from "./theme.js";

const player = document.querySelector("#watch dance-player");
const motifs = [...document.querySelectorAll(".motifs li")];

function show(seconds) {
  player.pause();
  player.currentTime = seconds;
  player.closest("details")?.setAttribute("open", "");
  player.scrollIntoView({ block: "nearest" });
}

function drawKeyPoses() {
  for (const motif of motifs) {
    const stage = new Stage(motif.querySelector("canvas"), player.bodies.slice(0, 1), false);
    stage.colours.floor = "transparent";
    stage.lag = 0;
    stage.magnify(1.2);
    stage.draw(Number(motif.dataset.keySeconds));
  }
}

function begin() {
  player.currentTime = Number(player.dataset.start);
  drawKeyPoses();
  onThemeChange(drawKeyPoses);
}

if (player.bodies) begin();
else player.addEventListener("loadeddata", begin);

player.addEventListener("timeupdate", () => {
  for (const motif of motifs) motif.querySelector("line").setAttribute("transform", `translate(${player.currentTime})`);
});

document.getElementById("arrangement").onchange = ({ target }) => player.toggleAttribute("apart", target.value === "apart");

for (const motif of motifs) {
  motif.querySelector("button").onclick = () => show(Number(motif.dataset.keySeconds));
  motif.querySelector("svg").onclick = ({ x, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    player.currentTime = ((x - left) / width) * player.duration;
  };
}

for (const plot of document.querySelectorAll("dance-plot[name$='-by-time']")) {
  plot.addEventListener("choose", ({ detail }) => show(detail.x));
}
