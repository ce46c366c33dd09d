// The cards that the browser holds: those still to answer, and the last few answered.

const IN_HAND = 8;
const REMEMBERED = 50;

export function cardOf(node) {
  return { key: node.dataset.key, task: node.dataset.task, node, answer: null, draft: undefined };
}

export class Deck {
  hand = [];
  answered = [];
  /** Each answer's card and the answer that it replaced, for undoing. */
  done = [];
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

  /** Give the shown card an answer, and return the one that it had. */
  answer(fields) {
    const card = this.shown;
    const earlier = card.answer;
    this.done = [...this.done, { card, earlier }].slice(-REMEMBERED);
    Object.assign(card, { answer: fields, draft: undefined });
    if (!earlier) this.answered = [...this.answered, this.hand.shift()].slice(-REMEMBERED);
    return earlier;
  }

  /** Show the card that was last answered as it was before that, and return the answer that is withdrawn. */
  undo() {
    const { card, earlier } = this.done.pop();
    const withdrawn = card.answer;
    Object.assign(card, { answer: earlier, draft: undefined });
    this.answered = this.answered.filter((each) => each !== card);
    if (earlier) this.answered.push(card);
    else this.hand = [card, ...this.hand.filter(({ key }) => key !== card.key)];
    this.back = earlier ? 1 : 0;
    return withdrawn;
  }

  step(steps) {
    this.back = Math.min(Math.max(this.back + steps, 0), this.answered.length);
  }

  drop(keys) {
    this.hand = this.hand.filter(({ key }) => !keys.includes(key));
  }
}
