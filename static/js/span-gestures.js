// What the keys, buttons, boxes and pointer do in a <span-editor>.
const EDGE_PIXELS = 8;
const DRAG_PIXELS = 4;
const VIEWING_KEYS = { " ": "toggle", ",": "frameBack", ".": "frameOn", j: "secondBack", l: "secondOn", p: "play" };
const EDITING_KEYS = { i: "markIn", o: "markOut", b: "beginHere", e: "endHere", s: "split", a: "accept", delete: "remove", backspace: "remove" };

const ACTIONS = {
  toggle: ({ player }) => (player.paused ? player.play() : player.pause()),
  frameBack: (editor) => editor.step(-editor.clip.step),
  frameOn: (editor) => editor.step(editor.clip.step),
  secondBack: (editor) => editor.step(-Math.round(editor.clip.rate)),
  secondOn: (editor) => editor.step(Math.round(editor.clip.rate)),
  play: (editor) => editor.playChosen(),
  markIn: ({ edits }) => edits.markIn(),
  markOut: ({ edits }) => edits.markOut(),
  add: ({ edits }) => edits.add(),
  beginHere: ({ edits, now }) => edits.reshape({ start: now }),
  endHere: ({ edits, now }) => edits.reshape({ stop: now }),
  split: ({ edits }) => edits.split(),
  remove: ({ edits }) => edits.remove(),
  accept: ({ edits }) => edits.accept(),
  nameAlike: ({ edits }) => edits.renameNamesakes(),
  undo: ({ edits }) => edits.undo(),
  addTier: (editor) => {
    const box = editor.querySelector("#tier-name");
    if (!textOf(box)) return box.focus();
    editor.edits.addTier(textOf(box));
    box.value = "";
  },
};

const textOf = (box) => box.value.trim().split(/\s+/).join(" ");

export function listen(editor) {
  const { timeline, view } = editor;
  timeline.addEventListener("choose", ({ detail: { span } }) => {
    editor.choose(span);
    if (span.proposed && span.confidence) view.say(`Proposed with ${Math.round(100 * span.confidence)}% confidence: ${view.described(span)}.`);
  });
  editor.addEventListener("click", ({ target }) => ACTIONS[target.dataset.action]?.(editor));
  document.addEventListener("keydown", (event) => editor.isConnected && onKey(editor, event));
  if (!editor.editable) return;
  timeline.querySelector(".rows").onpointerdown = (event) => event.button || drag(editor, event);
  for (const [name, box] of Object.entries(view.boxes)) {
    box.onchange = () => onTyped(editor, name, box);
    box.onkeydown = (event) => onKeyInBox(view, event);
  }
}

function onTyped({ chosen, edits, layout, view }, name, box) {
  const text = textOf(box);
  if (!chosen) return;
  if (name === "label") edits.rename(text);
  else if (text && name === "tier") edits.moveToTier(text);
  else if (text) edits.reshape({ [name]: layout.frameAt(box.valueAsNumber) });
  view.showChoice();
}

/** Enter keeps what was typed, and Escape drops it. */
function onKeyInBox(view, event) {
  if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
  if (event.key === "Escape") view.showChoice();
  event.preventDefault();
  event.stopPropagation();
  event.target.blur(); // which sends the change
  view.refocus();
}

/** Letters work while the focus is in the editor or the player, and nothing is being typed. */
function onKey(editor, event) {
  const { target, shiftKey } = event;
  const key = event.key.toLowerCase();
  const isOnTimeline = editor.timeline.viewport.contains(target);
  if (event.defaultPrevented || event.altKey || target.matches("input:not([type=range]), select, textarea")) return;
  if (!editor.contains(target) && !editor.player.contains(target)) return;
  let action = VIEWING_KEYS[key] ?? (editor.editable && EDITING_KEYS[key]);
  if (event.ctrlKey || event.metaKey) action = key === "z" && !shiftKey && "undo";
  else if (key === " " && !isOnTimeline) return;
  if (action) ACTIONS[action](editor);
  else if (!editor.editable || !isOnTimeline || event.ctrlKey || event.metaKey) return;
  else if (key === "escape") editor.letGo();
  else if (!target.matches(".block[aria-current]")) return;
  else if (key === "enter") editor.view.boxes.label.select(), editor.view.boxes.label.focus();
  else if (shiftKey && ["arrowleft", "arrowright"].includes(key)) editor.edits.nudge(key === "arrowleft" ? -editor.clip.step : editor.clip.step);
  else return;
  event.preventDefault();
}

/** On a free part of a tier it draws a span. On a span it moves that, or its edge. */
function drag(editor, down) {
  const { timeline, view, edits } = editor;
  if (!down.target.closest(".lane")) return;
  const [row, span] = [timeline.rowOf(down.target), timeline.blockOf(down.target)?.span];
  const { left, right, width } = down.target.getBoundingClientRect();
  const reach = Math.min(EDGE_PIXELS, width / 4);
  const edge = down.clientX < left + reach ? "start" : down.clientX > right - reach ? "stop" : undefined;
  const frameOf = (event) => editor.layout.frameAt(timeline.secondsAt(event));
  const from = frameOf(down);
  const edgesAt = (frame) => (edge ? { [edge]: frame, joined: true } : { start: span.start_frame + frame - from, stop: span.stop_frame + frame - from });
  document.activeElement.blur(); // a name that is being typed belongs to the span that was chosen
  const dragging = new AbortController();
  const on = (type, listener) => addEventListener(type, listener, { signal: dragging.signal });
  let hasMoved = false;
  on("pointermove", (event) => {
    if (!hasMoved && (Math.abs(event.clientX - down.clientX) < DRAG_PIXELS || (!span && row.proposed))) return;
    hasMoved = true;
    editor.player.pause();
    editor.choose(span, row.tier);
    if (span) {
      const { start, stop } = editor.layout.reshaped(span, edgesAt(frameOf(event)));
      timeline.position(timeline.querySelector(".block[aria-current]"), editor.layout.secondsAt(start), editor.layout.secondsAt(stop));
      editor.goTo(edge === "stop" ? stop : start);
    } else {
      view.showDraft(from, frameOf(event));
      editor.goTo(frameOf(event));
    }
  });
  on("pointercancel", () => {
    dragging.abort();
    view.draw();
  });
  on("pointerup", (event) => {
    dragging.abort();
    if (hasMoved && !span) return edits.create(from, frameOf(event));
    if (hasMoved) edits.reshape(edgesAt(frameOf(event)));
    else {
      editor.choose(span, row.tier);
      editor.goTo(from);
    }
    view.refocus();
  });
}
