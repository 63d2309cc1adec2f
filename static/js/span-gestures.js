// What the keys and the pointer do in a <span-editor>.
const EDGE_PIXELS = 8;
const DRAG_PIXELS = 4;
const VIEWING_KEYS = { " ": "toggle", ",": "frameBack", ".": "frameOn", j: "secondBack", l: "secondOn", p: "play" };
const EDITING_KEYS = { i: "markIn", o: "markOut", b: "beginHere", e: "endHere", s: "split", a: "accept", delete: "remove", backspace: "remove" };

/** Letters work while the focus is in the editor or the player, and nothing is being typed. */
export function onKey(editor, event) {
  const { target, shiftKey } = event;
  const key = event.key.toLowerCase();
  const isOnTimeline = editor.timeline.viewport.contains(target);
  if (event.defaultPrevented || event.altKey || target.matches("input:not([type=range]), select, textarea")) return;
  if (!editor.contains(target) && !editor.player.contains(target)) return;
  let action = VIEWING_KEYS[key] ?? (editor.editable && EDITING_KEYS[key]);
  if (event.ctrlKey || event.metaKey) action = key === "z" && !shiftKey && "undo";
  else if (key === " " && !isOnTimeline) return;
  if (action) editor.actions[action]();
  else if (!editor.editable || !isOnTimeline || event.ctrlKey || event.metaKey) return;
  else if (key === "escape") editor.letGo();
  else if (!target.matches(".block[aria-current]")) return;
  else if (key === "enter") editor.boxes.label.select(), editor.boxes.label.focus();
  else if (shiftKey && ["arrowleft", "arrowright"].includes(key)) editor.nudge(key === "arrowleft" ? -editor.clip.step : editor.clip.step);
  else return;
  event.preventDefault();
}

/** On a free part of a tier it draws a span. On a span it moves that, or its edge. */
export function drag(editor, down) {
  const { timeline } = editor;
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
      editor.showDraft(from, frameOf(event));
      editor.goTo(frameOf(event));
    }
  });
  on("pointercancel", () => {
    dragging.abort();
    editor.draw();
  });
  on("pointerup", (event) => {
    dragging.abort();
    if (hasMoved && !span) return editor.create(from, frameOf(event));
    if (hasMoved) editor.reshape(edgesAt(frameOf(event)));
    else {
      editor.choose(span, row.tier);
      editor.goTo(from);
    }
    editor.refocus();
  });
}
