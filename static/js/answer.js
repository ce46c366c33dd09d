// The form that a reviewer answers with, on a card or on a tile.

/**
 * `accept` is given the fields of each complete answer, and `amend` those of an earlier answer whose flag or reason
 * has been changed. `leave` puts the focus back once a reason is written.
 */
export function watch(form, { accept, amend, leave }) {
  const { reason, risk } = form.elements;
  let waiting = null; // "Can't tell" was pressed, and waits for its reason.

  /** What pressing the button would send, or null if that is not complete. */
  function complete(button) {
    const fields = new URLSearchParams(new FormData(form, button));
    fields.delete("csrfmiddlewaretoken");
    say(form, problemWith(fields));
    return problemWith(fields) ? null : fields;
  }

  form.addEventListener("submit", (event) => {
    const fields = complete(event.submitter);
    waiting = !fields && event.submitter.value === "unsure" ? event.submitter : null;
    if (fields) return accept(fields, event);
    event.preventDefault();
    if (event.submitter.value !== "later") reason.focus();
  });
  form.addEventListener("change", ({ target }) => {
    if (target === risk && risk.checked) reason.focus();
    const given = form.querySelector("[aria-pressed=true]:not([value=later])");
    const fields = given && amend && !waiting && complete(given);
    if (fields) amend(fields);
  });
  reason.addEventListener("keydown", (event) => {
    const enter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!enter && event.key !== "Escape") return;
    event.preventDefault();
    const pressed = waiting ?? (amend ? null : form.querySelector("[aria-pressed=true]"));
    if (reason.value.trim()) say(form, "");
    leave();
    waiting = null;
    if (enter && pressed && reason.value.trim()) form.requestSubmit(pressed);
  });
}

function problemWith(fields) {
  const action = fields.get("do");
  if (action === "later" && fields.has("risk")) return "A risk flag is saved with a grade or with “can't tell”.";
  if (fields.get("reason").trim() || fields.has("code") || action === "later" || action === "undo") return "";
  if (action === "unsure") return "Say why you can't tell, then press Enter.";
  return fields.has("risk") ? "Not saved yet: say what harm it could do." : "";
}

/** The fields that take an answer back. */
export function undoing(fields) {
  return new URLSearchParams([...[...fields].filter(([name]) => name === "item" || name === "snippet"), ["do", "undo"]]);
}

/** An answer's flag and reason alone. */
export function remarks(fields) {
  return new URLSearchParams([...fields].filter(([name]) => ["risk", "code", "reason"].includes(name)));
}

export function say(form, problem) {
  form.querySelector(".problem").textContent = problem;
}

/** Show an earlier answer in the form, or with none clear it. */
export function fill(form, fields = new URLSearchParams()) {
  for (const control of form.elements) {
    const chosen = fields.getAll(control.name).includes(control.value);
    if (control.type === "checkbox") control.checked = chosen;
    else if (control.ariaPressed) control.ariaPressed = chosen;
  }
  form.elements.reason.value = fields.get("reason") ?? "";
  say(form, "");
}
