// The cells that `regions --detect` would count. The threshold filters them as it moves.

// Beyond this many tiles in view, cells are too small to judge.
const CELL_TILES = 16;
// The program sends cells down to this score, where noise begins to pass.
const LEAST_SCORE = 3;
const CELL_COLOURS = { found: "#ff2d95", added: "#00c2ff", removed: "#ff8a3d" };

class Cells {
  // send(section, order) makes an edit.
  constructor(link, tiles, channels, send) {
    Object.assign(this, { link, tiles, channels, send, found: new Map(), settings: null, isOn: false, isLoading: false });
    Object.assign(this, { edition: 0, missing: [], shown: [] });
    const tune = (values) => send(viewer.section, { do: "tune", channel: this.channel, ...values });
    byId("cell-channel").addEventListener("input", () => this.refresh());
    byId("threshold").addEventListener("input", () => viewer.draw());
    byId("threshold").addEventListener("change", () => tune({ diameter_um: this.settings.diameter, threshold: this.threshold }));
    byId("diameter").addEventListener("change", ({ target }) => target.validity.valid && target.value && tune({ diameter_um: target.valueAsNumber }));
    byId("cell-auto").addEventListener("click", () => tune({}));
    this.refresh = latestOnly(() => this.learn().catch((error) => this.fail(error)));
    viewer.over.push((context) => this.paint(context));
  }

  get channel() {
    return byId("cell-channel").value;
  }

  get threshold() {
    return +byId("threshold").valueAsNumber.toPrecision(3);
  }

  turn(isOn) {
    this.isOn = isOn;
    byId("cells-card").hidden = !isOn;
    if (!isOn) this.channels.isolate(null);
    this.refresh();
  }

  fail(error) {
    this.settings = null;
    byId("threshold").disabled = true;
    byId("cell-count").textContent = error.message;
    this.isLearning = false;
    viewer.draw();
  }

  // After any edit, and for each section.
  async learn() {
    if (!this.isOn) return;
    this.isLearning = true;
    const { id, file } = viewer.section;
    if (!this.settings) byId("cell-count").textContent = "Looking at the series…";
    if (file !== this.file) {
      const [names, chosen] = [await this.link.ask("stains", { section: id }), this.channel];
      byId("cell-channel").replaceChildren(...names.map((name) => html("option", { selected: name === chosen ? "" : null }, name)));
    }
    const { channel } = this;
    const settings = await this.link.ask("tuning", { section: id, channel });
    if (file !== this.file || channel !== this.settings?.channel) this.found.clear();
    this.channels.isolate(this.isOn ? channel : null);
    Object.assign(this, { file, settings: { ...settings, channel }, edition: this.edition + 1, isLearning: false });
    const slider = byId("threshold");
    if (settings.threshold > slider.max * 0.9 || settings.threshold < slider.max / 8) slider.max = Math.ceil(3 * settings.threshold);
    slider.value = settings.threshold;
    byId("diameter").value = settings.diameter;
    byId("cell-auto").disabled = !settings.tuned;
    slider.disabled = false;
    viewer.draw();
  }

  async load() {
    const [tile] = this.missing;
    if (this.isLoading || !tile) return;
    this.isLoading = true;
    const { edition, file, settings: { channel } } = this;
    try {
      const cells = await this.link.ask("cells", { section: viewer.section.id, channel, tile: tile.tile.slice(1), least: LEAST_SCORE });
      if (file === this.file && channel === this.settings?.channel) this.found.set(tile.key, { edition, cells });
    } catch (error) {
      this.fail(error);
    }
    this.isLoading = false;
    viewer.draw();
  }

  // As [x, y, isCell].
  marks() {
    return viewer.detail.marks.cells.filter(([channel]) => channel === this.channel).map((mark) => mark.slice(1));
  }

  // A click takes back a mark, or else takes a cell away, or else adds one.
  orderAt(point, grip) {
    if (!this.settings || this.missing.length > 0 || !this.isNear) return null;
    const nearest = (list, reach) => list.filter((c) => distance(c, point) < Math.max(reach(c), grip))
      .sort((a, b) => distance(a, point) - distance(b, point))[0];
    const mark = nearest(this.marks(), () => this.settings.diameterPx / 2);
    const cell = nearest(this.shown, (c) => c[2] / 2);
    const order = { do: "cell", channel: this.channel };
    return mark ? { ...order, at: mark.slice(0, 2) } : { ...order, at: cell?.slice(0, 2) ?? point, isCell: !cell };
  }

  paint(context) {
    this.missing = [];
    if (!this.isOn || !this.settings || this.file !== viewer.section.file) return;
    const tiles = this.tiles.inView(0);
    byId("threshold-text").textContent = this.threshold;
    this.isNear = tiles.length <= CELL_TILES;
    if (!this.isNear) return void (byId("cell-count").textContent = "Zoom in to see the cells.");
    this.missing = tiles.filter(({ key }) => this.found.get(key)?.edition !== this.edition);
    const matrix = viewer.fileToCanvas();
    const scale = Math.hypot(matrix.a, matrix.b);
    const { clientWidth, clientHeight } = viewer.canvas;
    const [found, added, removed] = [new Path2D(), new Path2D(), new Path2D()];
    this.shown = tiles.flatMap(({ key }) => this.found.get(key)?.cells ?? []).filter((cell) => {
      if (cell[3] !== 0 && cell[3] < this.threshold) return false;
      const [x, y] = mapped(matrix, cell);
      if (x < 0 || y < 0 || x > clientWidth || y > clientHeight) return false;
      const [path, radius] = [cell[3] ? found : added, 0.75 * scale * cell[2] + 1];
      path.moveTo(x + radius, y);
      path.arc(x, y, radius, 0, 2 * Math.PI);
      return true;
    });
    for (const [x, y] of this.marks().filter((mark) => !mark[2]).map((mark) => mapped(matrix, mark))) {
      removed.addPath(new Path2D(`M${x - 5} ${y - 5}l10 10m0 -10l-10 10`));
    }
    useMatrix(context);
    context.lineWidth = scale * this.settings.diameterPx > 4 ? 1.5 : 0.7;
    for (const [kind, path] of Object.entries({ found, added, removed })) {
      context.strokeStyle = CELL_COLOURS[kind];
      context.stroke(path);
    }
    byId("cell-count").textContent = this.missing.length > 0 ? "Finding cells…"
      : `${this.shown.length} in view. To count them, run regions --detect ${this.channel}.`;
    this.load();
  }
}
