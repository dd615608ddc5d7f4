// Large pictures of the gallery's subjects, one after another, with keys to exclude them.
"use strict";

const pictureFolder = (subject) => `pictures/${encodeURIComponent(subject.id)}/`;

class Review {
  constructor(gallery) {
    this.gallery = gallery;
    this.dialog = byId("review");
    this.about = this.dialog.querySelector(".about");
    // Keys are heard on the document, since focus leaves a button that becomes disabled.
    const whileOpen = {
      addEventListener: (type, listener) =>
        document.addEventListener(type, (event) => this.dialog.open && listener(event)),
    };
    this.viewer = new Viewer(this.dialog, whileOpen);
    const press = (selector) => () => this.dialog.querySelector(selector).click();
    onKeys(whileOpen, {
      arrowleft: () => this.step(-1),
      arrowright: () => this.step(1),
      x: press("[value=all]"),
      p: press("[value=pet]"),
      r: () => byId("why").focus(),
      s: press("#visit"),
    });
    for (const button of this.dialog.querySelectorAll("[data-step]")) {
      button.addEventListener("click", () => this.step(Number(button.dataset.step)));
    }
    for (const box of this.dialog.querySelectorAll("input[type=checkbox]")) {
      box.addEventListener("change", () => gallery.tick(this.subject, box));
    }
    byId("why").addEventListener("input", ({ target }) => {
      const { id } = this.subject;
      gallery.exclusions.set(id, gallery.exclusions.get(id).what, target.value);
    });
    byId("why").addEventListener("keydown", ({ key }) => key === "Enter" && this.about.focus());
    byId("visit").addEventListener("click", press("h3 a"));
    byId("close").addEventListener("click", () => this.dialog.close());
    this.dialog.addEventListener("close", () => {
      gallery.turnTo(this.place);
      this.subject.card.scrollIntoView({ block: "nearest" });
    });
  }

  get subject() {
    return this.gallery.matching[this.place];
  }

  open(subject) {
    this.place = this.gallery.matching.indexOf(subject);
    this.dialog.showModal();
    this.step(0);
  }

  step(by) {
    const { matching } = this.gallery;
    if (!matching[this.place + by]) return;
    this.place += by;
    const { card, state, pictures } = this.subject;
    const parts = [...card.querySelectorAll("h3, .facts, .reason")];
    this.about.replaceChildren(...parts.map((part) => part.cloneNode(true)));
    this.about.className = `about ${state}`;
    byId("place").textContent = `${this.place + 1} of ${matching.length}`;
    this.viewer.show(pictureFolder(this.subject), pictures);
    const next = matching[this.place + 1];
    if (next) this.viewer.preload(pictureFolder(next), next.pictures);
    this.drawTicks();
  }

  drawTicks() {
    if (!this.dialog.open) return;
    this.gallery.drawBoxes(this.subject, this.dialog);
    const { what, reason } = this.gallery.exclusions.get(this.subject.id);
    byId("why").disabled = !what;
    if (document.activeElement !== byId("why")) byId("why").value = what ? reason : "";
  }
}
