// Move a slider as a pointer would, so that the server hears of it only on release.

const STEP_KEYS = {ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1};
const SWEEP = 7000; // Play takes this many milliseconds from one end to the other.
const SLOWEST_STEP = 550, BETWEEN_TAPS = 150;

function grab(input) {
  const {thumb, track} = partsOfSlider(input);
  const [min, max, step] = [input.min, input.max, input.step].map(Number);
  const from = Number(input.value), pixels = track.getBoundingClientRect().width / (max - min);
  const send = type => pointer(thumb, type, (held.at - from) * pixels, 0, {pointerId: -1});
  const held = {
    input, min, max, step, at: from,
    moveTo(value) {
      held.at = Math.min(Math.max(value, min), max);
      send("pointermove");
    },
    release: () => send("pointerup"),
  };
  send("pointerdown");
  return held;
}

// Streamlit would send every repeat of a held key. Quick taps make one drag too, because a new
// drag starts from the value last drawn, which lags on a busy computer.
function holdKeys() {
  let held = null, last = null, pending;
  const release = () => {
    last = held ?? last;
    held?.release();
    held = null;
  };
  listen("keydown", event => {
    const direction = STEP_KEYS[event.key];
    if (!direction || event.altKey || event.metaKey || !around("sliderInput", event)) return;
    event.preventDefault();
    event.stopPropagation();
    clearTimeout(pending);
    if (!held) {
      held = grab(event.target);
      // A late answer may have put the slider back, behind a tap that is still on its way.
      if (last?.input === held.input && !isIdle()) held.at = last.at;
    }
    held.moveTo(held.at + direction * held.step);
  });
  listen("keyup", () => {
    clearTimeout(pending);
    pending = setTimeout(release, BETWEEN_TAPS);
  });
  listen("focusout", release);
  listen("pointerdown", ({isTrusted}) => isTrusted && (last = null));
}

// Play sweeps once. Touching anything else pauses it.
function playOnRequest() {
  let playing = null;
  const pause = () => {
    if (!playing) return;
    clearInterval(playing.timer);
    playing.held.release();
    playing.button.textContent = "Play";
    playing.button.removeAttribute("data-playing");
    playing = null;
  };
  const play = button => {
    const input = button.closest("[class*=st-key-playable]").querySelector("input");
    // On a first visit, the button can be there before Streamlit has loaded its slider.
    if (!input) return setTimeout(() => button.isConnected && !playing && play(button), 50);
    const held = grab(input);
    const end = Number(button.dataset.end || held.max);
    const steps = (end - held.min) / held.step, stride = Math.ceil(steps / 100) * held.step;
    if (held.at >= end || !button.dataset.begun) held.moveTo(held.min); // else it resumes
    const advance = () => (held.at >= end || !button.isConnected ? pause() : held.moveTo(held.at + stride));
    playing = {button, held, timer: setInterval(advance, Math.min(SWEEP / Math.min(steps, 100), SLOWEST_STEP))};
    button.textContent = "Pause";
    button.dataset.playing = button.dataset.begun = "1";
  };
  listen("pointerdown keydown", ({isTrusted, target}) => isTrusted && target !== playing?.button && pause());
  listen("popstate", pause);
  listen("click", ({target}) => target.matches("button.play") && (playing ? pause() : play(target)));
}
