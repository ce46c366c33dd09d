// Choices that stay on this device. A checkbox with `data-preference` shows and sets one.

const boxes = new Map([...document.querySelectorAll("[data-preference]")].map((box) => [box.dataset.preference, box]));

/** Storage that the browser may refuse, or that may be full. Returns undefined if so. */
export function withStorage(action) {
  try {
    return action(localStorage);
  } catch {
    return undefined;
  }
}

export function prefers(name, otherwise) {
  return boxes.get(name)?.checked ?? stored(name) ?? otherwise;
}

function stored(name) {
  return withStorage((storage) => JSON.parse(storage.getItem(`prefer ${name}`)));
}

for (const [name, box] of boxes) {
  box.checked = stored(name) ?? box.checked;
  box.addEventListener("change", () => withStorage((storage) => storage.setItem(`prefer ${name}`, box.checked)));
}
