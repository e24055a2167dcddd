// The requests on display. While someone may be looking, no card moves: new ones join at the end, and
// answered ones keep their place and size.

const ARMING_MS = 700; // longer than it takes to stop a tap that was meant for something else
const list = document.getElementById("requests");
const timers = new WeakMap();

export const all = (root = list) => [...root.querySelectorAll(".request")];
export const open = (root = list) => all(root).filter((card) => card.dataset.digest);
export const same = (a, b) => a.dataset.link === b.dataset.link && a.dataset.digest === b.dataset.digest;

// Not `disabled`, which would drop the focus.
export function lock(card, locked) {
  clearTimeout(timers.get(card));
  for (const button of card.querySelectorAll("button")) button.setAttribute("aria-disabled", locked);
}

export function arm(card) {
  lock(card, true);
  timers.set(card, setTimeout(() => lock(card, false), ARMING_MS));
}

// A request that has changed comes back as a new card. The reason follows it there.
function inheritDraft(card) {
  const earlier = all().findLast((other) => other.dataset.link === card.dataset.link);
  const from = earlier?.querySelector("textarea");
  const to = card.querySelector("textarea");
  if (!from) return;
  to.value = from.value;
  to.closest("details").open = from.closest("details").open;
  from.addEventListener("input", () => (to.value = from.value));
}

export function add(card) {
  inheritDraft(card);
  if (list.querySelector(".group")) document.getElementById("arrivals").hidden = false;
  list.append(card);
  arm(card);
  frame();
}

export function settle(card, words, tone = "plain") {
  const outcome = card.querySelector(".outcome");
  const hadFocus = card.querySelector(".once").contains(document.activeElement);
  lock(card, true);
  delete card.dataset.digest;
  for (const box of card.querySelectorAll(".pick input")) box.checked = false;
  Object.assign(outcome, { textContent: words, className: `outcome ${tone}`, hidden: false });
  if (hadFocus) outcome.focus({ preventScroll: true });
  card.classList.add("settled");
  frame();
}

export function clear(mayGo = () => true) {
  const going = all().filter((card) => card.matches(".settled") && mayGo(card));
  for (const card of going) card.remove();
  for (const group of list.querySelectorAll(".group")) if (!all(group).length) group.remove();
  const arrivals = document.getElementById("arrivals");
  if (arrivals && !(arrivals.previousElementSibling && arrivals.nextElementSibling)) arrivals.hidden = true;
  if (going.length) open().forEach(arm);
  frame();
}

function frame() {
  document.getElementById("empty")?.toggleAttribute("hidden", all().length > 0);
  document.getElementById("clear")?.toggleAttribute("hidden", !list.querySelector(".settled"));
}
