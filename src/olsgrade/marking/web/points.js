// What a mark is worth. This only shows at once what `marks/scheme.py` will work out.

const NO_MARK = { ticks: null, adjustment: 0, points: null };
const NO_ITEM = { text: "", points: 0 };

/** "1,5" is 1.5. Anything that is not a number gives NaN. */
function parseNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

const rounded = (value, digits = 6) => Number(value.toFixed(digits));
const shown = (value) => (value === null ? "" : String(rounded(value, 2)));
const signed = (value) => (value > 0 ? "+" : "") + shown(value);
const inPoints = (value) => counted(rounded(value, 2), "point");
const isGiven = (given) => given.ticks !== null || given.points !== null;
const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
const itemsOf = (question) => question.rubric.filter((item) => item.text);

function ticked(question, ticks) {
  return itemsOf(question).reduce((sum, item) => sum + (ticks.includes(item.id) ? item.points : 0), 0);
}

function worth(question, given) {
  if (given.ticks === null) return given.points;
  return Math.min(Math.max(rounded(ticked(question, given.ticks) + given.adjustment), 0), question.out_of);
}

/** Null until it is marked. */
function pointsOf(question, answer) {
  return worth(question, answer.given) ?? answer.automatic;
}

/** The engine gave it no points, and no better file is awaited. */
const isForAPerson = (answer) => answer.automatic === null && !answer.awaits_file;

function isOpen(answer) {
  return answer.doubts.length > 0 || (isForAPerson(answer) && !isGiven(answer.given));
}
