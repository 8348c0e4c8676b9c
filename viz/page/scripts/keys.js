// The buttons, and the keys that do what they do.
import { all, byId } from "./dom.js";

const STEPPING = { Home: "first", ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next", End: "last" };
const OTHERS = { " ": "play", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", Escape: "again" };
const PAN = 80; // pixels
const PANNING = {
  ArrowLeft: { x: PAN, y: 0 },
  ArrowRight: { x: -PAN, y: 0 },
  ArrowUp: { x: 0, y: PAN },
  ArrowDown: { x: 0, y: -PAN },
};

/** `actions` are by the ids of their buttons. */
export function bindControls(actions, camera) {
  for (const button of all(document, "button[id]")) {
    button.addEventListener("click", (event) => {
      const isByPointer = event.detail > 0;
      if (isByPointer) button.blur(); // after a click, Space plays and does not click again
      actions[button.id]?.();
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || belongsToTarget(event)) return;
    const { key } = event;
    const action = STEPPING[key] ?? OTHERS[key];
    const pan = event.shiftKey && PANNING[key];
    if (!action && !pan) return;
    if (pan) {
      camera.pan(pan.x, pan.y);
    } else {
      // Space would press the button that has the focus, and undo the steps taken with the keys.
      if (STEPPING[key] && document.activeElement?.matches("#first, #back, #last")) byId("play").focus();
      actions[action]();
    }
    if (key !== "Escape") event.preventDefault(); // Escape must still close the help
  });
}

/** A field takes all keys but a clicker's, and a button or a tick box takes Space. */
function belongsToTarget({ key, target }) {
  if (target.matches("button, [type=checkbox]")) return key === " ";
  return target.matches("input:not([type=range])") && !key.startsWith("Page");
}
