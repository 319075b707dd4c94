// Tracks that a person clicks, fitted anew after each edit.

class ClickedTracks extends Tracks {
  constructor(link, go) {
    super(go);
    this.isOn = false;
    byId("tracks").before(pieceOf("track"));
    this.refresh = latestOnly(async () => {
      const { layer, failures } = await link.ask("tracks", { section: viewer.section.id }).catch(() => ({}));
      if (!layer) return;
      this.take(layer.tracks);
      byId("track-names").replaceChildren(...layer.tracks.map(({ name }) => html("option", { value: name })));
      byId("track-advice").textContent = failures[0] ?? (layer.tracks.length ? "For tables and sites, run jetmatch tracks on this folder." : "");
      this.turn(this.isOn);
    });
  }

  turn(isOn) {
    this.isOn = isOn;
    byId("tracks-card").hidden = !isOn && this.tracks.length === 0;
    byId("track-label").hidden = !isOn;
  }

  // Every click is shown, also one that no line goes through yet.
  pointsOn() {
    return viewer.detail.marks.tracks;
  }

  orderAt(point, grip) {
    const hit = this.pointsOn().map((mark) => mark.slice(1)).find((mark) => distance(mark, point) < grip);
    return { do: "track", track: byId("track-name").value.trim() || "1", at: hit ?? point, on: !hit };
  }
}
