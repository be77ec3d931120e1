// Streamlit's controls, mended for thumbs and keyboards.

const SLOP = 8; // A finger moves this many pixels before its direction is known.

function pointer(target, type, x, y, extra = {}) {
  const where = {clientX: x, clientY: y, bubbles: true, cancelable: true, composed: true};
  target.dispatchEvent(new PointerEvent(type, {pointerType: "mouse", ...where, ...extra}));
}

// A slider takes a finger's position as soon as it lands. Hold that back until the finger turns out
// to be tapping or going sideways, so that a swipe up or down only scrolls.
function letSwipesScroll() {
  let held = null;
  const onTrack = event => around("sliderTrack", event);
  const release = () => {
    const {target, clientX, clientY, pointerId} = held;
    held = null;
    pointer(target, "pointerdown", clientX, clientY, {pointerId, pointerType: "touch"});
  };
  listen("pointerdown", event => {
    if (event.pointerType !== "touch" || !event.isTrusted || !onTrack(event)) return;
    held = event;
    event.stopPropagation();
  });
  listen("touchstart mousedown", event => onTrack(event) && event.stopPropagation());
  listen("pointermove", event => {
    if (held?.pointerId !== event.pointerId) return;
    const across = Math.abs(event.clientX - held.clientX);
    if (across > SLOP && across > Math.abs(event.clientY - held.clientY)) release();
  });
  listen("pointerup", event => held?.pointerId === event.pointerId && release());
  listen("pointercancel", () => (held = null));
}

// A switch's help sits inside its label, so a tap on it would flip the switch.
function letHelpBeTapped() {
  const helpOf = event => around("switchHelp", event);
  listen("pointerdown mousedown", event => helpOf(event) && event.stopPropagation());
  listen("click", event => {
    const help = helpOf(event);
    if (!help) return;
    event.preventDefault();
    event.stopPropagation();
    const {x, y} = help.getBoundingClientRect(), button = help.querySelector("button");
    pointer(button, "pointermove", x, y);
    pointer(button, "pointerover", x, y);
  });
}

// More settings opens at the end of the document, far from its button.
function followMoreSettings() {
  let wasOpen = false;
  new MutationObserver(() => {
    const first = document.querySelector(".st-key-more-settings input");
    if (first && !wasOpen && !matchMedia("(pointer: coarse)").matches) first.focus({preventScroll: true});
    wasOpen = Boolean(first);
  }).observe(document.body, {childList: true, subtree: true});
}
