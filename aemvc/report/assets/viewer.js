// One subject's pictures, a layer at a time.
"use strict";

const LAYERS_WITHOUT_PLAIN = ["overview", "acpc"];

// Calls `actions[key]`, unless the key is meant for a text field or for the browser.
function onKeys(target, actions) {
  target.addEventListener("keydown", (event) => {
    const typing = event.target.matches("input[type=text], input[type=search], select");
    const action = actions[event.key.toLowerCase()];
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

class Viewer {
  constructor(root, keyTarget, layer) {
    this.root = root;
    this.tabs = [...root.querySelectorAll("[data-layer]")];
    this.plainButton = root.querySelector(".plain");
    // The wanted layer outlasts a subject who lacks it.
    this.wanted = layer || "overview";
    this.plain = false;
    const keys = { o: () => this.plainButton.click() };
    this.tabs.forEach((tab, index) => {
      keys[index + 1] = () => tab.click();
      tab.addEventListener("click", () => {
        this.wanted = tab.dataset.layer;
        this.plain = false;
        this.draw();
      });
    });
    this.plainButton.addEventListener("click", () => {
      this.plain = !this.plain;
      this.draw();
    });
    onKeys(keyTarget, keys);
  }

  show(folder, pictures) {
    this.folder = folder;
    this.pictures = pictures.split(" ");
    this.plain = false;
    this.draw();
  }

  layerAmong(pictures) {
    return [this.wanted, "overview"].find((name) => pictures.includes(name));
  }

  preload(folder, pictures) {
    const layer = this.layerAmong(pictures.split(" "));
    if (layer) new Image().src = `${folder}${layer}.webp`;
  }

  draw() {
    const layer = this.layerAmong(this.pictures);
    const [image, absence] = this.root.querySelector(".stage").children;
    image.hidden = !layer;
    absence.hidden = Boolean(layer);
    if (layer) image.src = `${this.folder}${this.plain ? "t1" : layer}.webp`;
    for (const tab of this.tabs) {
      tab.disabled = !this.pictures.includes(tab.dataset.layer);
      tab.setAttribute("aria-pressed", tab.dataset.layer === layer);
    }
    this.plainButton.disabled = !layer || LAYERS_WITHOUT_PLAIN.includes(layer);
    this.plainButton.setAttribute("aria-pressed", this.plain);
    for (const legend of this.root.querySelectorAll("[data-for]")) {
      legend.hidden = legend.dataset.for !== (layer ?? "overview");
    }
  }
}
