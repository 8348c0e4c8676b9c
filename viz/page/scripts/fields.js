// A field for each given number: its name, which can be dragged, and whether descent moves it.
import { byId, made } from "./dom.js";
import { asShown, written } from "./numbers.js";

const MOST_FIELDS = 60; // listed at once; the others are found by name or in the picture
const PIXELS_A_TICK = 6;

/** Where a number gets to when it is dragged: by tenths, or by more if it is large. */
export function dragged(start, pixels) {
  const tick = 10 ** Math.max(-1, Math.floor(Math.log10(Math.abs(start))) - 1);
  const ticks = Math.round(pixels / PIXELS_A_TICK);
  return ticks ? asShown((Math.round(start / tick) + ticks) * tick, 12) : start;
}

export class Fields {
  /** The fields show what `live` holds, and report to it. */
  constructor(graph, live) {
    this.graph = graph;
    this.live = live;
    this.rows = new Map();
    const data = graph.givens.filter((slot) => !live.learners.has(slot));
    if (data.length <= MOST_FIELDS) sortByName(graph, data);
    this.slots = [...data, ...live.learners];
    byId("find").hidden = this.slots.length <= MOST_FIELDS;
    byId("find").placeholder = `Find among ${this.slots.length.toLocaleString("en")} numbers`;
    byId("find").oninput = () => this.list(this.matching(byId("find").value));
    this.list(this.slots);
  }

  /** Typing w12 finds w₁₂. */
  matching(text) {
    const plain = (name) => name.normalize("NFKC").replace(/[\s_^{}]/g, "");
    return this.slots.filter((slot) => plain(this.graph.name(slot).text).includes(plain(text)));
  }

  list(slots) {
    this.rows = new Map(slots.slice(0, MOST_FIELDS).map((slot) => [slot, this.row(slot)]));
    byId("fields").replaceChildren(...[...this.rows.values()].map((row) => row.element));
  }

  reveal(slot) {
    if (!this.rows.has(slot)) this.list([slot, ...this.rows.keys()]);
    this.rows.get(slot)?.element.scrollIntoView({ block: "nearest" });
  }

  refresh() {
    for (const row of this.rows.values()) row.refresh();
  }

  row(slot) {
    const { live } = this;
    const { markup, text } = this.graph.name(slot);
    const name = made("label", { className: "name", htmlFor: `given-${slot}`, innerHTML: `<math>${markup}</math>` });
    const input = made("input", { id: name.htmlFor, type: "number", step: "any" });
    const learns = made("input", { type: "checkbox" });
    const update = made("p", { className: "update" });
    const option = made("label", { className: "learns", hidden: this.graph.isConstant(slot) }, learns, "learns");
    input.setAttribute("aria-label", text);
    learns.setAttribute("aria-label", `Learn ${text}`);
    input.oninput = () => live.type(slot, input.value);
    input.onkeydown = (event) => nudgeByKey(event, (pixels) => live.drag(slot, live.value(slot), pixels));
    learns.onchange = () => (learns.checked ? live.learners.add(slot) : live.learners.delete(slot));
    name.onpointerdown = (down) => {
      const start = live.value(slot);
      name.setPointerCapture(down.pointerId);
      name.onpointermove = (move) => live.drag(slot, start, move.clientX - down.clientX);
      name.onlostpointercapture = () => (name.onpointermove = null);
    };
    const refresh = () => {
      const wanted = live.typed.get(slot) ?? written(live.value(slot), 8);
      if (input.value !== wanted) input.value = wanted; // or the caret would jump
      input.setAttribute("aria-invalid", live.refused.has(slot));
      learns.checked = live.learners.has(slot);
      update.innerHTML = live.updateOf(slot);
    };
    refresh();
    return { element: made("div", { className: "field" }, name, input, option, update), refresh };
  }
}

/** x₂ comes before x₁₀, and the constant targets come last. */
function sortByName(graph, slots) {
  const key = (slot) => (graph.isConstant(slot) ? "z" : "") + graph.name(slot).text.normalize("NFKC");
  slots.sort((a, b) => key(a).localeCompare(key(b), "en", { numeric: true }));
}

/** ↑ and ↓ move a number as one tick of a drag does. */
function nudgeByKey(event, drag) {
  const direction = { ArrowUp: 1, ArrowDown: -1 }[event.key];
  if (!direction) return;
  event.preventDefault();
  drag(direction * PIXELS_A_TICK);
}
