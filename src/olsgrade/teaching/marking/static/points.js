// What a mark is worth. This only shows at once what `marks/marking_scheme.py` will work out.

import { counted } from "dom.js";

export const NO_MARK = { ticks: null, adjustment: 0, points: null };
export const NO_ITEM = { text: "", points: 0 };

/** "1,5" is 1.5. Anything that is not a number gives NaN. */
export function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

export const rounded = (value, digits = 6) => Number(value.toFixed(digits));
export const shown = (value) => (value === null ? "" : String(rounded(value, 2)));
export const signed = (value) => (value > 0 ? "+" : "") + shown(value);
export const inPoints = (value) => counted(rounded(value, 2), "point");
export const isGiven = (given) => given.ticks !== null || given.points !== null;
export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const itemsOf = (question) => question.rubric.filter((item) => item.text);

export function ticked(question, ticks) {
  return itemsOf(question).reduce((sum, item) => sum + (ticks.includes(item.id) ? item.points : 0), 0);
}

export function worth(question, given) {
  if (given.ticks === null) return given.points;
  return Math.min(Math.max(rounded(ticked(question, given.ticks) + given.adjustment), 0), question.out_of);
}

/** Null until it is marked. */
export function pointsOf(question, answer) {
  return worth(question, answer.given) ?? answer.automatic;
}

/** The engine gave it no points, and no better file is awaited. */
export const isForAPerson = (answer) => answer.automatic === null && !answer.awaits_file;

/** It is wrong, and no ground for a share was found. It awaits a look, but holds nothing up. */
export const isUnexplained = (answer) => Boolean(answer.is_unexplained) && !isGiven(answer.given);

export function isOpen(answer) {
  return answer.flags.length > 0 || (isForAPerson(answer) && !isGiven(answer.given));
}
