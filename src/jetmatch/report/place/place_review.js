// The list of sections, and the one that is under review.

const STATUSES = ["check", "failed", "ok", "excluded"];

const data = embedded("data");
const sections = data.sections.map((section, index) => ({ ...section, index }));
const regions = [];
// `own` names the part of a region that lies in none of its subdivisions.
for (const [acronym, name, parent, rgb, own] of data.regions) {
  regions.push({ acronym, name, parent, rgb, own, level: regions.length ? regions[parent].level + 1 : 0 });
}
const viewer = new Viewer(byId("view"), regions);
const corrections = new Corrections(sections, showEdits);
let ordered = sections;
let current = null;
let detail = null;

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

function showEdits() {
  const edited = Corrections.isEdited(current);
  const preview = corrections.candidate()?.overlay;
  current.item.classList.toggle("corrected", edited);
  let caption = "";
  if (edited) caption = "Download the corrections, then run place again with --corrections.";
  if (preview) caption = `Rough outlines at ${corrections.candidate().depth} µm. ${caption}`;
  if (!detail.picture && !caption) caption = "There is no picture of this section.";
  byId("caption").textContent = caption;
  byId("caption").hidden = !caption;
  viewer.overlayWith(preview ?? detail.overlay);
}

function drawCharts() {
  drawSlide(sections, current, select);
  drawSeries(sections, current, select);
  drawProfile(current, detail);
  drawVotes(current, detail);
  drawSideView(data.side, sections, current, select);
}

function select(section) {
  current?.item.removeAttribute("aria-current");
  current = section;
  detail = embedded(`part${section.index}`);
  section.item.setAttribute("aria-current", true);
  section.item.scrollIntoView({ block: "nearest" });
  byId("review").className = `card ${section.status}`;
  byId("name").textContent = titleOf(section);
  fill(byId("status"), { class: "badge" }, []).textContent = section.status;
  byId("position").textContent = `${ordered.indexOf(section) + 1} of ${ordered.length}`;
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
  viewer.show(section, detail);
  corrections.show(section, detail.candidates);
  showEdits();
  drawCharts();
}

function listSections() {
  const rank = (section) => (byId("order").value === "doubt" ? STATUSES.indexOf(section.status) : 0);
  ordered = [...sections].sort((a, b) => rank(a) - rank(b));
  byId("list").replaceChildren(...ordered.map((section) => section.item));
  byId("sheet").replaceChildren(...ordered.map((section) => section.thumbnail));
  select(current ?? ordered[0]);
}

byId("title").textContent = data.title;
byId("subtitle").textContent =
  `${sections.length} ${data.plane} section${sections.length === 1 ? "" : "s"} in ${data.atlas}`;
for (const status of ["ok", "check", "failed", "excluded"]) {
  const count = sections.filter((section) => section.status === status).length;
  const word = status === "check" ? "to check" : status;
  if (count > 0) byId("tally").append(html("span", { class: `badge ${status}` }, `${count} ${word}`));
}
byId("summary").append(...data.summary.map((line) => html("p", {}, line)));
byId("summary-card").hidden = data.summary.length === 0;
byId("legend").append(
  ...data.classes.slice(0, CLASS_COLOURS.length).map((name, i) => swatch("●", CLASS_COLOURS[i], name || "no class")),
  swatch("○", STRAY_COLOUR, "no region"));
byId("correct").hidden = byId("download").hidden = !data.correctable;
for (const section of sections) {
  section.item = html(
    "li",
    { class: section.status, title: `${titleOf(section)}: ${section.status}`, click: () => select(section) },
    nameOf(section),
    html("span", { class: "faint" }, section.nr));
}
byId("order").addEventListener("input", ({ target }) => {
  listSections();
  target.blur();
});
onArrowKeys((step) => {
  const next = ordered[ordered.indexOf(current) + step];
  if (next) select(next);
});
window.addEventListener("resize", drawCharts);
setUpCounts(data, regions);
makeThumbnails(sections, select);
byId("sheet-card").hidden = sections.length < 2;
listSections();
