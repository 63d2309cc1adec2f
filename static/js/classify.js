// Files are sent as soon as they are chosen or dropped: one by the form, and several as a library.
import { say } from "./messages.js";
import { acceptFiles, send } from "./sending.js";
import { goTo } from "./typing.js";

const form = document.getElementById("classify");
const input = form.elements.file;
const bar = form.querySelector("progress");
const status = form.querySelector("[data-status]");

function reset() {
  bar.hidden = true;
  bar.removeAttribute("value");
  status.replaceChildren();
}

function sendOne({ file }) {
  const chosen = new DataTransfer();
  chosen.items.add(file);
  input.files = chosen.files;
  form.requestSubmit();
}

async function sendLibrary(files) {
  const choices = [...new FormData(form)].filter(([name, value]) => value && ["model", "dances"].includes(name));
  form.ariaBusy = "true";
  try {
    const id = await send(form, "libraries", [...choices, ["own_model", "true"]], files);
    form.dataset.sent = "";
    goTo(`/libraries/${id}/`);
  } catch (error) {
    form.ariaBusy = null;
    reset();
    say("error", error.message);
  }
}

acceptFiles(form, async (found) => {
  if (form.ariaBusy) return say("error", "The files before these are still being sent. Add these when they have arrived.");
  const files = await found;
  bar.hidden = false;
  if (files.length === 1 && !files[0].path.includes("/")) sendOne(files[0]);
  else await sendLibrary(files);
});
for (const event of ["refused", "pageshow"]) {
  addEventListener(event, () => {
    reset();
    input.value = ""; // so that choosing the same file again is a change
  });
}
