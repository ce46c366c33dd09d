// The tasks that the reviewer has read in this tab. Another day, or after an edit, a task has to be read again.

const KEY = `read ${document.body.dataset.account}`;
const REMEMBERED = 200;
const read = new Set();

try {
  for (const brief of JSON.parse(sessionStorage.getItem(KEY)) ?? []) read.add(brief);
  addEventListener("pagehide", () => sessionStorage.setItem(KEY, JSON.stringify([...read].slice(-REMEMBERED))));
} catch {
  // Without storage, a reload only brings the breaks back.
}

/** Note the card's task as read, and return whether this is the first time. */
export function meets(card) {
  const brief = `${card.task} ${card.node.querySelector(".brief").textContent}`;
  const isNew = !read.delete(brief);
  read.add(brief);
  return isNew;
}
