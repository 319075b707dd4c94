// Signal channels in colour over the anatomy, and tracks: their points, and their regions as strips.

const PRIMARIES = Object.assign(Object.create(null), { red: "#ff0000", green: "#00ff00", blue: "#0000ff" });
const SIGNAL_COLOURS = ["#00ff00", "#ff00ff", "#00c8ff", "#ff8000", "#ffff00"];
const TRACK_COLOURS = ["#ff5c33", "#00c2ff", "#c77dff", "#9be000", "#ffb300"];
const STRIP = { width: 150, height: 330, top: 8, left: 38, bar: 22, line: 11 };

const rgbOf = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

// A grey picture as a film of one colour.
function tinted(image, colour) {
  const context = html("canvas", { width: image.width, height: image.height }).getContext("2d", { willReadFrequently: true });
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, image.width, image.height);
  const rgb = rgbOf(colour);
  for (let i = 0; i < pixels.data.length; i += 4) {
    pixels.data[i + 3] = pixels.data[i];
    pixels.data.set(rgb, i);
  }
  context.putImageData(pixels, 0, 0);
  return context.canvas;
}

class Signals {
  // Each signal has a `name`, and urlOf(section, detail).
  constructor(signals) {
    this.signals = signals.map((signal, i) => {
      const colour = PRIMARIES[signal.name.toLowerCase()] ?? SIGNAL_COLOURS[i % SIGNAL_COLOURS.length];
      const box = html("input", { type: "checkbox", checked: "", input: () => viewer.draw() });
      byId("signals").append(html("label", {}, box, swatch("■", colour, signal.name)));
      return { ...signal, colour, box };
    });
    byId("signals").hidden = signals.length === 0;
    viewer.under.push((context) => this.paint(context));
  }

  async show(section, detail) {
    for (const signal of this.signals) {
      const picture = await loadPicture(signal.urlOf(section, detail));
      if (viewer.section !== section) return;
      Object.assign(signal, { section, image: picture && tinted(picture.image, signal.colour) });
      viewer.draw();
    }
  }

  paint(context) {
    useMatrix(context, viewer.fileToCanvas());
    for (const { section, image, box } of this.signals) {
      if (image && box.checked && section === viewer.section) context.drawImage(image, ...section.frame);
    }
  }
}

class Tracks {
  // go(file, part) shows a section.
  constructor(go) {
    Object.assign(this, { go, tracks: [] });
    viewer.over.push((context) => this.paint(context));
  }

  colourOf(name) {
    return TRACK_COLOURS[Math.max(0, this.tracks.findIndex((track) => track.name === name)) % TRACK_COLOURS.length];
  }

  take(tracks) {
    this.tracks = tracks;
    const longest = Math.max(...tracks.map((track) => track.length), 1);
    byId("tracks").replaceChildren(...tracks.map((track) => this.stripOf(track, longest)));
    byId("tracks-card").hidden = tracks.length === 0;
    viewer.draw();
  }

  stripOf({ name, length, note, runs, points }, longest) {
    const { width, height, top, left, bar, line } = STRIP;
    const y = (um) => top + (um / longest) * (height - 2 * top);
    const goTo = (um) => this.go(...points.reduce((a, b) => (Math.abs(b[4] - um) < Math.abs(a[4] - um) ? b : a)));
    // The longest runs get their names first, and the others where there is room.
    const named = [];
    for (const run of [...runs].sort((a, b) => b[1] - b[0] - (a[1] - a[0]))) {
      const middle = y((run[0] + run[1]) / 2);
      if (run[4] && named.every(([at]) => Math.abs(at - middle) >= line)) named.push([middle, run[2]]);
    }
    return html("figure", {},
      html("figcaption", {}, swatch("◆", this.colourOf(name), name), html("span", { class: "faint" }, ` (${length} µm)`)),
      svg("svg", { class: "chart", viewBox: `0 0 ${width} ${y(length) + top}`, role: "img", "aria-label": `Regions along track ${name}` },
        ticksOf([0, length], 7).map((um) => svg("text", { x: left - 4, y: y(um) + 4, "text-anchor": "end" }, um)),
        runs.map(([from, to, acronym, title, rgb]) => svg(
          "rect",
          { class: "run", x: left, y: y(from), width: bar, height: y(to) - y(from), fill: rgb ? `rgb(${rgb})` : "transparent", click: () => goTo((from + to) / 2) },
          svg("title", {}, `${rgb ? `${acronym}: ${title}` : "No region"}, ${Math.round(from)} to ${Math.round(to)} µm`))),
        named.map(([at, acronym]) => svg("text", { class: "acronym", x: left + bar + 5, y: at + 4 }, acronym))),
      note && html("p", { class: "check" }, note));
  }

  // As [track, x, y], on the section in view.
  pointsOn({ file }) {
    return this.tracks.flatMap(({ name, points }) => points.filter((p) => p[0] === file).map((p) => [name, p[2], p[3]]));
  }

  paint(context) {
    useMatrix(context);
    const points = this.pointsOn(viewer.section);
    const areMany = points.length > 20;
    const r = areMany ? 2 : 6;
    for (const [name, x, y] of points) {
      const p = viewer.fileToCanvas().transformPoint({ x, y });
      Object.assign(context, { fillStyle: this.colourOf(name), strokeStyle: "#000", lineWidth: 1 });
      const diamond = new Path2D(`M${p.x - r} ${p.y}l${r} ${r} ${r} ${-r} ${-r} ${-r}Z`);
      context.fill(diamond);
      if (!areMany) context.stroke(diamond);
    }
  }
}
