// Which part of the picture is on screen. A box here has the left, top, right and bottom of a
// DOMRect, in the picture's own units.

const MARGIN = 10; // pixels
const [SMALLEST_SCALE, LARGEST_SCALE] = [1e-4, 8];
const LARGEST_FIT = 2.2; // so that a graph of three nodes does not fill a wall

const clamped = (x, least, most) => Math.max(least, Math.min(most, x));

/** The smallest box that holds them all. */
function union(boxes) {
  const least = (side) => Math.min(...boxes.map((box) => box[side]));
  const most = (side) => Math.max(...boxes.map((box) => box[side]));
  return { left: least("left"), top: least("top"), right: most("right"), bottom: most("bottom") };
}

export class Camera {
  constructor(svg, onMove) {
    this.svg = svg;
    this.onMove = onMove;
    const { x, y, width, height } = svg.getBBox();
    this.whole = { left: x, top: y, right: x + width, bottom: y + height };
    // A new viewBox would have the browser lay all the text out again, where a transform does not.
    Object.assign(svg.style, { width: `${x + width}px`, height: `${y + height}px` });
    svg.removeAttribute("viewBox");
    this.left = this.top = 0;
    this.scale = 1;
    this.chosenScale = 0; // the reader's, once they have zoomed
    this.apply();
  }

  get screen() {
    return this.svg.parentNode.getBoundingClientRect();
  }

  get middle() {
    const { x, y, width, height } = this.screen;
    return { x: x + width / 2, y: y + height / 2 };
  }

  apply() {
    this.svg.style.transform = `scale(${this.scale}) translate(${-this.left}px, ${-this.top}px)`;
    this.onMove();
  }

  boxOf(element) {
    const { screen, scale } = this;
    const own = element.getBoundingClientRect();
    const left = this.left + (own.x - screen.x) / scale;
    const top = this.top + (own.y - screen.y) / scale;
    return { left, top, right: left + own.width / scale, bottom: top + own.height / scale };
  }

  /** The largest scale at which all of a box is on screen. */
  scaleFor(box) {
    const { width, height } = this.screen;
    const across = (width - 2 * MARGIN) / (box.right - box.left);
    const down = (height - 2 * MARGIN) / (box.bottom - box.top);
    return Math.max(SMALLEST_SCALE, Math.min(across, down));
  }

  get fittingScale() {
    return Math.min(LARGEST_FIT, this.scaleFor(this.whole));
  }

  fit() {
    this.chosenScale = 0;
    this.follow(this.whole, [], 0);
  }

  /** Show a box at `leastScale` or more, and as many of its neighbours as fit, with little movement. */
  follow(box, neighbours, leastScale) {
    const preferred = Math.min(Math.max(this.chosenScale, this.fittingScale), this.scaleFor(box));
    const scale = Math.max(leastScale, preferred);
    let wanted = box;
    for (const neighbour of neighbours) {
      const wider = union([wanted, neighbour]);
      if (this.scaleFor(wider) >= scale) wanted = wider;
    }
    const { width, height } = this.screen;
    const isSteady = scale === this.scale;
    // Where the view starts along one axis. `low` and `high` name the two sides on that axis.
    const start = (low, high, pixels) => {
      const room = pixels / scale;
      const margin = MARGIN / scale;
      const first = this.whole[low] - margin;
      const last = this.whole[high] + margin - room;
      if (last <= first) return (first + last) / 2; // the whole picture fits, so centre it
      const isInView = wanted[low] - margin >= this[low] && wanted[high] + margin <= this[low] + room;
      if (isSteady && isInView) return this[low];
      const centred = (wanted[low] + wanted[high] - room) / 2;
      return clamped(centred, first, last);
    };
    this.left = start("left", "right", width);
    this.top = start("top", "bottom", height);
    this.scale = scale;
    this.apply();
  }

  /** By so many pixels. */
  pan(dx, dy) {
    this.left -= dx / this.scale;
    this.top -= dy / this.scale;
    this.apply();
  }

  /** About a point of the window, which stays where it is. */
  zoom(factor, at = this.middle) {
    const scale = clamped(this.scale * factor, this.fittingScale / 2, LARGEST_SCALE);
    const shrinkage = 1 / this.scale - 1 / scale;
    this.left += (at.x - this.screen.x) * shrinkage;
    this.top += (at.y - this.screen.y) * shrinkage;
    this.scale = this.chosenScale = scale;
    this.apply();
  }
}
