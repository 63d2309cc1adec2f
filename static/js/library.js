// Plays a library's files, and keeps its counts and tempi true as rows are corrected.
import { parsePage } from "./messages.js";

const table = document.getElementById("library");
const bar = document.getElementById("now-playing");
const audio = bar?.querySelector("audio");
let playing;

function playSound(button) {
  if (button === playing) return audio.paused ? audio.play() : audio.pause();
  playing?.replaceChildren("▶");
  playing = button;
  bar.hidden = false;
  bar.firstElementChild.textContent = button.dataset.name;
  // The second is for a format that this browser cannot play.
  const sources = ["", "?playable"].map((query) => Object.assign(document.createElement("source"), { src: button.dataset.sound + query }));
  audio.replaceChildren(...sources);
  audio.load();
  audio.play().catch(() => {}); // another song was chosen before this one began
}

function playMotion({ dataset }) {
  const player = document.createElement("dance-player");
  player.setAttribute("src", dataset.motion);
  player.toggleAttribute("autoplay");
  document.getElementById("dialog-content").replaceChildren(Object.assign(document.createElement("h2"), { textContent: dataset.name }), player);
  document.getElementById("dialog").showModal();
}

for (const event of ["play", "pause"]) audio?.addEventListener(event, () => playing.replaceChildren(audio.paused ? "▶" : "❚❚"));

table?.addEventListener("click", ({ target }) => {
  if (target.dataset.sound) playSound(target);
  if (target.dataset.motion) playMotion(target);
});

// This comes before the form saves itself.
table?.addEventListener("change", (event) => {
  const select = event.target;
  if (!("other" in select.selectedOptions[0].dataset)) return;
  const name = prompt("What is it?")?.trim();
  if (name) {
    for (const other of table.querySelectorAll("[data-other]")) other.before(new Option(name, name));
    select.value = name;
  } else {
    select.value = select.dataset.seen ?? select.querySelector("[selected]")?.value ?? "";
    select.form.querySelector("[data-outcome]").replaceChildren();
    event.stopPropagation();
  }
});

table?.addEventListener("saved", async () => {
  const page = parsePage(await (await fetch(location.href)).text());
  for (const part of page.querySelectorAll("#summary, [id^=tempo-]")) document.getElementById(part.id)?.replaceWith(part);
});
