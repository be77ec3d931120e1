// The one way from a visitor to the server. Each action is sent by itself, in order, and is kept
// until the server confirms it. The server applies it to the address, which is all the state.
//
// Streamlit's own requests are caught by `interceptRuns`, in markup.js. With each goes an `action`:
//   id            The server's receipt repeats this.
//   early         It was made before the last page was complete.
//   change, edit  A click on a chart sets this setting, or edits this point.
//   hint          Nothing has changed, but the slider that is `near` needs its frames now, first those `at` a value.
//   secret        This cookie says who the visitor is in a room.
//   packs         The browser already has these frames.

const NEW_PAGE = {about: {}, setting: ""}; // This stands for a run that no action caused.

const actions = {
  queue: [], // The first of these is on its way if it has an `id`.
  unfinished: [NEW_PAGE], // The page doesn't show the outcome of these yet.
  reconnecting: false,
  navigating: false, // The server would lose an action that crossed a change of page, so they wait.
  cancelled: false, // Back cancels what was under way, such as a slider that Play was moving.
  destination: "", // Back went to this address while an action was on its way.
  lastId: Date.now(),
  scriptsId: null, // This is the widget that tells the server about each action.
  send: null,
  afterwards: null, // A click on a link or a download waits here until the page is up to date.
};
const isSetting = ({id}) => id.includes("-setting-");
const isIdle = () => !actions.queue.length && !actions.unfinished.length;

function routeActions(element) {
  const {manager, id} = widgetBehind(element);
  // Each page has its own id. What was done on the last page meanwhile has no meaning on this one.
  if (actions.navigating && id !== actions.scriptsId) Object.assign(actions, {navigating: false, queue: []});
  actions.scriptsId = id;
  actions.send ??= interceptRuns(manager, (states, changed, sendToDialog) => {
    // A setting's widget only shows the link. Its value is news only if the visitor just set it.
    const settings = states.filter(each => isSetting(each) && changed.includes(each.id));
    const others = states.filter(each => !isSetting(each) && each.id !== actions.scriptsId);
    const unpressed = others.filter(each => !isPress(each));
    if (sendToDialog) sendToDialog(others);
    else if (!changed.length && !find("connected")) {
      actions.reconnecting = true; // Streamlit asks for this run just before it says "connected".
      actions.unfinished.push(NEW_PAGE);
      actions.queue.forEach(each => (each.about.early = true));
      actions.send(others);
    } else if (actions.cancelled) {
      actions.unfinished = [NEW_PAGE];
      actions.send(unpressed); // A run with no action sets every widget from the link.
    } else {
      // Streamlit may join a move and the press that ended it. Each is an action of its own.
      for (const setting of settings) act({}, [...unpressed, setting], setting.id);
      if (!settings.length || others.some(isPress)) act({}, others);
    }
  });
}

function act(about, states = [], setting = "") {
  if (!about.hint) live.asked = "";
  const early = [...actions.queue, ...actions.unfinished].some(each => !each.about.hint);
  actions.queue.push({about: {...about, early}, states, setting});
  sendNext();
}

function sendNext() {
  const [next] = actions.queue;
  document.body.toggleAttribute("data-unconfirmed", Boolean(next));
  if (!next || next.id || actions.reconnecting || actions.navigating) return;
  Object.assign(next, {id: ++actions.lastId, address: location.href});
  const action = {...next.about, id: next.id, secret: roomSecret(), near: live.near, packs: Object.keys(live.packs).filter(id => live.packs[id].whole)};
  actions.send([{id: actions.scriptsId, jsonValue: JSON.stringify({action})}, ...next.states]);
}

function takeReceipt(id) {
  if (id && actions.queue[0]?.id === id) actions.unfinished.push(actions.queue.shift());
  sendNext();
}

// A run has ended. If its receipt was lost, an action that left the address as it was never arrived.
function finish(id, failed) {
  const {destination} = actions;
  actions.destination = "";
  if (destination) return goTo(destination, "replaceState");
  const [first] = actions.queue;
  // Two runs of one session share its state for a moment, so the server too can lose an action.
  const lost = actions.reconnecting || (!id && !actions.unfinished.includes(NEW_PAGE));
  if (first?.id && (failed || (lost && first.address !== location.href))) actions.queue.shift();
  else if (first && lost) first.id = null; // It is sent again.
  if (!id || id === actions.unfinished.at(-1)?.id) actions.unfinished = [];
  actions.reconnecting = false;
  actions.navigating &&= Boolean(id);
  actions.cancelled &&= Boolean(find("sliderHeld"));
  sendNext();
}

// Streamlit follows the history without a reload, which would end the session and its upload.
function goTo(address, how) {
  if (address !== location.href) history[how]({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}

// The page's links and downloads are made for its settings, so they wait for the latest ones.
function holdClicks() {
  listen("click", event => {
    const inMenu = event.target.closest(".menu a");
    const target = inMenu ?? around("download", event) ?? around("pageLink", event);
    const behind = inMenu ? actions.queue.length : !isIdle();
    if (!target || !behind || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const text = target.textContent, key = inMenu ? null : keyOf(target);
    const same = () => [...(byKey(key) ?? document).querySelectorAll("a, button")].find(each => each.textContent === text);
    actions.afterwards = {ready: inMenu ? () => !actions.queue.length : isIdle, click: () => same()?.click()};
    document.body.toggleAttribute("data-holding", true);
  });
  listen("pointerdown keydown", ({isTrusted}) => isTrusted && (actions.cancelled = false));
  listen("popstate", ({isTrusted}) => {
    actions.cancelled ||= isTrusted;
    // An answer that is on its way may overwrite the address, so the visitor is then sent here again.
    if (actions.queue[0]?.id) actions.destination = location.href;
    Object.assign(actions, {queue: [], unfinished: [NEW_PAGE], afterwards: null});
    actions.navigating = !location.hash; // Streamlit runs nothing for a jump to an anchor.
    sendNext();
  });
}

function releaseHeldClick() {
  if (actions.afterwards?.ready()) {
    setTimeout(actions.afterwards.click, 50); // React first finishes drawing the new link or button.
    actions.afterwards = null;
  }
  document.body.toggleAttribute("data-holding", Boolean(actions.afterwards));
}
