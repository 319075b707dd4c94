
const data = embedded("data");
// More rows than these make the page slow; the search finds the others.
const MOST_ROWS = 1500;
// Figures are drawn for print, which is small on a screen.
const PIXELS_PER_MM = 6.4;

// Shows an embedded figure in a card, whose button then saves it.
function show(card, part, file) {
  const text = embedded(`part${part}`);
  const figure = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  figure.style.width = `${PIXELS_PER_MM * parseFloat(figure.getAttribute("width"))}px`;
  card.querySelector(".paper").replaceChildren(figure);
  card.querySelector("button").onclick = () => download(file, text, "image/svg+xml");
}

const cells = (...values) => values.map((value) => html("td", {}, value));
const digits = (value, count) =>
  typeof value === "number" ? String(+value.toPrecision(count)).replace(/^-/, "−") : value ?? "";
const chance = (value) => (value > 0 && value < 0.001 ? value.toExponential(1) : digits(value, 2));
const effectOf = (value) => (typeof value === "number" ? (+value.toFixed(2)).toFixed(2).replace("-", "−") : value ?? "");

const tested = new Set(data.tests.map(([row]) => row));
const lines = [...data.tests, ...[...data.rows.keys()].filter((row) => !tested.has(row)).map((row) => [row])];

function choose(line) {
  if (!line) return;
  byId("tests").querySelector('[aria-selected="true"]')?.removeAttribute("aria-selected");
  line.setAttribute("aria-selected", "true");
  const row = Number(line.dataset.row);
  const [title, name] = data.rows[row];
  byId("dots").querySelector("h2").textContent = name;
  show(byId("dots"), data.figures.length + row, `${title}.svg`);
}

function lineOf([row, ratio, nB, nA, meanB, meanA, effect, low, high, p, q, cautious]) {
  const line = html(
    "tr",
    { "data-row": row, title: data.rows[row][1], class: cautious !== null && cautious < data.rate ? "discovery" : null, click: () => choose(line) },
    ratio
      ? cells(data.rows[row][0], ratio, `${nB} / ${nA}`, `${digits(meanB, 3)} / ${digits(meanA, 3)}`, effectOf(effect),
        low === null ? "" : `${effectOf(low)} to ${effectOf(high)}`, chance(p), chance(q), chance(cautious))
      : [cells(data.rows[row][0]), html("td", { colspan: 8, class: "faint" }, "nothing to compare with")].flat(),
  );
  return line;
}

function list() {
  const sought = byId("search").value.trim().toLowerCase();
  const found = lines.filter(([row]) => data.rows[row].some((text) => text.toLowerCase().includes(sought)));
  // "CP" is also in many names.
  const isExact = ([row]) => data.rows[row][0].toLowerCase().split(", ")[0] === sought;
  found.sort((a, b) => isExact(b) - isExact(a));
  byId("tests").replaceChildren(...found.slice(0, MOST_ROWS).map(lineOf));
  byId("more").textContent = found.length > MOST_ROWS ? `The first ${MOST_ROWS} of ${found.length}.` : "";
  choose(byId("tests").firstChild);
}

byId("summary").textContent = data.summary;
byId("failures").textContent = data.failures.join("\n");
byId("search").addEventListener("input", list);
list();
onArrowKeys((step) => {
  const chosen = byId("tests").querySelector('[aria-selected="true"]');
  const next = step < 0 ? chosen?.previousSibling : chosen?.nextSibling;
  choose(next);
  next?.scrollIntoView({ block: "nearest" });
});

const menu = byId("figure").querySelector("select");
menu.append(...data.figures.slice(0, -1).map(([, title], i) => html("option", { value: i }, title)));
menu.onchange = () => show(byId("figure"), menu.value, data.figures[menu.value][0]);
menu.onchange();

show(byId("coverage"), data.figures.length - 1, data.figures.at(-1)[0]);
byId("quality").append(...data.quality.map((each) => html("tr", {}, cells(
  each.brain, each.group, each.sections_ok, each.sections_check, each.sections_left_out,
  each.values, each.values_missing, each.sides))));
byId("to-check").hidden = data.doubtful.length === 0;
for (const [brain, file, part, status, note] of data.doubtful) {
  const badge = html("span", { class: `badge ${status}` }, status);
  byId("doubtful").append(html("tr", {}, cells(brain, part > 1 ? `${file}, part ${part}` : file, badge, note)));
}
