// Sorting of `table.sortable`, and searching of the table that an input's `data-filters` names.
"use strict";

const byText = new Intl.Collator(undefined, { numeric: true }).compare;

// NaN for a cell that holds no number.
function cellNumber(cell) {
  return parseFloat(cell.textContent.replaceAll(",", ""));
}

// Unknown values go last in either direction.
function byNumber(a, b, direction) {
  return Number.isNaN(a) - Number.isNaN(b) || direction * (a - b) || 0;
}

function hasEveryWord(text, query) {
  const lower = text.toLowerCase();
  return query.toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = heading.matches(".text")
    ? (a, b) => direction * byText(a.textContent, b.textContent)
    : (a, b) => byNumber(cellNumber(a), cellNumber(b), direction);
  const cell = (row) => row.cells[heading.cellIndex];
  const body = table.tBodies[0];
  body.append(...[...body.rows].sort((a, b) => compare(cell(a), cell(b))));
}

for (const heading of document.querySelectorAll("table.sortable th")) {
  heading.addEventListener("click", () => sortBy(heading));
}

for (const input of document.querySelectorAll("input[data-filters]")) {
  input.addEventListener("input", () => {
    for (const row of document.getElementById(input.dataset.filters).tBodies[0].rows) {
      const [number, name] = row.cells;
      row.hidden = !hasEveryWord(`${number.textContent} ${name.textContent}`, input.value);
    }
  });
}
