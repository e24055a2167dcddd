// Counts down how long each hook will go on waiting. It goes by seconds left, since clocks differ.

const ends = new WeakMap();

function tick() {
  for (const badge of document.querySelectorAll(".wait[data-left]")) {
    if (!ends.has(badge)) ends.set(badge, Date.now() + badge.dataset.left * 1000);
    const left = Math.round((ends.get(badge) - Date.now()) / 1000);
    if (left > 0) {
      badge.lastElementChild.textContent = left < 60 ? `${left} s` : `${Math.floor(left / 60)} min ${left % 60} s`;
    } else {
      delete badge.dataset.left;
      Object.assign(badge, { textContent: "Parked", className: "wait badge plain" });
    }
  }
}

tick();
setInterval(tick, 1000);
