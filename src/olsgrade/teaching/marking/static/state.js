// The class as the page knows it, and where the marker is.
//
// The board has the questions, each with all its answers, in the shape that `marking/board.py` gives it. The page has a
// section for each question, and one for the students who need attention because they have a flag (a doubt). Within a
// section, the marker goes from stop to stop. A stop is an array: of one answer, of several identical answers that are
// marked together, or of one student who needs attention. A student is known by the id of their submission.

import { $ } from "dom.js";
import { isForAPerson, isGiven, isOpen, isUnexplained, NO_MARK } from "points.js";

export const data = JSON.parse($("data").textContent);
export const isPacket = "board" in data; // a packet is the page as a file for an assistant, with no server

export const ATTENTION = "needs attention"; // the name of that section. No question's name has a space
const ANSWER_DEFAULTS = {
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
  submission: null, // of the student on view
  question: null, // under ATTENTION, the name of the question on view
  showsNames: false,
  showsSource: false,
  separated: new Set(), // the `content` of identical answers that the marker chose to mark one by one
  history: [], // for undo: where the marker was, and the changes that one action made
  undone: [], // likewise, for redo
};

/**
 * Take in a new board, and apply the `changes` that it does not have yet.
 * What is on view stays there, since the marker's next key is meant for it.
 */
export function load(board, changes) {
  const isFirstBoard = !state.board;
  const listedBefore = state.board?.flaggedStops.map(([student]) => student.submission) ?? [];
  const onView = new Set(isFirstBoard ? [] : currentStop()?.map(submissionOf));
  state.board = board;
  for (const question of board.questions) {
    question.answers = question.answers.map(withDefaults);
    question.bySubmission = new Map(question.answers.map((answer) => [answer.target.submission, answer]));
  }
  changes.forEach(apply);
  for (const question of board.questions) {
    groupIntoStops(question, question.name === state.section ? onView : undefined);
  }
  board.flaggedStops = flaggedStops(board, listedBefore);
  if (isFirstBoard) goToStart();
}

/** Go to the student that the page's address names, or else to the first section with work to do. */
function goToStart() {
  const linkedSubmission = location.hash.slice(1);
  if (linkedSubmission in state.board.students) return showStudent(linkedSubmission);
  const withWork = sections().find((section) => stopsIn(section).flat().some(isOpen));
  enter(withWork ?? sections()[0]);
}

/**
 * Return a stop for each student who needs attention.
 * One who was `listedBefore` keeps their place, even if their doubts are settled, until the page is loaded again.
 */
function flaggedStops(board, listedBefore) {
  const flagged = new Map(board.flagged.map((student) => [student.submission, student]));
  const stillInClass = listedBefore.filter((submission) => submission in board.students);
  const submissions = new Set([...stillInClass, ...flagged.keys()]);
  return [...submissions].map((submission) => [flagged.get(submission) ?? { submission, flags: [] }]);
}

/** Go to a student, with names shown. Stay in the present section if it has them, or else try ATTENTION first. */
export function showStudent(submission) {
  state.submission = submission;
  state.showsNames = true;
  state.section = [state.section, ATTENTION, ...sections()].find((section) => stopOf(submission, section));
  state.question = questionsInDoubt()[0] ?? null;
}

/** Return an answer with all its fields. The board leaves out those that have their default. */
function withDefaults(answer) {
  const options = (answer.options ?? []).map((option) => ({ ...option, given: { ...NO_MARK, ...option.given } }));
  return { ...ANSWER_DEFAULTS, ...answer, given: { ...NO_MARK, ...answer.given }, options };
}

/**
 * Set `question.stops`. Identical answers share a stop if they also have the same mark, comment and marks in doubt.
 * `onView` has the submissions that the marker is looking at. No other answer joins their stop.
 */
export function groupIntoStops(question, onView = new Set()) {
  const stops = new Map();
  for (const answer of question.is_by_hand ? forAPersonFirst(question) : byMistake(question)) {
    const { submission } = answer.target;
    const keptApartBy = state.separated.has(answer.content) ? submission : null;
    const standing = [answer.given, answer.comment, answer.options];
    const stopKey = JSON.stringify([answer.content, keptApartBy, onView.has(submission), standing]);
    if (!stops.has(stopKey)) stops.set(stopKey, []);
    stops.get(stopKey).push(answer);
  }
  question.stops = [...stops.values()];
}

/** Return a written question's answers, with those that a person must mark before the others, such as blank ones. */
function forAPersonFirst({ answers }) {
  return [...answers.filter(isForAPerson), ...answers.filter((answer) => !isForAPerson(answer))];
}

/** Return an exercise's answers: by mistake, the commonest first, and then the rest from the lowest points up. */
function byMistake(question) {
  const withMistake = mistakesOf(question).flatMap(([, answers]) => answers);
  const rest = question.answers.filter((answer) => !answer.mistake);
  const pointsFromGrader = (answer) => answer.engines ?? -1;
  rest.sort((a, b) => pointsFromGrader(a) - pointsFromGrader(b));
  return [...withMistake, ...rest];
}

/** Return a pair [the mistake's key, the answers that have it] for each mistake in a question, the commonest first. */
export function mistakesOf(question) {
  const answersByMistake = new Map();
  for (const answer of question.answers) {
    if (!answer.mistake) continue;
    if (!answersByMistake.has(answer.mistake)) answersByMistake.set(answer.mistake, []);
    answersByMistake.get(answer.mistake).push(answer);
  }
  return [...answersByMistake].sort(([, a], [, b]) => b.length - a.length);
}

/** Return a question's wrong answers for which the grader found nothing, and at which nobody has looked yet. */
export const unexplainedOf = (question) => question.answers.filter(isUnexplained);

/** Return the names of the page's sections. */
export function sections() {
  const names = state.board.questions.map((question) => question.name);
  return isPacket ? names : [...names, ATTENTION];
}

export const questionNamed = (name) => state.board.questions.find((question) => question.name === name);

/** Return the submission of an entry in a stop, which is a student or an answer. */
export const submissionOf = (entry) => entry.submission ?? entry.target.submission;

export function stopsIn(section) {
  if (section === ATTENTION) return state.board.flaggedStops;
  return questionNamed(section)?.stops ?? [];
}

/** Return the stop in a section that has this submission, if any. */
function stopOf(submission, section) {
  return stopsIn(section).find((stop) => stop.some((entry) => submissionOf(entry) === submission));
}

/** Return the stop that the marker is at. Under ATTENTION it holds a student, and elsewhere it holds answers. */
export const currentPlace = () => stopOf(state.submission, state.section);

/** Return the student on view under ATTENTION. In any other section there is none. */
export const currentStudent = () => (state.section === ATTENTION ? currentPlace()?.[0] : undefined);

/** Return the names of the questions whose mark is still in doubt, for the student on view under ATTENTION. */
export function questionsInDoubt() {
  const names = (currentStudent()?.flags ?? []).map((flag) => flag.question);
  return names.filter((name) => questionNamed(name)?.bySubmission.get(state.submission).flags.length);
}

/** Return the question on view, if any. */
export const currentQuestion = () => questionNamed(state.section === ATTENTION ? state.question : state.section);

/** Return the answers that are being marked, if any. Under ATTENTION, that is the student's one answer on view. */
export function currentStop() {
  if (state.section !== ATTENTION) return currentPlace();
  const answer = currentQuestion()?.bySubmission.get(state.submission);
  return answer && [answer];
}

/**
 * Return the marks that the marker can choose for an answer with one key.
 * Those are its marks in doubt. Beside a single one, no mark at all is the other choice.
 * An unmarked answer without doubts is offered the mark of an identical answer, if one has a mark.
 */
export function optionsFor(question, answer) {
  if (answer.options.length === 1) return [...answer.options, { by: "", given: NO_MARK }];
  if (answer.options.length || isGiven(answer.given)) return answer.options;
  const twin = question.answers.find((other) => other.content === answer.content && isGiven(other.given));
  return twin ? [{ by: "", given: twin.given }] : [];
}

/** Move the marker to a stop in a section. There is no stop if the section is empty. */
export function goTo(section, stop) {
  state.section = section;
  state.submission = stop ? submissionOf(stop[0]) : null;
  state.question = questionsInDoubt()[0] ?? null;
}

/** Tell whether a stop has something to mark, a doubt, or an unexplained wrong answer to look at. */
export const awaitsAVisit = (stop) => stop.some((entry) => isOpen(entry) || isUnexplained(entry));

/** Go to a section, at its first stop that awaits a visit, or else at its start. */
export function enter(section) {
  const stops = stopsIn(section);
  goTo(section, stops.find(awaitsAVisit) ?? stops[0]);
}

/**
 * Make a change on the board, so that it shows at once. `marking/changes.py` has the kinds of change.
 * The points that follow from a share, and all that follows from settling a student, come with the server's next board.
 */
export function apply(change) {
  if (change.kind === "stand") {
    const isUnexplainedAgain = Boolean(change.undoes);
    for (const [name, targets] of Object.entries(change.answers)) {
      for (const answer of answersAt(questionNamed(name), targets)) answer.is_unexplained = isUnexplainedAgain;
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
    const item = question.rubric.find(({ id }) => id === change.item);
    if (item) Object.assign(item, change.after);
    else question.rubric.push({ id: change.item, ...change.after });
  } else if (change.kind === "share") {
    question.shares[change.mistake] = change.after;
  }
}

/** Return the answers that a change's targets name, leaving out any that are not on the board. */
const answersAt = (question, targets) =>
  targets.map((target) => question?.bySubmission.get(target.submission)).filter(Boolean);

/** Name a change in words, such as "a mark for Question 2", for a notice about it. */
export function describe(change) {
  if (change.kind === "stand") return "letting the answers with nothing found stand";
  if (change.kind === "settle") return "settling a student";
  const noun = { mark: "a mark", comment: "a comment", item: "a rubric item", share: "a share" }[change.kind];
  return `${noun} for ${questionNamed(change.question)?.title ?? change.question}`;
}
