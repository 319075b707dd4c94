// The scan itself, at the detail that the zoom needs.

const TILES_KEPT = 60;
// A browser has six connections to a server, and edits must not wait for one.
const TILES_AT_ONCE = 2;

class Tiles {
  constructor(link, channels) {
    Object.assign(this, { link, channels, kept: new Map(), loading: new Set(), missing: [] });
    viewer.hasEveryPixel = true;
    viewer.under.push((context) => this.paint(context));
  }

  // Those of a level that are in view.
  inView(level) {
    const side = data.tileSide * 2 ** level;
    const toFile = viewer.fileToCanvas().inverse();
    const { clientWidth, clientHeight } = viewer.canvas;
    const corners = [[0, 0], [clientWidth, 0], [0, clientHeight], [clientWidth, clientHeight]]
      .map(([x, y]) => toFile.transformPoint({ x, y }));
    const [left, top, width, height] = viewer.frame();
    const span = (values, first, length) => [
      Math.floor(Math.max(Math.min(...values), first) / side),
      Math.floor(Math.min(Math.max(...values), first + length - 1) / side),
    ];
    const [columns, rows] = [span(corners.map((p) => p.x), left, width), span(corners.map((p) => p.y), top, height)];
    const { file, size } = viewer.section;
    const tiles = [];
    for (let row = rows[0]; row <= rows[1]; row++) {
      for (let column = columns[0]; column <= columns[1]; column++) {
        const [x, y] = [column * side, row * side];
        const box = [x, y, Math.min(side, size[0] - x), Math.min(side, size[1] - y)];
        tiles.push({ key: JSON.stringify([file, size, level, column, row]), tile: [level, column, row], box });
      }
    }
    return tiles;
  }

  paint(context) {
    const { section } = viewer;
    const lamps = this.channels.lampsOf(section);
    this.missing = [];
    if (!lamps) return;
    const look = JSON.stringify(lamps);
    const matrix = viewer.fileToCanvas();
    const scale = Math.hypot(matrix.a, matrix.b) * devicePixelRatio;
    const top = Math.max(0, Math.ceil(Math.log2(Math.max(...section.size) / data.tileSide)));
    const finest = Math.min(top, Math.max(0, Math.floor(0.25 - Math.log2(scale))));
    context.save();
    useMatrix(context, matrix);
    context.beginPath();
    context.rect(...viewer.frame());
    context.clip();
    context.imageSmoothingEnabled = scale < 4 || Math.max(...section.size) < 2 * data.tileSide;
    // Coarser tiles, and those in earlier colours, stand in until the right ones come.
    for (const level of new Set([top, Math.min(top, finest + 1), finest])) {
      for (const tile of this.inView(level)) {
        const kept = this.kept.get(tile.key);
        if (kept?.image) context.drawImage(kept.image, ...tile.box);
        if (kept) this.keep(tile.key, kept);
        const isNeeded = level === finest || level === top;
        if (isNeeded && kept?.look !== look) this.missing.unshift({ ...tile, section: section.id, lamps, look });
      }
    }
    context.restore();
    this.load();
  }

  keep(key, tile) {
    this.kept.delete(key);
    this.kept.set(key, tile);
    if (this.kept.size > TILES_KEPT) this.kept.delete(this.kept.keys().next().value);
  }

  load() {
    for (const { key, look, section, tile, lamps } of this.missing) {
      if (this.loading.size >= TILES_AT_ONCE) return;
      if (this.loading.has(key)) continue;
      this.loading.add(key);
      this.link.picture("tile", { section, tile, lamps }).catch(() => null).then((image) => {
        this.loading.delete(key);
        this.keep(key, { look, image });
        viewer.draw();
      });
    }
  }
}
