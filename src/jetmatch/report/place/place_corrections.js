// The page as a file: what a person changes in it, on top of the corrections that this run was given.

const CORRECTION_COLUMNS = [
  "nr", "exclude", "accept", "mirrored", "hemisphere", "depth_um", "bregma_mm", "tilt_ml_deg", "tilt_dv_deg",
  "rotation_deg",
];

class Corrections {
  // `changed` is called after each edit.
  constructor(sections, changed) {
    Object.assign(this, { sections, changed, saved: true });
    for (const section of sections) section.edits = {};
    byId("depth").addEventListener("input", ({ target }) =>
      this.set("depth_um", target.value !== "" && target.validity.valid ? target.valueAsNumber : null));
    byId("depth").addEventListener("keydown", (event) => event.key === "Enter" && event.target.blur());
    byId("flip").addEventListener("input", ({ target }) =>
      this.set("mirrored", target.checked ? !this.section.mirrored : undefined));
    byId("exclude").addEventListener("input", ({ target }) => this.set("exclude", target.checked || null));
    byId("accept").addEventListener("input", ({ target }) => this.set("accept", target.checked || null));
    byId("undo").addEventListener("click", () => {
      this.section.edits = {};
      this.show(this.section, this.candidates);
      changed();
    });
    byId("download").addEventListener("click", () => this.download());
    window.addEventListener("beforeunload", (event) => {
      if (!this.saved && sections.some(Corrections.isEdited)) event.preventDefault();
    });
  }

  static of = (section) => ({ ...section.correction, ...section.edits });
  static isEdited = (section) => Object.keys(section.edits).length > 0;

  // Null takes back a correction that the run was given; undefined goes back to it.
  set(column, value) {
    const { edits, correction } = this.section;
    edits[column] = value;
    if (value === undefined || value === (correction[column] ?? null)) delete edits[column];
    // A new depth takes the place of one from bregma.
    if (column === "depth_um" && "bregma_mm" in correction) {
      if (column in edits) edits.bregma_mm = null;
      else delete edits.bregma_mm;
    }
    this.saved = false;
    this.refresh();
    this.changed();
  }

  show(section, candidates = []) {
    Object.assign(this, { section, candidates });
    const { depth_um, exclude, accept } = Corrections.of(section);
    byId("depth").value = depth_um ?? "";
    byId("flip").checked = "mirrored" in section.edits;
    byId("exclude").checked = Boolean(exclude);
    byId("accept").checked = Boolean(accept);
    byId("candidates").replaceChildren(...candidates.map(({ depth, score }) => {
      const click = () => {
        const chosen = Corrections.of(section).depth_um === depth ? null : depth;
        byId("depth").value = chosen ?? "";
        this.set("depth_um", chosen);
      };
      return html("button", { title: `Another depth that fits, with similarity ${score}`, click }, `${depth} µm`);
    }));
    this.refresh();
  }

  // The candidate that is picked, if any.
  candidate() {
    return this.candidates.find(({ depth }) => depth === this.section.edits.depth_um);
  }

  refresh() {
    this.candidates.forEach((candidate, i) =>
      byId("candidates").children[i].setAttribute("aria-pressed", candidate === this.candidate()));
    byId("undo").disabled = !Corrections.isEdited(this.section);
    const count = this.rows().length;
    byId("download").disabled = count === 0 && !this.sections.some(Corrections.isEdited);
    byId("download").textContent = `Download corrections${count ? ` (${count})` : ""}`;
  }

  rows() {
    return this.sections.flatMap((section) => {
      const correction = Corrections.of(section);
      const cells = CORRECTION_COLUMNS.map((column) => correction[column] ?? null);
      return cells.some((cell) => cell !== null) ? [[section.file, section.part, ...cells]] : [];
    });
  }

  download() {
    downloadCsv("corrections.csv", [["file", "part", ...CORRECTION_COLUMNS], ...this.rows()]);
    this.saved = true;
  }
}

function showEdits() {
  const { current, detail } = review;
  const edited = Corrections.isEdited(current);
  const preview = corrections.candidate()?.overlay;
  current.item.classList.toggle("corrected", edited || current.byHand);
  let caption = "";
  if (edited) caption = "Download the corrections and run place again, or see them fitted at once in jetmatch review.";
  if (preview) caption = `Rough outlines at ${corrections.candidate().depth} µm. ${caption}`;
  say(caption || (detail.picture ? "" : "There is no picture of this section."));
  viewer.overlayWith(preview ?? detail.overlay);
}

const sections = data.sections.map((section, index) => ({ ...section, index }));
const corrections = new Corrections(sections, showEdits);
const layer = embedded("layer") ?? { tracks: [], pictures: [] };
const dye = { name: layer.dye, urlOf: ({ file, part }) => layer.pictures.find((p) => p[0] === file && p[1] === part)?.[2] };
const signals = new Signals([
  ...data.signals.map((name, i) => ({ name, urlOf: (_, detail) => detail.signals[i] })),
  ...(layer.pictures.length > 0 && !data.signals.includes(layer.dye) ? [dye] : []),
]);
new Tracks((file, part) => review.select(sections.find((s) => s.file === file && s.part === part))).take(layer.tracks);
const review = new Review({
  detailOf: (section) => embedded(`part${section.index}`),
  slideOf: (section) => embedded(`part${section.index}`).slide,
  choose: (section) => review.select(section),
  shown(section, detail) {
    corrections.show(section, detail.candidates);
    signals.show(section, detail);
    showEdits();
  },
});
byId("correct").hidden = byId("download").hidden = !data.correctable;
onArrowKeys((step) => review.neighbour(step) && review.select(review.neighbour(step)));
setUpCounts(data, regions);
review.take(sections, data.summary);
review.select(review.ordered[0]);
