// Draws one section with the atlas's outlines, and says which region the pointer is over.

const CLASS_COLOURS = ["#ff2d95", "#00c2ff", "#9be000", "#b07cff", "#00d9a3", "#ff8a3d"];
const STRAY_COLOUR = "#ff3b30";
const LANDMARK_COLOUR = "#ff2d95";

class Viewer {
  constructor(canvas, regions) {
    // The editor paints under the outlines and over them, and may take the pointer with a tool.
    Object.assign(this, { canvas, regions, zoom: new DOMMatrix(), pointed: 0, under: [], over: [], tool: null });
    for (const id of ["fade", "colours", "upright", "points"]) {
      byId(id).addEventListener("input", () => this.draw());
    }
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerleave", () => this.point(0));
    canvas.addEventListener("wheel", (event) => this.magnify(event), { passive: false });
    canvas.addEventListener("dblclick", () => this.look(new DOMMatrix()));
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  async show(section, detail) {
    if (section !== this.section) this.zoom = new DOMMatrix();
    if (detail.picture !== this.detail?.picture) this.picture = undefined;
    Object.assign(this, { section, detail });
    if (this.picture === undefined) {
      const picture = await loadPicture(detail.picture);
      if (this.detail.picture !== detail.picture) return;
      this.picture = picture;
    }
    this.draw();
  }

  // The part of the file that is in view before any zoom.
  frame() {
    return this.showsSlide ? [0, 0, ...this.section.size] : this.section.frame;
  }

  overlayWith(overlay) {
    this.overlay = overlay && unpack(overlay);
    this.pointed = 0;
    byId("hover").hidden = true;
    this.draw();
  }

  // From the file's pixels to the canvas's, as CSS measures them.
  fileToCanvas() {
    const angle = byId("upright").checked && !this.showsSlide ? (this.section.rotation ?? 0) : 0;
    const { clientWidth, clientHeight } = this.canvas;
    return this.zoom.multiply(fitFrame(this.frame(), clientWidth, clientHeight, angle));
  }

  overlayToCanvas() {
    return this.fileToCanvas().multiply(overlayToFile(this.section.box, this.overlay));
  }

  // A picture of the overlay, in which `colourOf` gives each region's RGBA or nothing.
  painted(colourOf) {
    const { width, height, labels, regions } = this.overlay;
    const packed = [];
    for (const region of regions) packed[region] = new Uint32Array(new Uint8Array(colourOf(region) ?? 4).buffer)[0];
    const pixels = Uint32Array.from(labels, (region) => packed[region]);
    const canvas = html("canvas", { width, height });
    canvas.getContext("2d").putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width), 0, 0);
    return canvas;
  }

  draw() {
    const { canvas, section, overlay, picture } = this;
    // While a picture loads, the last one stays, so that stepping does not flicker.
    if (!section || picture === undefined) return;
    const context = drawPicture(canvas, picture, section.frame, this.fileToCanvas());
    for (const paint of this.under) paint(context);
    context.globalAlpha = byId("fade").value / 100;
    drawShadings(context, this.detail, section.box, this.fileToCanvas());
    if (overlay) {
      useMatrix(context, this.overlayToCanvas());
      if (byId("colours").checked) {
        overlay.colours ??= this.painted((region) => (region ? [...this.regions[region].rgb, 150] : null));
        context.drawImage(overlay.colours, 0, 0);
      }
      if (this.pointed && !this.isPlain) context.drawImage(this.painted((r) => (r === this.pointed ? [255, 214, 0, 110] : null)), 0, 0);
      drawOutlines(context, overlay, this.overlayToCanvas(), picture, 1.2);
    }
    context.globalAlpha = 1;
    useMatrix(context);
    if (byId("points").checked) this.drawPoints(context);
    this.drawLandmarks(context);
    context.globalAlpha = byId("fade").value / 100;
    if (section.rightward !== undefined) this.drawSides(context);
    context.globalAlpha = 1;
    for (const paint of this.over) paint(context);
  }

  drawLandmarks(context) {
    Object.assign(context, { fillStyle: LANDMARK_COLOUR, strokeStyle: "#fff", lineWidth: 1.5 });
    for (const [x, y] of this.detail.landmarks ?? []) {
      const p = this.fileToCanvas().transformPoint({ x, y });
      context.beginPath();
      context.arc(p.x, p.y, 4.5, 0, 2 * Math.PI);
      context.fill();
      context.stroke();
    }
  }

  // The animal's left and right, at the edge of the view. They swap as soon as Flip is ticked.
  drawSides(context) {
    const { rightward, edits = {} } = this.section;
    const way = this.fileToCanvas().transformPoint({ x: Math.cos(rightward), y: Math.sin(rightward), w: 0 });
    const [x, y] = [this.canvas.clientWidth / 2, this.canvas.clientHeight / 2];
    const reach = Math.min((x - 14) / Math.abs(way.x), (y - 14) / Math.abs(way.y)) * ("mirrored" in edits ? -1 : 1);
    Object.assign(context, { font: "bold 15px sans-serif", textAlign: "center", textBaseline: "middle" });
    context.fillStyle = this.picture?.ink ?? "#ffd84d";
    context.fillText("R", x + reach * way.x, y + reach * way.y);
    context.fillText("L", x - reach * way.x, y - reach * way.y);
  }

  drawPoints(context) {
    const points = this.detail.points ?? [];
    const matrix = this.fileToCanvas();
    const radius = points.length > 3000 ? 1.5 : 2.5;
    for (let i = 0; i < points.length; i += 3) {
      const { x, y } = matrix.transformPoint({ x: points[i], y: points[i + 1] });
      const stray = points[i + 2] < 0;
      context.beginPath();
      context.arc(x, y, stray ? radius + 2 : radius, 0, 2 * Math.PI);
      context.strokeStyle = STRAY_COLOUR;
      context.fillStyle = CLASS_COLOURS[points[i + 2] % CLASS_COLOURS.length];
      if (stray) context.stroke();
      else context.fill();
    }
  }

  move(event) {
    if (this.tool?.isAtWork) return this.point(0);
    if (event.buttons && !this.zoom.isIdentity) {
      return this.look(new DOMMatrix().translate(event.movementX, event.movementY).multiply(this.zoom));
    }
    if (!this.overlay) return;
    const { width, height, labels } = this.overlay;
    const { x, y } = this.overlayToCanvas().inverse().transformPoint({ x: event.offsetX, y: event.offsetY });
    const inside = x >= 0 && y >= 0 && x < width && y < height;
    this.point(inside ? labels[Math.floor(y) * width + Math.floor(x)] : 0);
  }

  point(region) {
    if (region === this.pointed) return;
    this.pointed = region;
    const { acronym, name } = this.regions[region].own ?? this.regions[region];
    byId("hover").hidden = region === 0;
    byId("hover").replaceChildren(html("b", {}, acronym), name === acronym ? "" : ` ${name}`);
    this.draw();
  }

  magnify(event) {
    if (event.shiftKey) return;
    // At full view, scrolling down still scrolls the page.
    if (this.zoom.isIdentity && event.deltaY >= 0) return;
    event.preventDefault();
    const { a, b } = this.fileToCanvas();
    const most = Math.max(12 / this.zoom.a, this.hasEveryPixel ? 8 / Math.hypot(a, b) : 0);
    const factor = Math.min(1.2 ** -Math.sign(event.deltaY), most);
    const zoom = new DOMMatrix().scale(factor, factor, 1, event.offsetX, event.offsetY).multiply(this.zoom);
    this.look(zoom.a > 1.01 ? zoom : new DOMMatrix());
  }

  look(zoom) {
    this.zoom = zoom;
    this.draw();
  }
}
