// The small plot of the loss after each step of descent.
import { byId } from "./dom.js";
import { typeset } from "./numbers.js";

const [WIDTH, HEIGHT, INSET] = [300, 70, 4];

export function drawCurve(losses) {
  const figure = byId("curve");
  const steps = losses.length - 1;
  figure.hidden = steps < 1;
  if (figure.hidden) return;
  const low = losses.reduce((a, b) => Math.min(a, b), 0);
  const high = losses.reduce((a, b) => Math.max(a, b));
  const x = (step) => INSET + ((WIDTH - 2 * INSET) * step) / Math.max(steps, 10);
  const range = high - low || 1; // a flat curve has none
  const y = (loss) => INSET + ((HEIGHT - 2 * INSET) * (high - loss)) / range;
  const points = losses.map((loss, step) => `${x(step).toFixed(1)},${y(loss).toFixed(1)}`);
  figure.querySelector("polyline").setAttribute("points", points.join(" "));
  figure.querySelector("circle").setAttribute("transform", `translate(${points[steps]})`);
  const after = `after ${steps} ${steps === 1 ? "step" : "steps"}`;
  const caption = `Loss ${typeset(losses[0])} → ${typeset(losses[steps])} ${after}`;
  figure.querySelector("figcaption").textContent = caption;
}
