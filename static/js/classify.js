// A file is sent as soon as it is chosen or dropped.
const form = document.getElementById("classify");
const input = form.elements.file;

function send() {
  form.querySelector("progress").hidden = false;
  form.requestSubmit();
}

input.onchange = send;
window.onpageshow = () => (form.querySelector("progress").hidden = true);
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  input.files = event.dataTransfer.files;
  if (input.files.length) send();
};
