// One table serves the keys and their list on the page.

const KEY_NAMES = { arrowleft: "←", arrowright: "→", arrowup: "↑", arrowdown: "↓", "ctrl+z": "Ctrl Z", "ctrl+y": "Ctrl Y" };
const keyName = (key) => KEY_NAMES[key] ?? key.toUpperCase();

// Each row is {does, keys: {key: action(event)}}, or {does, by} for what the mouse does. A key that
// is held down acts again only if its row `repeats`. A button with `data-key` does what its key does.
function bindKeys(rows) {
  const bound = new Map(rows.flatMap((row) => Object.entries(row.keys ?? {}).map(([key, act]) => [key, { act, ...row }])));
  byId("keys").append(...rows.flatMap(({ does, keys, by }) => [
    by ? html("dt", { class: "long" }, by) : html("dt", {}, Object.keys(keys).map((key) => html("kbd", {}, keyName(key)))),
    html("dd", {}, does),
  ]));
  for (const button of document.querySelectorAll("button[data-key]")) {
    button.title = `${button.title || button.textContent} (${keyName(button.dataset.key)})`;
    if (!button.dataset.tool) button.addEventListener("click", bound.get(button.dataset.key).act);
  }
  document.addEventListener("keydown", (event) => {
    if (event.target.matches?.("input[type=number], input[type=text]")) {
      if (event.key === "Enter" || event.key === "Escape") event.target.blur();
      return;
    }
    let key = `${event.ctrlKey || event.metaKey ? "ctrl+" : ""}${event.key.toLowerCase()}`;
    if (key === "ctrl+z" && event.shiftKey) key = "ctrl+y";
    const row = bound.get(key);
    if (!row || event.altKey) return;
    event.preventDefault();
    if (!event.repeat || row.repeats) row.act(event);
  });
}
