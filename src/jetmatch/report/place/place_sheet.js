// Every section side by side. Only those near the window are drawn, so thousands are no burden.

async function drawThumbnail(section, canvas) {
  const part = embedded(`part${section.index}`);
  const { picture: source, overlay } = part;
  const picture = await loadPicture(source);
  if (!canvas.isConnected) return;
  const fileToView = fitFrame(section.frame, canvas.clientWidth, canvas.clientHeight);
  const context = drawPicture(canvas, picture, section.frame, fileToView);
  if (!overlay) return;
  context.globalAlpha = 0.7;
  drawShadings(context, part, section.box, fileToView);
  drawOutlines(context, unpack(overlay), fileToView.multiply(overlayToFile(section.box, overlay)), picture, 0.6);
}

function makeThumbnails(sections, select) {
  const sectionOf = new Map();
  const observer = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      target.replaceChildren(...(isIntersecting ? [html("canvas")] : []));
      if (isIntersecting) drawThumbnail(sectionOf.get(target), target.firstChild);
    }
  }, { rootMargin: "100px" });
  for (const section of sections) {
    const view = html("div", { class: "view" });
    const click = () => {
      select(section);
      window.scrollTo(0, 0);
    };
    section.thumbnail = html("figure", { class: section.status, title: section.note, click }, view,
      html("figcaption", {}, nameOf(section),
        html("span", { class: "faint" }, isPlaced(section) ? `${Math.round(section.depth)} µm` : section.status)));
    sectionOf.set(view, section);
    observer.observe(view);
  }
}
