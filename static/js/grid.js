// The grid: each tile saves through the outbox, and a key moves on to the next tile that has no answer.

import * as answer from "./answer.js";
import { focusRow } from "./keys.js";
import * as lease from "./lease.js";
import * as outbox from "./outbox.js";

const tiles = [...document.querySelectorAll(".tile")];
const undoButton = document.querySelector("#undo");
const answers = new Map();
const done = []; // Each answer's tile and the answer that it replaced, for undoing.
let byPointer = false;

const tileOf = (fields) => document.getElementById(`tile-${fields.get("item")}`);
const isOpen = (tile) => !answers.get(tile);

function show(fields) {
  const tile = tileOf(fields);
  if (!tile) return;
  answers.set(tile, fields.has("grade") || fields.get("do") === "unsure" ? fields : null);
  answer.fill(tile, fields);
  tile.classList.toggle("answered", !isOpen(tile));
  document.querySelector("#left").textContent = `${tiles.filter(isOpen).length} of ${tiles.length} left`;
  undoButton.disabled = !done.length;
}

function save(fields) {
  const earlier = answers.get(tileOf(fields));
  done.push({ fields, earlier });
  show(fields);
  outbox.add(new URLSearchParams([...fields, ...(earlier ? [] : [["first", 1]])]));
}

for (const [at, tile] of tiles.entries()) {
  show(new URLSearchParams(new FormData(tile, tile.querySelector("[aria-pressed=true]"))));
  tile.addEventListener("click", (event) => (byPointer = event.detail > 0));
  answer.watch(tile, {
    leave: () => focusRow(tile),
    amend: save,
    accept(fields, event) {
      event.preventDefault();
      save(fields);
      // Under a pointer the page stays still, and the next key goes to the next tile all the same.
      const next = [...tiles.slice(at), ...tiles].find(isOpen) ?? tile;
      if (byPointer) next.focus({ preventScroll: true });
      else focusRow(next);
    },
  });
}

undoButton.addEventListener("click", () => {
  const { fields, earlier } = done.pop();
  const restored = earlier ?? answer.undoing(fields);
  restored.delete("csrfmiddlewaretoken");
  show(restored);
  outbox.add(new URLSearchParams(restored));
  focusRow(tileOf(fields));
});

Object.assign(outbox.hooks, {
  ask: lease.renewal,
  receive: (reply) => reply.held && lease.renewed(),
  refused: (fields) => show(answer.undoing(fields)),
  elsewhere: show,
});
outbox.unsentAnswers().forEach(show);
focusRow(tiles.find(isOpen));
lease.keep();
outbox.send();
