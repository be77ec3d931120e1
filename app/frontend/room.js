// Follow a room. The server signals a change, and the page acts on it once no finger is down.

const SECRET = "overfit_lab_secret", SECRET_LIFE = 30 * 86400;
const room = {
  signal: null, // The room was last said to be at this address. An empty one means "unknown".
  fingers: new Set(),
};
const roomSecret = () => document.cookie.match(`${SECRET}=(\\w+)`)?.[1];
const inRoom = (address = location.href) => new URL(address, location.href).searchParams;

function enterRoom({secret, address, replacing}) {
  const safe = location.protocol === "https:" ? "; Secure" : "";
  document.cookie = `${SECRET}=${roomSecret() ?? secret}; Path=/; Max-Age=${SECRET_LIFE}; SameSite=Lax${safe}`;
  if (!address) return;
  room.entering = () => goTo(new URL(address, location.href).href, replacing ? "replaceState" : "pushState");
  followRoom();
}

function followRoom() {
  const {entering, signal} = room, here = inRoom(), there = inRoom(signal ?? "");
  if (entering) {
    if (!isIdle() && !find("dialog")) return; // A dialog's run doesn't say when it is done.
    room.entering = null;
    return entering();
  }
  if (signal === null || room.fingers.size || actions.queue.length || actions.reconnecting) return;
  const playing = document.querySelector("button.play[data-playing]"), moved = there.get("turn") !== here.get("turn");
  if (playing && moved) playing.click(); // Its slider's last move then comes first.
  if (playing || find("sliderHeld")) return;
  room.signal = null;
  if (!here.get("room") || there.get("room") !== here.get("room")) return;
  if (!moved) return act({hint: true});
  goTo(new URL(signal, location.href).href, "replaceState");
  find("scroller")?.scrollTo(0, 0);
}

function listenToRoom() {
  onSignal(address => {
    room.signal = address;
    followRoom();
  });
  listen("pointerdown", ({isTrusted, pointerId}) => isTrusted && room.fingers.add(pointerId));
  listen("pointerup pointercancel", ({pointerId}) => room.fingers.delete(pointerId));
  addEventListener("blur", () => room.fingers.clear());
  // What a lifted finger did goes to the server first, so this doesn't follow at once.
  setInterval(followRoom, 300);
}
