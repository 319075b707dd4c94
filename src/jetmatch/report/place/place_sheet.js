// Every section side by side. Only those near the window are drawn, so thousands are no burden.

class Sheet {
  constructor(detailOf, select) {
    Object.assign(this, { detailOf, select, sectionOf: new WeakMap() });
    this.observer = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) {
        target.replaceChildren(...(isIntersecting ? [html("canvas")] : []));
        if (isIntersecting) this.draw(this.sectionOf.get(target), target.firstChild);
      }
    }, { rootMargin: "100px" });
  }

  async draw(section, canvas) {
    const detail = await this.detailOf(section);
    const { overlay } = detail;
    const picture = await loadPicture(detail.picture);
    if (!canvas.isConnected) return;
    const fileToView = fitFrame(section.frame, canvas.clientWidth, canvas.clientHeight);
    const context = drawPicture(canvas, picture, section.frame, fileToView);
    if (!overlay) return;
    context.globalAlpha = 0.7;
    drawShadings(context, detail, section.box, fileToView);
    drawOutlines(context, unpack(overlay), fileToView.multiply(overlayToFile(section.box, overlay)), picture, 0.6);
  }

  // In place of any that the section has.
  makeThumbnail(section) {
    if (section.thumbnail) this.observer.unobserve(section.thumbnail.firstChild);
    const view = html("div", { class: "view" });
    const click = () => {
      this.select(section);
      window.scrollTo(0, 0);
    };
    section.thumbnail = html("figure", { class: section.status, title: section.note, click }, view,
      html("figcaption", {}, nameOf(section),
        html("span", { class: "faint" }, isPlaced(section) ? `${Math.round(section.depth)} µm` : section.status)));
    this.sectionOf.set(view, section);
    this.observer.observe(view);
  }
}
