// While a slider is away from the server's value, show the frame that Python made for it.

const NEAR = 60; // A pointer within this many pixels of a slider is about to drag it.
const MAX_PACK_COUNT = 24;

const live = {
  sliders: {}, // These are by key, as of the last complete page.
  points: null, // This says where the points are, if they can be edited.
  packs: {}, // These are by id.
  near: "", // The server makes the frames of the slider with this key first.
  asked: "", // The server has been asked to hurry with this pack, and at this place on its slider.
  awaited: false, // It has sent no frames since.
  touched: null, // The visitor last took hold of the slider with this key.
  pointed: null, // They point at this place on a chart.
  dragged: null, // They are dragging a point, which makes this preview.
  asking: null, // They point at this place in a square, to be told why it has its class.
  shown: null, // The chart in this box holds a preview.
  frame: null, // That preview is this frame, unblended.
};
const hasFrames = () => [live.points, ...Object.values(live.sliders)].every(each => !each?.pack || each.on_demand || live.packs[each.pack]?.whole);

// The format is described in app/ui/live/frames.py.
async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer(), length = new Uint32Array(buffer, 0, 1)[0];
  const pack = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  const numbers = new Float32Array(buffer.slice(4 + length));
  pack.columns = pack.columns.map(each => (Array.isArray(each) ? each : numbers.subarray(each.from, each.to)));
  for (const table of (pack.frames ?? []).flatMap(frame => Object.values(frame.tables)))
    for (const name in table) table[name] = pack.columns[table[name]];
  return pack;
}

function rowsOf(near, far, share) {
  const columns = Object.entries(near).map(([name, own]) => {
    const other = far?.[name];
    const blends = own instanceof Float32Array && other?.length === own.length;
    return [name, blends ? own.map((a, i) => (Number.isNaN(other[i]) ? a : a + share * (other[i] - a))) : own];
  });
  return Array.from(columns[0][1], (_, i) =>
    Object.fromEntries(columns.map(([name, values]) => [name, Number.isNaN(values[i]) ? null : values[i]])));
}

function blendedNumber(near, far, share) {
  if (near.main === far?.main) return {main: near.main, detail: near.detail === far.detail ? near.detail : ""};
  if (near.value === null || far?.value === null) return {main: "…"};
  const value = Number((near.value + (far ? share * (far.value - near.value) : 0)).toPrecision(2));
  return {main: value && Math.abs(value) < 1e-4 ? "…" : `≈ ${value.toLocaleString("en", {maximumSignificantDigits: 2})}${near.unit}`};
}

function frameFor(slider, value) {
  const pack = live.packs[slider.pack];
  if (!pack?.frames.length) return null;
  const place = each => (slider.stops ? slider.stops.filter(stop => stop <= each).length : each);
  const gap = frame => place(frame.value) - place(value);
  const [near, ...others] = pack.frames.toSorted((a, b) => Math.abs(gap(a)) - Math.abs(gap(b)));
  const far = pack.blend ? others.find(frame => gap(frame) * gap(near) < -1e-12) : null;
  const share = far && gap(near) / (gap(near) - gap(far));
  const tables = Object.entries(near.tables).map(([name, table]) =>
    [name, rowsOf(table, far && !name.startsWith("axes") ? far.tables[name] : null, share)]);
  return {
    frame: far ? null : near,
    tables: Object.fromEntries(tables),
    numbers: near.numbers.map((each, i) =>
      (far || (near.estimate && each.value !== null) ? blendedNumber(each, far?.numbers[i], share) : each)),
    tag: near.estimate ? `${near.shown} (an estimate)` : far || (Math.abs(gap(near)) < 1e-9 && !live.pointed) ? "" : near.shown,
  };
}

// A slider that has no frames yet can still move the lines that stand at its value.
function linesFor(slider, value, box) {
  const moved = slider.lines.map(name => [name, serverRows(...locate(box, name)).map(row => ({...row, x: value}))]);
  return moved.length ? {tables: Object.fromEntries(moved), partial: true} : null;
}

function valueOf(key) {
  const input = find("sliderInput", byKey(key)), stops = live.sliders[key]?.stops;
  return input && (stops ? stops[input.value] : Number(input.value));
}

function wanted() {
  if (live.dragged) return live.dragged;
  let slider = live.sliders[live.touched], value = slider && valueOf(live.touched);
  // Frames were made for the last complete page, and are wrong once anything else has changed.
  const others = [...actions.queue, ...actions.unfinished].filter(each => !each.about.hint && !each.setting.endsWith(live.touched));
  if (value == null || Math.abs(value - slider.value) < 1e-12) ({slider, value} = live.pointed ?? {slider: null});
  if (!slider || value === slider.value) return explanation();
  const box = byKey(`figure-${slider.figure}`), view = viewIn(box);
  const current = others.every(each => each.about.change?.[slider.name] !== undefined);
  return {box, ...(view && ((current && frameFor(slider, value)) || linesFor(slider, value, box)))};
}

function showNumbers(numbers) {
  const row = byKey("numbers");
  row?.toggleAttribute("data-live", Boolean(numbers?.length));
  for (const [i, place] of (row ? findAll("number", row) : []).entries()) {
    place.querySelector(".live-number")?.remove();
    if (!numbers?.length) continue;
    const number = Object.assign(document.createElement("span"), {className: "live-number", textContent: numbers[i]?.main ?? ""});
    number.append(Object.assign(document.createElement("small"), {textContent: numbers[i]?.detail ? ` ${numbers[i].detail}` : ""}));
    place.append(number);
  }
}

async function paint() {
  const preview = wanted(), box = preview?.tables ? preview.box : null;
  document.body.toggleAttribute("data-previewing", Boolean(preview && !preview.quiet));
  showNumbers(box?.closest(".st-key-scene") && preview.numbers);
  if (live.shown && live.shown !== box) {
    delete live.shown.dataset.live;
    await Promise.all(viewsIn(live.shown).map(restoreRows));
  }
  const isDrawn = box && box === live.shown && preview.frame && preview.frame === live.frame && viewsIn(box).every(isPreviewed);
  Object.assign(live, {shown: box, frame: preview?.frame});
  if (!box) return;
  Object.assign(box.dataset, {live: preview.partial ? "partly" : preview.quiet ? "quietly" : "wholly", tag: preview.tag ?? ""});
  if (isDrawn) return;
  const located = Object.entries(preview.tables).map(([name, rows]) => [...locate(box, name), rows]);
  await Promise.all(viewsIn(box).map(view =>
    showRows(view, Object.fromEntries(located.filter(([own]) => own === view).map(each => each.slice(1))))));
}

// One painting at a time. Steps that arrive meanwhile are skipped, except the last.
let painting = false, again = false;
async function repaint() {
  again = true;
  if (painting) return;
  painting = true;
  try {
    while (again) {
      again = false;
      await paint();
    }
  } finally {
    painting = false;
    fitFigure(); // which waits while there is a preview
  }
}

// If the visitor comes near a slider that has no frames yet, ask for those to be made at once.
function comeNear(key) {
  const about = key === "points" ? live.points : live.sliders[key];
  if (!about) return;
  live.near = key;
  const pack = live.packs[about.pack];
  if (!about.pack || pack?.whole || !isIdle() || find("dialog")) return;
  // Frames that need a refit come a few at a time, around the finger. Asking again would end the
  // server's run, so that waits until the last request has brought something.
  const at = about.refits ? (valueOf(key) ?? about.value) : about.value, request = `${about.pack} ${at}`;
  const isCovered = pack?.frames?.some(frame => frame.value === at) && about.refits;
  if (live.asked === request || isCovered || (live.awaited && live.asked.startsWith(about.pack))) return;
  Object.assign(live, {asked: request, awaited: true});
  act({hint: true, at});
}

function followFinger() {
  if (byKey(live.touched)?.querySelector(MARKUP.sliderHeld)) comeNear(live.touched);
  repaint();
}

function followSliders() {
  listen("pointerdown keydown", event => {
    if (around("slider", event)) comeNear((live.touched = keyOf(event.target)));
  });
  listen("pointermove", ({clientX: x, clientY: y, buttons, isTrusted}) => {
    const distance = key => {
      const {left, right, top, bottom} = byKey(key)?.getBoundingClientRect() ?? {};
      return Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
    };
    const close = buttons || !isTrusted ? [] : Object.keys(live.sliders).filter(key => distance(key) < NEAR);
    if (close.length) comeNear(close.toSorted((a, b) => distance(a) - distance(b))[0]);
  });
  new MutationObserver(followFinger).observe(document.body, {subtree: true, attributeFilter: [SLIDER_VALUE]});
  listen("pointerover", event => {
    const {at, picks} = rowAt(event);
    const slider = event.pointerType === "mouse" && picks && Object.values(live.sliders).find(each => each.name === picks);
    if (!slider && !live.pointed) return;
    live.pointed = slider && live.packs[slider.pack]?.frames.some(frame => frame.value === at) ? {slider, value: at} : null;
    repaint();
  });
}

// A page is complete, so whatever is on it is now the server's.
function adoptPage({sliders = {}, points = null}) {
  Object.assign(live, {sliders, points, pointed: null});
  const needed = [points, ...Object.values(sliders)].map(each => each?.pack);
  for (const id of Object.keys(live.packs).slice(0, -MAX_PACK_COUNT)) if (!needed.includes(id)) delete live.packs[id];
  if (isIdle()) forgetEdits();
  if (points?.free) Object.assign(pointsBox() ?? {}, {tabIndex: 0, role: "application", ariaLabel: "The square. Use the arrows, Enter and Space."});
  if (live.asking) comeNear("points");
  const held = byKey(live.touched)?.querySelector(MARKUP.sliderHeld);
  if (held) comeNear(live.touched);
  else if (!sliders[live.touched] || valueOf(live.touched) === sliders[live.touched].value) live.touched = null;
  repaint();
}

async function receivePack(bytes) {
  const pack = await unpack(bytes), before = live.packs[pack.id];
  if (before?.whole) return;
  if (before && !pack.whole) pack.frames = [...before.frames, ...pack.frames.filter(each => !before.frames.some(old => old.value === each.value))];
  live.packs[pack.id] = pack;
  live.awaited &&= !live.asked.startsWith(pack.id);
  followFinger();
}
