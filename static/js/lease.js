// The reviewer's claims last while they are at work on the page, and lapse when they leave it or sit idle.

import * as outbox from "./outbox.js";

const RENEW_EVERY = 120_000;
const IDLE_AFTER = 300_000;
let kept = false;
let activeAt = Date.now();
let renewedAt = 0;

export function keep() {
  kept = true;
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, noteActivity, { passive: true });
  setInterval(outbox.send, RENEW_EVERY / 2);
  addEventListener("pagehide", () => outbox.sendParting({ leave: 1 }));
}

/** The field to add to the next request, if a renewal is due. */
export function renewal() {
  return kept && Date.now() - renewedAt > RENEW_EVERY && Date.now() - activeAt < IDLE_AFTER ? { renew: 1 } : null;
}

export function renewed() {
  renewedAt = Date.now();
}

function noteActivity() {
  const wasIdle = Date.now() - activeAt > IDLE_AFTER;
  activeAt = Date.now();
  if (wasIdle) outbox.send();
}
