// The form that a reviewer answers with, on a card or on a tile.

/** Call `accept` with the fields of each complete answer. `leave` puts the focus back when a reason is written. */
export function watch(form, { accept, leave }) {
  const { reason, risk } = form.elements;
  let waiting = null; // "Can't tell" was pressed, and waits for its reason.

  form.addEventListener("submit", (event) => {
    const fields = new URLSearchParams(new FormData(form, event.submitter));
    fields.delete("csrfmiddlewaretoken");
    const action = fields.get("do");
    const explained = fields.get("reason").trim() || fields.has("code") || ["later", "undo"].includes(action);
    waiting = !explained && action === "unsure" ? event.submitter : null;
    if (!explained && (waiting || fields.has("risk"))) {
      event.preventDefault();
      say(form, waiting ? "Say why you can't tell, then press Enter." : "Say what harm it could do, then grade it.");
      reason.focus();
    } else {
      say(form, "");
      accept(fields, event);
    }
  });
  reason.addEventListener("keydown", (event) => {
    const enter = event.key === "Enter" && !event.shiftKey && !event.isComposing;
    if (!enter && event.key !== "Escape") return;
    event.preventDefault();
    const pressed = waiting;
    waiting = null;
    say(form, "");
    leave();
    if (enter && pressed && reason.value.trim()) form.requestSubmit(pressed);
  });
  risk?.addEventListener("change", () => risk.checked && !reason.value && reason.focus());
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
