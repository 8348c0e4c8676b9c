"use strict";
// Reveals what content.py worked out. No value or gradient is computed here.
const byId = (id) => document.getElementById(id);
const { steps, links, nodes, pieces } = JSON.parse(byId("data").textContent);
const svg = document.querySelector("#stage svg");
const all = (selector) => [...svg.querySelectorAll(selector)];
const listed = (words) => (words ? words.split(" ") : []);
const markup = (places) => places.map((place) => pieces[place]).join(""); // escaped by content.py
const shapes = all("[data-nodes], [data-edges]").map((element) => ({
  element,
  nodes: listed(element.dataset.nodes).map(Number),
  edges: listed(element.dataset.edges),
}));
const [values, gradients] = [all(".value"), all(".gradient")];

// When each value is computed, and when each edge is first walked forward and backward.
const computedAt = new Map();
const walkedAt = { Forward: new Map(), Backward: new Map() };
steps.forEach((step, i) => {
  step.line ||= steps[i - 1].line;
  if (step.phase === "Forward") computedAt.set(step.node, i);
  for (const edge of step.edges) walkedAt[step.phase].set(edge, i);
});

let current = 0;
let timer = null;

function light(litNodes, litEdges) {
  const edges = new Set(litEdges);
  for (const shape of shapes) {
    const lit = shape.nodes.some((n) => litNodes.includes(n)) || shape.edges.some((e) => edges.has(e));
    shape.element.classList.toggle("lit", lit);
  }
}

function say(phase, heading, line, note) {
  document.body.className = phase;
  byId("phase").textContent = heading;
  byId("line").innerHTML = markup(line);
  byId("note").innerHTML = markup(note);
}

function show(position) {
  current = Math.max(0, Math.min(steps.length - 1, position));
  const step = steps[current];
  const soFar = new Map();
  for (const past of steps.slice(0, current + 1)) {
    if (past.gradient) soFar.set(past.node, past.gradient);
  }
  for (const text of values) {
    text.classList.toggle("unknown", computedAt.get(Number(text.dataset.node)) > current);
  }
  for (const text of gradients) {
    const known = soFar.get(Number(text.dataset.node));
    text.classList.toggle("unknown", !known);
    if (known) text.textContent = known;
  }
  for (const { element, edges } of shapes) {
    const before = (phase) => edges.length > 0 && edges.every((e) => walkedAt[phase].get(e) > current);
    element.classList.toggle("waiting", before("Backward"));
    element.querySelector(".slope")?.classList.toggle("unknown", before("Forward"));
  }
  light([step.node], step.edges);
  const heading = current ? `${step.phase} pass: step ${current} of ${steps.length - 1}` : step.phase;
  say(step.phase, heading, step.line, step.note ?? []);
  byId("slider").value = current;
  if (current === steps.length - 1) pause();
}

function showRoutes(node) {
  pause();
  const { title, working, routes } = nodes[node];
  const edges = [];
  for (const route of routes) {
    for (let at = route; at !== null; at = links[at].onward) edges.push(links[at].edge);
  }
  light([node], edges);
  say("Routes", "Routes to the loss (Esc returns to the steps)", title, working);
}

function pause() {
  clearInterval(timer);
  timer = null;
  byId("play").textContent = "Play";
}

function togglePlay() {
  if (timer) return pause();
  show(current === steps.length - 1 ? 0 : current + 1);
  timer = setInterval(() => show(current + 1), 1400);
  byId("play").textContent = "Pause";
}

function go(position) {
  pause();
  show(position);
}

// Zooming and panning move the viewBox.
const view = svg.viewBox.baseVal;
const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
const pan = (dx, dy) => Object.assign(view, { x: view.x + dx, y: view.y + dy });

function zoom(factor, at = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) {
  const width = Math.max(60, Math.min(2 * whole.width, view.width / factor));
  const kept = width / view.width;
  const [x, y] = [at.x - (at.x - view.x) * kept, at.y - (at.y - view.y) * kept];
  Object.assign(view, { x, y, width, height: view.height * kept });
}

svg.addEventListener("wheel", (event) => {
  if (window !== top && !event.ctrlKey) return; // in a notebook, the plain wheel scrolls
  event.preventDefault();
  const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
  zoom(Math.exp(-event.deltaY / 400), at);
}, { passive: false });

let dragged = 0;
svg.addEventListener("pointerdown", () => { dragged = 0; });
svg.addEventListener("pointermove", (event) => {
  if (!event.buttons) return;
  const scale = svg.getScreenCTM().a;
  dragged += Math.abs(event.movementX) + Math.abs(event.movementY);
  pan(-event.movementX / scale, -event.movementY / scale);
});
svg.addEventListener("click", (event) => {
  if (dragged > 4) return;
  const node = event.target.closest("[data-nodes]");
  const row = event.target.dataset.node;
  if (node) showRoutes(Number(row ?? listed(node.dataset.nodes).at(-1)));
  else show(current);
});

svg.setAttribute("role", "group");
for (const { element, nodes: own } of shapes) {
  if (!own.length || element.classList.contains("edge")) continue;
  element.setAttribute("tabindex", 0);
  element.setAttribute("role", "button");
  element.addEventListener("keydown", (event) => event.key === "Enter" && showRoutes(own.at(-1)));
}

const actions = {
  first: () => go(0),
  back: () => go(current - 1),
  play: togglePlay,
  next: () => go(current + 1),
  last: () => go(steps.length - 1),
  "zoom-in": () => zoom(1.3),
  "zoom-out": () => zoom(1 / 1.3),
  fit: () => Object.assign(view, whole),
  again: () => show(current),
};
const keys = {
  Home: "first", ArrowLeft: "back", PageUp: "back", " ": "play", ArrowRight: "next", PageDown: "next",
  End: "last", "+": "zoom-in", "=": "zoom-in", "-": "zoom-out", 0: "fit", Escape: "again",
};
const directions = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

for (const button of document.querySelectorAll("button")) button.onclick = actions[button.id];
byId("slider").max = steps.length - 1;
byId("slider").oninput = (event) => go(Number(event.target.value));
document.addEventListener("keydown", (event) => {
  const pressesButton = event.key === " " && event.target.matches("button");
  if (event.ctrlKey || event.metaKey || event.altKey || pressesButton) return;
  if (event.shiftKey && directions[event.key]) {
    const [dx, dy] = directions[event.key];
    pan((dx * view.width) / 10, (dy * view.height) / 10);
  } else if (keys[event.key]) actions[keys[event.key]]();
  else return;
  event.preventDefault();
});
show(0);
