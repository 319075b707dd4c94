"use strict";
// What the reports share. Text enters a page only as text nodes, so a name is never markup.

const byId = (id) => document.getElementById(id);
const embedded = (id) => JSON.parse(byId(id).textContent);

// A function among the attributes is a listener: {click: () => ...}.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== null && value !== undefined) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}
const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// The least and greatest of `values`, with a margin.
function rangeOf(values, margin = 0.06) {
  const low = values.reduce((a, b) => Math.min(a, b), Infinity);
  const high = values.reduce((a, b) => Math.max(a, b), -Infinity);
  if (!(high > low)) return Number.isFinite(low) ? [low - 1, low + 1] : [0, 1];
  return [low - margin * (high - low), high + margin * (high - low)];
}

function ticksOf([low, high], count, leastStep = 0) {
  const rough = Math.max((high - low) / count, leastStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((multiple) => multiple * unit >= rough * 0.999);
  const ticks = [];
  for (let i = Math.ceil(low / step); i * step <= high; i++) ticks.push(+(i * step).toPrecision(12));
  return ticks;
}

// Draws axes in `parent`, in place of what it held. Returns the svg and the scales to draw with.
function chart(parent, { xRange, yRange, xLabel, yLabel, height = 170, wholeX = false }) {
  const width = Math.max(parent.clientWidth, 200);
  const [left, right, top, bottom] = [54, width - 8, 6, height - 32];
  const x = (value) => left + ((value - xRange[0]) / (xRange[1] - xRange[0])) * (right - left);
  const y = (value) => bottom - ((value - yRange[0]) / (yRange[1] - yRange[0])) * (bottom - top);
  const middle = { "text-anchor": "middle" };
  const root = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${yLabel} against ${xLabel}` },
    ticksOf(yRange, height / 28).flatMap((tick) => [
      svg("line", { class: "grid", x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, tick),
    ]),
    ticksOf(xRange, width / 60, wholeX ? 1 : 0).map((tick) =>
      svg("text", { x: x(tick), y: bottom + 14, ...middle }, tick)),
    svg("text", { x: (left + right) / 2, y: height - 3, ...middle }, xLabel),
    svg("text", { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)`, ...middle }, yLabel),
  );
  parent.replaceChildren(root);
  return { root, x, y, top, bottom };
}

// Calls step(-1) or step(1) for the arrow keys, unless a field is being typed in.
function onArrowKeys(step) {
  const steps = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
  document.addEventListener("keydown", (event) => {
    const typing = event.target.matches?.("input[type=number], input[type=text], select");
    if (typing || event.altKey || event.ctrlKey || event.metaKey || !steps[event.key]) return;
    event.preventDefault();
    step(steps[event.key]);
  });
}

function download(name, text, type) {
  html("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

// Saves rows of cells. As in our other tables, an apostrophe keeps text from running as a formula.
function downloadCsv(name, rows) {
  const cell = (value) => {
    if (typeof value !== "string") return value ?? "";
    const text = /^['\s]*[-=+@]/.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const csv = rows.map((row) => row.map(cell).join(",") + "\n").join("");
  download(name, csv, "text/csv");
}
