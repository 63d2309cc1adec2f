// The form of a search: it takes a dropped file, or loops the chosen passage of a clip.
import "./player.js";

const form = document.getElementById("example");
const { file, start_seconds: start, stop_seconds: stop } = form.elements;
const player = form.querySelector("dance-player");

if (player) {
  const rewind = () => player.bodies && (player.currentTime = Math.min(Number(start.value), player.duration - 0.05));
  player.addEventListener("loadeddata", rewind);
  start.onchange = rewind;
  player.addEventListener("timeupdate", () => {
    const [from, to] = [Number(start.value), Number(stop.value) || player.duration];
    const isOutside = player.currentTime > to || player.currentTime < from - 0.2;
    if (!player.paused && isOutside && from < Math.min(to, player.duration - 0.1)) rewind();
  });
} else if (file) {
  document.ondragover = (event) => event.preventDefault();
  document.ondrop = (event) => {
    event.preventDefault();
    const dropped = new DataTransfer();
    for (const each of [...event.dataTransfer.files].slice(0, 1)) dropped.items.add(each);
    file.files = dropped.files;
    start.focus();
  };
}
