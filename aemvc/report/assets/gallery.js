// The cards of the cohort page: filtered, ordered, ticked, and shown a page at a time.
"use strict";

const PAGE_SIZE = 48;
const byId = (id) => document.getElementById(id);

class Gallery {
  // `measures` holds each measure's values in the order of the cards, which is worst first.
  constructor(measures, exclusions) {
    this.measures = measures;
    this.exclusions = exclusions;
    this.subjects = [...byId("cards").children].map((card, rank) => {
      const words = [...card.querySelectorAll("h3, .facts, .reason")].map((x) => x.textContent);
      return { ...card.dataset, card, rank, text: words.join(" ") };
    });
    this.visible = this.subjects.slice(0, PAGE_SIZE);
    for (const id of ["search", "state", "label", "order", "reversed"]) {
      byId(id).addEventListener("input", () => this.filter());
    }
    for (const [id, step] of [["earlier", -1], ["later", 1]]) {
      byId(id).addEventListener("click", () => {
        this.turnTo(this.start + step * PAGE_SIZE);
        byId("subjects").scrollIntoView();
      });
    }
    byId("cards").addEventListener("change", ({ target }) => {
      this.tick(this.subjectOf(target), target);
    });
    this.filter();
  }

  subjectOf(element) {
    return this.visible.find(({ card }) => card.contains(element));
  }

  filter() {
    const [search, state, label, order] = ["search", "state", "label", "order"].map(
      (id) => byId(id).value,
    );
    const direction = byId("reversed").checked ? -1 : 1;
    const inState = (subject) => {
      if (state === "ticked") return this.excluded(subject);
      if (state === "ok") return subject.state === state;
      return !state || subject.card.querySelector(`.badge.${state}`);
    };
    const compare =
      order === "id"
        ? (a, b) => direction * byText(a.id, b.id)
        : (a, b) => byNumber(this.value(a, order), this.value(b, order), direction);
    this.matching = this.subjects
      .filter((subject) => inState(subject) && (!label || subject.label === label))
      .filter((subject) => hasEveryWord(subject.text, search))
      .sort(compare);
    this.turnTo(0);
  }

  value(subject, measure) {
    return measure ? (this.measures[measure][subject.rank] ?? NaN) : subject.rank;
  }

  // Shows the page that holds this place among the matching subjects.
  turnTo(place) {
    this.start = place - (place % PAGE_SIZE);
    for (const { card } of this.visible) card.hidden = true;
    this.visible = this.matching.slice(this.start, this.start + PAGE_SIZE);
    const order = byId("order").value;
    for (const subject of this.visible) {
      const value = order in this.measures && (this.measures[order][subject.rank] ?? "n/a");
      subject.card.querySelector("output").textContent =
        value === false ? "" : value.toLocaleString("en", { maximumSignificantDigits: 4 });
      subject.card.hidden = false;
    }
    byId("cards").prepend(...this.visible.map(({ card }) => card));
    const [end, total] = [this.start + this.visible.length, this.matching.length];
    byId("shown").textContent = total ? `${this.start + 1} to ${end} of ${total}` : "Nobody matches";
    byId("earlier").disabled = this.start === 0;
    byId("later").disabled = end === total;
    byId("start").disabled = !total;
    this.drawTicks();
  }

  // What the sheet or a setting excludes, which no exclusion file can bring back.
  locked(subject) {
    return this.exclusions.used.get(subject.id)?.what === subject.excluded ? "" : subject.excluded;
  }

  excluded(subject) {
    const locked = this.locked(subject);
    return locked === "all" ? locked : this.exclusions.get(subject.id).what || locked;
  }

  tick(subject, box) {
    this.exclusions.set(subject.id, box.checked ? box.value : "");
  }

  drawBoxes(subject, parent) {
    const hasPet = subject.card.querySelector("[value=pet]");
    for (const box of parent.querySelectorAll("input[type=checkbox]")) {
      const locked = ["all", box.value].includes(this.locked(subject));
      box.checked = this.excluded(subject) === box.value;
      box.disabled = locked || (box.value === "pet" && !hasPet);
      box.parentElement.title = locked ? "Excluded by the sample sheet or a setting" : "";
    }
  }

  drawTicks() {
    for (const subject of this.visible) {
      this.drawBoxes(subject, subject.card);
      subject.card.classList.toggle("ticked", Boolean(this.excluded(subject)));
    }
    const [count, changes] = [this.exclusions.rows().length, this.exclusions.changes.size];
    byId("ticked").textContent = `${count} ticked${changes ? `, ${changes} not yet applied` : ""}`;
  }
}
