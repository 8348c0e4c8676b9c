// The panel under the picture, where the step's formula stands.
import { byId } from "./dom.js";

/** `line` and `notes` are markup. */
export function say(phase, heading, line, notes = []) {
  document.body.className = phase;
  byId("phase").textContent = heading;
  byId("line").innerHTML = line;
  byId("note").innerHTML = notes.map((note) => `<p>${note}</p>`).join("");
  scrollToResult();
}

export const isWholeLineInView = () => byId("working").scrollTop === 0;

/** From the top, and only as far down as the end of the line needs. */
function scrollToResult() {
  const panel = byId("working");
  panel.scrollTo(0, 0);
  const end = byId("question").hidden ? byId("line") : byId("question");
  const hidden = end.getBoundingClientRect().bottom - panel.getBoundingClientRect().bottom;
  if (hidden > 0) panel.scrollTo(0, Math.ceil(hidden));
}
