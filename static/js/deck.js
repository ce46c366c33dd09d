// The cards that the browser holds: those still to answer, and the last few answered.

const IN_HAND = 8;
const REMEMBERED = 50;

export function cardOf(node) {
  return { key: node.dataset.key, task: node.dataset.task, node, answer: null, draft: undefined };
}

export class Deck {
  hand = [];
  answered = [];
  /** How many steps back the reviewer is looking; 0 is the first card in hand. */
  back = 0;

  get shown() {
    return this.back ? this.answered.at(-this.back) : this.hand[0];
  }

  get room() {
    return Math.max(IN_HAND - this.hand.length, 0);
  }

  add(card) {
    if (this.hand.some(({ key }) => key === card.key)) return;
    this.hand.push(card);
  }

  /** Returns whether this was the card's first answer. */
  answer(fields) {
    const first = !this.back;
    Object.assign(this.shown, { answer: fields, draft: undefined });
    if (first) this.answered = [...this.answered, this.hand.shift()].slice(-REMEMBERED);
    this.back = 0;
    return first;
  }

  /** Return the shown or the last answered card to the hand, keeping what was written on it. */
  undo() {
    const [card] = this.answered.splice(-(this.back || 1), 1);
    card.draft = new URLSearchParams([...card.answer].filter(([name]) => name !== "grade" && name !== "do"));
    card.answer = null;
    this.hand = [card, ...this.hand.filter(({ key }) => key !== card.key)];
    this.back = 0;
    return card;
  }

  step(steps) {
    this.back = Math.min(Math.max(this.back + steps, 0), this.answered.length);
  }

  /** Let go of cards whose claim has ended, but not of the one that the reviewer is reading. */
  drop(keys) {
    this.hand = this.hand.filter((card, at) => at === 0 || !keys.includes(card.key));
  }
}
