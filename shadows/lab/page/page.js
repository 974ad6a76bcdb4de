const byId = (id) => document.getElementById(id);
const layers = JSON.parse(byId("layers").textContent);
const isTruth = JSON.parse(byId("truths").textContent);  // each truth comes before those it judges

function showWipe() {
  for (const side of ["left", "right"]) {
    byId(`${side}-image`).src = layers[byId(side).value][byId("layer").value];
  }
}
for (const id of ["left", "right", "layer"]) byId(id).onchange = showWipe;
byId("slider").oninput = ({ target }) => byId("wipe").style.setProperty("--at", `${target.value}%`);
showWipe();

function putInWipe(entry) {
  const truth = isTruth.lastIndexOf(true, entry);
  if (isTruth.lastIndexOf(true, byId("left").value) !== truth) byId("left").value = truth;
  byId("right").value = entry;
  showWipe();
  byId("wipe").scrollIntoView({ block: "center" });
}

for (const button of document.querySelectorAll(".heat-maps button")) {
  button.querySelector("img").src = layers[button.dataset.entry].error;
  button.onclick = () => putInWipe(button.dataset.entry);
}

function compareCells(a, b) {
  if ("value" in a.dataset) return a.dataset.value - b.dataset.value;
  return a.textContent.localeCompare(b.textContent, "en", { numeric: true });
}

const headings = byId("figures").querySelectorAll("th");
headings.forEach((heading, column) => {
  heading.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const body = byId("figures").tBodies[0];
    body.append(...[...body.rows].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])));
  };
});
