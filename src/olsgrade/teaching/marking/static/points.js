// What a mark is worth. This only shows at once what `results/marks/marking_scheme.py` will work out.
//
// An answer's manual mark is called `given`. It has either `points` outright, or `ticks` and an `adjustment`. The ticks
// are the ids of the rubric items that the answer has. If `points` and `ticks` are both null, there is no manual mark.

import { counted } from "dom.js";

export const NO_MARK = { ticks: null, adjustment: 0, points: null };
export const NO_ITEM = { text: "", points: 0 }; // a rubric item that was removed, or is not there yet

/** Read a number that was typed with a decimal point or comma. Anything else gives NaN. */
export function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

/** Round a number. By default that only takes away floating-point noise. */
export const rounded = (value, digits = 6) => Number(value.toFixed(digits));

/** Format points with at most two decimals. Null gives "". */
export const shown = (value) => (value === null ? "" : String(rounded(value, 2)));

/** Format points with a "+" before them if they are positive. */
export const signed = (value) => (value > 0 ? "+" : "") + shown(value);

/** Format points with their noun, as in "1.5 points". */
export const inPoints = (value) => counted(rounded(value, 2), "point");

/** Tell whether there is a manual mark. */
export const isGiven = (given) => given.ticks !== null || given.points !== null;

/** Tell whether two values have the same JSON, for which their keys must be in the same order. */
export const isSame = (first, second) => JSON.stringify(first) === JSON.stringify(second);

/** Return the items of a question's rubric, without those that were removed. */
export const itemsOf = (question) => question.rubric.filter((item) => item.text);

/** Add up the points of the rubric items that are ticked. */
export function sumOfTicks(question, ticks) {
  const tickedItems = itemsOf(question).filter((item) => ticks.includes(item.id));
  return tickedItems.reduce((sum, item) => sum + item.points, 0);
}

/** Return a manual mark's points, or null if there is none. Ticks never give less than 0, or more than the maximum. */
export function worth(question, given) {
  if (given.ticks === null) return given.points;
  const total = rounded(sumOfTicks(question, given.ticks) + given.adjustment);
  return Math.min(Math.max(total, 0), question.out_of);
}

/** Return an answer's manual points, or else its automatic ones, or null if it has neither. */
export function pointsOf(question, answer) {
  return worth(question, answer.given) ?? answer.automatic;
}

/** Tell whether an answer is for a person to mark: it has no automatic points, and no better file is awaited. */
export const isForAPerson = (answer) => answer.automatic === null && !answer.awaits_file;

/** Tell whether an answer is wrong, the grader found no ground for partial credit, and nobody has looked at it yet. */
export const isUnexplained = (answer) => Boolean(answer.is_unexplained) && !isGiven(answer.given);

/** Tell whether an answer holds up a final mark: it has a flag (a doubt), or still needs a manual mark. */
export function isOpen(answer) {
  return answer.flags.length > 0 || (isForAPerson(answer) && !isGiven(answer.given));
}
