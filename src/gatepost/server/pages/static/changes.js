// Tells every tab when something may have changed. A browser allows six connections to a server, so the tabs
// share one event stream: whichever holds a lock keeps it open, and passes on what it hears.

const RETRY_MS = 3000;
const POLL_MS = 3000;
const address = `${document.documentElement.dataset.base}/events`;
const tabs = new BroadcastChannel(address);
let onChange, stream, retrying, queued;

function connect() {
  stream?.close();
  stream = new EventSource(address);
  stream.onmessage = stream.onerror = () => {
    tabs.postMessage("changed");
    onChange();
  };
}

// The lock is kept until the tab closes, or another takes it. This one then waits for its turn again.
function hold(options) {
  let wasHeld = false;
  const keep = () => {
    wasHeld = true;
    connect();
    return new Promise(() => {});
  };
  navigator.locks.request(address, options, keep).catch(() => {
    if (!wasHeld) return; // it has left the queue, to take the lock at once
    stream?.close();
    stream = undefined;
    queued = new AbortController();
    hold({ signal: queued.signal });
  });
}

// The tab in front takes over, since a browser may freeze those behind it.
export function lead() {
  if (!navigator.locks) return onChange();
  if (stream) return connect();
  queued?.abort();
  hold({ steal: true });
}

// A browser gives up a stream that was answered with an error.
export function reconnect() {
  clearTimeout(retrying);
  if (stream && stream.readyState === EventSource.CLOSED) retrying = setTimeout(() => stream && connect(), RETRY_MS);
}

export function listen(callback) {
  tabs.onmessage = onChange = callback;
  if (!navigator.locks) setInterval(callback, POLL_MS); // plain HTTP beyond loopback has no locks
  lead();
}
