// What the marker can do. Keys and buttons both end here, and the page is drawn again afterwards.
//
// A section is one question, or the students who need attention. A stop is what the marker sees at one time there: an
// answer, several identical answers that are marked together, or a student. An answer's manual mark is its `given`,
// with either `points`, or `ticks` on rubric items and an `adjustment`. Its `options` are its marks that are in doubt.
// A change is what is stored. `marking/changes.py` has its kinds, and docs/people.md says which mark counts.

import { complain, counted, focused, notify } from "dom.js";
import { isOpen, isSame, itemsOf, NO_MARK, parseNumber, rounded, sumOfTicks } from "points.js";
import { randomId } from "journal.js";
import {
  apply,
  ATTENTION,
  awaitsAVisit,
  currentPlace,
  currentQuestion,
  currentStop,
  currentStudent,
  describe,
  enter,
  goTo,
  groupIntoStops,
  isPacket,
  mistakesOf,
  optionsFor,
  questionsInDoubt,
  sections,
  state,
  stopsIn,
  submissionOf,
  unexplainedOf,
} from "state.js";
import { store } from "store.js";

let lastChangeTime = 0;

/** Show and store the changes of one action, and note them so that they are undone together. */
export function makeChanges(...changes) {
  if (!changes.length) return;
  const { section, submission, question } = state;
  state.history.push({ place: { section, submission, question }, changes: changes.map(submit) });
  state.undone = [];
}

/** Give a change a new id and a time later than any before it. Then show it, store it and return it. */
function submit(content) {
  lastChangeTime = Math.max(Date.now(), lastChangeTime + 1, store.notBefore);
  const change = { ...content, id: randomId(), at: new Date(lastChangeTime).toISOString() };
  apply(change);
  store.submit(change);
  return change;
}

/** Reverse the last action, by submitting the opposite of its changes, and go back to where it was done. */
export function undo() {
  const action = state.history.pop();
  if (!action) return notify("There is nothing to undo.");
  for (const change of action.changes.toReversed()) {
    submit({ ...change, before: change.after, after: change.before, undoes: change.id });
  }
  Object.assign(state, action.place);
  state.undone.push(action);
  notify(`Undone: ${describe(action.changes[0])}.`);
}

/** Do the last undone action again, and go back to where it was done. */
export function redo() {
  const action = state.undone.pop();
  if (!action) return notify("There is nothing to redo.");
  Object.assign(state, action.place);
  state.history.push({ ...action, changes: action.changes.map(submit) });
  notify(`Done again: ${describe(action.changes[0])}.`);
}

const targetsOf = (answers) => answers.map((answer) => answer.target);

/**
 * Return an array with the change that gives these answers a mark.
 * It is empty if they have that mark already, unless they also have a doubt, which giving the mark again settles.
 */
function markChanges(mark, question, answers) {
  const { given, flags, options } = answers[0];
  if (isSame(given, mark) && !flags.length) return [];
  const offered = options.map((option) => option.given);
  return [{ kind: "mark", question: question.name, targets: targetsOf(answers), before: given, offered, after: mark }];
}

/**
 * Return an array with the change that gives the answers on view a comment.
 * It is empty if they have that comment already, and no other marker's comment stands beside it.
 */
function commentChanges(text) {
  const answers = currentStop();
  const { comment, other_comments: offered } = answers[0];
  if (comment === text && !offered.length) return [];
  const question = currentQuestion().name;
  return [{ kind: "comment", question, targets: targetsOf(answers), before: comment, offered, after: text }];
}

/** Give answers a mark: by default, those on view. */
export function setMark(mark, question = currentQuestion(), answers = currentStop()) {
  makeChanges(...markChanges(mark, question, answers));
}

/** Give the answers on view a comment. */
export function setComment(text) {
  makeChanges(...commentChanges(text));
}

/** Mark the answers on view with these ticks and this adjustment. With neither, they are unmarked, and not given 0. */
function setTicks(ticks, adjustment) {
  setMark(ticks.length || adjustment ? { ...NO_MARK, ticks, adjustment } : NO_MARK);
}

/** Tick or untick the rubric item with this number, counted from 1. Any tick on a removed item is dropped. */
export function tick(number) {
  const itemIds = itemsOf(currentQuestion()).map((item) => item.id);
  const toggledId = itemIds[number - 1];
  if (!toggledId) return notify(`The rubric has no item ${number}.`);
  const { given } = currentStop()[0];
  const ticks = (given.ticks ?? []).filter((id) => itemIds.includes(id));
  const newTicks = ticks.includes(toggledId) ? ticks.filter((id) => id !== toggledId) : [...ticks, toggledId].sort();
  setTicks(newTicks, given.adjustment);
}

/** Mark the answers on view as having none of the rubric's items, which gives 0. */
export function noItem() {
  setMark({ ...NO_MARK, ticks: [] });
}

/**
 * Give answers the points that were typed. An empty field takes the mark away.
 * If items are ticked, they stay, and the difference between their sum and these points becomes the adjustment.
 */
export function typePoints(text, question = currentQuestion(), answers = currentStop()) {
  if (!text.trim()) return setMark(NO_MARK, question, answers);
  const points = parseNumber(text);
  const isValid = points >= 0 && points <= question.out_of;
  if (!isValid) return complain(`Not saved: the points must be a number from 0 to ${question.out_of}, not “${text}”.`);
  const { ticks } = answers[0].given;
  if (!ticks?.length) return setMark({ ...NO_MARK, points }, question, answers);
  const adjustment = rounded(points - sumOfTicks(question, ticks));
  setMark({ ...NO_MARK, ticks, adjustment }, question, answers);
}

/** Set the adjustment that was typed. If the mark is in points outright, add the adjustment to those instead. */
export function typeAdjustment(text) {
  const { out_of } = currentQuestion();
  const { given } = currentStop()[0];
  const adjustment = text.trim() ? parseNumber(text) : 0;
  const isValid = Math.abs(adjustment) <= out_of;
  if (!isValid) {
    return complain(`Not saved: the adjustment must be a number from -${out_of} to ${out_of}, not “${text}”.`);
  }
  if (given.points !== null) return typePoints(String(rounded(given.points + adjustment)));
  setTicks(given.ticks ?? [], adjustment);
}

/**
 * Set the percentage of the points that everyone keeps who made the mistake on view.
 * An empty field lets the grader's own share count again.
 */
export function typeShare(text) {
  let share = null;
  if (text.trim()) {
    const percent = parseNumber(text.replace("%", ""));
    const isValid = percent >= 0 && percent <= 100;
    if (!isValid) return complain(`Not saved: the share must be a percentage from 0 to 100, not “${text}”.`);
    if (percent > 0 && percent < 1) return complain(`Not saved: the share is a percentage. For half, type 50.`);
    share = rounded(percent / 100);
  }
  const question = currentQuestion();
  const { mistake } = currentStop()[0];
  const before = question.shares[mistake] ?? null;
  makeChanges({ kind: "share", question: question.name, mistake, before, after: share });
}

/** Give the answers on view one of the marks on offer, by its index, together with the comment that explains it. */
export function choose(index) {
  const question = currentQuestion();
  const answers = currentStop();
  const option = optionsFor(question, answers[0])[index];
  if (!option) return;
  const comments = takesCommentOf(option, answers[0]) ? commentChanges(option.comment) : [];
  makeChanges(...markChanges(option.given, question, answers), ...comments);
}

/**
 * Tell whether choosing a mark also gives the answer that mark's comment.
 * A mark from an earlier version brings its comment only to an answer that has none. Where markers disagree, the chosen
 * one's comment replaces the other's, even if it is empty. It never replaces a comment that none of them wrote.
 */
function takesCommentOf(option, { comment, options }) {
  if (option.earlier) return !comment && Boolean(option.comment);
  const markersDisagree = options.length > 1;
  return markersDisagree && (!comment || options.some((other) => other.comment === comment));
}

/**
 * Settle the doubts of the student on view, by letting their marks stand or by dropping the marks that are in doubt.
 * Letting them stand must not confirm a mark that is not on view, so marks in doubt must first be chosen one by one.
 */
export function settle(dropsOldMarks) {
  const { submission, flags, can_stand: canStand, has_old_marks: hasMarksInDoubt } = currentStudent();
  if (!flags.length) return notify("Nothing is in doubt here any more. Press N for the next student.");
  if (!dropsOldMarks && hasMarksInDoubt) return notify("First choose each mark that is in doubt.");
  const settlesSomething = dropsOldMarks ? hasMarksInDoubt : canStand;
  if (!settlesSomething) return notify("That would settle nothing. Follow the next step.");
  makeChanges({ kind: "settle", submission, causes: flags.map((flag) => flag.id), drops_old_marks: dropsOldMarks });
  const name = state.board.students[submission];
  notify(dropsOldMarks ? `The marks of ${name} that were in doubt are dropped.` : `The marks of ${name} stand.`);
}

/** Add an earlier comment to that of the answers on view, on a line of its own, unless it is in there already. */
export function reuse(text) {
  const { comment } = currentStop()[0];
  setComment(comment.includes(text) ? comment : `${comment}\n${text}`.trim());
  focused().blur();
}

/** Split the identical answers on view into a stop for each, so that they are marked one by one. */
export function separate() {
  state.separated.add(currentStop()[0].content);
  groupIntoStops(currentQuestion());
}

/** Go to the next stop if `by` is 1, or to the previous one if it is -1. */
export function step(by) {
  const stops = stopsIn(state.section);
  const stop = stops[stops.indexOf(currentPlace()) + Number(by)];
  if (stop) goTo(state.section, stop);
  else notify(by > 0 ? "That was the last one." : "This is the first one.");
}

/** Go to the next section if `by` is 1, or to the previous one if it is -1. After the last comes the first. */
export function stepSection(by) {
  const names = sections();
  const index = names.indexOf(state.section) + by;
  enter(names.at(index % names.length));
}

/** Go to the first answer with the next mistake in this exercise. After the last mistake comes the first. */
export function stepMistake() {
  const mistakes = mistakesOf(currentQuestion());
  if (!mistakes.length) return;
  const index = mistakes.findIndex(([mistake]) => mistake === currentStop()[0].mistake);
  const [, answers] = mistakes[(index + 1) % mistakes.length];
  goTo(currentQuestion().name, answers);
}

/** Go to the next wrong answer for which the grader found nothing, through all the exercises and round again. */
export function stepUnexplained() {
  const places = state.board.questions.flatMap((question) =>
    unexplainedOf(question).map((answer) => ({ section: question.name, answer })),
  );
  if (!places.length) return notify("No wrong answer with nothing found is left.");
  const isOnView = ({ section, answer }) => section === state.section && submissionOf(answer) === state.submission;
  const next = places[(places.findIndex(isOnView) + 1) % places.length];
  goTo(next.section, [next.answer]);
}

/** Let all wrong answers for which the grader found nothing keep their automatic marks, in every exercise. */
export function letUnexplainedStand() {
  const { questions } = state.board;
  const count = questions.flatMap(unexplainedOf).length;
  if (!count) return notify("No wrong answer with nothing found is left.");
  const answers = Object.fromEntries(questions.map((question) => [question.name, targetsOf(unexplainedOf(question))]));
  makeChanges({ kind: "stand", answers });
  notify(`Let stand: ${counted(count, "answer")} with nothing found. U takes that back.`);
}

/**
 * Go to the next thing that needs the marker. That is the first of:
 * 1. The next question in doubt of the student on view, if they need attention.
 * 2. A later stop in this section that awaits a visit, or else an earlier one that is still open.
 * 3. What is on view, if that is still open.
 * 4. The next section with something to visit.
 * A stop is open if it is unmarked or in doubt. An unexplained wrong answer awaits a visit, but is not open.
 */
export function nextUnmarked() {
  const doubts = questionsInDoubt();
  const nextDoubt = doubts[doubts.indexOf(state.question) + 1];
  if (nextDoubt) {
    state.question = nextDoubt;
    return;
  }
  const stops = stopsIn(state.section);
  const place = currentPlace();
  const index = stops.indexOf(place); // -1 if nothing is on view
  const later = stops.slice(index + 1).find(awaitsAVisit);
  const passedOver = stops.slice(0, Math.max(index, 0)).find((stop) => stop.some(isOpen));
  const next = later ?? passedOver;
  if (next) return goTo(state.section, next);
  if (doubts.length) return goTo(ATTENTION, place);
  if (state.section !== ATTENTION && place?.some(isOpen)) return notify("This is the question's last unmarked answer.");
  toNextSection();
}

/** Go to the next question that awaits a visit, going round to the start. If there is none, say what is left to do. */
function toNextSection() {
  const names = sections();
  const nextIndex = names.indexOf(state.section) + 1;
  const inTurn = [...names.slice(nextIndex), ...names.slice(0, nextIndex)];
  const section = inTurn.find((name) => name !== ATTENTION && stopsIn(name).some(awaitsAVisit));
  if (section) {
    enter(section);
    notify(`Now marking ${currentQuestion().title}.`);
  } else if (isPacket) {
    notify("All marked. Save the file, and send it back.");
  } else if (stopsIn(ATTENTION).some(awaitsAVisit)) {
    notify("Every answer is marked. Some students still need attention.");
  } else {
    notify("Nothing else awaits marking.");
  }
}

/** Go to one answer. `place` is the JSON of [section, submission], since a button can only carry a text. */
export function jump(place) {
  [state.section, state.submission] = JSON.parse(place);
}

export function toggleSource() {
  state.showsSource = !state.showsSource;
}

export function toggleNames() {
  state.showsNames = !state.showsNames;
}
