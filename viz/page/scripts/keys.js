// The buttons, and the keys that do what they do.
import { all, byId } from "./dom.js";

const STEPPING = { Home: "first", ArrowLeft: "back", PageUp: "back", ArrowRight: "next", PageDown: "next", End: "last" };
const OTHERS = { " ": "play", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", Escape: "again" };
const DIRECTIONS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const PAN = 80; // pixels

/** `actions` are by the ids of their buttons. */
export function bindControls(actions, camera) {
  for (const button of all(document, "button[id]")) {
    button.addEventListener("click", (event) => {
      if (event.detail) button.blur(); // after a click, Space plays and does not click again
      actions[button.id]?.();
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || belongsToTarget(event)) return;
    const { key } = event;
    const action = STEPPING[key] ?? OTHERS[key];
    if (event.shiftKey && DIRECTIONS[key]) camera.pan(...DIRECTIONS[key].map((sign) => sign * PAN));
    else if (!action) return;
    else {
      if (STEPPING[key] && document.activeElement?.matches("#first, #back, #last")) byId("play").focus();
      actions[action]();
    }
    if (key !== "Escape") event.preventDefault(); // which also closes the help
  });
}

/** A field takes all keys but a clicker's, and a button or a tick box takes Space. */
function belongsToTarget({ key, target }) {
  if (target.matches("button, [type=checkbox]")) return key === " ";
  return target.matches("input:not([type=range])") && !key.startsWith("Page");
}
