// The parts of the SVG, each with the nodes and edges of the graph that it stands for.
import { all, listed } from "./dom.js";
import { DIGITS, typeset } from "./numbers.js";

const BORDERS = 2;

/** A number's place in the picture. */
export class Cell {
  constructor(text) {
    this.text = text;
    this.node = Number(text.dataset.node);
    const before = text.previousElementSibling;
    // A weight and its gradient share one frame, and have half of it each.
    const isOwnFrame = before?.tagName === "rect" && !text.matches(".pill .value");
    this.frame = isOwnFrame ? before : null;
    this.frame?.classList.add("cell", text.matches(".gradient") ? "of-gradient" : "of-value");
    const width = Number((this.frame ?? text.parentNode.querySelector("rect")).getAttribute("width"));
    this.room = (this.frame ? width : width / 2) - BORDERS;
    this.size = Number(text.getAttribute("font-size"));
    this.drawn = text.textContent; // the cell was made to fit this
    this.words = undefined;
  }

  /** Show a number. Null hides it. */
  show(x) {
    const words = x === null ? null : this.wordsFor(x);
    if (words === this.words) return;
    this.words = words;
    this.text.textContent = words ?? "";
    this.squeezeIfNeeded(words ?? "");
    this.text.classList.toggle("unknown", words === null);
    this.frame?.classList.toggle("empty", words === null);
    for (const part of [this.text, this.frame]) part?.classList.toggle("zero", words === "0");
  }

  /** A number too long for its cell, such as −1.234e−12, is given fewer digits. */
  wordsFor(x) {
    let digits = DIGITS;
    while (digits > 1 && !this.fits(typeset(x, digits))) digits--;
    return typeset(x, digits);
  }

  fits(words) {
    return words === this.drawn || widthInEms(words) * this.size <= this.room;
  }

  /** Even one digit can be too long, as in −2e−12. */
  squeezeIfNeeded(words) {
    if (this.fits(words)) {
      this.text.removeAttribute("textLength");
    } else {
      this.text.setAttribute("textLength", this.room);
      this.text.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
  }
}

/** A number that has a frame to itself, such as a constant. The frame grows to hold all of it. */
export class GrowingCell extends Cell {
  fits() {
    return true;
  }

  show(x) {
    super.show(x);
    const needed = widthInEms(this.words ?? "") * this.size + this.size / 2;
    const hasGrown = (this.words ?? "").length > this.drawn.length;
    const width = Math.max(this.room + BORDERS, hasGrown ? needed : 0);
    this.frame.setAttribute("width", width);
    this.frame.setAttribute("x", Number(this.text.getAttribute("x")) - width / 2);
  }
}

/** A local derivative on its arrow. */
class Slope extends GrowingCell {
  wordsFor(x) {
    return x < 0 ? `×(${typeset(x)})` : `×${typeset(x)}`;
  }
}

/** In Arial, a point or a bracket is half as wide as a digit. */
const widthInEms = (words) => 0.56 * words.length - 0.27 * (words.match(/[.()]/g)?.length ?? 0);

/** Every box, arrow and label of an arrow. */
export function shapesOf(svg) {
  return all(svg, ":is([data-nodes], [data-edges]):not(.aim)").map((element) => {
    const slope = element.querySelector(".slope");
    const edges = listed(element.dataset.edges).map((key) => {
      const [user, position] = key.split(":").map(Number);
      return { user, position };
    });
    return {
      element,
      edges,
      nodes: listed(element.dataset.nodes).map(Number),
      line: element.matches(".edge") ? element.querySelector("path") : null,
      slope: slope && new Slope(slope),
    };
  });
}

/** The number in the box of a constant, which is the box nearest to where its arrow starts. */
export function constantAt(svg, line) {
  const start = line.getPointAtLength(0);
  const distance = (frame) => {
    const { x, y, width, height } = frame.getBBox();
    return Math.hypot(x + width - start.x, y + height / 2 - start.y);
  };
  const frames = all(svg, ".constant > rect");
  const [nearest] = frames.sort((a, b) => distance(a) - distance(b));
  return nearest?.nextElementSibling;
}

/** A caption such as hinge(s, 1) would go stale when the target changes: make it hinge(s, y). */
export function nameTargetInCaption(box) {
  const heading = box.querySelector("text");
  if (!/,\s[−\d.e]+\)$/.test(heading.textContent)) return;
  const span = all(heading, "tspan:not(:has(*))").reverse().find((part) => /\d/.test(part.textContent));
  span.textContent = span.textContent.replace(/−?[\d.]+(e−?\d+)?(?=\)?$)/, "y");
}
