// Keeps the inbox, or one request, up to date, and sends answers without leaving the page.

import * as cards from "./cards.js";
import "./waits.js";
import * as changes from "./changes.js";

const RETRY_MS = 3000;
const NOTICE_MS = 8000;
const OFFLINE = "The server cannot be reached. This page may be out of date.";
const LOGGED_OUT = "You are logged out. Run “gatepost login” for a new link.";
const notice = document.getElementById("notice");
const tally = document.getElementById("tally"); // only the inbox has one
const answering = new Set();
let fading, retrying;
let answers = 0;
let refreshing = false;
let stale = false;
let troubled = false;

function say(words, lasting = false) {
  clearTimeout(fading);
  troubled = lasting;
  if (notice.textContent !== words) notice.textContent = words;
  if (!lasting) fading = setTimeout(() => (notice.textContent = ""), NOTICE_MS);
}

async function load(address, options) {
  let response, html;
  try {
    response = await fetch(address, { headers: { Accept: "text/html" }, ...options });
    html = await response.text();
  } catch {
    throw new Error(OFFLINE);
  }
  if (response.status === 401 || new URL(response.url).pathname === "/login") throw new Error(LOGGED_OUT);
  const page = new DOMParser().parseFromString(html, "text/html");
  if (!response.ok) throw new Error(page.querySelector("[data-problem]")?.textContent ?? OFFLINE);
  return page;
}

function showOutcome(card, page) {
  const outcome = page.querySelector("[data-outcome]");
  if (outcome) cards.settle(card, outcome.textContent, outcome.dataset.outcome);
  else cards.settle(card, "Changed: see the new one below");
  cards.showResume(card, page.querySelector(".resume"));
}

function merge(page) {
  const fresh = cards.open(page);
  for (const card of cards.open()) {
    const twin = fresh.find((other) => cards.same(card, other));
    if (twin) {
      card.querySelector(".age").textContent = twin.querySelector(".age").textContent;
      card.querySelector(".wait").replaceWith(twin.querySelector(".wait"));
    } else if (!answering.has(card)) {
      cards.settle(card, "No longer waiting");
      load(card.dataset.link).then((own) => showOutcome(card, own), () => {});
    }
  }
  const shown = cards.open();
  for (const card of fresh.filter((other) => !shown.some((card) => cards.same(card, other)))) {
    cards.add(card);
    if (card.getBoundingClientRect().top > innerHeight) say("A new request is waiting below.");
  }
  mergeUnknown(page);
  // A new login in another tab brings a new token.
  const token = page.querySelector("[name=csrf]").value;
  for (const field of document.querySelectorAll("[name=csrf]")) field.value = token;
  document.title = page.title;
  const counts = new Map([...page.querySelectorAll("[data-count]")].map((n) => [n.dataset.count, n.textContent]));
  for (const n of document.querySelectorAll("[data-count]")) n.textContent = counts.get(n.dataset.count) ?? 0;
  const counted = page.getElementById("tally");
  if (tally && tally.textContent !== counted.textContent) retally(counted);
}

// As with requests, nothing moves: one that is settled elsewhere keeps its place, and new ones join at the end.
function mergeUnknown(page) {
  const section = document.getElementById("unknown");
  if (!section) return;
  const fresh = new Map([...page.querySelectorAll("[data-unknown]")].map((card) => [card.dataset.unknown, card]));
  for (const card of section.querySelectorAll("[data-unknown]")) {
    const isGone = !fresh.delete(card.dataset.unknown);
    card.classList.toggle("gone", isGone);
    card.querySelector("details").inert = isGone;
    card.querySelector("summary").textContent = isGone ? "No longer unknown" : "Settle…";
  }
  section.append(...fresh.values());
  section.hidden &&= !fresh.size;
}

function retally(counted) {
  const hadFocus = tally.contains(document.activeElement);
  tally.replaceChildren(...counted.childNodes);
  if (hadFocus) (tally.querySelector("a") ?? document.getElementById("main")).focus({ preventScroll: true });
}

// One at a time, so that an older page never overwrites a newer one.
async function refresh() {
  stale = true;
  if (refreshing) return;
  refreshing = true;
  clearTimeout(retrying);
  try {
    while (stale) {
      stale = false;
      const before = answers;
      const page = await load(location.pathname + location.search);
      if (troubled) say("");
      if (before === answers) merge(page);
      else stale = true; // it may still list what was just answered
    }
    changes.reconnect();
  } catch (problem) {
    say(problem.message, true);
    if (problem.message !== LOGGED_OUT) retrying = setTimeout(refresh, RETRY_MS);
  } finally {
    refreshing = false;
  }
}

async function answer(card, form) {
  answering.add(card);
  cards.lock(card, true);
  try {
    const body = new URLSearchParams(new FormData(form));
    showOutcome(card, await load(form.action, { method: "POST", body }));
    const reason = form.elements.reason;
    if (reason) reason.defaultValue = reason.value; // sent, so no longer a draft
    if (card.contains(document.activeElement)) card.querySelector(".outcome").focus({ preventScroll: true });
  } catch (problem) {
    say(problem.message);
    cards.lock(card, false);
  }
  answering.delete(card);
  answers += 1;
  refresh();
}

document.getElementById("requests").addEventListener("submit", (event) => {
  event.preventDefault();
  const form = event.target;
  const card = form.closest(".request");
  if (!answering.has(card) && !form.querySelector("[aria-disabled=true]")) answer(card, form);
});

document.getElementById("clear")?.addEventListener("click", () => {
  cards.clear();
  document.getElementById("main").focus({ preventScroll: true });
});

document.addEventListener("visibilitychange", () => {
  const hasDraft = (card) => [...card.querySelectorAll("textarea")].some((t) => t.value !== t.defaultValue);
  if (!document.hidden) {
    cards.open().forEach(cards.arm);
    changes.lead(); // a phone that slept has lost its stream without knowing
  } else if (tally) {
    cards.clear((card) => !hasDraft(card) && !card.contains(document.activeElement.closest("textarea")));
  }
});

cards.open().forEach(cards.arm);
// The inbox keeps up even when hidden, for the count in its title.
changes.listen(() => (tally || !document.hidden) && refresh());
