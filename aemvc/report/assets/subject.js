// A subject's page. The chosen layer travels to the next subject in the address.
"use strict";

const pictures = document.getElementById("pictures");
const arrivedWith = location.hash.slice(1);
const viewer = pictures && new Viewer(pictures, document, arrivedWith);
viewer?.show(pictures.dataset.folder, pictures.dataset.pictures);

for (const link of document.querySelectorAll("a[rel]")) {
  link.addEventListener("click", () => (link.hash = viewer?.wanted ?? arrivedWith));
}
const follow = (selector) => () => document.querySelector(selector)?.click();
onKeys(document, {
  arrowleft: follow("a[rel=prev]"),
  arrowright: follow("a[rel=next]"),
  x: follow("#review"),
});
showZScores();
