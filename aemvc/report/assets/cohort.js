// The cohort page.
"use strict";

const data = JSON.parse(byId("data").textContent);
const exclusions = new Exclusions(data.exclusions, () => {
  gallery.drawTicks();
  review.drawTicks();
});
const gallery = new Gallery(data.measures, exclusions);
const review = new Review(gallery);

byId("start").addEventListener("click", () => review.open(gallery.visible[0]));
byId("cards").addEventListener("click", ({ target }) => {
  if (target.closest(".thumbnail")) review.open(gallery.subjectOf(target));
});
byId("save").addEventListener("click", () => {
  exclusions.download();
  byId("saved").hidden = false;
});

// Ticks are made on this page alone, because some browsers keep each local file's storage apart.
const wanted = new URLSearchParams(location.hash.slice(1)).get("review");
const arrivedFor = gallery.matching.find(({ id }) => id === wanted);
if (arrivedFor) {
  history.replaceState(null, "", "#subjects");
  review.open(arrivedFor);
}

const taskTabs = [...document.querySelectorAll("#tasks button")];
for (const tab of taskTabs) {
  tab.addEventListener("click", () => {
    for (const other of taskTabs) other.setAttribute("aria-pressed", other === tab);
    for (const task of document.querySelectorAll(".task")) {
      task.hidden = task.dataset.task !== tab.textContent;
    }
  });
}
taskTabs[0]?.click();
