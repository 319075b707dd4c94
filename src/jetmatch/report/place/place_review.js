// The list of sections, and the one that is under review.

const STATUSES = ["check", "failed", "ok", "excluded"];

const data = embedded("data");
const regions = [];
// `own` names the part of a region that lies in none of its subdivisions.
for (const [acronym, name, parent, rgb, own] of data.regions) {
  regions.push({ acronym, name, parent, rgb, own, level: regions.length ? regions[parent].level + 1 : 0 });
}
const viewer = new Viewer(byId("view"), regions);

const swatch = (mark, colour, name) => html("span", {}, html("span", { style: `color: ${colour}` }, mark), ` ${name}`);

function factsOf(section) {
  if (!isPlaced(section)) return [];
  const signed = (value, digits) => (+value.toFixed(digits) > 0 ? "+" : "") + (+value.toFixed(digits)).toFixed(digits).replace("-", "−");
  const side = [section.hemisphere, section.mirrored && "mirrored"].filter(Boolean).join(", ");
  return [
    ["Number", section.nr],
    ["Depth", `${Math.round(section.depth)}${section.sd ? ` ± ${Math.round(section.sd)}` : ""} µm`],
    ["Bregma", section.bregma !== null && `${signed(section.bregma, 2)} mm`],
    ["Tilt ML, DV", `${signed(section.tiltMl, 1)}°, ${signed(section.tiltDv, 1)}°`],
    ["Rotation", `${signed(section.rotation, 0)}°`],
    [`Side (${section.sideSource === "user" ? "given" : section.sideSource})`, side],
    ["Channel", section.channel],
    ["Similarity", section.score > 0 && section.score.toFixed(3)],
  ].filter(([, value]) => value || value === 0);
}

function say(caption) {
  byId("caption").textContent = caption;
  byId("caption").hidden = !caption;
}

// `source` is the file or the editor. It has detailOf(section), which may take a while;
// slideOf(section); choose(section), for a click on one; and shown(section, detail).
class Review {
  constructor(source) {
    Object.assign(this, { source, sections: [], ordered: [], current: null, detail: null });
    this.choose = (section) => source.choose(section);
    this.sheet = new Sheet((section) => source.detailOf(section), this.choose);
    byId("title").textContent = data.title;
    byId("legend").append(
      ...data.classes.slice(0, CLASS_COLOURS.length).map((name, i) => swatch("●", CLASS_COLOURS[i], name || "no class")),
      swatch("○", STRAY_COLOUR, "no region"));
    byId("order").addEventListener("input", ({ target }) => {
      this.sort();
      this.list();
      this.choose(this.current);
      target.blur();
    });
    window.addEventListener("resize", () => this.detail && this.drawCharts());
  }

  // Those in `changed` get a new line and thumbnail. The order stays while the sections do, so that
  // the list does not move under a person who works through it.
  take(sections, summary, changed = sections) {
    const areNew = sections.length !== this.sections.length || sections.some((s, i) => s !== this.sections[i]);
    this.sections = sections;
    for (const section of changed) {
      const classes = `${section.status}${section.byHand ? " corrected" : ""}`;
      section.item = html(
        "li",
        { class: classes, title: `${titleOf(section)}: ${section.status}`, click: () => this.choose(section) },
        nameOf(section),
        html("span", { class: "faint" }, section.nr));
      this.sheet.makeThumbnail(section);
    }
    this.current?.item.setAttribute("aria-current", true);
    if (areNew) this.sort();
    this.list();
    byId("subtitle").textContent =
      `${sections.length} ${data.plane} section${sections.length === 1 ? "" : "s"} in ${data.atlas}`;
    byId("tally").replaceChildren(...["ok", "check", "failed", "excluded"].flatMap((status) => {
      const count = sections.filter((section) => section.status === status).length;
      const word = status === "check" ? "to check" : status;
      return count > 0 ? [html("span", { class: `badge ${status}` }, `${count} ${word}`)] : [];
    }));
    byId("summary").replaceChildren(...summary.map((line) => html("p", {}, line)));
    byId("summary-card").hidden = summary.length === 0;
    byId("sheet-card").hidden = sections.length < 2;
  }

  sort() {
    const rank = (section) => (byId("order").value === "doubt" ? STATUSES.indexOf(section.status) : 0);
    this.ordered = [...this.sections].sort((a, b) => rank(a) - rank(b));
  }

  list() {
    for (const [id, key] of [["list", "item"], ["sheet", "thumbnail"]]) {
      const nodes = this.ordered.map((section) => section[key]);
      const shown = [...byId(id).children];
      if (shown.length === nodes.length && nodes.every((node, i) => node === shown[i] || !node.isConnected)) {
        nodes.forEach((node, i) => node === shown[i] || shown[i].replaceWith(node));
      } else {
        byId(id).replaceChildren(...nodes);
      }
    }
  }

  neighbour(step) {
    return this.ordered[this.ordered.indexOf(this.current) + step];
  }

  drawCharts() {
    const { sections, current, detail, choose } = this;
    drawSlide(sections, current, choose, (first) => this.source.slideOf(first));
    drawSeries(sections, current, choose);
    drawProfile(current, detail);
    drawVotes(current, detail);
    drawSideView(data.side, sections, current, choose);
  }

  async select(section) {
    const detail = await this.source.detailOf(section);
    this.current?.item.removeAttribute("aria-current");
    section.item.setAttribute("aria-current", true);
    if (section !== this.current) section.item.scrollIntoView({ block: "nearest" });
    Object.assign(this, { current: section, detail });
    byId("review").className = `card ${section.status}`;
    byId("name").textContent = titleOf(section);
    fill(byId("status"), { class: "badge" }, []).textContent = section.status;
    byId("position").textContent = `${this.ordered.indexOf(section) + 1} of ${this.ordered.length}`;
    byId("note").textContent = section.note;
    byId("note").hidden = !section.note;
    byId("facts").replaceChildren(...factsOf(section).map(([name, value]) =>
      html("div", {}, html("dt", {}, name), html("dd", {}, value))));
    const drawn = (detail.points?.length ?? 0) / 3;
    byId("points-label").hidden = byId("legend").hidden = drawn === 0;
    byId("points-text").textContent =
      `Points (${drawn < detail.pointCount ? `${drawn} of ` : ""}${detail.pointCount})`;
    byId("shadings").replaceChildren(...Object.entries(SHADINGS).filter(([key]) => detail[key])
      .map(([, { mark, colour, name }]) => swatch(mark, colour, name)));
    const pictured = viewer.show(section, detail);
    this.source.shown(section, detail);
    this.drawCharts();
    await pictured;
  }
}
