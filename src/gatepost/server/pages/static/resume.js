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

// A login lands on the request that led to it, even if its link opens in another tab.
const WANTED = "gatepost-wanted";
const WANTED_MS = 3_600_000;

if (base) {
  localStorage.removeItem(WANTED);
} else if (loggedOut && page.startsWith("/requests/")) {
  localStorage.setItem(WANTED, JSON.stringify({ page, until: Date.now() + WANTED_MS }));
}

addEventListener("submit", ({ target: form }) => {
  if (base || !form.elements.next) return;
  const wanted = JSON.parse(localStorage.getItem(WANTED));
  if (loggedOut && page !== "/login") form.elements.next.value = page;
  else if (wanted?.until > Date.now()) form.elements.next.value = wanted.page;
});
