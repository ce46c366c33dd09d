// How much is left, and how long it may take. The server counts now and then; in between, the page does.

const RECOUNT = 30_000;
const url = document.querySelector("#desk").dataset.left;
let done = 0;
let left = null;
let pace = null;
let countedAt = -Infinity;
let took = 0;

export function count(steps) {
  done += steps;
  if (left !== null) left = Math.max(left - steps, 0);
  show();
}

/** Call it when no answer is unsent, so that the server's count is the page's. */
export async function recount() {
  // Counting a large pool is slow, and must stay a small part of the server's work.
  if (performance.now() - countedAt < Math.max(pace === null && done >= 3 ? RECOUNT / 10 : RECOUNT, took * 100)) return;
  countedAt = performance.now();
  const before = done;
  const counted = await fetch(url).then((response) => response.json()).catch(() => null);
  if (!counted) return;
  took = performance.now() - countedAt;
  // Answers given meanwhile may or may not be in that count, so it only ever stands in for a missing one.
  if (before === done || left === null) left = Math.max(counted.left - (done - before), 0);
  pace = counted.pace;
  show();
}

function show() {
  if (left === null) return;
  Object.assign(document.querySelector("#done"), { max: done + left || 1, value: done });
  const minutes = Math.ceil((left * pace) / 60);
  const time = minutes > 120 ? `${Math.round(minutes / 60)} h` : `${minutes} min`;
  document.querySelector("#left").textContent = `${left.toLocaleString("en")} left${minutes ? `, about ${time}` : ""}`;
}
