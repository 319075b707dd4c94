// The atlas's own picture of the plane, beside the section or through it.

class AtlasPicture {
  // `wishOf` gives the plane that a person is scrolling to.
  constructor(link, wishOf) {
    this.beside = byId("stage").insertBefore(html("canvas", { id: "beside", hidden: "" }), byId("hover"));
    byId("reference").append(...data.references.map((name, value) => html("option", { value }, name)));
    this.refresh = latestOnly(async () => {
      const { section } = viewer;
      const question = { section: section.id, reference: +byId("reference").value, ...wishOf(section) };
      const image = this.mode && isPlaced(section) ? await link.picture("atlas", question).catch(() => null) : null;
      if (!image && !this.image) return;
      Object.assign(this, { image, section });
      viewer.draw();
    });
    for (const id of ["atlas-mode", "reference"]) byId(id).addEventListener("input", () => this.arrange());
    byId("atlas-share").addEventListener("input", () => viewer.draw());
    byId("reference").hidden = byId("atlas-share").hidden = true;
    viewer.under.push((context) => this.paint(context));
  }

  get mode() {
    return byId("atlas-mode").value;
  }

  nextMode() {
    byId("atlas-mode").selectedIndex = (byId("atlas-mode").selectedIndex + 1) % byId("atlas-mode").length;
    this.arrange();
  }

  arrange() {
    this.beside.hidden = this.mode !== "beside";
    byId("stage").classList.toggle("beside", this.mode === "beside");
    byId("reference").hidden = !this.mode || data.references.length < 2;
    byId("atlas-share").hidden = this.mode !== "through";
    this.refresh();
  }

  paint(context) {
    const { section, overlay } = viewer;
    const image = this.section === section ? this.image : null;
    if (this.mode === "beside") {
      const picture = image && { image, surround: "#000" };
      const own = drawPicture(this.beside, picture, section.box, viewer.fileToCanvas());
      own.globalAlpha = byId("fade").value / 100;
      if (overlay) drawOutlines(own, overlay, viewer.overlayToCanvas(), null, 1);
    } else if (this.mode && image) {
      useMatrix(context, viewer.fileToCanvas());
      context.globalAlpha = byId("atlas-share").value / 100;
      context.drawImage(image, ...section.box);
    }
  }
}
