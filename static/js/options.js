// Hides the options that do not apply to the chosen recipe.
const form = document.getElementById("options");
const onlyWith = JSON.parse(document.getElementById("only-with").textContent);

function showWhatApplies() {
  for (const [name, [other, wanted]] of Object.entries(onlyWith)) {
    form.querySelector(`[data-field="${name}"]`).hidden = form.elements[other].value !== wanted;
  }
}

form.addEventListener("change", showWhatApplies);
showWhatApplies();
