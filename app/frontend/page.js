// Start everything, once for each load of the app.

function copyLink(button) {
  // The newer clipboard call is missing on plain http, which is how a laptop serves a class.
  getSelection().selectAllChildren(find("dialogCode", button.closest("[class*=st-key-copy]")));
  const label = (button.dataset.label ??= button.textContent);
  button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
  setTimeout(() => (button.textContent = label), 2000);
}

function followMenu(event) {
  const link = event.target.closest(".menu a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.closest("[popover]")?.togglePopover(false);
  const address = new URL(link.href);
  for (const [name, value] of new URLSearchParams(location.search))
    if (name.startsWith("embed")) address.searchParams.append(name, value); // Python never sees these.
  goTo(address.href, "pushState");
}

function offerOwnTab() {
  try {
    void top.origin; // Only a frame in another site may not read this.
  } catch {
    document.body.toggleAttribute("data-foreign-frame", true);
  }
  listen("click", ({target}) => {
    if (!target.matches(".own-tab")) return;
    const address = new URL(location.href);
    for (const name of ["frame", "embed", "embed_options"]) address.searchParams.delete(name);
    target.href = address;
  });
}

// The server sends a receipt as a run begins, a summary when its page is done, and then frames.
function deliver(message) {
  if (ArrayBuffer.isView(message)) return receivePack(message);
  if ("secret" in message) return enterRoom(message);
  if ("receipt" in message) takeReceipt(message.receipt);
  else {
    // Each message is a component that loads by itself, so the summary can overtake its receipt.
    if (message.id) takeReceipt(message.id);
    finish(message.id, message.failed);
    if (isIdle() && !message.failed) hideLeftovers();
    adoptPage(message);
    fitFigure();
    followRoom();
  }
  releaseHeldClick();
}

function start() {
  holdClicks();
  listen("click", followMenu);
  letSwipesScroll();
  letHelpBeTapped();
  followMoreSettings();
  playOnRequest();
  followSliders();
  holdKeys();
  letPointsBeEdited();
  listenToRoom();
  offerOwnTab();
  fitFigure();
  addEventListener("resize", fitFigure);
  document.fonts.addEventListener("loadingdone", fitFigure);
  new MutationObserver(fitFigure).observe(document.body, {childList: true, subtree: true});
  listen("click", event => {
    const {at, picks} = rowAt(event);
    if (picks) act({change: {[picks]: at}});
    if (event.target.matches(".copy")) copyLink(event.target);
    if (event.target.closest(".st-key-tries button"))
      (byKey("intro") ? byKey("scene") : find("content")).scrollIntoView({behavior: "smooth"});
  });
  // Streamlit's own menu would float over the page.
  listen("scroll", ({target}) => {
    if (target === find("scroller") && find("header")) find("header").style.translate = `0 ${-target.scrollTop}px`;
  });
}

export default ({parentElement}) => {
  const lab = (window.overfitLab ??= {inbox: []}), early = lab.inbox;
  routeActions(parentElement);
  if (!Array.isArray(early)) return;
  start();
  // All but the inbox is for the tests.
  Object.assign(lab, {inbox: {push: deliver}, isIdle, hasFrames, MARKUP, partsOfSlider, viewIn, heightSignals});
  early.forEach(deliver); // These arrived before this script did.
};
