// Takes dropped or chosen files and folders, and sends them to the API in batches.
const BATCH_FILES = 50; // Django takes at most 100 in one request
const BATCH_BYTES = 32 * 2 ** 20;
const TRIES = 4;

class Refusal extends Error {}

export function post(path, body, onProgress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest(); // fetch cannot report upload progress
    request.open("POST", `/api/v1/${path}`);
    request.setRequestHeader("X-CSRFToken", document.cookie.match(/\bcsrftoken=(\w+)/)?.[1] ?? document.querySelector("[name=csrfmiddlewaretoken]").value);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The connection was lost. Add the files again to carry on."));
    request.onload = () => {
      if (request.status < 300) return resolve(request.response);
      const reason = Object.values(request.response ?? {}).flat()[0];
      reject(new Refusal(typeof reason === "string" ? reason : `The server refused the files (${request.status}).`));
    };
    request.send(body);
  });
}

async function insistently(send) {
  for (let attempt = 1; ; attempt++) {
    try {
      return await send();
    } catch (error) {
      if (error instanceof Refusal || attempt === TRIES) throw error;
      await new Promise((resolve) => setTimeout(resolve, 1000 * 2 ** attempt));
    }
  }
}

export function formData(pairs) {
  const data = new FormData();
  for (const [name, value] of pairs) data.append(name, value);
  return data;
}

function* batches(files) {
  let batch = [];
  for (const item of files) {
    batch.push(item);
    if (batch.length === BATCH_FILES || size(batch) > BATCH_BYTES) {
      yield batch;
      batch = [];
    }
  }
  if (batch.length) yield batch;
}

const size = (files) => files.reduce((sum, { file }) => sum + file.size, 0);

export function requireSome(files) {
  if (!files.length) throw new Refusal("There are no files in that folder.");
}

/** Makes a draft in `collection`, fills it and starts it, showing progress in the form. Returns its id. */
export async function send(form, collection, options, files) {
  requireSome(files);
  const [bar, status] = [form.querySelector("progress"), form.querySelector("[data-status]")];
  window.onbeforeunload = (event) => event.preventDefault();
  try {
    const { id } = await post(`${collection}/`, formData([...options, ["draft", "true"]]));
    bar.max = size(files) || 1;
    let sent = 0;
    for (const batch of batches(files)) {
      const body = formData(batch.flatMap(({ file, path }) => [["file", file], ["path", path]]));
      const show = (share) => {
        bar.value = sent + share * size(batch);
        status.textContent = `Uploading: ${(bar.value / 1e6).toFixed(1)} of ${(bar.max / 1e6).toFixed(1)} MB`;
      };
      await insistently(() => post(`${collection}/${id}/files/`, body, show));
      sent += size(batch);
    }
    await insistently(() => post(`${collection}/${id}/start/`));
    return id;
  } finally {
    window.onbeforeunload = null;
  }
}

async function walk(entry) {
  if (entry.isFile) {
    return [{ file: await new Promise((resolve, reject) => entry.file(resolve, reject)), path: entry.fullPath.slice(1) }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    const children = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!children.length) return found; // a folder is read a hundred entries at a time
    for (const child of children) found.push(...(await walk(child)));
  }
}

const listed = (files) => [...files].map((file) => ({ file, path: file.webkitRelativePath || file.name }));

/** Calls `take` with each choice or drop: a list of files with their paths, or the promise of one. */
export function acceptFiles(form, take) {
  const zone = form.querySelector("[data-dropzone]");
  for (const input of zone.querySelectorAll("input")) {
    input.onchange = () => {
      take(listed(input.files));
      input.value = "";
    };
  }
  // The whole page takes drops, since a near miss would otherwise open the file in the browser.
  document.ondragover = (event) => {
    event.preventDefault();
    zone.classList.add("ready");
  };
  document.ondragleave = () => zone.classList.remove("ready");
  document.ondrop = (event) => {
    event.preventDefault();
    zone.classList.remove("ready");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
    if (entries.length) take(Promise.all(entries.map(walk)).then((lists) => lists.flat()));
    else if (event.dataTransfer.files.length) take(listed(event.dataTransfer.files));
  };
}
