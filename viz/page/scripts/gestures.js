// Pointers on the picture: a drag pans, a pinch or the wheel zooms, and a click chooses.

const CLICK_SLACK = 5; // pixels
const MAIN_BUTTON = 0;

/** `grab(target)` may give a function that takes over a mouse's drag, from how far it has gone. */
export function watchPointers(stage, camera, { grab, click }) {
  const pointers = new Map();
  let travelled = 0;
  let startX = 0;
  /** @type {Function | null} */
  let drag = null;

  stage.addEventListener("pointerdown", (event) => {
    if (event.button !== MAIN_BUTTON) return;
    pointers.set(event.pointerId, { x: event.clientX, y: event.clientY });
    if (pointers.size > 1) return;
    travelled = 0;
    startX = event.clientX;
    drag = event.pointerType === "touch" ? null : grab(event.target);
  });

  window.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId);
    if (!before) return;
    const now = { x: event.clientX, y: event.clientY };
    const [other] = [...pointers.values()].filter((point) => point !== before);
    pointers.set(event.pointerId, now);
    travelled += distance(before, now);
    if (other) camera.zoom(distance(now, other) / distance(before, other) || 1, other);
    else if (!drag) camera.pan(now.x - before.x, now.y - before.y);
    else if (travelled > CLICK_SLACK) drag(now.x - startX);
  });

  const release = (event) => pointers.delete(event.pointerId);
  window.addEventListener("pointerup", release);
  window.addEventListener("pointercancel", release);
  stage.addEventListener("click", (event) => {
    if (travelled <= CLICK_SLACK) click(event.target);
  });

  const onWheel = (event) => {
    if (window !== top && !event.ctrlKey) return; // in a notebook, the plain wheel scrolls
    event.preventDefault();
    camera.zoom(Math.exp(-event.deltaY / 400), { x: event.clientX, y: event.clientY });
  };
  stage.addEventListener("wheel", onWheel, { passive: false });
}

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
