// The class as the page knows it, and where the marker is. `marking/board.py` has the shape of the board.

import { $ } from "dom.js";
import { isForAPerson, isGiven, isOpen, isUnexplained, NO_MARK } from "points.js";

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
  changed_lines: [],
};

export const state = {
  board: null,
  section: null, // a question's name, or ATTENTION
  submission: null,
  question: null, // under ATTENTION, the name of the question on view
  showsNames: false,
  showsSource: false,
  separated: new Set(), // identical answers that are marked one by one
  history: [], // for undo: where the marker was, and the changes that one action made
  undone: [], // likewise, for redo
};

/** Takes in a new board. What is on view stays there, since the marker's next key is meant for it. */
export function load(board, changes) {
  const isFirst = !state.board;
  const listed = state.board?.flaggedStops.map(([student]) => student.submission) ?? [];
  const onView = new Set(isFirst ? [] : currentStop()?.map(submissionOf));
  state.board = board;
  for (const question of board.questions) {
    question.answers = question.answers.map(filledIn);
    question.bySubmission = new Map(question.answers.map((answer) => [answer.target.submission, answer]));
  }
  changes.forEach(apply);
  for (const question of board.questions) group(question, question.name === state.section ? onView : undefined);
  board.flaggedStops = flaggedStops(board, listed);
  if (isFirst && location.hash.slice(1) in board.students) showStudent(location.hash.slice(1));
  else if (isFirst) enter(sections().find((name) => stopsIn(name).some((stop) => stop.some(isOpen))) ?? sections()[0]);
}

/** A student whose doubts are settled keeps their place in the list, until the page is loaded again. */
function flaggedStops(board, listed) {
  const flagged = new Map(board.flagged.map((student) => [student.submission, student]));
  const submissions = new Set([...listed.filter((submission) => submission in board.students), ...flagged.keys()]);
  return [...submissions].map((submission) => [flagged.get(submission) ?? { submission, flags: [] }]);
}

export function showStudent(submission) {
  Object.assign(state, { submission, showsNames: true });
  const hasThem = (section) => stopsIn(section).some((stop) => stop.some((each) => submissionOf(each) === submission));
  state.section = [state.section, ATTENTION, ...sections()].find(hasThem);
  state.question = questionsInDoubt()[0] ?? null;
}

function filledIn(answer) {
  const options = (answer.options ?? []).map((option) => ({ ...option, given: { ...NO_MARK, ...option.given } }));
  return { ...ANSWER, ...answer, given: { ...NO_MARK, ...answer.given }, options };
}

/** The marker goes from stop to stop. A stop is one answer, or identical ones that stand alike. None joins `onView`. */
export function group(question, onView = new Set()) {
  const stops = new Map();
  for (const answer of question.is_by_hand ? byNeed(question) : byMistake(question)) {
    const own = state.separated.has(answer.content) && answer.target.submission;
    const isOnView = onView.has(answer.target.submission);
    const name = JSON.stringify([answer.content, own, isOnView, answer.given, answer.comment, answer.options]);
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

export const unexplainedOf = (question) => question.answers.filter(isUnexplained);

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

/** The names of the questions whose mark is still in doubt, for the student who needs attention. */
export function questionsInDoubt() {
  const names = (currentStudent()?.flags ?? []).map((flag) => flag.question);
  return names.filter((name) => questionNamed(name)?.bySubmission.get(state.submission).flags.length);
}

export const currentQuestion = () => questionNamed(state.section === ATTENTION ? state.question : state.section);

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
  state.question = questionsInDoubt()[0] ?? null;
}

export const awaitsAVisit = (stop) => stop.some((entry) => isOpen(entry) || isUnexplained(entry));

export function enter(section) {
  const stops = stopsIn(section);
  goTo(section, stops.find(awaitsAVisit) ?? stops[0]);
}

/** Shows a change at once. What follows from a share or a settlement comes with the server's next board. */
export function apply(change) {
  if (change.kind === "stand") {
    for (const [name, targets] of Object.entries(change.answers)) {
      for (const answer of answersAt(questionNamed(name), targets)) answer.is_unexplained = Boolean(change.undoes);
    }
  }
  const question = questionNamed(change.question);
  if (!question) return;
  const answers = answersAt(question, change.targets ?? []);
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

const answersAt = (question, targets) =>
  targets.map((target) => question?.bySubmission.get(target.submission)).filter(Boolean);

export function describe(change) {
  if (change.kind === "stand") return "letting the answers with nothing found stand";
  const what = { mark: "a mark", comment: "a comment", item: "a rubric item", share: "a share" }[change.kind];
  return what ? `${what} for ${questionNamed(change.question)?.title ?? change.question}` : "settling a student";
}
