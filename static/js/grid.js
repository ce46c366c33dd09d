// The grid: each tile saves through the outbox, and the focus moves on to the next ungraded one.

import * as answer from "./answer.js";
import { focusRow } from "./keys.js";
import * as outbox from "./outbox.js";

const tiles = [...document.querySelectorAll(".tile")];
const tileOf = (fields) => document.getElementById(`tile-${fields.get("item")}`);
const isOpen = (tile) => !tile.classList.contains("answered");

function mark(tile, fields) {
  answer.fill(tile, fields);
  tile.classList.toggle("answered", fields.has("grade") || fields.get("do") === "unsure");
}

function count() {
  document.querySelector("#left").textContent = `${tiles.filter(isOpen).length} of ${tiles.length} left`;
}

for (const [at, tile] of tiles.entries()) {
  answer.watch(tile, {
    leave: () => focusRow(tile),
    accept(fields, event) {
      event.preventDefault();
      mark(tile, fields);
      outbox.add(fields);
      count();
      const byKey = !event.submitter.matches(":hover");
      if (byKey) focusRow([...tiles.slice(at), ...tiles].find(isOpen) ?? tile);
    },
  });
}

outbox.hooks.refused = (fields) => tileOf(fields) && mark(tileOf(fields), new URLSearchParams());
for (const fields of outbox.unsentAnswers().filter(tileOf)) mark(tileOf(fields), fields);
count();
focusRow(tiles.find(isOpen));
outbox.send();
