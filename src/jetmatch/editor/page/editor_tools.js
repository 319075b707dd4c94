// What dragging on the section does. Positions are in the pixels of its file.

// In pixels of the screen: how near the pointer must be to take hold, and how far a drag must go.
const GRIP = 9;
const LEAST_DRAG = 3;
// A stroke whose ends are nearer than this share of its extent is a loop.
const LOOP_GAP = 0.5;

const HINTS = {
  damage: "Paint over tissue that should be left out.",
  tissue: "Paint over tissue that is shaded as glass.",
  eraser: "Wipe off what you painted.",
  cells: "Click a cell to take it away, or where there is none to add one.",
  track: "Click along the track in each section that shows it, and on its tip. Click a point to remove it.",
  divide: "Draw a line through this section to split it, or a loop around all that is one section.",
};

const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const mapped = (matrix, [x, y]) => {
  const p = matrix.transformPoint({ x, y });
  return [p.x, p.y];
};

// An open line becomes a loop around all that lies on one side of it.
function divisionBy(points, reach) {
  const [first, last] = [points[0], points.at(-1)];
  const extent = Math.max(...points.map((p) => distance(p, first)));
  const gap = distance(first, last);
  if (gap < LOOP_GAP * extent) return { loop: points, onlyThis: false };
  const [x, y] = [0, 1].map((i) => ((last[i] - first[i]) / gap) * reach);
  const beyond = [[last[0] + x, last[1] + y], [last[0] + x - 2 * y, last[1] + y + 2 * x],
    [first[0] - x - 2 * y, first[1] - y + 2 * x], [first[0] - x, first[1] - y]];
  return { loop: [...points, ...beyond], onlyThis: true };
}

class Tools {
  // send(section, order) makes an edit, and partsOf(section) lists the sections of its picture. Each
  // of `markers`, by its tool's name, makes an order of a click and leaves drags to the viewer.
  constructor(send, partsOf, markers) {
    Object.assign(this, { send, partsOf, markers, drag: null, sending: new Set(), pointer: null });
    const { canvas } = viewer;
    canvas.addEventListener("pointerdown", (event) => this.begin(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", () => this.end());
    canvas.addEventListener("pointercancel", () => this.cancel());
    canvas.addEventListener("pointerleave", () => this.hover(null));
    canvas.addEventListener("contextmenu", (event) => event.preventDefault());
    for (const button of byId("tools").children) button.addEventListener("click", () => this.take(button.dataset.tool));
    viewer.tool = this;
    viewer.under.push((context) => this.shadeGlass(context));
    viewer.over.push((context) => this.paint(context));
    this.take("pin");
  }

  get isAtWork() {
    return this.drag !== null && this.drag.name !== "unpin" && !this.markers[this.drag.name];
  }

  get isBrush() {
    return ["damage", "tissue", "eraser"].includes(this.name);
  }

  get hint() {
    return HINTS[this.name] ?? "";
  }

  take(name) {
    Object.assign(this, { name, drag: null });
    for (const button of byId("tools").children) button.setAttribute("aria-pressed", button.dataset.tool === name);
    byId("brush-label").hidden = !this.isBrush;
    for (const [own, marker] of Object.entries(this.markers)) marker.turn(own === name);
    if (Boolean(viewer.showsSlide) !== (name === "divide")) viewer.zoom = new DOMMatrix();
    Object.assign(viewer, { showsSlide: name === "divide", isPlain: name !== "pin" });
    tell(this.hint);
    viewer.draw();
  }

  scale() {
    const { a, b } = viewer.fileToCanvas();
    return Math.hypot(a, b);
  }

  pointOf(event) {
    return mapped(viewer.fileToCanvas().inverse(), [event.offsetX, event.offsetY]);
  }

  landmarkAt(point) {
    return (viewer.detail.landmarks ?? []).findIndex((p) => distance(p, point) * this.scale() < GRIP);
  }

  // The nearest place on an outline, if one is within reach.
  outlineAt(point) {
    const { overlay, section } = viewer;
    if (!overlay || overlay !== viewer.detail.overlay) return null;
    const toFile = overlayToFile(section.box, overlay);
    const [x, y] = mapped(toFile.inverse(), point);
    let [nearest, least] = [null, Infinity];
    for (const corner of overlay.corners) {
      const squared = (corner.x - x) ** 2 + (corner.y - y) ** 2;
      if (squared < least) [nearest, least] = [corner, squared];
    }
    const found = nearest && mapped(toFile, [nearest.x, nearest.y]);
    // Under a strong zoom the corners lie far apart, and the pointer is the better witness.
    if (found && distance(found, point) * this.scale() < GRIP) return found;
    return least < 0.5 ? point : null;
  }

  begin(event) {
    const { section } = viewer;
    if (!section || viewer.picture === undefined || event.altKey) return;
    const point = this.pointOf(event);
    const landmark = this.name === "pin" ? this.landmarkAt(point) : -1;
    const drag = { section, name: this.name, points: [point], radius: byId("brush").value / this.scale(), screen: [event.x, event.y] };
    if (event.button === 2 && landmark >= 0) {
      this.drag = { ...drag, name: "unpin", landmark };
    } else if (event.button !== 0) {
      return;
    } else if (this.name !== "pin") {
      this.drag = drag;
    } else {
      const from = landmark >= 0 ? viewer.detail.landmarks[landmark] : this.outlineAt(point);
      if (from) this.drag = { ...drag, points: [from], pressed: point, landmark };
    }
    viewer.canvas.setPointerCapture(event.pointerId);
    viewer.draw();
  }

  move(event) {
    if (!viewer.section) return;
    const point = this.pointOf(event);
    const { drag } = this;
    if (drag?.name === "pin") drag.points[1] = point;
    else if (drag && !this.isAtWork) drag.hasMoved ||= distance([event.x, event.y], drag.screen) >= LEAST_DRAG;
    else if (drag && distance(point, drag.points.at(-1)) * this.scale() >= LEAST_DRAG) drag.points.push(point);
    this.hover(point);
  }

  hover(point) {
    this.pointer = point;
    const grips = point && this.name === "pin" && (this.drag || this.landmarkAt(point) >= 0 || this.outlineAt(point));
    viewer.canvas.style.cursor = grips ? (this.drag ? "grabbing" : "grab") : "crosshair";
    if (this.isBrush || this.drag) viewer.draw();
  }

  orderOf({ name, points, radius, landmark, pressed, section, hasMoved }) {
    const [from, to] = points;
    if (hasMoved) return null;
    if (name === "unpin") return { do: "move pin", landmark };
    if (this.markers[name]) return this.markers[name].orderAt(from, GRIP / this.scale());
    if (name === "divide") return to && { do: "divide", ...divisionBy(points, section.size[0] + section.size[1]) };
    if (name !== "pin") return { do: "paint", brush: name, points, radius };
    if (!to || distance(pressed, to) * this.scale() < LEAST_DRAG) return null;
    return landmark >= 0 ? { do: "move pin", landmark, to } : { do: "pin", from, to };
  }

  async end() {
    const { drag } = this;
    this.drag = null;
    const order = drag && this.orderOf(drag);
    if (order) {
      this.sending.add(drag);
      await this.send(drag.section, order);
      this.sending.delete(drag);
    }
    viewer.draw();
  }

  cancel() {
    this.drag = null;
    viewer.draw();
  }

  shadeGlass(context) {
    const { section, detail } = viewer;
    if (!this.isBrush || !detail.tissue) return;
    const [x, y, width, height] = section.box;
    const box = [x, y, x + width, y, x + width, y + height, x, y + height];
    useMatrix(context);
    Object.assign(context, { globalAlpha: 0.3, fillStyle: "#4a7dff" });
    context.fill(pathOf([box, ...detail.tissue], viewer.fileToCanvas()), "evenodd");
  }

  paint(context) {
    const matrix = viewer.fileToCanvas();
    useMatrix(context);
    Object.assign(context, { lineCap: "round", lineJoin: "round", lineWidth: 2 });
    for (const part of this.name === "divide" ? this.partsOf(viewer.section) : []) {
      const [x, y] = mapped(matrix, part.box);
      context.strokeStyle = context.fillStyle = part === viewer.section ? LANDMARK_COLOUR : "#3d9bff";
      context.strokeRect(x, y, part.box[2] * matrix.a, part.box[3] * matrix.d);
      Object.assign(context, { font: "bold 14px sans-serif", textAlign: "left", textBaseline: "top" });
      context.fillText(part.nr ?? "", x + 4, y + 4);
    }
    for (const { section, name, points, radius } of [...this.sending, ...(this.drag ? [this.drag] : [])]) {
      if (section !== viewer.section || this.markers[name]) continue;
      const colour = { damage: SHADINGS.damage.colour, tissue: SHADINGS.restored.colour, eraser: "#999" }[name];
      Object.assign(context, colour
        ? { strokeStyle: colour, lineWidth: 2 * radius * this.scale(), globalAlpha: 0.6 }
        : { strokeStyle: LANDMARK_COLOUR, lineWidth: 2, globalAlpha: 1 });
      context.beginPath();
      for (const point of [points[0], ...points]) context.lineTo(...mapped(matrix, point));
      context.stroke();
    }
    if (!this.isBrush || !this.pointer) return;
    Object.assign(context, { strokeStyle: viewer.picture?.ink ?? "#ffd84d", lineWidth: 1, globalAlpha: 1 });
    context.beginPath();
    context.arc(...mapped(matrix, this.pointer), +byId("brush").value, 0, 2 * Math.PI);
    context.stroke();
  }
}
