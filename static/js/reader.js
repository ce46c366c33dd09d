// The frozen page: opening it at its section, and highlighting the query's words.

import { prefers } from "./preferences.js";

const MOST_HIGHLIGHTS = 2000;
const TOO_COMMON = /^(a|an|and|are|do|does|for|how|i|in|is|it|my|of|on|or|the|to|what|with)$/i;
const shown = () => document.querySelector(".reader .scroll");

export function open() {
  toSection();
  focus();
  highlight();
}

/** With the focus here, the arrow keys and the space bar scroll the page. */
export function focus() {
  shown()?.focus({ preventScroll: true });
}

function toSection() {
  const pane = shown();
  const section = pane?.querySelector("[data-section]");
  if (!pane) return;
  pane.scrollTop = 0;
  if (section) pane.scrollTop = section.getBoundingClientRect().top - pane.getBoundingClientRect().top - 40;
}

function highlight() {
  CSS.highlights?.delete("query");
  const pane = shown();
  if (!pane || !CSS.highlights || !prefers("highlight", false)) return;
  const segments = [...new Intl.Segmenter([], { granularity: "word" }).segment(pane.closest(".card").dataset.words)];
  const telling = segments.filter(({ segment, isWordLike }) => isWordLike && !TOO_COMMON.test(segment));
  const words = new Set(telling.map(({ segment }) => segment.replaceAll(".", "\\.")));
  if (!words.size) return;
  // A short word must stand alone, and a longer one may take an ending. Scripts without spaces have no such edges.
  const inWord = "[\\p{Cased}\\p{N}]";
  const patterns = [...words].map((word) => (new RegExp(`^${inWord}`, "u").test(word) ? `(?<!${inWord})${word}${word.length < 4 ? `(?!${inWord})` : ""}` : word));
  const pattern = new RegExp(patterns.sort((one, other) => other.length - one.length).join("|"), "giu");
  const marks = new Highlight();
  const walker = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
  while (marks.size < MOST_HIGHLIGHTS && walker.nextNode()) {
    const node = walker.currentNode;
    for (const { index, 0: text } of node.data.matchAll(pattern)) {
      marks.add(new StaticRange({ startContainer: node, startOffset: index, endContainer: node, endOffset: index + text.length }));
    }
  }
  CSS.highlights.set("query", marks);
}

document.querySelector("#to-section")?.addEventListener("click", open);
document.querySelector("[data-preference=highlight]")?.addEventListener("change", highlight);
