// The table's z-scores as colours: in their cells, and on the slices of the template.
"use strict";

const Z_LIMIT = 5;
const Z_LOW = [20, 100, 235];
const Z_HIGH = [230, 55, 30];

// Red, green, blue and opacity. Within one SD nothing is painted.
function zColour(z) {
  const strength = Math.min(Math.max(Math.abs(z) - 1, 0) / (Z_LIMIT - 1), 1);
  return [...(z < 0 ? Z_LOW : Z_HIGH), 0.9 * strength || 0];
}

function tint(element, z, share = 1) {
  const [red, green, blue, opacity] = zColour(z);
  element.style.background = `rgba(${red}, ${green}, ${blue}, ${share * opacity})`;
}

function atlasLabels() {
  const labels = new Uint16Array(ATLAS.width * ATLAS.height);
  let start = 0;
  ATLAS.runLengths.forEach((length, run) => {
    labels.fill(ATLAS.runLabels[run], start, (start += length));
  });
  return labels;
}

function paintMap(map, labels) {
  const cells = new Map();
  for (const cell of document.querySelectorAll(`#regions [data-z=${map.dataset.view}]`)) {
    cells.set(cellNumber(cell.parentElement.cells[0]), cell);
  }
  const colours = new Map();
  for (const [roi, cell] of cells) {
    const [red, green, blue, opacity] = zColour(cellNumber(cell));
    // A region without a z-score is dimmed, lest it pass for a normal one.
    const known = !Number.isNaN(cellNumber(cell));
    colours.set(roi, known ? [red, green, blue, 255 * opacity] : [0, 0, 0, 180]);
  }
  const image = new ImageData(ATLAS.width, ATLAS.height);
  labels.forEach((roi, pixel) => roi && image.data.set(colours.get(roi) ?? [], 4 * pixel));
  const canvas = map.querySelector("canvas");
  [canvas.width, canvas.height] = [ATLAS.width, ATLAS.height];
  map.style.aspectRatio = ATLAS.aspect;
  canvas.getContext("2d").putImageData(image, 0, 0);
  canvas.addEventListener("mousemove", (event) => {
    const x = Math.floor((event.offsetX * ATLAS.width) / canvas.clientWidth);
    const y = Math.floor((event.offsetY * ATLAS.height) / canvas.clientHeight);
    const cell = cells.get(labels[y * ATLAS.width + x]);
    if (!cell) return;
    const name = cell.parentElement.cells[1].textContent;
    document.getElementById("pointed").textContent = `${name}: z = ${cell.textContent}`;
  });
}

function showZScores() {
  for (const cell of document.querySelectorAll("[data-z]")) tint(cell, cellNumber(cell), 0.6);
  const scale = document.querySelector(".scale");
  if (!scale) return;
  for (let z = -Z_LIMIT; z <= Z_LIMIT; z++) {
    const step = scale.appendChild(document.createElement("span"));
    step.textContent = z > 0 ? `+${z}` : z;
    tint(step, z);
  }
  const labels = atlasLabels();
  for (const map of document.querySelectorAll(".map")) paintMap(map, labels);
}
