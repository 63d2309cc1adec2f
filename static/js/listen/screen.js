// Shows the one section that an outcome names, and fills its slots. All the wording is in the template.
const translations = new Map(JSON.parse(document.getElementById("translations").textContent));
const translated = (text) => translations.get(text) ?? text;
const list = (names, type) => new Intl.ListFormat(document.documentElement.lang, { type }).format(names.map(translated));
const stateOf = ({ outcome, unknown }) => (unknown ? "other_music" : outcome);

export function show({ heard, dance, hint, or: partners = [], also_fits: others = [], ...rest }) {
  const outcome = stateOf(rest);
  const slots = { ...rest, dance: translated(dance), partners: "", hint: translated(hint) };
  for (const tempo of ["bars_per_minute", "beats_per_minute"]) slots[tempo] &&= Math.round(slots[tempo]);
  // Bars can be counted only where the metre is known.
  for (const fact of document.querySelectorAll("[data-metre]")) fact.hidden = fact.dataset.metre !== (rest.beats_per_bar ? "known" : "unknown");
  if (dance) Object.assign(slots, { also_fits: list(others, "conjunction"), candidates: list([dance, ...partners, ...others], "disjunction") });
  if (partners.length) slots.partners = list([dance, ...partners], "disjunction").slice(slots.dance.length);
  for (const part of document.querySelectorAll("[data-state]")) part.hidden = !part.matches(`[data-state~=${outcome}]`);
  for (const line of document.querySelectorAll("[data-heard]")) line.hidden = line.dataset.heard !== heard;
  for (const slot of document.querySelectorAll(`[data-state=${outcome}] [data-slot]`)) {
    const value = slots[slot.dataset.slot] ?? "";
    if (slot instanceof HTMLMeterElement) slot.value = value;
    else if (slot.textContent !== String(value)) slot.textContent = value; // or a screen reader would repeat it
  }
}

/** What became of a verdict. Without a name, the last notice is taken away. */
export function notify(name) {
  for (const line of document.querySelectorAll("[data-notice]")) line.hidden = !line.matches(`[data-notice~=${name}]`);
}

/** A line for the list of earlier songs, with its own buttons for a verdict. */
export function songRow({ event, answer }) {
  const row = document.getElementById("song").content.firstElementChild.cloneNode(true);
  const time = new Date(event.at).toLocaleTimeString(document.documentElement.lang, { timeStyle: "short" });
  row.querySelector("time").textContent = time;
  row.querySelector("b").textContent = list([answer.dance, ...(answer.or ?? [])], "disjunction");
  for (const part of row.querySelectorAll(`[data-for]:not([data-for~=${stateOf(answer)}])`)) part.remove();
  return row;
}

/** A class as a dancer would write it. */
export function className({ dances, classes }, label) {
  const names = new Set(dances.filter((_, dance) => classes[dance] === label).map(({ name }) => name));
  return list([...names], "disjunction");
}

/** A button for each class of the model, in the dialog that asks which dance it was. */
export function offerDances(model) {
  const buttons = model.labels.map((value, label) =>
    Object.assign(document.createElement("button"), { name: "label", value, textContent: className(model, label) }),
  );
  document.getElementById("dances").replaceChildren(...buttons);
}
