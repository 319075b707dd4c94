// The page as the program serves it: each edit is sent, fitted and saved at once.

const NEWS_MS = 1000;

const pieceOf = (name) => byId(`editor-${name}`).content;

function tell(text, isTrouble = false) {
  say(text);
  byId("caption").classList.toggle("failed", isTrouble);
}

class Editor {
  constructor() {
    this.link = new Link((error) => this.complain(error));
    this.review = new Review(this);
    this.channels = new Channels(this.link);
    this.tiles = new Tiles(this.link, this.channels);
    this.atlas = new AtlasPicture(this.link, (section) => this.pose.wishOf(section));
    this.pose = new Pose(this.link, (section, wish) => this.hold(section, wish), () => this.atlas.refresh());
    const send = (section, order) => this.run(() => this.edit(section, order));
    this.cells = new Cells(this.link, this.tiles, this.channels, send);
    this.tracks = new ClickedTracks(this.link, (file, part) => this.choose(this.partsOf({ file })[part - 1]));
    this.tools = new Tools(send, (section) => this.partsOf(section), { cells: this.cells, track: this.tracks });
    this.prepare = latestOnly(() => this.link.ask("prepare", { section: this.current.id }).catch(() => {}));
    Object.assign(this, { byId: new Map(), news: data.news, moves: 0, numbering: null });
    this.hear(data.news);
    this.choose(this.review.ordered[0]);
    this.listen();
  }

  get current() {
    return this.review.current;
  }

  partsOf({ file }) {
    return this.review.sections.filter((section) => section.file === file).sort((a, b) => a.part - b.part);
  }

  async detailOf({ id, frame }) {
    const detail = await this.link.ask("detail", { section: id });
    return { ...detail, picture: this.link.url("picture", { section: id, frame }) };
  }

  slideOf({ id }) {
    return this.link.url("slide", { section: id });
  }

  shown(section, detail) {
    section.seen = detail.version;
    const isScrolling = Boolean(this.pose.wishOf(section));
    if (!isScrolling || !viewer.overlay) viewer.overlayWith(detail.overlay);
    this.pose.show(section);
    this.channels.show(section);
    this.atlas.refresh();
    this.cells.refresh();
    this.tracks.refresh();
    this.prepare();
    byId("note").title = section.note;
    byId("candidates").replaceChildren(...(detail.candidates ?? []).map(({ depth, score }, i) => html(
      "button",
      { title: `Another depth that fits, with similarity ${score} (${i + 1})`, "aria-pressed": Math.abs(depth - section.depth) < 1, click: () => this.tryCandidate(i) },
      `${depth} µm`)));
    byId("accept").setAttribute("aria-pressed", section.correction.accept === true);
    byId("exclude").setAttribute("aria-pressed", section.status === "excluded");
    for (const id of ["accept", "snap", "quarter", "flip", "hemisphere"]) byId(id).disabled = !isPlaced(section);
    byId("again").disabled = section.status === "excluded";
    byId("hemisphere").value = section.hemisphere ?? "whole";
    if (document.activeElement !== byId("nr")) byId("nr").value = section.nr ?? "";
  }

  // Takes in the brain as the program now has it.
  hear(news) {
    if (news.setting !== this.news.setting) return location.reload();
    if (news.revision < this.news.revision) return;
    this.news = news;
    byId("undo").disabled = !news.canUndo;
    byId("redo").disabled = !news.canRedo;
    const tables = news.published ? "tables are up to date" : "tables are being updated";
    const counts = news.retired.length > 0 ? `; run ${news.retired.join(" and ")} again` : "";
    this.stand(news.trouble ? `The tables are out of date: ${news.trouble}` : `Saved; ${tables}${counts}`, news.trouble);
    if (!news.sections) return;
    const changed = [];
    const sections = news.sections.map((fresh) => {
      const section = this.byId.get(fresh.id) ?? {};
      const told = JSON.stringify(fresh);
      if (section.told === told) return section;
      for (const key of Object.keys(JSON.parse(section.told ?? "{}"))) delete section[key];
      changed.push(section);
      return Object.assign(section, fresh, { told });
    });
    this.byId = new Map(sections.map((section) => [section.id, section]));
    this.review.take(sections, news.summary.trim().split("\n"), changed);
  }

  stand(text, isTrouble) {
    byId("saved").textContent = text;
    byId("saved").classList.toggle("failed", Boolean(isTrouble));
  }

  complain(error) {
    if (error.offline) this.stand("Not connected", true);
    tell(error.message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1)), true);
  }

  // Shows `wanted` again, or what has taken its place on its picture.
  redraw(wanted = this.current) {
    const [x, y, width, height] = wanted.box;
    const offset = ({ box }) => distance([box[0] + box[2] / 2, box[1] + box[3] / 2], [x + width / 2, y + height / 2]);
    const nearest = this.partsOf(wanted).sort((a, b) => offset(a) - offset(b))[0];
    return this.review.select(this.byId.get(wanted.id) ?? nearest ?? this.review.ordered[0]);
  }

  async catchUp() {
    const news = await this.link.ask("news", { window: this.link.window, revision: this.news.revision });
    this.hear(news);
    return Boolean(news.sections);
  }

  // Another window, or a run of place, may change the brain.
  async listen() {
    while (!this.isFinished) {
      if (!this.link.waiting) {
        await this.link.queue(() => this.catchUp().then(
          (hasChanged) => hasChanged && this.redraw(), () => this.isFinished || this.stand("Not connected", true)));
      }
      await new Promise((resolve) => setTimeout(resolve, NEWS_MS));
    }
  }

  // After all that was asked for before, a plane that is still being scrolled included.
  run(task) {
    this.pose.flush();
    return this.link.queue(task);
  }

  // For a task that may go to another section.
  move(task) {
    this.moves++;
    return this.run(task).finally(() => this.moves--);
  }

  // For what acts on the section in view, which a move that is still waiting will change.
  here(act) {
    if (this.moves > 0) this.link.queue(act);
    else if (this.current) act();
  }

  // Returns the section that changed, which is not yet shown.
  async send(section, order) {
    this.stand("Saving…");
    let news;
    try {
      news = await (await this.link.post("edit", { section: section.id, seen: section.seen, ...order })).json();
    } catch (error) {
      this.pose.settle(order.wish);
      if (!error.offline) await this.catchUp().then(() => this.redraw());
      throw error;
    }
    this.pose.settle(order.wish);
    this.hear(news);
    tell(this.tools.hint);
    return this.byId.get(news.changed) ?? section;
  }

  async edit(section, order) {
    await this.send(section, order);
    await this.redraw();
  }

  editCurrent(order) {
    return this.run(() => this.edit(this.current, order));
  }

  hold(section, wish) {
    this.link.queue(() => this.edit(section, { do: "hold", ...wish, wish }));
  }

  choose(section) {
    if (this.numbering && section.file === this.current.file) return this.numberNext(section);
    this.move(() => this.go(section));
  }

  async go(section) {
    if (!section) return;
    this.numbering = null;
    byId("number-all").setAttribute("aria-pressed", false);
    tell(this.tools.hint);
    await this.redraw(section);
  }

  step(way, event) {
    if (!event.repeat || this.moves === 0) this.move(() => this.go(this.review.neighbour(way)));
  }

  async goToDoubtful(otherwise = this.current) {
    const { ordered } = this.review;
    const at = ordered.indexOf(this.current);
    const next = [...ordered.slice(at + 1), ...ordered.slice(0, at + 1)].find((section) => section.status === "check");
    await this.go(next ?? otherwise);
    if (!next) tell("No section is left to check.");
  }

  // Accepts or excludes. Only a click takes that back, so that a key too many does no harm.
  judge(verdict, event) {
    // A fit that is still to come must be seen before the page moves on.
    const isUnseen = Boolean(this.pose.wish) || this.tools.sending.size > 0;
    this.move(async () => {
      const { current } = this;
      const [wasOn, wasDoubtful] = [current.correction[verdict] === true, current.status === "check"];
      const on = !wasOn || event.type !== "click";
      if (on !== wasOn) await this.send(current, { do: verdict, on });
      await (on && !isUnseen ? this.goToDoubtful(wasDoubtful ? current : this.review.neighbour(1)) : this.redraw());
    });
  }

  retrace(way) {
    this.move(async () => this.redraw(await this.send(this.current, { do: way })));
  }

  tryCandidate(index) {
    this.here(() => {
      const candidate = this.review.detail.candidates?.[index];
      if (!candidate) return;
      this.pose.set("depth_um", candidate.depth);
      this.pose.flush();
    });
  }

  setNumber(nr) {
    const section = this.current;
    this.run(() => this.edit(section, { do: "renumber", numbers: this.partsOf(section).map((part) => (part === section ? nr : part.nr)) }));
  }

  numberByClicking() {
    this.numbering = this.numbering ? null : [];
    byId("number-all").setAttribute("aria-pressed", Boolean(this.numbering));
    tell(this.numbering ? "Click the boxes in the small picture of the slide, in the order of cutting." : this.tools.hint);
  }

  numberNext(section) {
    const { numbering } = this;
    const parts = this.partsOf(section);
    if (!numbering.includes(section)) numbering.push(section);
    if (numbering.length < parts.length) return tell(`${numbering.length} of ${parts.length} are numbered. Click the next.`);
    const known = [...new Set(parts.map((part) => part.nr))].filter((nr) => nr !== null).sort((a, b) => a - b);
    while (known.length < parts.length) known.push((known.at(-1) ?? 0) + 1);
    this.numberByClicking();
    this.editCurrent({ do: "renumber", numbers: parts.map((part) => known[numbering.indexOf(part)]) });
  }

  finish() {
    this.run(async () => {
      await this.link.post("finish");
      this.isFinished = true;
      this.stand("Finished; you may close this page");
      byId("finish").disabled = document.querySelector("main").inert = true;
    });
  }
}

function keysOf(editor) {
  const { pose, tools } = editor;
  const nudges = (key, less, more) => Object.fromEntries([[less, -1], [more, 1]].map(([name, way]) =>
    [name, (event) => editor.here(() => pose.nudge(key, way * (event.shiftKey ? LARGE_STEP : 1)))]));
  const slide = (id, value) => {
    byId(id).value = value;
    viewer.draw();
  };
  const tool = (key, name, does) => ({ does, keys: { [key]: () => tools.take(name) } });
  return [
    { does: "accept, go on", keys: { a: (e) => editor.judge("accept", e) } },
    { does: "exclude, go on", keys: { x: (e) => editor.judge("exclude", e) } },
    { does: "next to check", keys: { n: () => editor.move(() => editor.goToDoubtful()) } },
    { does: "step through", repeats: true, keys: { arrowleft: (e) => editor.step(-1, e), arrowright: (e) => editor.step(1, e) } },
    { does: "depth", repeats: true, keys: nudges("depth_um", "arrowup", "arrowdown") },
    { does: "rotate", repeats: true, keys: nudges("rotation_deg", "e", "q") },
    { does: "tilt ML", repeats: true, keys: nudges("tilt_ml_deg", "j", "l") },
    { does: "tilt DV", repeats: true, keys: nudges("tilt_dv_deg", "k", "i") },
    { does: "turn 90°", keys: { r: () => editor.here(() => pose.nudge("rotation_deg", -90)) } },
    { does: "flip", keys: { f: () => editor.editCurrent({ do: "flip" }) } },
    { does: "candidate", keys: Object.fromEntries([0, 1, 2].map((i) => [i + 1, () => editor.tryCandidate(i)])) },
    { does: "best nearby", keys: { b: () => editor.editCurrent({ do: "snap" }) } },
    tool("v", "pin", "pin"),
    tool("s", "divide", "split, join"),
    tool("d", "damage", "paint damage"),
    tool("t", "tissue", "paint tissue"),
    tool("w", "eraser", "erase paint"),
    tool("c", "cells", "cells"),
    tool("g", "track", "track"),
    { does: "brush size", repeats: true, keys: { "[": () => slide("brush", byId("brush").value - 2), "]": () => slide("brush", +byId("brush").value + 2) } },
    { does: "outlines", keys: { o: () => slide("fade", +byId("fade").value ? 0 : 75) } },
    { does: "atlas's picture", keys: { p: () => editor.atlas.nextMode() } },
    { does: "undo", keys: { "ctrl+z": () => editor.retrace("undo") } },
    { does: "redo", keys: { "ctrl+y": () => editor.retrace("redo") } },
    { does: "five steps at once; with the wheel, depth", by: "Shift" },
    { does: "an outline onto the tissue to pin it", by: "Drag" },
    { does: "button to pan, or to remove a pin", by: "Right" },
  ];
}

byId("download").replaceWith(pieceOf("header"));
byId("position").after(pieceOf("verdicts"));
byId("stage").before(pieceOf("tools"));
byId("stage").append(pieceOf("brush"));
byId("points-label").before(pieceOf("atlas"));
byId("correct").replaceWith(pieceOf("pose"));
byId("slide").after(pieceOf("slide"));
byId("tracks-card").after(pieceOf("cards"));
byId("counts-card").hidden = byId("to-counts").hidden = true;

const editor = new Editor();
bindKeys(keysOf(editor));
byId("again").addEventListener("click", () => editor.editCurrent({ do: "again" }));
byId("hemisphere").addEventListener("input", ({ target }) => editor.editCurrent({ do: "side", side: target.value }));
byId("nr").addEventListener("change", ({ target }) => target.validity.valid && editor.setNumber(target.value === "" ? null : target.valueAsNumber));
byId("number-all").addEventListener("click", () => editor.numberByClicking());
byId("finish").addEventListener("click", () => editor.finish());
document.addEventListener("keydown", (event) => event.key === "Escape" && editor.tools.cancel());
window.addEventListener("beforeunload", (event) => {
  if (editor.pose.wish || editor.tools.sending.size > 0) event.preventDefault();
});
