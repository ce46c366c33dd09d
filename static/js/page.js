// What every ordinary page does: shortcuts, small conveniences, and sending answers that an earlier page left unsent.

import "./keys.js";
import * as outbox from "./outbox.js";

document.addEventListener("click", ({ target }) => {
  const { copy } = target.dataset;
  if (!copy) return;
  const source = document.getElementById(copy);
  source.select();
  navigator.clipboard?.writeText(source.value).then(() => (target.textContent = "Copied"));
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("change", ({ target }) => {
  const { all, then } = target.dataset;
  for (const box of all ? document.getElementsByName(all) : []) box.checked = target.checked;
  if (then) target.form.elements[then].focus();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  const { form } = event.target;
  const button = form?.querySelector("button[data-quick]");
  if (button || form?.matches("[data-quick]")) form.requestSubmit(button);
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (!detail.successful) detail.target.textContent = "The server did not take that. Check the connection, and try again.";
});

// On a phone, a row of links scrolls sideways.
for (const link of document.querySelectorAll("nav > [aria-current=true]")) {
  const row = link.parentElement;
  row.scrollLeft = link.offsetLeft - row.offsetLeft - (row.clientWidth - link.offsetWidth) / 2;
}

outbox.send();
