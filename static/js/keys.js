// Single-key shortcuts. A key acts on the control that names it in `aria-keyshortcuts`.
// Controls inside a `data-row` answer only while that row has the focus; j and k move between rows.

import { prefers } from "./preferences.js";

const TYPED_IN = "textarea, select, input:not([type=checkbox], [type=radio])";

export function isPlainKey(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing || event.target.matches(TYPED_IN));
}

/** The key's name. Where a layout has no Latin letter or bare digit in that place, the place decides. */
function nameOf({ key, code, shiftKey }) {
  if (/^Digit\d$/.test(code) && !shiftKey) return code.at(-1);
  if (/^[ -~]$/.test(key)) return key.toLowerCase();
  return code.startsWith("Key") ? code.at(-1).toLowerCase() : key;
}

export function focusRow(row) {
  row?.focus({ preventScroll: true });
  row?.scrollIntoView({ block: "nearest" });
}

function controlFor(name, row) {
  const sheet = document.querySelector(":popover-open");
  const named = document.querySelectorAll(`[aria-keyshortcuts~="${CSS.escape(name)}"]`);
  return [...named].find((control) => {
    if (sheet) return control.popoverTargetElement === sheet;
    return [null, row].includes(control.closest("[data-row]")) && !control.closest("[hidden], details:not([open]) > :not(summary)");
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches(TYPED_IN)) event.target.blur();
  if (event.defaultPrevented || !isPlainKey(event)) return;
  // Held down on a focused button, Enter would press it again and again.
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (!prefers("keys", true)) return;
  const name = nameOf(event);
  const row = event.target.closest("[data-row]");
  if (name === "j" || name === "k") {
    const rows = [...document.querySelectorAll("[data-row]")];
    focusRow(rows[row ? rows.indexOf(row) + (name === "j" ? 1 : -1) : 0]);
    return;
  }
  const control = controlFor(name, row);
  if (!control) return;
  event.preventDefault();
  if (event.repeat) return;
  if (control.matches(TYPED_IN)) control.focus();
  else control.click();
});

// A key that is still held when it moves the focus into a box must not type itself there.
let held = null;
document.addEventListener("keydown", (event) => {
  if (!event.repeat) held = event.target.matches(TYPED_IN) ? null : event.code;
  else if (event.code === held && event.target.matches(TYPED_IN)) event.preventDefault();
}, true);
