// Where the reader is: the step, and whether a question or a node's routes stand in for it.
import { byId } from "./dom.js";
import { Quiz, asQuestion } from "./guess.js";
import { Lines } from "./lines.js";
import { equationOf } from "./mathml.js";
import { routesOf } from "./routes.js";
import { Timeline } from "./timeline.js";
import { isWholeLineInView, say } from "./working.js";

const PACE = 1400; // milliseconds for a step

export class Player {
  constructor(graph, spotlight) {
    this.graph = graph;
    this.spotlight = spotlight;
    this.timeline = new Timeline(graph);
    this.quiz = new Quiz();
    this.pass = graph.recorded;
    this.position = 0;
    this.isAsking = false;
    this.chosen = null; // the node whose routes are shown
    this.timer = 0;
    byId("slider").max = this.timeline.last;
  }

  get step() {
    return this.timeline.steps[this.position];
  }

  /** The last step whose number may be shown. */
  get lastAnswered() {
    return this.isAsking ? this.position - 1 : this.position;
  }

  get known() {
    return this.timeline.known(this.pass, this.lastAnswered);
  }

  go(position, isAsking = false) {
    this.position = Math.max(0, Math.min(this.timeline.last, position));
    this.isAsking = isAsking && this.position === position;
    this.chosen = null;
    byId("slider").value = this.position;
    if (this.position === this.timeline.last) this.pause();
    this.quiz.prepare(this.isAsking);
    this.draw();
    remember(this.position);
  }

  /** With a question open, this gives its answer away. */
  next() {
    if (this.isAsking) this.go(this.position);
    else this.go(this.position + 1, this.quiz.isOn);
  }

  answer() {
    const verdict = this.quiz.judge(new Lines(this.graph, this.pass).at(this.step).result);
    if (verdict) this.go(this.position);
    this.quiz.announce(verdict ?? { isCorrect: false, words: "Type a number, such as −0.5 or 1/4." });
    this.draw();
  }

  toggleGuessing() {
    this.pause();
    this.quiz.toggle();
    if (!this.quiz.isOn) this.go(this.lastAnswered);
    else this.go(this.position === this.timeline.last ? 1 : this.position + 1, true);
  }

  choose(node) {
    if (this.quiz.isOn && !this.known.isComplete(node)) return; // its routes would answer for it
    this.pause();
    this.chosen = node;
    this.draw();
  }

  togglePlay() {
    if (this.timer) return this.pause();
    if (this.quiz.isOn) return this.next();
    byId("play").textContent = "Pause";
    this.timer = setInterval(() => this.next(), PACE);
    this.go(this.position === this.timeline.last ? 0 : this.position + 1);
  }

  pause() {
    clearInterval(this.timer);
    this.timer = 0;
    byId("play").textContent = "Play";
  }

  /** New numbers leave the view where it is, since the reader may be dragging one of them. */
  showPass(pass) {
    this.pass = pass;
    byId("verdict").textContent = "";
    this.paint();
  }

  draw() {
    this.paint();
    this.spotlight.follow();
  }

  paint() {
    const { known, spotlight } = this;
    const lines = new Lines(this.graph, this.pass);
    const { node, kind, edges } = this.chosen === null ? this.sayStep(lines) : this.sayRoutes(lines);
    spotlight.picture.paint(known);
    spotlight.light(node, kind, edges, known);
  }

  sayStep(lines) {
    const { step, timeline } = this;
    const heading = `${step.phase} pass: step ${this.position} of ${timeline.last}`;
    if (step.phase === "Start") say("Start", "Start", "Only the inputs and the parameters are known.");
    else {
      const { sides, notes } = lines.at(step);
      const show = (some) => {
        if (this.isAsking) say(step.phase, heading, asQuestion(some));
        else say(step.phase, heading, equationOf(some), notes);
      };
      show(sides);
      // Short of room, the chain rule in symbols goes: the side after it says the same and more.
      const hasChainRule = sides.length > 4;
      if (hasChainRule && !isWholeLineInView()) show(sides.filter((_, i) => i !== 1));
    }
    const kind = step.phase === "Forward" ? "value" : "gradient";
    return { node: step.node, kind, edges: timeline.edges(step) };
  }

  sayRoutes(lines) {
    const { line, notes, edges } = routesOf(lines, this.chosen);
    say("Routes", "Routes to the loss (Esc or a click beside returns to the step)", line, notes);
    return { node: this.chosen, kind: "gradient", edges };
  }
}

/** The address holds the step, so that a reload or a link comes back to it. */
export const rememberedStep = () => Number(/^#step-(\d+)$/.exec(location.hash)?.[1] ?? 0);

function remember(position) {
  try {
    history.replaceState(null, "", `#step-${position}`);
  } catch {
    // A notebook's frame has no address, and a browser may refuse many changes in a row.
  }
}
