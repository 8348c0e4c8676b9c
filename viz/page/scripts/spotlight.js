// Keeps the active node in view at a readable size. A node with no numbers of its own in the
// picture, such as z in a wide layer, gets a tag that shows them.
import { Camera } from "./camera.js";
import { byId } from "./dom.js";
import { typeset } from "./numbers.js";

const LEAST_PIXELS = 14.1; // of a number; a little over, since browsers round
const MOST_NEIGHBOURS = 8;
const TAG_ROOM = 50; // below what a tag belongs to
const ARROW_END = 60; // the length of an arrow that is kept in view

export class Spotlight {
  constructor(picture) {
    this.picture = picture;
    this.tag = byId("tag");
    /** @type {any} */
    this.lit = null;
    this.anchor = null; // the box under which the tag hangs
    this.camera = new Camera(picture.svg, () => this.placeTag());
  }

  /** Pick out a node, or none. `kind` is "value" or "gradient". */
  light(node, kind, edges, known) {
    this.lit = { node, edges, arrows: this.picture.light(node, kind, edges) };
    this.tag.hidden = node === null || Boolean(this.picture.cellOf(node, kind));
    if (!this.tag.hidden) this.fillTag(node, known);
  }

  /** Bring what is lit into view; with no node, the whole picture. */
  follow() {
    const { picture, camera } = this;
    const { node, edges, arrows } = this.lit;
    if (node === null) return camera.fit();
    const home = this.boxOf(picture.homeOf(node));
    this.anchor = this.tag.hidden ? null : home;
    const box = this.anchor ? { ...home, bottom: home.bottom + TAG_ROOM } : home;
    const otherEnd = (edge) => (edge.user === node ? picture.source(edge) : edge.user);
    const ends = edges.slice(0, MOST_NEIGHBOURS).map(otherEnd);
    const homes = ends.filter((end) => !picture.graph.isConstant(end)).map((end) => picture.homeOf(end));
    const labels = arrows.filter((arrow) => !arrow.line).slice(0, MOST_NEIGHBOURS);
    const neighbours = [...homes, ...labels].map((shape) => this.boxOf(shape));
    camera.follow(box, neighbours, this.readableScale);
  }

  /** The scale at which the smallest number in the picture can be read. */
  get readableScale() {
    const { values, shapes } = this.picture;
    const cells = [...values, ...shapes.map((shape) => shape.slope).filter(Boolean)];
    return LEAST_PIXELS / cells.reduce((least, cell) => Math.min(least, cell.size), Infinity);
  }

  /** Of an arrow, only the end that points at its neuron: the whole may be longer than the screen. */
  boxOf({ element, line }) {
    const box = this.camera.boxOf(line ?? element);
    if (!line) return box;
    const own = line.getBBox();
    const nearEnd = line.getPointAtLength(Math.max(0, line.getTotalLength() - ARROW_END));
    const x = box.left + nearEnd.x - own.x;
    const y = box.top + nearEnd.y - own.y;
    return { left: x - ARROW_END, right: x + ARROW_END, top: y - 5, bottom: y + 5 };
  }

  fillTag(node, known) {
    const cell = (kind, x) => `<b class="${kind}">${x === null ? "&nbsp;" : typeset(x)}</b>`;
    const name = `<math>${this.picture.graph.name(node).markup}</math>`;
    this.tag.innerHTML = name + cell("forward", known.value(node)) + cell("backward", known.gradient(node));
  }

  placeTag() {
    if (!this.anchor) return;
    const { left, top, scale, screen } = this.camera;
    const middle = ((this.anchor.left + this.anchor.right) / 2 - left) * scale;
    const x = Math.min(middle - this.tag.offsetWidth / 2, screen.width - this.tag.offsetWidth);
    const y = Math.min((this.anchor.bottom - top) * scale + 3, screen.height - this.tag.offsetHeight);
    Object.assign(this.tag.style, { left: `${Math.max(0, x)}px`, top: `${Math.max(0, y)}px` });
  }
}
