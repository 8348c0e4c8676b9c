// Changing the given numbers, by hand or by gradient descent. A refusal keeps the last good pass.
import { drawCurve } from "./curve.js";
import { descend, ruleInNumbers, ruleInSymbols } from "./descent.js";
import { byId } from "./dom.js";
import { Fields, dragged } from "./fields.js";
import { Lines } from "./lines.js";
import { parsed } from "./numbers.js";
import { Refusal } from "./operation.js";

const PACE = 120; // milliseconds between steps of descent

export class Live {
  constructor(graph, player) {
    this.graph = graph;
    this.player = player;
    this.learners = new Set(graph.data.parameters);
    this.typed = new Map(); // the text of each field that the reader has changed
    // The fields whose text is not yet in the pass. Each edit tries them again, since two targets
    // that must sum to 1 can only be right together.
    this.refused = new Set();
    this.losses = [];
    /** @type {{before: Lines, rate: number, moved: Set<number>} | null} */
    this.lastStep = null;
    this.timer = 0;
    this.fields = new Fields(graph, this);
    byId("rule").innerHTML = ruleInSymbols(new Lines(graph, graph.recorded));
  }

  value(slot) {
    return this.player.pass.values[slot];
  }

  updateOf(slot) {
    if (!this.lastStep?.moved.has(slot)) return "";
    return ruleInNumbers(this.lastStep.before, slot, this.lastStep.rate, this.value(slot));
  }

  drag(slot, start, pixels) {
    const x = dragged(start, pixels);
    if (x !== this.value(slot) || this.refused.has(slot)) this.type(slot, String(x));
  }

  type(slot, text) {
    this.typed.set(slot, text);
    this.refused.add(slot);
    this.attempt(() => {
      const numbers = [...this.player.pass.values];
      for (const changed of this.refused) {
        numbers[changed] = parsed(this.typed.get(changed));
        if (!Number.isFinite(numbers[changed])) {
          throw new Refusal(`${this.graph.name(changed).text} needs a number.`);
        }
      }
      const pass = this.graph.pass(numbers);
      this.forgetDescent(); // it started from other numbers
      return pass;
    });
  }

  takeStep() {
    this.attempt(() => {
      const { graph, player } = this;
      const rate = parsed(byId("rate").value);
      if (!(rate >= 0 && rate < Infinity)) throw new Refusal("The rate η must be a number, 0 or more.");
      if (!this.learners.size) throw new Refusal("Nothing learns: tick a number for descent to move.");
      const pass = descend(graph, player.pass, this.learners, rate);
      if (!this.losses.length) this.losses.push(this.value(graph.root));
      this.losses.push(pass.values[graph.root]);
      this.lastStep = { before: new Lines(graph, player.pass), rate, moved: new Set(this.learners) };
      this.typed.clear();
      return pass;
    });
  }

  toggleRun() {
    if (this.timer) return this.stop();
    byId("run").textContent = "Stop";
    this.timer = setInterval(() => this.takeStep(), PACE);
    this.takeStep();
  }

  stop() {
    clearInterval(this.timer);
    this.timer = 0;
    byId("run").textContent = "Run";
  }

  reset() {
    this.stop();
    this.typed.clear();
    this.forgetDescent();
    this.learners = new Set(this.graph.data.parameters);
    this.attempt(() => this.graph.recorded);
  }

  forgetDescent() {
    this.losses = [];
    this.lastStep = null;
  }

  /** Show the pass that `change` gives, or else why there is none. */
  attempt(change) {
    try {
      this.player.showPass(change());
      this.refused.clear();
      byId("refusal").textContent = "";
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.stop();
      byId("refusal").textContent = error.message;
      showPanel(true);
    }
    drawCurve(this.losses);
    this.fields.refresh();
  }
}

export function showPanel(isOpen) {
  byId("panel").hidden = !isOpen;
  byId("change").setAttribute("aria-expanded", isOpen);
}
