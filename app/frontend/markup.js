// All that these scripts know of Streamlit's markup and of Vega's and React's private fields.
// After an upgrade, tests/e2e/test_markup.py names each thing here that has gone.
// Classes that start with `st-key-` are public, and come from the keys in our own Python.

const MARKUP = {
  connected: "[data-test-connection-state=CONNECTED]",
  scroller: ".stMain",
  content: ".stMainBlockContainer",
  header: ".stAppHeader",
  element: ".stElementContainer",
  canGoStale: "[data-stale]",
  slider: ".stSlider",
  sliderInput: ".stSlider input",
  sliderTrack: ".stSlider [role=group]",
  sliderHeld: ".stSlider [data-dragging]",
  switchHelp: ".stCheckbox .stTooltipIcon",
  number: "[data-testid=stMetricValue], td",
  download: ".stDownloadButton button",
  pageLink: ".stPageLink a",
  dialog: ".stDialog",
  dialogCode: "pre code",
  chart: "svg.marks",
  chartRoot: ".root > g",
  chartPanel: ".root > g > g > .role-scope > g > path.background",
};
const SLIDER_VALUE = "aria-valuetext"; // This attribute changes at each step of a drag.

const listen = (types, handler) =>
  types.split(" ").forEach(type => addEventListener(type, handler, {capture: true}));
const find = (name, within = document) => within?.querySelector(MARKUP[name]) ?? null;
const findAll = (name, within = document) => [...within.querySelectorAll(MARKUP[name])];
const around = (name, {target}) => target.closest?.(MARKUP[name]);
const byKey = key => document.querySelector(`.st-key-${key}`);
const keyOf = element =>
  [...element.closest(MARKUP.element).classList].find(name => name.startsWith("st-key-"))?.slice(7);

function partsOfSlider(input) {
  const thumb = input.parentElement.parentElement;
  return {thumb, track: thumb.parentElement};
}

// Streamlit removes what a run didn't draw again only when the run ends, which is after its frames.
function hideLeftovers() {
  for (const element of findAll("canGoStale").filter(each => each.dataset.stale === "true")) {
    const drawnAgain = new MutationObserver(() => {
      element.removeAttribute("data-left-over");
      drawnAgain.disconnect();
    });
    element.toggleAttribute("data-left-over", true);
    drawnAgain.observe(element, {attributeFilter: ["data-stale"]});
  }
}

// See `signal_browser` in app/ui/runtime/internals.py. A run of the page sets the icon back at once.
function onSignal(handle) {
  const icon = document.querySelector("link[rel~=icon]");
  new MutationObserver(changes => {
    const signal = [...changes.slice(1).map(each => each.oldValue), icon.href].findLast(each => each.includes("#"));
    if (signal) handle(decodeURIComponent(signal.split("#")[1]));
  }).observe(icon, {attributeFilter: ["href"], attributeOldValue: true});
}

// Vega
const viewIn = box => find("chartRoot", box)?.__data__?.context?.dataflow;
const viewsIn = box => findAll("chart", box).map(viewIn).filter(Boolean);
const rowAt = ({target}) => target.__data__?.datum ?? {};
const heightSignals = view =>
  Object.keys(view.getState().signals).filter(name => /^panel\d_height$|^childHeight$/.test(name));

// React gives a component its id, and the manager through which all widgets reach the server.
function widgetBehind(element) {
  let fiber = element[Object.keys(element).find(name => name.startsWith("__reactFiber"))];
  while (fiber && !(fiber.memoizedProps?.widgetMgr && fiber.memoizedProps.element)) fiber = fiber.return;
  return {manager: fiber?.memoizedProps.widgetMgr, id: fiber?.memoizedProps.element.id};
}

const isPress = state => state.triggerValue === true;

// Hand each request for a run to `handle`, with the widgets' states and the ids of those that the
// visitor changed. The function that this returns sends a list of states to the server.
function interceptRuns(manager, handle) {
  const {props, createWidgetState} = manager, send = props.sendRerunBackMsg, changed = new Set();
  manager.createWidgetState = (widget, source) => {
    if (source.fromUser) changed.add(widget.id);
    return createWidgetState.call(manager, widget, source);
  };
  props.sendRerunBackMsg = (states, fragment, ...rest) => {
    const ids = [...changed];
    changed.clear();
    // A trigger's state is deleted once it is sent, and the others are replaced, so these last.
    handle([...states.widgets], ids, fragment && (widgets => send({widgets}, fragment, ...rest)));
  };
  return widgets => send({widgets});
}
