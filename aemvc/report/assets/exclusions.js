// The exclusion file: the rows that this run used, and the ticks made since.
"use strict";

// As aemvc/tables.py writes a cell: quoted if need be, and never a formula to a spreadsheet.
function tsvCell(text) {
  const safe = text.replace(/[\t\r\n]+/g, " ").replace(/^(?='*[=+\-@])/, "'");
  return safe.includes('"') ? `"${safe.replaceAll('"', '""')}"` : safe;
}

class Exclusions {
  // `rows` are [subject, "all" or "pet", reason].
  constructor(rows, onChange) {
    this.used = new Map();
    for (const [id, what, reason] of rows) {
      if (this.used.get(id)?.what !== "all") this.used.set(id, { what, reason });
    }
    this.onChange = onChange;
    // One key per results folder, so that its qc and report pages share their ticks.
    this.key = `aemvc exclusions ${new URL("..", location.href).pathname}`;
    this.changes = new Map();
    this.load();
    addEventListener("storage", () => {
      this.load();
      onChange();
    });
  }

  get(id) {
    return this.changes.get(id) ?? this.used.get(id) ?? { what: "", reason: "" };
  }

  set(id, what, reason = this.get(id).reason) {
    this.changes.set(id, { what, reason });
    this.store();
    this.onChange();
  }

  rows() {
    const ids = new Set([...this.used.keys(), ...this.changes.keys()]);
    const rows = [...ids].map((id) => [id, this.get(id).what, this.get(id).reason.trim()]);
    return rows.filter(([, what]) => what);
  }

  download() {
    const rows = this.rows().map(([id, what, why]) => [id, what, why || "ticked on inspection"]);
    const lines = [["subject", "exclude", "reason"], ...rows].map(
      (cells) => `${cells.map(tsvCell).join("\t")}\n`,
    );
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob(lines, { type: "text/tab-separated-values" }));
    link.download = "exclusions.tsv";
    link.click();
  }

  load() {
    try {
      this.changes = new Map(JSON.parse(localStorage.getItem(this.key)));
    } catch {
      // Without storage, ticks last as long as the page.
    }
    this.store();
  }

  // A change is forgotten once a run has used it, so that it cannot undo a later edit of the file.
  store() {
    for (const [id, { what, reason }] of this.changes) {
      const used = this.used.get(id);
      if (used ? used.what === what && (!reason || used.reason === reason) : !what) {
        this.changes.delete(id);
      }
    }
    try {
      localStorage.setItem(this.key, JSON.stringify([...this.changes]));
    } catch {
      // As in `load`.
    }
  }
}
