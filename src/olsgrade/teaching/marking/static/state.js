// The class as the page knows it, and where the marker is. `marking/board.py` has the shape of the board.

import { $, notify } from "dom.js";
import { isForAPerson, isGiven, isOpen, NO_MARK } from "points.js";

export const data = JSON.parse($("data").textContent);
export const isPacket = "board" in data;

export const ATTENTION = "needs attention"; // in the place of a question's name, which cannot have a space
const ANSWER = {
  comment: "",
  automatic: null,
  extra: null,
  engines: null,
  awaits_file: false,
  mistake: "",
  is_unexplained: false,
  flags: [],
  options: [],
  other_comments: [],
};

export const state = {
  board: null,
  section: null, // a question's name, or ATTENTION
  submission: null,
  showsNames: false,
  showsSource: false,
  separated: new Set(), // identical answers that are marked one by one
  history: [], // for undo: where the marker was, and the changes that one action made
  undone: [], // likewise, for redo
};

export function load(board, changes) {
  const isFirst = !state.board;
  state.board = board;
  for (const question of board.questions) {
    question.answers = question.answers.map(filledIn);
    question.bySubmission = new Map(question.answers.map((answer) => [answer.target.submission, answer]));
  }
  changes.forEach(apply);
  board.questions.forEach(group);
  board.flaggedStops = board.flagged.map((student) => [student]);
  if (isFirst && location.hash.slice(1) in board.students) showStudent(location.hash.slice(1));
  else if (isFirst) enter(sections().find((name) => stopsIn(name).some((stop) => stop.some(isOpen))) ?? sections()[0]);
  else if (!currentPlace()) {
    notify(""); // it was about someone who is no longer on view
    enter(sections().includes(state.section) ? state.section : sections()[0]);
  }
}

export function showStudent(submission) {
  Object.assign(state, { submission, showsNames: true });
  const hasThem = (section) => stopsIn(section).some((stop) => stop.some((each) => submissionOf(each) === submission));
  state.section = [state.section, ATTENTION, ...sections()].find(hasThem);
}

function filledIn(answer) {
  const options = (answer.options ?? []).map((option) => ({ ...option, given: { ...NO_MARK, ...option.given } }));
  return { ...ANSWER, ...answer, given: { ...NO_MARK, ...answer.given }, options };
}

/** The marker goes from stop to stop. A stop is one answer, or identical ones that stand alike. */
export function group(question) {
  const stops = new Map();
  for (const answer of question.is_by_hand ? byNeed(question) : byMistake(question)) {
    const own = state.separated.has(answer.content) && answer.target.submission;
    const name = JSON.stringify([answer.content, own, answer.given, answer.comment, answer.options]);
    if (!stops.has(name)) stops.set(name, []);
    stops.get(name).push(answer);
  }
  question.stops = [...stops.values()];
}

function byNeed(question) {
  return [...question.answers].sort((one, other) => Number(isForAPerson(other)) - Number(isForAPerson(one)));
}

/** The commonest mistake first, and then the rest from the lowest points up. */
function byMistake(question) {
  const named = mistakesOf(question).flatMap(([, answers]) => answers);
  const rest = question.answers.filter((answer) => !answer.mistake);
  return [...named, ...rest.sort((one, other) => (one.engines ?? -1) - (other.engines ?? -1))];
}

export function mistakesOf(question) {
  const makers = new Map();
  for (const answer of question.answers.filter((each) => each.mistake)) {
    if (!makers.has(answer.mistake)) makers.set(answer.mistake, []);
    makers.get(answer.mistake).push(answer);
  }
  return [...makers].sort(([, one], [, other]) => other.length - one.length);
}

/** Wrong answers for which no ground for a share was found, and that nobody has marked. They hold nothing up. */
export const unexplainedOf = (question) =>
  question.answers.filter((each) => each.is_unexplained && !isGiven(each.given));

export function sections() {
  const names = state.board.questions.map((question) => question.name);
  return isPacket ? names : [...names, ATTENTION];
}

export const questionNamed = (name) => state.board.questions.find((question) => question.name === name);
export const submissionOf = (entry) => entry.submission ?? entry.target.submission;

export function stopsIn(section) {
  if (section === ATTENTION) return state.board.flaggedStops;
  return questionNamed(section)?.stops ?? [];
}

/** Where the marker is in their section: at a stop, or at a student who needs attention. */
export function currentPlace() {
  return stopsIn(state.section).find((stop) => stop.some((entry) => submissionOf(entry) === state.submission));
}

export const currentStudent = () => (state.section === ATTENTION ? currentPlace()?.[0] : undefined);

/** For a student who needs attention, the first question that is in doubt or, once none is, the last that was. */
export function currentQuestion() {
  if (state.section !== ATTENTION) return questionNamed(state.section);
  const questions = (currentStudent()?.flags ?? []).map((flag) => questionNamed(flag.question)).filter(Boolean);
  return questions.find((each) => each.bySubmission.get(state.submission).flags.length) ?? questions.at(-1);
}

/** The answers that are being marked. */
export function currentStop() {
  if (state.section !== ATTENTION) return currentPlace();
  const answer = currentQuestion()?.bySubmission.get(state.submission);
  return answer && [answer];
}

/** The marks on offer: those in doubt or, for an unmarked answer, that of an identical one. */
export function optionsFor(question, answer) {
  if (answer.options.length === 1) return [...answer.options, { by: "", given: NO_MARK }];
  if (answer.options.length || isGiven(answer.given)) return answer.options;
  const twin = question.answers.find((each) => each.content === answer.content && isGiven(each.given));
  return twin ? [{ by: "", given: twin.given }] : [];
}

export function goTo(section, stop) {
  state.section = section;
  state.submission = stop ? submissionOf(stop[0]) : null;
}

export function enter(section) {
  const stops = stopsIn(section);
  goTo(section, stops.find((stop) => stop.some(isOpen)) ?? stops[0]);
}

/** Shows a change at once. What follows from a share or a settlement comes with the server's next board. */
export function apply(change) {
  const question = questionNamed(change.question);
  if (!question) return;
  const answers = (change.targets ?? []).map((target) => question.bySubmission.get(target.submission)).filter(Boolean);
  if (change.kind === "mark") {
    for (const answer of answers) Object.assign(answer, { given: change.after, flags: [], options: [] });
  } else if (change.kind === "comment") {
    for (const answer of answers) Object.assign(answer, { comment: change.after, other_comments: [] });
  } else if (change.kind === "item") {
    const item = question.rubric.find((each) => each.id === change.item);
    if (item) Object.assign(item, change.after);
    else question.rubric.push({ id: change.item, ...change.after });
  } else if (change.kind === "share") {
    question.shares[change.mistake] = change.after;
  }
}

export function describe(change) {
  const what = { mark: "a mark", comment: "a comment", item: "a rubric item", share: "a share" }[change.kind];
  return what ? `${what} for ${questionNamed(change.question)?.title ?? change.question}` : "settling a student";
}
