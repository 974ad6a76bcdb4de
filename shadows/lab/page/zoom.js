// One zoom and one place for every picture. `x` and `y` are fractions of a picture: its top left.
const sight = { zoom: 1, x: 0, y: 0 };

function look(factor, at = [0.5, 0.5], by = [0, 0]) {
  const zoom = Math.min(Math.max(sight.zoom * factor, 1), 32);
  ["x", "y"].forEach((axis, i) => {
    const corner = sight[axis] + at[i] / sight.zoom - (at[i] + by[i]) / zoom;
    sight[axis] = Math.min(Math.max(corner, 0), 1 - 1 / zoom);
  });
  sight.zoom = zoom;
  for (const [name, value] of Object.entries(sight)) document.body.style.setProperty(`--${name}`, value);
  document.body.classList.toggle("zoomed", zoom > 1);
  byId("zoom").value = `${+zoom.toFixed(1)}×`;
}
byId("zoom-in").onclick = () => look(2);
byId("zoom-out").onclick = () => look(0.5);

for (const button of document.querySelectorAll(".spot")) {
  button.onclick = () => {
    const zoom = 8, { entry, x, y } = button.dataset;
    Object.assign(sight, { zoom, x: x - 0.5 / zoom, y: y - 0.5 / zoom });
    look(1);
    putInWipe(entry);
    const outline = byId("outline");
    outline.hidden = false;
    for (const [name, value] of Object.entries({ left: x, top: y })) outline.style.setProperty(`--${name}`, value);
    // The divider stands left of the spot, which then shows the set-up and not the truth.
    byId("slider").value = Math.max(100 * (x - sight.x) * zoom - 20, 0);
    byId("slider").dispatchEvent(new Event("input"));
    byId("wipe").focus({ preventScroll: true });
  };
}

byId("wipe").onkeydown = (event) => {
  const by = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  const factor = { "+": 2, "=": 2, "-": 0.5 }[event.key];
  if (event.ctrlKey || event.metaKey || event.altKey || !(factor || (by && sight.zoom > 1))) return;
  event.preventDefault();
  look(factor ?? 1, [0.5, 0.5], (by ?? [0, 0]).map((way) => 0.1 * way));
};

for (const view of document.querySelectorAll(".view")) {
  const fingers = new Map();
  let dragged = false;
  const place = ({ clientX, clientY }) => {
    const box = view.getBoundingClientRect();
    return [(clientX - box.left) / box.width, (clientY - box.top) / box.height];
  };
  const apart = (a, b) => Math.hypot((a[0] - b[0]) * view.offsetWidth, (a[1] - b[1]) * view.offsetHeight);

  view.addEventListener("wheel", (event) => {
    if (!event.ctrlKey && !event.metaKey) return;  // so that the page still scrolls
    event.preventDefault();
    look(event.deltaY < 0 ? 1.25 : 0.8, place(event));
  }, { passive: false });
  view.onpointerdown = (event) => {
    view.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, place(event));
    dragged = false;
    view.wiping = fingers.size === 1 && (event.target.id === "divider" || (view.id === "wipe" && sight.zoom === 1));
  };
  view.onpointermove = (event) => {
    const from = fingers.get(event.pointerId), to = place(event);
    if (!from || !apart(from, to)) return;
    const other = [...fingers].find(([id]) => id !== event.pointerId)?.[1];
    fingers.set(event.pointerId, to);
    dragged ||= sight.zoom > 1;
    if (other) {
      look(apart(to, other) / (apart(from, other) || 1), other);
    } else if (view.wiping) {
      byId("slider").value = 100 * to[0];
      byId("slider").dispatchEvent(new Event("input"));
    } else {
      look(1, from, [to[0] - from[0], to[1] - from[1]]);
    }
  };
  view.onpointerup = view.onpointercancel = (event) => fingers.delete(event.pointerId);
  view.onclick = (event) => { if (dragged) event.stopPropagation(); };
}
