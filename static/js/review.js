// The review queue's keys. Each presses the button that shows it.
import "./player.js";

const buttons = new Map([...document.querySelectorAll("[data-key]")].map((button) => [button.dataset.key, button]));
let typed = "";
let leaving = false;

document.addEventListener("keydown", (event) => {
  if (leaving || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("select, input:not([type=range])")) return;
  // By position too, since a French keyboard's number row gives letters.
  const key = event.code.match(/^Digit(\d)$/)?.[1] ?? event.key.toLowerCase();
  const button = buttons.get(key) ?? buttons.get(typed + key);
  typed = button || !/^\d$/.test(key) ? "" : key;
  button?.click();
});

// A second key, pressed before the next item shows, must not relabel this one.
document.addEventListener("submit", () => (leaving = true));
addEventListener("pageshow", () => (leaving = false));

document.getElementById("play")?.addEventListener("click", () => {
  const player = document.querySelector("audio, dance-player");
  if (player.paused) player.play();
  else player.pause();
});
