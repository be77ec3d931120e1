// The Vega views behind the page's charts: their rows, and their height.

// Rows put in here are marked, and the server's are kept, so that they can be put back. Every
// update from the server replaces `axes0`, which is how one is noticed.
const isPreviewed = view => view.data("axes0")[0].preview;

function serverRows(view, name) {
  if (!view.kept || (!isPreviewed(view) && view.keptFor !== view.data("axes0")[0])) {
    view.kept = {};
    view.keptFor = view.data("axes0")[0];
  }
  return (view.kept[name] ??= view.data(name).filter(row => !row.preview));
}

// A square is a chart of its own, so the panels beside it are numbered from 0 again.
function locate(box, name) {
  const [first, second] = viewsIn(box), panel = Number(name.match(/\d+/));
  return second && panel ? [second, name.replace(panel, panel - 1)] : [first, name];
}

const copies = (rows, extra) => rows.map(row => ({...Object.fromEntries(Object.entries(row)), ...extra}));

async function showRows(view, tables) {
  view.touched ??= new Set();
  const every = new Set(["axes0", ...view.touched, ...Object.keys(tables)]);
  const own = [...every].map(name => [name, serverRows(view, name)]);
  for (const [name, rows] of own) view.data(name, copies(tables[name] ?? rows, {preview: true}));
  view.touched = every;
  await view.runAsync();
}

async function restoreRows(view) {
  const previewed = isPreviewed(view);
  for (const name of view.touched ?? [])
    previewed ? view.data(name, copies(view.kept[name])) : view.remove(name, row => row.preview);
  view.touched = new Set();
  await view.runAsync();
}

const LOWEST_PANEL = 150; // On a phone or a projector, a panel has at least this many pixels.
const sum = values => values.reduce((a, b) => a + b, 0);

// A square is as high as it is wide. In the scene, its width leaves the numbers on the screen.
function fitSquare(row) {
  const [square, beside] = viewsIn(row), panel = find("chartPanel", row), phone = innerWidth <= 640;
  if (!square || !panel) return;
  const fit = (view, height) => {
    const [name] = heightSignals(view);
    if (view.signal(name) !== height) view.signal(name, height).resize().runAsync().then(fitFigure);
  };
  if (!square.watched) square.watched = square.addResizeListener(() => requestAnimationFrame(fitFigure));
  fit(square, square.signal("width"));
  const [own, other] = findAll("chart", row).map(svg => svg.viewBox.baseVal.height), numbers = byKey("numbers");
  if (beside && panel.getBBox().height === square.signal("width")) {
    const now = findAll("chartPanel", row)[1].getBBox().height;
    fit(beside, Math.max(phone || Math.abs(own - other) < 3 ? now * !phone : Math.round(now + own - other), LOWEST_PANEL));
  }
  const bottom = (numbers ?? row).getBoundingClientRect().bottom + find("scroller").scrollTop;
  const spare = innerHeight - (byKey("leave") ? 22 : 14) - bottom, width = row.firstElementChild.offsetWidth;
  const isSettled = Math.abs(panel.getBBox().height - panel.getBBox().width) < 2 && (!beside || Math.abs(own - other) < 3);
  if (!phone && isSettled && Math.abs(spare) > 8) row.style.setProperty("--side", `${Math.max(width + spare, 300)}px`);
}

// Only the browser knows its window. The first figure takes the height that leaves its numbers on
// the screen, and on a phone its first slider too.
function fitFigure() {
  const box = document.querySelector(".st-key-scene [class*=st-key-figure-]"), view = viewIn(box);
  const numbers = byKey("numbers"), row = box?.querySelector("[class*=st-key-square-]");
  if (row) fitSquare(row);
  if (!view || !numbers?.querySelector("p") || !byKey("sidebar") || document.body.hasAttribute("data-previewing")) return;
  const projected = byKey("leave"), phone = innerWidth <= 640;
  // On a phone the controls stick to the screen's foot, with their first slider or else their button showing.
  const side = byKey("sidebar").parentElement, slider = phone && (find("slider", byKey("controls")) ?? byKey("main-action"));
  const peek = slider ? slider.getBoundingClientRect().bottom - side.getBoundingClientRect().top + 8 : 0;
  side.style.bottom = slider ? `${peek - side.offsetHeight}px` : "";
  if (row) return;
  const first = byKey("intro") ? box.closest(".st-key-scene") : null;
  const top = first?.getBoundingClientRect().top ?? -find("scroller").scrollTop;
  const svg = find("chart", box), magnify = svg.getBoundingClientRect().width / svg.viewBox.baseVal.width;
  const now = sum(findAll("chartPanel", box).map(panel => panel.getBBox().height));
  const others = (numbers.getBoundingClientRect().bottom + peek - top) / magnify - now;

  // A phone's height changes as it scrolls. Words and keys may wrap differently after the first fit.
  const screen = String([innerWidth, (phone && !projected) || innerHeight]);
  if (view.fitted?.screen === screen && Math.abs(view.fitted.others - others) < 8) return;
  if (!view.fitted) view.addResizeListener(() => requestAnimationFrame(fitFigure));
  view.fitted = {screen, others};
  const names = heightSignals(view);
  view.own ??= {heights: names.map(name => view.signal(name)), sum: now};
  const room = innerHeight / magnify - (projected ? 20 : 10) - others;
  const each = view.own.sum / sum(view.own.heights); // Panels of equal height may share one signal.
  const heights = stretch => view.own.heights.map(own => Math.max(stretch * own, projected || phone ? LOWEST_PANEL : 0));
  let stretch = projected ? 6 : 1.25;
  while (stretch > (projected || phone ? 0 : 0.6) && each * sum(heights(stretch)) > room) stretch -= 0.01;
  heights(stretch).forEach((height, i) => view.signal(names[i], Math.round(height)));
  view.resize().runAsync();
}
