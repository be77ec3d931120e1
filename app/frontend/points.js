// Edit points by hand. On a curve's chart they move up and down, and a click adds or removes one.
// In a square they move freely, the server decides what a tap does, and the pointer asks "why?".

const REACH = {mouse: 10, touch: 22}; // These are pixels.
const HOVER_RADIUS = {mouse: 7, touch: 12}; // Within this many pixels, a point is under the pointer.
const HOLD = 250; // A finger takes hold of a point after resting on it for this many milliseconds.
const DOUBLE_CLICK = 400; // A second click within this many milliseconds is part of the first.

// The page doesn't show these edits yet. Each maps a point's place to its new label, or to null.
const edits = new Map();

function forgetEdits() {
  edits.clear();
  if (live.dragged?.dropped) live.dragged = null;
}

function labelOf({x, y}) {
  for (let left = edits.size; left && edits.has(`${x} ${y}`); left--) y = edits.get(`${x} ${y}`);
  return y;
}

const pointsBox = () => live.points && byKey(`figure-${live.points.figure}`);
const pointRows = view => live.points.tables.flatMap(name => serverRows(view, name));

function placeOf({clientX, clientY, pointerType}) {
  const box = pointsBox(), view = viewIn(box);
  if (!view) return null;
  const {left, top, width, height} = find("chartPanel", box).getBoundingClientRect();
  const {x0, x1, y0, y1} = serverRows(view, "axes0")[0], rows = pointRows(view);
  const shares = [(clientX - left) / width, (clientY - top) / height];
  const [across, down] = shares.map(share => Math.min(Math.max(share, 0), 1));
  const [x, y] = [x0 + across * (x1 - x0), y1 - down * (y1 - y0)];
  const gaps = rows.map(row =>
    Math.hypot(((row.x - x) / (x1 - x0)) * width, (((labelOf(row) ?? row.y) - y) / (y1 - y0)) * height));
  const nearest = Math.min(...gaps), inside = shares.every(share => share >= -0.02 && share <= 1.02);
  const row = nearest <= (REACH[pointerType] ?? REACH.touch) ? rows[gaps.indexOf(nearest)] : null;
  const hoverRadius = ((HOVER_RADIUS[pointerType] ?? HOVER_RADIUS.mouse) * (x1 - x0)) / width;
  return {box, view, x, y, inside, row, hoverRadius};
}

// A fit is linear in its labels, so Python sent what each label adds to each curve.
function withEdits(view) {
  const pack = live.packs[live.points.pack], tables = {};
  const changes = pointRows(view).map(row => (labelOf(row) ?? row.y) - row.y);
  for (const [name, columns] of Object.entries(pack?.effects ?? {})) {
    tables[name] = copies(serverRows(view, name), {touched: true});
    for (const [column, at] of Object.entries(columns))
      tables[name].forEach((row, i, {length}) => changes.forEach((change, point) => {
        if (change && row[column] != null) row[column] += change * pack.columns[at][point * length + i];
      }));
  }
  return tables;
}

const withPointAt = (view, point, {x, y}) => Object.fromEntries(live.points.tables.map(name =>
  [name, serverRows(view, name).map(row => (row.point === point ? {...row, x, y} : row))]));

// Return the index of the row to show. `Layer.under_pointer` in app/charts/layers.py describes the table.
function findExplanationIndex(table, {x, y, hoverRadius}) {
  const getGap = (value, low, high = low) => Math.max(low - value, 0, value - high);
  const distances = table.point.map((point, i) => {
    if (!point) return hoverRadius + Math.hypot(getGap(x, table.x[i], table.x2?.[i]), getGap(y, table.y[i], table.y2?.[i]));
    const distance = Math.hypot(x - (table.point_x ?? table.x)[i], y - (table.point_y ?? table.y)[i]);
    return distance < hoverRadius ? distance : Infinity;
  });
  return distances.indexOf(Math.min(...distances));
}

function explanation() {
  const pack = live.asking && isIdle() && live.packs[live.points?.pack];
  const [name, columns] = Object.entries(pack?.under_pointer ?? {})[0] ?? [];
  if (!name) return null;
  const table = Object.fromEntries(Object.entries(columns).map(([column, at]) => [column, pack.columns[at]]));
  const index = findExplanationIndex(table, live.asking);
  const row = Object.fromEntries(Object.entries(table).map(([column, values]) => [column, values[index]]));
  return {box: pointsBox(), tables: {[name]: [row]}, tag: row.tag, quiet: true};
}

function askAbout(place) {
  if (!place?.inside && !live.asking) return;
  live.asking = place?.inside ? place : null;
  if (live.asking) comeNear("points");
  repaint();
}

// The arrows move a cursor over a square. Enter taps, and Space picks a point up and puts it down.
function editByKeyboard() {
  const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}, STEPS = 32;
  let cursor = [STEPS / 2, STEPS / 2], carried = null;
  listen("keydown", event => {
    if (!live.points?.free || event.target !== pointsBox() || !(event.key in ARROWS || ["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    cursor = cursor.map((each, i) => Math.min(Math.max(each + (ARROWS[event.key]?.[i] ?? 0), 0), STEPS - 1));
    const {left, top, width} = find("chartPanel", event.target).getBoundingClientRect();
    const [across, down] = cursor.map(each => ((each + 0.5) / STEPS) * width);
    const place = placeOf({clientX: left + across, clientY: top + down}), {box, view, x, y, row} = place;
    if (event.key === "Enter") act({edit: {point: row?.point ?? null, x, y, tap: true}});
    if (event.key === " " && carried) {
      live.dragged.dropped = true;
      act({edit: {point: carried, x, y}});
    }
    if (event.key === " ") carried = carried ? null : row?.point;
    if (carried) live.dragged = {box, tables: withPointAt(view, carried, place), tag: "Space puts it down", quiet: true};
    askAbout(place);
    box.ariaNotify?.(explanation()?.tag ?? "");
  });
  listen("focusout", ({target}) => {
    if (target !== pointsBox()) return;
    if (carried) live.dragged = carried = null;
    askAbout(null);
  });
}

function letPointsBeEdited() {
  let held = null, lastClick = null;
  const onFigure = event => live.points && around("chart", event)?.closest(`.st-key-figure-${live.points.figure}`);
  const distance = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  const follow = place => {
    const {box, view} = place, {free, tag} = live.points;
    const tables = free ? withPointAt(view, held.point, place) : withEdits(view);
    live.dragged = {box, tables, partial: !free, quiet: free, tag: held.moved ? tag : "Now drag it"};
    repaint();
  };
  // A touch stays with the mark that it began on, even after a preview has replaced that mark.
  const cancelIfGripped = event => held?.gripped && event.preventDefault();
  const watchTouch = ({target}) => target.addEventListener("touchmove", cancelIfGripped, {passive: false});
  addEventListener("touchstart", watchTouch, {passive: false});
  listen("contextmenu", cancelIfGripped);
  listen("pointerdown", event => {
    const place = event.button === 0 && onFigure(event) && placeOf(event);
    if (!place?.inside) askAbout(null);
    held = place?.inside && live.points.tables.length && !(place.row && labelOf(place.row) === null) ? {...place, from: event} : null;
    if (!held?.row) return;
    event.preventDefault();
    held.was = labelOf(held.row);
    // On a curve's chart an added point is named by its place, since its number can shift.
    held.point = held.row.point > 0 ? held.row.point : [held.row.x, held.was];
    comeNear("points");
    // A finger that moves at once is scrolling the page.
    const mine = held;
    if (event.pointerType !== "touch") held.gripped = true;
    else setTimeout(() => {
      if (mine === held && !held.moved) follow(Object.assign(held, {gripped: true, rested: true}));
    }, HOLD);
  });
  listen("pointermove", event => {
    if (!held) {
      const place = onFigure(event) && placeOf(event), free = live.points?.free;
      if (place && live.points.tables.length) place.box.dataset.cursor = !place.inside ? "" : free ? "aim" : place.row ? "drag" : "add";
      if (free && event.pointerType === "mouse" && event.isTrusted) askAbout(place);
      return;
    }
    held.moved ||= distance(event, held.from) > 4;
    if (!held.moved || !held.gripped) return;
    const place = placeOf(event);
    Object.assign(held, {x: place.x, y: Number(place.y.toFixed(3))});
    if (!live.points.free) edits.set(`${held.row.x} ${held.was}`, held.y);
    follow(place);
  });
  listen("pointerup pointercancel", event => {
    if (live.points?.free && event.type === "pointerup" && onFigure(event)) askAbout(placeOf(event));
    if (!held) return;
    const {row, point = null, was, moved, gripped, rested, x, y} = held, free = live.points?.free;
    held = null;
    if (live.dragged) live.dragged.dropped = true;
    if (gripped && moved) act({edit: {point, x, y}});
    else if (rested) act({}); // Its answer takes the preview away.
    if (moved || rested || event.type !== "pointerup") return;
    const repeated = lastClick && event.timeStamp - lastClick.timeStamp < DOUBLE_CLICK && distance(event, lastClick) < 5;
    lastClick = event;
    if (repeated) return;
    if (row && !free) edits.set(`${row.x} ${was}`, null);
    act({edit: free ? {point, x, y, tap: true} : row ? {point} : {x, y}});
  });
  editByKeyboard();
}
