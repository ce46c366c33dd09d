// The judging page. A key press shows the next card from the hand, and the save goes out behind it.

import * as answer from "./answer.js";
import { cardOf, Deck } from "./deck.js";
import { isPlainKey } from "./keys.js";
import * as lease from "./lease.js";
import * as meter from "./meter.js";
import * as outbox from "./outbox.js";
import { withStorage } from "./preferences.js";
import * as reader from "./reader.js";
import { meets } from "./tasks.js";

const DRAFT = `draft ${document.body.dataset.account}`;
const find = (selector) => document.querySelector(selector);
const stage = find("#stage");
const form = find("#answer");
const deck = new Deck();
let onStage = null;
let ending = null;
let shownAt = performance.now();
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
  find("#undo").disabled = !deck.done.length;
  find("#back").disabled = deck.back >= deck.answered.length;
  find("#forward").disabled = !deck.back;
  find("#looking-back").hidden = !deck.back;
  find("#looking-back").textContent = `You have answered this one, ${deck.back} back. A new answer corrects it.`;
  form.hidden = !card;
  find(".task-break")?.remove();
  if (!card) return stage.replaceChildren(ending ?? copyOf("#wait"));
  const turns = Boolean(onStage) && onStage.task !== card.task;
  const stops = meets(card) && turns && withBreak;
  if (card !== onStage) card.node.classList.toggle("turned", turns && !stops);
  onStage = card;
  stage.replaceChildren(card.node);
  form.elements.namedItem("item").value = card.key;
  answer.fill(form, card.draft ?? card.answer ?? undefined);
  reader.open();
  shownAt = performance.now();
  const [task, title] = [".brief h1", ".reader h2"].map((part) => card.node.querySelector(part).textContent);
  find("#announce").textContent = turns ? `Task changed: ${task}. ${title}` : title;
  if (stops) showBreak(card);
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
  const earlier = deck.answer(fields);
  if (!earlier) meter.count(1);
  deck.back = 0;
  drained = false;
  const seconds = ((performance.now() - shownAt) / 1000).toFixed(1);
  show({ withBreak: true });
  save(fields, earlier, earlier ? {} : { seconds, first: 1 });
}

function amend(fields) {
  save(fields, deck.answer(fields));
}

function save(fields, replaced, more = {}) {
  // "Later" is no answer, so it does not take the place of one by itself.
  if (replaced && fields.get("do") === "later") outbox.add(answer.undoing(fields));
  outbox.add(new URLSearchParams([...fields, ...Object.entries(more)]));
}

function undo() {
  const withdrawn = deck.undo();
  const card = deck.shown;
  if (!card.answer) {
    card.draft = answer.remarks(withdrawn);
    ending = null;
    meter.count(-1);
  }
  show();
  if (card.answer) save(card.answer, withdrawn);
  else outbox.add(answer.undoing(withdrawn));
}

const typed = () => answer.remarks(new FormData(form));

function step(steps) {
  if (deck.shown && !deck.shown.answer) deck.shown.draft = typed();
  deck.step(steps);
  show();
}

function ask(unsentKeys) {
  const want = drained ? 0 : deck.room;
  const renewal = lease.renewal();
  if (!want && !renewal) return null;
  const have = [...deck.hand.map(({ key }) => key), ...unsentKeys].join(" ");
  return { deck: find("#desk").dataset.deck, have, want, ...renewal };
}

/** Returns whether there is more to ask for at once. */
function receive(reply, asked) {
  const before = deck.shown;
  if (reply.held) {
    lease.renewed();
    // Cards whose claim has ended are let go, but not the one that is being read.
    deck.drop(asked.have.split(" ").filter((key) => !reply.held.includes(key) && !isUnsent(key) && key !== deck.hand[0]?.key));
  }
  for (const card of reply.cards.map(parse).map(cardOf)) if (!isUnsent(card.key)) deck.add(card);
  if (asked?.want) ending = reply.end ? parse(reply.end) : null;
  // The closing page comes only in reply to an empty hand.
  drained = Boolean(asked?.want) && reply.cards.length < asked.want && Boolean(deck.hand.length || ending);
  if (deck.shown !== before || !before) show({ withBreak: true });
  if (!outbox.unsentAnswers().length) meter.recount();
  return !drained && deck.room > 0;
}

/** Another tab has answered a card that this one may hold too. */
function elsewhere(fields) {
  const before = deck.shown;
  if (fields.get("do") !== "undo") deck.drop([fields.get("item")]);
  if (deck.shown === before) return;
  drained = false;
  show({ withBreak: true });
  outbox.send();
}

function start() {
  const first = cardOf(find(".card"));
  const unsent = isUnsent(first.key);
  // The server dealt this card without knowing of an answer that is still in the outbox.
  if (!unsent || unsent.get("do") === "undo") deck.add(first);
  const [key, draft] = withStorage((storage) => JSON.parse(storage.getItem(DRAFT))) ?? [];
  first.draft = key === first.key ? new URLSearchParams(draft) : typed();
  addEventListener("pagehide", () => withStorage((storage) => storage.setItem(DRAFT, JSON.stringify([deck.shown?.key, `${typed()}`]))));

  answer.watch(form, { accept, amend, leave: reader.focus });
  find("#undo").addEventListener("click", undo);
  find("#back").addEventListener("click", () => step(1));
  find("#forward").addEventListener("click", () => step(-1));
  // The second click of a double click would land on the next card.
  form.addEventListener("click", (event) => event.detail > 1 && event.target.closest("button") && performance.now() - shownAt < 350 && event.preventDefault());
  document.addEventListener("keydown", (event) => {
    const passes = !isPlainKey(event) || /^(Tab|Shift|F\d+|[ubg?])$/.test(event.key) || find(":popover-open");
    if (passes || !find(".task-break") || event.target.closest("header, .status-bar")) return;
    event.preventDefault();
    if (!event.repeat) endBreak();
  }, true);
  Object.assign(outbox.hooks, { ask, receive, elsewhere, refused: () => (drained = false) });
  if (find("#desk").dataset.deck === "grades") lease.keep();
  show();
}

if (form) start();
// With nothing left to deal, an unsent undo may still bring a card back.
else outbox.hooks.receive = () => outbox.unsentAnswers().length === 0 && location.assign(location.pathname);
outbox.send();
