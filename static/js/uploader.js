// Sends dropped or chosen files to a dataset, and starts their import.
import { acceptFiles, formData, post, requireSome, send } from "./sending.js";
import { goTo } from "./typing.js";

const form = document.querySelector("[data-uploader]");
const bar = form.querySelector("progress");
const status = form.querySelector("[data-status]");

async function upload(files) {
  requireSome(files);
  if (!form.dataset.dataset) {
    const name = form.elements.name.value.trim() || files[0].path.replace(/\.[a-z0-9]+$/i, "").split("/")[0];
    form.dataset.dataset = (await post("datasets/", formData([["name", name]]))).id;
  }
  const options = [...new FormData(form)].filter(([, value]) => value);
  await send(form, "uploads", [...options, ["dataset", form.dataset.dataset]], files);
}

async function take(files) {
  if (!bar.hidden) return;
  bar.hidden = false;
  form.ariaBusy = "true";
  status.className = "";
  try {
    await upload(await files);
    form.dataset.sent = "";
    goTo(`/datasets/${form.dataset.dataset}/`);
  } catch (error) {
    bar.hidden = true;
    form.ariaBusy = null;
    status.className = "failed";
    status.textContent = error.message;
  }
}

form.onsubmit = (event) => event.preventDefault();
acceptFiles(form, take);
