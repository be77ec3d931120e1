// Return a description of each layout defect on the page.
() => {
  const defects = [];
  const inset = (box, x, y) => ({left: box.left + x, right: box.right - x, top: box.top + y, bottom: box.bottom - y});
  const intersects = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

  for (const chart of document.querySelectorAll(".stVegaLiteChart")) {
    const svg = chart.querySelector("svg.marks");
    if (!svg) { defects.push("A chart is blank"); continue; }
    const svgBounds = svg.getBoundingClientRect();
    const texts = [...svg.querySelectorAll("text")]
      .filter(text => text.textContent && text.getAttribute("opacity") !== "0" && !text.hasAttribute("stroke"))
      .map(text => {
        const bounds = text.getBoundingClientRect();
        // A text element's bounding box is taller than its glyphs.
        return {content: text.textContent, box: inset(bounds, 0.5, bounds.height / 5)};
      });
    texts.forEach(({content, box}, index) => {
      if (/NaN|undefined|null|…$/.test(content)) defects.push(`"${content}" is not readable`);
      if (box.left < svgBounds.left || box.right > svgBounds.right || box.top < svgBounds.top || box.bottom > svgBounds.bottom)
        defects.push(`"${content}" is clipped`);
      for (const other of texts.slice(index + 1))
        if (intersects(box, other.box)) defects.push(`"${content}" overlaps "${other.content}"`);
    });
    if (innerWidth <= 640 || location.search.includes("projector=1"))
      for (const panel of svg.querySelectorAll(overfitLab.MARKUP.chartPanel))
        if (panel.getBoundingClientRect().height < 149.5) defects.push("A panel is under 150 px high");
    if (svgBounds.right > innerWidth) defects.push("A chart is wider than the screen");
  }

  for (const element of document.querySelectorAll("[data-testid=stMain] :is(p, span, div):not(svg *)")) {
    const isTruncated = getComputedStyle(element).textOverflow === "ellipsis" && element.scrollWidth > element.clientWidth + 1;
    if (isTruncated) defects.push(`"${element.textContent}" is truncated`);
  }
  const main = document.querySelector("[data-testid=stMain]");
  if (main.scrollWidth > main.clientWidth) defects.push("The page scrolls sideways");
  return defects;
}
