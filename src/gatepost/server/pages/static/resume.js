// Remembers the path to which this browser's cookie is limited, and takes a plain link there. Unlike a
// cookie, local storage is closed to the host's other ports.

const KEY = "gatepost-path";
const { base, loggedOut } = document.documentElement.dataset;
const [, askedUnder = "", page] = location.pathname.match(/^(\/b\/[0-9a-f]{32})?(.*)/);
const known = localStorage.getItem(KEY);

if (base) {
  localStorage.setItem(KEY, base);
} else if (known && loggedOut) {
  if (known === askedUnder) localStorage.removeItem(KEY);
  else location.replace(known + page + location.search + location.hash);
} else if (known) {
  // A new login then replaces the old one, and open tabs go on working.
  addEventListener("submit", (event) => (event.target.action = `${known}/login`));
}
