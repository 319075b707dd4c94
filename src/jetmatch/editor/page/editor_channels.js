// Each channel's colour and contrast. What a person sets holds for that channel of every section.

// The sliders reach this many times the span that suits a channel, unless its values end sooner.
const SLIDER_SPANS = 8;

class Channels {
  constructor(link) {
    Object.assign(this, { link, chosen: new Map(), file: null, channels: null });
  }

  async show(section) {
    if (section.file === this.file) return;
    Object.assign(this, { file: section.file, channels: null });
    const found = await this.link.ask("channels", { section: section.id }).catch((error) => error);
    if (section.file !== this.file) return;
    if (found instanceof Error) {
      return byId("channels").replaceChildren(html("p", { class: "faint" }, `The scan cannot be shown: ${found.message}`));
    }
    let signals = 0;
    this.channels = found.map((channel, i) => {
      const isGrey = channel.anatomy && !channel.primary;
      const colour = channel.primary ? Object.values(PRIMARIES)[i] : isGrey ? "#ffffff" : SIGNAL_COLOURS[signals++ % SIGNAL_COLOURS.length];
      const most = Math.max(channel.high, Math.min(channel.fullScale, channel.low + SLIDER_SPANS * (channel.high - channel.low)));
      const on = channel.primary || isGrey || !found.some(({ anatomy }) => anatomy);
      const key = `${channel.name} ${channel.fullScale}`;
      return { ...channel, key, colour, on, least: Math.min(0, channel.low), most, ...this.chosen.get(key) };
    });
    this.list();
  }

  // Shows one channel alone, until it is called with none.
  isolate(name) {
    if (name === this.alone) return;
    this.alone = name;
    if (this.channels) this.list();
  }

  list() {
    const hasAlone = this.channels.some(({ name, primary }) => name === this.alone && !primary);
    for (const channel of this.channels) channel.isShown = hasAlone ? channel.name === this.alone : channel.on;
    const heading = (text) => html("span", { class: "faint" }, text);
    byId("channels").replaceChildren(...["", "", "Black", "White"].map(heading), ...this.channels.flatMap((channel) => this.rowOf(channel)));
    viewer.draw();
  }

  rowOf(channel) {
    const setter = (key, read) => ({ target }) => {
      channel[key] = read(target);
      if (key === "on") channel.isShown = channel.on;
      this.chosen.set(channel.key, { ...this.chosen.get(channel.key), [key]: channel[key] });
      viewer.draw();
    };
    const slider = (key, name) => html("input", {
      type: "range", min: channel.least, max: Math.max(channel.most, channel[key]), step: "any", value: channel[key],
      "aria-label": `${name} of ${channel.name}`, input: setter(key, (input) => input.valueAsNumber),
    });
    return [
      html("label", { title: channel.name },
        html("input", { type: "checkbox", checked: channel.isShown ? "" : null, input: setter("on", (input) => input.checked) }),
        channel.name),
      html("input", { type: "color", value: channel.colour, "aria-label": `Colour of ${channel.name}`, input: setter("colour", (input) => input.value) }),
      slider("low", "Black"),
      slider("high", "White"),
    ];
  }

  // As the program takes them. Null until the section's channels are known.
  lampsOf(section) {
    if (section.file !== this.file || !this.channels) return null;
    return this.channels.flatMap(({ isShown, colour, low, high, least, most }, i) =>
      (isShown ? [[i, rgbOf(colour), low, Math.max(high, low + (most - least) / 1000)]] : []));
  }
}
