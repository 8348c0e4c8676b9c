// Puts the page together.
import { addTabStops, addTooltips, nodeAt } from "./choosing.js";
import { all, byId, made } from "./dom.js";
import { watchPointers } from "./gestures.js";
import { Graph } from "./graph.js";
import { bindControls } from "./keys.js";
import { Live, showPanel } from "./live.js";
import { Picture } from "./picture.js";
import { Player, rememberedStep } from "./player.js";
import { Spotlight } from "./spotlight.js";

const ROOM_FOR_PANEL = 1200; // pixels

const graph = new Graph(JSON.parse(byId("data").textContent));
const svg = byId("stage").querySelector("svg");
moveLegendToHelp();
const picture = new Picture(svg, graph);
const spotlight = new Spotlight(picture);
const { camera } = spotlight;
const player = new Player(graph, spotlight);
const live = graph.data.whyReplay ? null : new Live(graph, player);
const givens = new Set(live ? graph.givens : []);

/** The picture's heading gives the loss away, and it takes room from the graph. */
function moveLegendToHelp() {
  for (const text of all(svg, ".header > text")) {
    const isSentence = text.textContent.endsWith(".") && !text.matches(".subtitle");
    if (isSentence) byId("sentences").append(made("p", { textContent: text.textContent }));
  }
  for (const part of all(svg, ".header, :scope > rect")) part.remove();
}

function explainReplay() {
  byId("replay").textContent = `This page is a replay: its numbers cannot be changed. ${graph.data.whyReplay}`;
  byId("change").textContent = "Replay only";
  byId("replay").hidden = false;
  byId("live").hidden = true;
}

function choose(node) {
  if (givens.has(node)) live?.fields.reveal(node);
  if (node === null || graph.isConstant(node)) player.go(player.position, player.isAsking);
  else player.choose(node);
}

function grab(target) {
  if (!live || !target.matches(".draggable")) return null;
  const slot = nodeAt(target.matches("rect") ? target.nextElementSibling : target);
  const start = live.value(slot);
  return (pixels) => live.drag(slot, start, pixels);
}

function go(position) {
  player.pause();
  player.go(position);
}

const actions = {
  first: () => go(0),
  back: () => go(player.position - 1),
  play: () => player.togglePlay(),
  next: () => {
    player.pause();
    player.next();
  },
  last: () => go(player.timeline.last),
  again: () => choose(null),
  "guess-first": () => player.toggleGuessing(),
  change: () => showPanel(byId("panel").hidden),
  descend: () => live?.takeStep(),
  run: () => live?.toggleRun(),
  reset: () => live?.reset(),
  "zoom-in": () => camera.zoom(1.3),
  "zoom-out": () => camera.zoom(1 / 1.3),
  fit: () => camera.fit(),
};

for (const { node, text, frame } of picture.values) {
  if (givens.has(node)) for (const part of [text, frame]) part?.classList.add("draggable");
}
bindControls(actions, camera);
watchPointers(byId("stage"), camera, { grab, click: (target) => choose(nodeAt(target)) });
addTabStops(svg, graph, { choose, focus: (stop) => camera.follow(camera.boxOf(stop), [], spotlight.readableScale) });
addTooltips(svg, graph, () => player.known);
byId("slider").oninput = () => go(Number(byId("slider").value));
// Not a form's own submission, which a notebook's sandbox forbids.
byId("check").onclick = () => player.answer();
byId("guess").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault(); // or the same press would reach Next, which takes the focus
  player.answer();
};
window.addEventListener("hashchange", () => go(rememberedStep()));
new ResizeObserver(() => spotlight.follow()).observe(byId("stage"));

if (!live) explainReplay();
showPanel(Boolean(live) && innerWidth >= ROOM_FOR_PANEL);
if (camera.fittingScale < spotlight.readableScale) showPanel(false); // the picture needs the room
player.go(rememberedStep());
