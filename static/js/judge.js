// The judging page. A key press shows the next card from the hand, and the save goes out behind it.

import * as answer from "./answer.js";
import { cardOf, Deck } from "./deck.js";
import { isPlainKey } from "./keys.js";
import * as meter from "./meter.js";
import * as outbox from "./outbox.js";
import * as reader from "./reader.js";

const RENEW_EVERY = 120_000;
const IDLE_AFTER = 300_000;

const find = (selector) => document.querySelector(selector);
const stage = find("#stage");
const form = find("#answer");
const deck = new Deck();
let onStage = null;
let ending = null;
let shownAt = performance.now();
let activeAt = Date.now();
let renewedAt = Date.now();
let drained = false; // The last request brought fewer cards than it asked for.

function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content.firstElementChild;
}

const copyOf = (selector) => find(selector).content.firstElementChild.cloneNode(true);
const isUnsent = (key) => outbox.unsentAnswers().findLast((fields) => fields.get("item") === key);

function show({ withBreak = false } = {}) {
  const card = deck.shown;
  find("#undo").disabled = !deck.answered.length;
  find("#back").disabled = deck.back >= deck.answered.length;
  find("#forward").disabled = !deck.back;
  form.hidden = !card;
  find(".task-break")?.remove();
  if (!card) return stage.replaceChildren(ending ?? copyOf("#wait"));
  const newTask = onStage && onStage.task !== card.task;
  onStage = card;
  stage.replaceChildren(card.node);
  form.elements.namedItem("item").value = card.key;
  answer.fill(form, card.draft ?? card.answer ?? undefined);
  reader.open();
  shownAt = performance.now();
  find("#announce").textContent = card.node.querySelector(".reader h2").textContent;
  if (withBreak && newTask) showBreak(card);
}

function showBreak(card) {
  const pause = copyOf("#break");
  pause.querySelector(".next-brief").append(...card.node.querySelector(".brief").cloneNode(true).querySelectorAll(":scope > :not(a)"));
  pause.addEventListener("click", endBreak);
  stage.append(pause);
  pause.querySelector("button").focus();
  find("#announce").textContent = `New task: ${pause.querySelector("h1").textContent}`;
}

function endBreak() {
  const pause = find(".task-break");
  if (!pause) return false;
  pause.remove();
  reader.focus();
  shownAt = performance.now();
  return true;
}

function accept(fields, event) {
  event.preventDefault();
  if (endBreak() || !deck.shown) return;
  if (!deck.back) fields.set("seconds", ((performance.now() - shownAt) / 1000).toFixed(1));
  const given = deck.shown.answer;
  if (given && fields.get("do") === "later") outbox.add(undoing(given));
  if (deck.answer(fields)) meter.count(1);
  drained = false;
  show({ withBreak: true });
  outbox.add(fields);
}

function undoing(fields) {
  return new URLSearchParams([...[...fields].filter(([name]) => name === "item" || name === "snippet"), ["do", "undo"]]);
}

function undo() {
  const card = deck.undo();
  ending = null;
  meter.count(-1);
  show();
  outbox.add(undoing(card.draft));
}

function step(steps) {
  if (deck.shown && !deck.shown.answer) deck.shown.draft = new URLSearchParams(new FormData(form));
  deck.step(steps);
  show();
}

function ask(unsentKeys) {
  const renew = Date.now() - renewedAt > RENEW_EVERY && Date.now() - activeAt < IDLE_AFTER;
  const want = drained ? 0 : deck.room;
  if (!want && !renew) return null;
  const have = [...deck.hand.map(({ key }) => key), ...unsentKeys].join(" ");
  return { deck: find("#desk").dataset.deck, have, want, ...(renew && { renew }) };
}

/** Returns whether there is more to ask for at once. */
function receive(reply, asked) {
  const before = deck.shown;
  if (reply.held) {
    renewedAt = Date.now();
    if (asked.deck === "grades") deck.drop(asked.have.split(" ").filter((key) => !reply.held.includes(key) && !isUnsent(key)));
  }
  for (const card of reply.cards.map(parse).map(cardOf)) if (!isUnsent(card.key)) deck.add(card);
  if (asked?.want) ending = reply.end ? parse(reply.end) : null;
  // The closing page comes only in reply to an empty hand.
  drained = Boolean(asked?.want) && reply.cards.length < asked.want && Boolean(deck.hand.length || ending);
  if (deck.shown !== before || !before) show({ withBreak: true });
  if (!outbox.unsentAnswers().length) meter.recount();
  return !drained && deck.room > 0;
}

function noteActivity() {
  activeAt = Date.now();
  if (activeAt - renewedAt > 2 * RENEW_EVERY && navigator.onLine) outbox.send();
}

function start() {
  const first = cardOf(find(".card"));
  const unsent = isUnsent(first.key);
  // The server dealt this card without knowing of an answer that is still in the outbox.
  if (!unsent || unsent.get("do") === "undo") deck.add(first);
  first.draft = new URLSearchParams(new FormData(form));
  answer.watch(form, { accept, leave: reader.focus });
  find("#undo").addEventListener("click", undo);
  find("#back").addEventListener("click", () => step(1));
  find("#forward").addEventListener("click", () => step(-1));
  // The second click of a double click would land on the next card.
  form.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && performance.now() - shownAt < 350 && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    const passes = !isPlainKey(event) || /^(Tab|Shift|F\d+|[ubg?]|ArrowLeft)$/.test(event.key) || find(":popover-open");
    if (passes || !find(".task-break") || event.target.closest("header, .status-bar")) return;
    event.preventDefault();
    if (!event.repeat) endBreak();
  }, true);
  for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, noteActivity, { passive: true });
  setInterval(outbox.send, RENEW_EVERY / 2);
  Object.assign(outbox.hooks, { ask, receive, refused: () => (drained = false) });
  show();
}

if (form) start();
// With nothing left to deal, an unsent undo may still bring a card back.
else outbox.hooks.receive = () => outbox.unsentAnswers().length === 0 && location.assign(location.pathname);
outbox.send();
