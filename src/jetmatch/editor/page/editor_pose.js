// Depth, tilts and rotation. The outlines follow at once, and the fit when the hand comes to rest.

const REST_MS = 300;
const LARGE_STEP = 5;
const DEPTH_STEP = ticksOf(data.depths, 700).slice(0, 2).reduce((a, b) => b - a);
const AXES = {
  depth_um: { name: "Depth, µm", fact: "depth", range: [Math.ceil(data.depths[0]), Math.floor(data.depths[1])], step: DEPTH_STEP },
  tilt_ml_deg: { name: "Tilt ML, °", fact: "tiltMl", range: [-45, 45], step: 0.5 },
  tilt_dv_deg: { name: "Tilt DV, °", fact: "tiltDv", range: [-45, 45], step: 0.5 },
  rotation_deg: { name: "Rotation, °", fact: "rotation", range: [-180, 180], step: 1, wraps: true },
};

class Pose {
  // fit(section, wish) has the section fitted there, and previewed() follows each preview.
  constructor(link, fit, previewed) {
    Object.assign(this, { fit, section: null, wish: null, sent: null, timer: null });
    this.preview = latestOnly(async () => {
      const { section, wish } = this;
      if (!wish || !isPlaced(section)) return;
      const overlay = await link.ask("preview", { section: section.id, ...wish }).catch(() => null);
      if (!overlay || !this.wishOf(viewer.section) || section !== this.section) return;
      viewer.overlayWith(overlay);
      previewed();
    });
    byId("pose").append(...Object.keys(AXES).map((key) => this.controlOf(key)));
    viewer.canvas.addEventListener("wheel", (event) => event.shiftKey && this.scroll("depth_um", event, 1), { passive: false });
  }

  controlOf(key) {
    const axis = AXES[key];
    const limits = { min: axis.range[0], max: axis.range[1], step: "any" };
    const take = ({ target }) => Number.isFinite(target.valueAsNumber) && this.set(key, target.valueAsNumber);
    axis.field = html("input", { id: axis.fact, type: "number", ...limits, change: take });
    axis.slider = html("input", { type: "range", ...limits, "aria-label": axis.name, input: take });
    axis.control = html("div", {}, html("label", {}, axis.name, axis.field), axis.slider);
    axis.control.addEventListener("wheel", (event) => this.scroll(key, event, event.shiftKey ? LARGE_STEP : 1), { passive: false });
    return axis.control;
  }

  wishOf(section) {
    return section === this.section ? this.wish : null;
  }

  valueOf(key) {
    const { fact, range } = AXES[key];
    return this.wishOf(viewer.section)?.[key] ?? viewer.section[fact] ?? (range[0] + range[1]) / 2;
  }

  scroll(key, event, steps) {
    event.preventDefault();
    // With Shift, browsers turn the wheel sideways.
    const way = Math.sign(event.deltaY || event.deltaX);
    if (way) this.nudge(key, way * steps);
  }

  nudge(key, steps) {
    this.set(key, this.valueOf(key) + steps * AXES[key].step);
  }

  set(key, value) {
    const { section } = viewer;
    if (!section || section.status === "excluded") return;
    const { range: [least, most], wraps } = AXES[key];
    const within = wraps ? value - 360 * Math.round(value / 360) : Math.min(Math.max(value, least), most);
    if (section !== this.section) this.flush();
    Object.assign(this, { wish: { ...this.wishOf(section), [key]: +within.toFixed(2) }, section });
    this.show(section);
    this.preview();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), REST_MS);
  }

  // Sends the wish, unless that is done.
  flush() {
    const { section, wish } = this;
    if (!wish || wish === this.sent) return;
    this.sent = wish;
    this.fit(section, wish);
  }

  // The fit for `wish` has come, or was refused.
  settle(wish) {
    if (this.wish === wish) this.wish = null;
  }

  show(section) {
    for (const [key, { control, field, slider }] of Object.entries(AXES)) {
      const known = isPlaced(section) || this.wishOf(section)?.[key] !== undefined;
      slider.value = this.valueOf(key);
      if (document.activeElement !== field || this.wishOf(section)) {
        field.value = known ? +this.valueOf(key).toFixed(key === "depth_um" && DEPTH_STEP >= 1 ? 0 : 1) : "";
      }
      field.disabled = slider.disabled = section.status === "excluded";
      const isHeld = key in section.correction;
      control.classList.toggle("held", isHeld);
      control.title = isHeld ? "Held where you put it" : "Found by jetmatch";
    }
  }
}
