// Turns an overlay's runs into regions and outlines, and draws them on a section's picture.

// The region of each pixel, from the runs that Overlay describes.
function labelsOf({ width, height, regions, runs }) {
  const bytes = atob(runs);
  let at = 0;
  const next = () => {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = bytes.charCodeAt(at++);
      value |= (byte & 127) << shift;
      if (byte < 128) return value;
    }
  };
  const labels = new Uint16Array(width * height);
  for (let start = 0; at < bytes.length; ) {
    const end = start + next();
    labels.fill(regions[next()], start, end);
    start = end;
  }
  return labels;
}

// The borders between pixels of different regions, with the stairs relaxed into curves.
function outlinesOf(labels, width, height) {
  const corners = [];
  const places = new Int32Array((width + 1) * (height + 1));
  const corner = (x, y) => {
    const key = y * (width + 1) + x;
    places[key] ||= corners.push({ x, y, links: [], drawn: false });
    return corners[places[key] - 1];
  };
  const link = (a, b) => {
    a.links.push(b);
    b.links.push(a);
  };
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      if (x > 0 && labels[i] !== labels[i - 1]) link(corner(x, y), corner(x, y + 1));
      if (y > 0 && labels[i] !== labels[i - width]) link(corner(x, y), corner(x + 1, y));
    }
  }
  const free = corners.filter((c) => c.links.length === 2);
  for (let pass = 0; pass < 5; pass++) {
    for (const c of free) {
      c.x = (2 * c.x + c.links[0].x + c.links[1].x) / 4;
      c.y = (2 * c.y + c.links[0].y + c.links[1].y) / 4;
    }
  }
  // Whole chains, so that the joints are not painted twice.
  const path = new Path2D();
  const follow = (from, to) => {
    if (to.drawn && to.links.length === 2) return;
    path.moveTo(from.x, from.y);
    while (to.links.length === 2 && !to.drawn) {
      const next = to.links[to.links[0] === from ? 1 : 0];
      to.drawn = true;
      path.quadraticCurveTo(to.x, to.y, (to.x + next.x) / 2, (to.y + next.y) / 2);
      [from, to] = [to, next];
    }
    path.lineTo(to.x, to.y);
  };
  for (const c of corners) if (c.links.length !== 2) c.links.forEach((to) => follow(c, to));
  for (const c of free) follow(c.links[0], c);
  return { outlines: path, corners };
}

function unpack(overlay) {
  overlay.labels ??= labelsOf(overlay);
  return overlay.outlines ? overlay : Object.assign(overlay, outlinesOf(overlay.labels, overlay.width, overlay.height));
}

// The image, the colour around it and an ink that shows on it. Null if there is none.
async function loadPicture(src) {
  if (!src) return null;
  const image = html("img", { src });
  if (!(await image.decode().then(() => true, () => false))) return null;
  const context = html("canvas", { width: 16, height: 16 }).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0, 16, 16);
  const rim = [[0, 4], [0, 8], [0, 12], [15, 4], [15, 8], [15, 12], [8, 0]]
    .map(([x, y]) => [...context.getImageData(x, y, 1, 1).data.slice(0, 3)])
    .sort((a, b) => a[1] - b[1])[3];
  return { image, surround: `rgb(${rim})`, ink: rim[1] > 128 ? "#00308f" : "#ffd84d" };
}

// From a file's pixels to a view of width x height that shows all the frame, turned by `angle`.
function fitFrame([x, y, frameWidth, frameHeight], width, height, angle = 0) {
  const [cos, sin] = [Math.cos, Math.sin].map((f) => Math.abs(f((angle * Math.PI) / 180)));
  const scale = Math.min(
    width / (frameWidth * cos + frameHeight * sin), height / (frameWidth * sin + frameHeight * cos));
  return new DOMMatrix().translate(width / 2, height / 2).rotate(angle).scale(scale)
    .translate(-x - frameWidth / 2, -y - frameHeight / 2);
}

const overlayToFile = ([x, y, width, height], overlay) =>
  new DOMMatrix().translate(x, y).scale(width / overlay.width, height / overlay.height);

// Draws in the units that CSS uses, after `matrix`.
function useMatrix(context, matrix = new DOMMatrix()) {
  context.setTransform(new DOMMatrix().scale(devicePixelRatio).multiply(matrix));
}

// Clears the canvas to the picture, and returns its context.
function drawPicture(canvas, picture, frame, fileToView) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  canvas.style.background = picture?.surround ?? "#101214";
  const context = canvas.getContext("2d");
  if (!picture) return context;
  useMatrix(context, fileToView);
  context.imageSmoothingQuality = "high";
  context.drawImage(picture.image, ...frame);
  return context;
}

// What is shaded on a section, by its key in the section's data.
const SHADINGS = {
  unmatched: { name: "unlike the atlas", mark: "■", colour: "#00d5c8" },
  damage: { name: "marked as damaged", mark: "▨", colour: "#e0409a", hatched: true },
  restored: { name: "painted in as tissue", mark: "▨", colour: "#5fd35f", hatched: true },
};

function hatching(context, colour) {
  const tile = html("canvas", { width: 8, height: 8 }).getContext("2d");
  tile.fillStyle = colour;
  tile.fillRect(0, 0, 8, 3);
  const pattern = context.createPattern(tile.canvas, "repeat");
  pattern.setTransform(new DOMMatrix().rotate(-45));
  return pattern;
}

function pathOf(outlines, fileToView) {
  const path = new Path2D();
  path.addPath(new Path2D(outlines.map((outline) => `M${outline.join(" ")}Z`).join("")), fileToView);
  return path;
}

function drawShadings(context, detail, box, fileToView) {
  context.save();
  useMatrix(context, fileToView);
  context.beginPath();
  context.rect(...box);
  context.clip();
  useMatrix(context);
  const alpha = context.globalAlpha;
  for (const [key, { colour, hatched }] of Object.entries(SHADINGS)) {
    if (!detail[key]) continue;
    context.globalAlpha = alpha * (hatched ? 1 : 0.55);
    context.fillStyle = hatched ? hatching(context, colour) : colour;
    context.fill(pathOf(detail[key], fileToView), "evenodd");
  }
  context.restore();
}

function drawOutlines(context, overlay, overlayToView, picture, lineWidth) {
  const path = new Path2D();
  path.addPath(overlay.outlines, overlayToView);
  useMatrix(context);
  Object.assign(context, { strokeStyle: picture?.ink ?? "#ffd84d", lineJoin: "round", lineWidth });
  context.stroke(path);
}
