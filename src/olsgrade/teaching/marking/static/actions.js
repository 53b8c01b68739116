// What the marker can do. Keys and buttons both end here, and the page is drawn again afterwards.

import { complain, counted, focused, notify } from "dom.js";
import { isOpen, isSame, itemsOf, NO_MARK, parseNumber, rounded, ticked } from "points.js";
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
  group,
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

let lastTime = 0;

/** The changes of one action, which are undone together. */
export function make(...changes) {
  if (!changes.length) return;
  const { section, submission, question } = state;
  state.history.push({ place: { section, submission, question }, changes: changes.map(submit) });
  state.undone = [];
}

function submit(content) {
  lastTime = Math.max(Date.now(), lastTime + 1, store.notBefore);
  const change = { ...content, id: randomId(), at: new Date(lastTime).toISOString() };
  apply(change);
  store.submit(change);
  return change;
}

export function undo() {
  const last = state.history.pop();
  if (!last) return notify("There is nothing to undo.");
  for (const change of last.changes.toReversed()) {
    submit({ ...change, before: change.after, after: change.before, undoes: change.id });
  }
  Object.assign(state, last.place);
  state.undone.push(last);
  notify(`Undone: ${describe(last.changes[0])}.`);
}

export function redo() {
  const last = state.undone.pop();
  if (!last) return notify("There is nothing to redo.");
  Object.assign(state, last.place);
  state.history.push({ ...last, changes: last.changes.map(submit) });
  notify(`Done again: ${describe(last.changes[0])}.`);
}

function onAnswers(kind, question, answers, change) {
  return { kind, question: question.name, targets: answers.map((answer) => answer.target), ...change };
}

function markChanges(after, question, answers) {
  const { given, flags, options } = answers[0];
  const change = { before: given, offered: options.map((option) => option.given), after };
  return !isSame(given, after) || flags.length ? [onAnswers("mark", question, answers, change)] : [];
}

function commentChanges(text) {
  const answers = currentStop();
  const { comment, other_comments } = answers[0];
  const change = { before: comment, offered: other_comments, after: text };
  return comment !== text || other_comments.length ? [onAnswers("comment", currentQuestion(), answers, change)] : [];
}

export function setMark(after, question = currentQuestion(), answers = currentStop()) {
  make(...markChanges(after, question, answers));
}

export function setComment(text) {
  make(...commentChanges(text));
}

/** With its last tick gone, an answer is unmarked again. Only `noItem` gives 0. */
export function tick(number) {
  const items = itemsOf(currentQuestion());
  if (!items[number - 1]) return notify(`The rubric has no item ${number}.`);
  const { id } = items[number - 1];
  const { given } = currentStop()[0];
  const before = (given.ticks ?? []).filter((each) => items.some((item) => item.id === each));
  const ticks = before.includes(id) ? before.filter((each) => each !== id) : [...before, id].sort();
  setMark(ticks.length || given.adjustment ? { ...NO_MARK, ticks, adjustment: given.adjustment } : NO_MARK);
}

export function noItem() {
  setMark({ ...NO_MARK, ticks: [] });
}

/** Beside ticks, the difference becomes the adjustment. An empty field takes the mark away. */
export function typePoints(text, question = currentQuestion(), answers = currentStop()) {
  if (!text.trim()) return setMark(NO_MARK, question, answers);
  const points = parseNumber(text);
  if (!(points >= 0 && points <= question.out_of)) {
    return complain(`Not saved: the points must be a number from 0 to ${question.out_of}, not “${text}”.`);
  }
  const { ticks } = answers[0].given;
  const given = ticks?.length ? { ticks, adjustment: rounded(points - ticked(question, ticks)) } : { points };
  setMark({ ...NO_MARK, ...given }, question, answers);
}

export function typeAdjustment(text) {
  const { out_of } = currentQuestion();
  const { given } = currentStop()[0];
  const adjustment = text.trim() ? parseNumber(text) : 0;
  if (!(Math.abs(adjustment) <= out_of)) {
    return complain(`Not saved: the adjustment must be a number from -${out_of} to ${out_of}, not “${text}”.`);
  }
  if (given.points !== null) return typePoints(String(rounded(given.points + adjustment)));
  setMark(given.ticks?.length || adjustment ? { ...NO_MARK, ticks: given.ticks ?? [], adjustment } : NO_MARK);
}

export function typeShare(text) {
  const question = currentQuestion();
  const { mistake } = currentStop()[0];
  const percent = text.trim() ? parseNumber(text.replace("%", "")) : null;
  if (percent !== null && !(percent >= 0 && percent <= 100)) {
    return complain(`Not saved: the share must be a percentage from 0 to 100, not “${text}”.`);
  }
  if (percent > 0 && percent < 1) return complain(`Not saved: the share is a percentage. For half, type 50.`);
  const after = percent === null ? null : rounded(percent / 100);
  make({ kind: "share", question: question.name, mistake, before: question.shares[mistake] ?? null, after });
}

/** A comment explains its marker's mark, so it comes and goes with that. */
export function choose(number) {
  const [question, stop] = [currentQuestion(), currentStop()];
  const { comment, options } = stop[0];
  const option = optionsFor(question, stop[0])[number];
  if (!option) return;
  const isAMarkers = options.length > 1 && (!comment || options.some((each) => each.comment === comment));
  const takesComment = option.earlier ? !comment && option.comment : isAMarkers;
  const comments = takesComment ? commentChanges(option.comment) : [];
  make(...markChanges(option.given, question, stop), ...comments);
}

/** Letting the marks stand must not confirm one that is not on view, so those in doubt are chosen one by one. */
export function settle(dropsOldMarks) {
  const { submission, flags, can_stand, has_old_marks } = currentStudent();
  if (!flags.length) return notify("Nothing is in doubt here any more. Press N for the next student.");
  if (!dropsOldMarks && has_old_marks) return notify("First choose each mark that is in doubt.");
  if (!(dropsOldMarks ? has_old_marks : can_stand)) return notify("That would settle nothing. Follow the next step.");
  make({ kind: "settle", submission, causes: flags.map((each) => each.id), drops_old_marks: dropsOldMarks });
  const name = state.board.students[submission];
  notify(dropsOldMarks ? `The marks of ${name} that were in doubt are dropped.` : `The marks of ${name} stand.`);
}

export function reuse(text) {
  const { comment } = currentStop()[0];
  setComment(comment.includes(text) ? comment : `${comment}\n${text}`.trim());
  focused().blur();
}

export function separate() {
  state.separated.add(currentStop()[0].content);
  group(currentQuestion());
}

export function step(by) {
  const stops = stopsIn(state.section);
  const stop = stops[stops.indexOf(currentPlace()) + Number(by)];
  if (stop) goTo(state.section, stop);
  else notify(by > 0 ? "That was the last one." : "This is the first one.");
}

export function stepSection(by) {
  const all = sections();
  enter(all[(all.indexOf(state.section) + by + all.length) % all.length]);
}

export function stepMistake() {
  const mistakes = mistakesOf(currentQuestion());
  const now = mistakes.findIndex(([mistake]) => mistake === currentStop()[0].mistake);
  if (mistakes.length) goTo(currentQuestion().name, mistakes[(now + 1) % mistakes.length][1]);
}

/** Through all the exercises, and round again. */
export function stepUnexplained() {
  const places = state.board.questions.flatMap((each) => unexplainedOf(each).map((answer) => [each.name, answer]));
  const now = places.findIndex(([name, answer]) => name === state.section && submissionOf(answer) === state.submission);
  if (!places.length) return notify("No wrong answer with nothing found is left.");
  const [name, answer] = places[(now + 1) % places.length];
  goTo(name, [answer]);
}

export function letUnexplainedStand() {
  const byQuestion = state.board.questions.map((question) => ({
    name: question.name,
    targets: unexplainedOf(question).map((answer) => answer.target),
  }));
  const count = byQuestion.flatMap(({ targets }) => targets).length;
  if (!count) return notify("No wrong answer with nothing found is left.");
  make({ kind: "stand", answers: Object.fromEntries(byQuestion.map(({ name, targets }) => [name, targets])) });
  notify(`Let stand: ${counted(count, "answer")} with nothing found. U takes that back.`);
}

/** It finishes a student or a question before it goes on. An answer with nothing found is visited, and holds nobody. */
export function nextUnmarked() {
  const doubts = questionsInDoubt();
  const nextDoubt = doubts[doubts.indexOf(state.question) + 1];
  if (nextDoubt) return Object.assign(state, { question: nextDoubt });
  const stops = stopsIn(state.section);
  const here = stops.indexOf(currentPlace());
  const passedOver = stops.slice(0, Math.max(here, 0)).find((stop) => stop.some(isOpen));
  const next = stops.slice(here + 1).find(awaitsAVisit) ?? passedOver;
  if (next) return goTo(state.section, next);
  if (doubts.length) return goTo(ATTENTION, stops[here]);
  if (state.section !== ATTENTION && stops[here]?.some(isOpen))
    return notify("This is the question's last unmarked answer.");
  toNextSection();
}

function toNextSection() {
  const all = sections();
  const after = all.indexOf(state.section) + 1;
  const questions = [...all.slice(after), ...all.slice(0, after)].filter((name) => name !== ATTENTION);
  const section = questions.find((name) => stopsIn(name).some(awaitsAVisit));
  if (section) {
    enter(section);
    return notify(`Now marking ${currentQuestion().title}.`);
  }
  if (isPacket) return notify("All marked. Save the file, and send it back.");
  const needsAttention = stopsIn(ATTENTION).some(awaitsAVisit);
  notify(needsAttention ? "Every answer is marked. Some students still need attention." : "Nothing else awaits marking.");
}

export function jump(place) {
  const [section, submission] = JSON.parse(place);
  Object.assign(state, { section, submission });
}

export function toggleSource() {
  state.showsSource = !state.showsSource;
}

export function toggleNames() {
  state.showsNames = !state.showsNames;
}
