// The charts beside the section. `select` shows the section that is clicked.

// In steps of the search, which scale with the brain: votes this near to the section's own depth
// agree with it, and those this far get the full colour.
const AGREEING_STEPS = 2;
const FULL_COLOUR_STEPS = 6;
const REGIONS_CHARTED = 25;

const isPlaced = (section) => section.depth !== undefined;
const titleOf = ({ file, part, parts }) => (parts > 1 ? `${file}, part ${part}` : file);

const nameOf = (section) => html("span", { class: "file" }, html("bdi", {}, titleOf(section)));

function drawSeries(sections, current, select) {
  const placed = sections.filter((s) => isPlaced(s) && s.series === current.series);
  byId("series-card").hidden = placed.length < 2;
  if (placed.length < 2) return;
  const numbered = placed.filter((s) => s.nr !== null);
  const byNumber = numbered.length > placed.length / 2;
  const shown = byNumber ? numbered : placed;
  const positions = shown.map((s, i) => (byNumber ? s.nr : i + 1));
  const { root, x, y } = chart(byId("series"), {
    xRange: rangeOf(positions),
    yRange: rangeOf(shown.map((s) => s.depth / 1000)),
    xLabel: byNumber ? "section number" : "place in name order",
    yLabel: "depth, mm",
    height: 160,
    wholeX: true,
  });
  const r = shown.length > 100 ? 2 : 3.5;
  shown.forEach((s, i) => {
    const [cx, cy] = [x(positions[i]), y(s.depth / 1000)];
    const [y1, y2] = [-2, 2].map((sds) => y((s.depth + sds * s.sd) / 1000));
    root.append(
      svg("line", { class: `doubt ${s.status}`, x1: cx, x2: cx, y1, y2 }),
      svg("circle", { class: `dot ${s.status}`, cx, cy, r, click: () => select(s) }, svg("title", {}, titleOf(s))));
    if (s === current) root.append(svg("circle", { class: "current", cx, cy, r: r + 3 }));
  });
}

function drawProfile(section, { profile, candidates = [] }) {
  // Depths that were not searched have no score.
  const known = (profile?.scores ?? [])
    .map((score, i) => [(profile.first + i * profile.step) / 1000, score])
    .filter(([, score]) => score > 0);
  byId("profile-card").hidden = known.length < 2;
  if (known.length < 2) return;
  const depth = section.depth / 1000;
  const { root, x, y, top, bottom } = chart(byId("profile"), {
    xRange: rangeOf([depth, ...known.map(([at]) => at)], 0.01),
    yRange: rangeOf(known.map(([, score]) => score), 0.1),
    xLabel: "depth, mm",
    yLabel: "similarity",
    height: 140,
  });
  const reach = x(depth + section.sd / 500) - x(depth);
  const curveAt = (mm) => known.reduce((a, b) => (Math.abs(b[0] - mm) < Math.abs(a[0] - mm) ? b : a))[1];
  root.append(
    svg("rect", { class: "band", x: x(depth) - reach, width: 2 * reach, y: top, height: bottom - top }),
    svg("polyline", { class: "curve", points: known.map(([at, score]) => `${x(at)},${y(score)}`).join(" ") }),
    svg("line", { class: "chosen", x1: x(depth), x2: x(depth), y1: top, y2: bottom }),
    ...candidates.map((c) => svg("circle", { class: "current", r: 3.5, cx: x(c.depth / 1000), cy: y(curveAt(c.depth / 1000)) })));
}

function voteColour(steps) {
  const share = Math.min(Math.abs(steps) / FULL_COLOUR_STEPS, 1);
  const end = steps < 0 ? [33, 102, 190] : [200, 50, 40];
  return `rgb(${end.map((value) => Math.round(222 + share * (value - 222)))})`;
}

function drawVotes(section, { votes = [], profile }) {
  byId("votes-card").hidden = votes.length === 0;
  if (votes.length === 0) return;
  const [xs, ys, offsets] = [0, 1, 2].map((k) => votes.filter((_, i) => i % 3 === k));
  const [[left, right], [top, bottom]] = [rangeOf(xs), rangeOf(ys)];
  const r = 0.4 * Math.sqrt(((right - left) * (bottom - top)) / xs.length);
  byId("votes").replaceChildren(svg(
    "svg",
    { class: "picture", viewBox: `${left - r} ${top - r} ${right - left + 2 * r} ${bottom - top + 2 * r}` },
    offsets.map((offset, i) =>
      svg("circle", { cx: xs[i], cy: ys[i], r, fill: voteColour(offset / profile.step) }, svg("title", {}, `${offset} µm`)))));
  const near = +(AGREEING_STEPS * profile.step).toPrecision(2);
  const agreeing = offsets.filter((offset) => Math.abs(offset) <= near).length / offsets.length;
  const word = (text, sign) => html("b", { style: `color: ${voteColour(sign * FULL_COLOUR_STEPS)}` }, text);
  byId("votes-key").replaceChildren(
    `Each patch picks a depth alone. ${Math.round(100 * agreeing)}% are within ${near}\u00a0µm; the rest are `,
    word("shallower", -1), " or ", word("deeper", 1), ".");
}

const markOf = (section, current, select) =>
  ({ class: `mark ${section.status}`, "aria-current": section === current, click: () => select(section) });

function drawSideView({ picture, area }, sections, current, select) {
  const [x, y, width, height] = area;
  const placed = sections.filter((s) => isPlaced(s) && s.series === current.series);
  placed.sort((a, b) => (a === current) - (b === current));
  const opacity = Math.min(0.8, 30 / placed.length);
  byId("side").replaceChildren(svg(
    "svg",
    { class: "picture", viewBox: area.join(" ") },
    svg("image", { href: picture, x, y, width, height, preserveAspectRatio: "none" }),
    placed.map((s) => svg(
      "line",
      { ...markOf(s, current, select), opacity: s === current || s.status !== "ok" ? 1 : opacity,
        x1: s.depth + s.slope * y, y1: y, x2: s.depth - s.slope * y, y2: -y },
      svg("title", {}, titleOf(s))))));
}

function drawSlide(sections, current, select, slideOf) {
  byId("slide-card").hidden = current.parts === 1;
  if (current.parts === 1) return;
  const parts = sections.filter((s) => s.file === current.file);
  const [width, height] = current.size;
  const size = width / 26;
  const href = slideOf(parts.find((s) => s.part === 1));
  byId("slide").replaceChildren(svg(
    "svg",
    { class: "picture", viewBox: `0 0 ${width} ${height}` },
    svg("image", { href, width, height, preserveAspectRatio: "none" }),
    parts.flatMap((s) => [
      svg("rect", { ...markOf(s, current, select), x: s.box[0], y: s.box[1], width: s.box[2], height: s.box[3] }),
      svg("text", { x: s.box[0] + size / 4, y: s.box[1] + size, "font-size": size, "stroke-width": size / 5 }, s.part),
    ])));
}

// Totals at a level of the hierarchy, where 0 means each region as the atlas labels it.
function totalsAt(level, cellClass, counts, regions) {
  const totals = new Map();
  for (const [own, itsClass, left, right, doubtful] of counts) {
    if (own === 0 || (cellClass >= 0 && itsClass !== cellClass)) continue;
    let region = own;
    while (level > 0 && regions[region].level > level) region = regions[region].parent;
    const names = regions[region].level === level ? null : regions[region].own;
    if (!totals.has(region)) totals.set(region, { ...regions[region], ...names, left: 0, right: 0, doubtful: 0 });
    const total = totals.get(region);
    if (doubtful) total.doubtful += left + right;
    else Object.assign(total, { left: total.left + left, right: total.right + right });
  }
  return [...totals.values()].sort((a, b) => b.left + b.right - a.left - a.right || b.doubtful - a.doubtful);
}

function setUpCounts({ counts, classes, sections }, regions) {
  byId("counts-card").hidden = byId("to-counts").hidden = counts.length === 0;
  const deepest = counts.reduce((most, [region]) => Math.max(most, regions[region].level), 0);
  const option = (value, text) => html("option", { value }, text);
  byId("level").append(option(0, "Finest regions"));
  for (let level = 2; level < deepest; level++) byId("level").append(option(level, `Level ${level}`));
  byId("class").append(option(-1, "All classes"), ...classes.map((name, i) => option(i, name || "No class")));
  const seriesOf = (count) => count.at(-1);
  const series = [...new Set(counts.map(seriesOf))].sort((a, b) => a - b);
  byId("counted-series").append(...series.map((index) => option(index, `Series ${index + 1}`)));
  byId("counted-series").hidden = sections.every((section) => section.series === 0);
  byId("level").hidden = deepest < 3;
  byId("class").hidden = classes.length < 2;
  const draw = () => {
    const shown = counts.filter((count) => seriesOf(count) === +byId("counted-series").value);
    const all = totalsAt(+byId("level").value, +byId("class").value, shown, regions);
    const totals = all.slice(0, REGIONS_CHARTED);
    const most = Math.max(1, ...totals.flatMap((total) => [total.left, total.right]));
    const cell = (count) => html("td", {}, count.toLocaleString("en"));
    const bar = (total, side) => html("td", { class: `bar ${side}` },
      html("div", { style: `width: ${(100 * total[side]) / most}%; background: rgb(${total.rgb})` }));
    byId("counts-key").textContent =
      `Raw counts in ${totals.length} of ${all.length} regions. regions.csv has them all.`;
    byId("counts").replaceChildren(
      html("tr", {}, ["", "Left", "", "", "Right", "On sections to check"].map((text) => html("th", {}, text))),
      ...totals.map((total) => html("tr", {},
        html("td", {}, html("b", {}, total.acronym), total.name === total.acronym ? "" : ` ${total.name}`),
        cell(total.left), bar(total, "left"), bar(total, "right"), cell(total.right), cell(total.doubtful))));
  };
  for (const id of ["counted-series", "level", "class"]) byId(id).addEventListener("input", draw);
  draw();
}
