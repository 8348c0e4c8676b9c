// Paints what is known so far onto the SVG.
import { all, listed } from "./dom.js";
import { edgeKey } from "./graph.js";
import { Cell, GrowingCell, constantAt, nameTargetInCaption, shapesOf } from "./shapes.js";

export class Picture {
  constructor(svg, graph) {
    this.svg = svg;
    this.graph = graph;
    this.shapes = shapesOf(svg);
    const cells = (kind) => all(svg, `.${kind}[data-node]:not(.derived *)`).map((text) => new Cell(text));
    this.values = [...cells("value"), ...this.targetCells()];
    this.gradients = cells("gradient");
    this.crossEntropy = graph.operations.find((node) => graph.isCrossEntropy(node));
    this.probabilities = all(svg, ".derived[data-logits]").map((row) => {
      const logits = listed(row.dataset.logits).map(Number);
      const place = logits.indexOf(Number(row.dataset.softmaxOf));
      return { cell: new Cell(row.querySelector("rect + text")), logits, place };
    });
    this.units = all(svg, "[data-output]");
    this.weights = this.shapes.filter((shape) => shape.line && shape.nodes.length);
    for (const { element, edges, nodes } of this.shapes) {
      element.classList.toggle("fixed", !nodes.length && graph.isConstant(this.source(edges[0])));
    }
  }

  source({ user, position }) {
    return this.graph.inputs(user)[position];
  }

  /** Targets that are constants: rows of the loss's box in the neuron view, or else boxes. */
  targetCells() {
    const rows = all(this.svg, ".given");
    return this.graph.data.targets.flatMap((slot, i) => {
      const [use] = this.graph.uses[slot];
      const arrow = this.shapes.find(({ line, edges }) => line && this.source(edges[0]) === slot);
      const text = arrow ? constantAt(this.svg, arrow.line) : rows[i];
      const box = this.shapes.find(({ nodes }) => nodes.includes(use.user));
      if (box) nameTargetInCaption(box.element);
      if (!text) return [];
      text.dataset.node = slot;
      return [arrow ? new GrowingCell(text) : new Cell(text)];
    });
  }

  paint(known) {
    const { graph } = this;
    const { pass } = known;
    for (const cell of this.values) cell.show(known.value(cell.node));
    for (const cell of this.gradients) cell.show(known.gradient(cell.node));
    for (const { cell, logits, place } of this.probabilities) {
      const p = graph.probability(pass, this.crossEntropy, place);
      cell.show(logits.every(known.hasValue) ? p : null);
    }
    for (const shape of this.shapes) if (shape.edges.length) this.paintArrow(shape, known);
    for (const unit of this.units) {
      const h = Number(unit.dataset.output);
      const isFlat = graph.inputs(h).every((x, i) => graph.isConstant(x) || pass.slopes[h][i] === 0);
      unit.classList.toggle("inactive", known.hasValue(h) && isFlat);
    }
    if (pass !== this.painted) this.paintWeights(pass);
    this.painted = pass;
  }

  paintArrow(shape, known) {
    shape.element.classList.toggle("dead", this.isKnownDead(shape, known));
    if (!shape.slope) return;
    const [{ user, position }] = shape.edges;
    const slope = known.pass.slopes[user][position];
    shape.slope.show(known.hasValue(user) ? slope : null);
  }

  isKnownDead({ edges }, known) {
    const carrying = edges.filter((edge) => !this.graph.isConstant(this.source(edge)));
    return carrying.length > 0 && carrying.every((edge) => known.isWalked(edge) && known.pass.share(edge) === 0);
  }

  /** Thicker is larger, within a layer. A layer's neurons share their first input. */
  paintWeights({ values }) {
    const layerOf = ({ edges: [{ user }] }) => {
      const inputs = this.graph.inputs(user);
      return inputs[Math.floor(inputs.length / 2)]; // the weights come first
    };
    const sizeOf = ({ nodes: [w] }) => (Number.isFinite(values[w]) ? Math.abs(values[w]) : 0);
    const largest = new Map();
    for (const weight of this.weights) {
      largest.set(layerOf(weight), Math.max(largest.get(layerOf(weight)) ?? 0, sizeOf(weight)));
    }
    for (const weight of this.weights) {
      const thickness = 0.5 + (2 * sizeOf(weight)) / (largest.get(layerOf(weight)) || 1);
      weight.line.setAttribute("stroke-width", thickness.toFixed(1));
    }
  }

  /** Pick out a node, its value or gradient, and some edges. It returns the arrows' shapes. */
  light(node, kind, edges) {
    const keys = new Set(edges.map(edgeKey));
    for (const old of all(this.svg, ".lit, .active")) old.classList.remove("lit", "active");
    const arrows = this.shapes.filter((shape) => shape.edges.some((edge) => keys.has(edgeKey(edge))));
    const own = this.shapes.filter((shape) => shape.nodes.includes(node));
    for (const { element } of [...arrows, ...own]) element.classList.add("lit");
    this.cellOf(node, kind)?.frame?.classList.add("active");
    return arrows;
  }

  cellOf(node, kind) {
    return (kind === "value" ? this.values : this.gradients).find((cell) => cell.node === node);
  }

  /** The shape that stands for a node or, if none does, for the first that it leads to. */
  homeOf(node) {
    for (let at = node; at !== undefined; at = this.graph.uses[at].at(-1)?.user) {
      const own = this.shapes.filter((shape) => shape.nodes.includes(at));
      if (own.length) return own.find((shape) => !shape.line) ?? own[0];
    }
    return this.shapes[this.shapes.length - 1];
  }
}
