// The parts of the page. Each function returns the element or the elements of one part, made from the state.
//
// An answer's manual mark is its `given`. Its `flags` are the doubts about it, and its `options` are the marks in doubt
// between which the marker must choose. A stop is one answer, or several identical ones that are marked together.
// `button(action, argument, attributes, ...children)` makes a button for one of the `ACTIONS` in keys.js. A child that
// is falsy is left out, so `condition && element` shows the element only on that condition.

import { $, button, counted, el, key, prose, sanitised } from "dom.js";
import { inPoints, isForAPerson, isGiven, isOpen, itemsOf, pointsOf, rounded, shown, signed, worth } from "points.js";
import {
  ATTENTION,
  currentQuestion,
  isPacket,
  mistakesOf,
  optionsFor,
  questionNamed,
  state,
  unexplainedOf,
} from "state.js";

const MOST_COMMENTS = 8; // that are offered for reuse
const OPTION_KEYS = ["Y", "T"]; // choose the first and the second mark on offer
const LAST_DIGIT_KEY = 9;

/** Make a button that looks like a link, and shows its key. */
const link = (action, keyName, text) => button(action, "", { class: "link" }, key(keyName), ` ${text}`);

/** Make a button that goes to one student's answer to a question. */
function jumpButton(question, submission, attributes, ...children) {
  return button("jump", JSON.stringify([question.name, submission]), attributes, ...children);
}

/** Make a paragraph in grey. */
const quiet = (...children) => el("p", { class: "quiet" }, ...children);

/** Show a comment or a rubric item as the server typeset it. One that was typed since then is shown as plain text. */
export function typeset(text) {
  const { rendered } = state.board;
  return Object.hasOwn(rendered, text) ? sanitised(rendered[text]) : el("p", { class: "typed" }, text);
}

/** Make the menu of sections: the students who need attention, the written questions, and the exercises. */
export function navigation() {
  const entry = (section, ...children) =>
    button("enter", section, { "aria-current": section === state.section && "page" }, ...children);
  const written = [el("h3", {}, "Written answers")];
  const exercises = [el("h3", {}, "Exercises")];
  for (const question of state.board.questions) {
    if (question.is_by_hand) written.push(entry(question.name, question.title, ...progress(question)));
    else exercises.push(entry(question.name, question.title, losses(question)));
  }
  if (isPacket) return written;
  const flagged = state.board.flagged.length;
  const students = entry(ATTENTION, el("span", { class: flagged > 0 && "bad" }, `Needs attention (${flagged})`));
  return [students, ...written, ...exercises];
}

/** Show how many answers to a written question are marked, in words and as a bar. */
function progress(question) {
  const toMark = question.answers.filter(isForAPerson);
  const marked = toMark.filter((answer) => !isOpen(answer));
  return [
    el("small", {}, `${marked.length} of ${toMark.length} marked`),
    el("progress", { value: marked.length, max: toMark.length }),
  ];
}

/** Show how many students lost points on an exercise, and how many of its answers need a look. */
function losses(question) {
  const lostPoints = (answer) => (pointsOf(question, answer) ?? question.out_of) < question.out_of;
  const openCount = question.answers.filter(isOpen).length;
  const unexplainedCount = unexplainedOf(question).length;
  return el(
    "small",
    {},
    `${counted(question.answers.filter(lostPoints).length, "student")} lost points`,
    openCount > 0 && el("span", { class: "bad" }, `, ${openCount} to look at`),
    unexplainedCount > 0 && `, ${unexplainedCount} with nothing found`,
  );
}

/** Show the question's text. That of an exercise is folded away. */
export function promptOf(question) {
  const text = sanitised(question.prompt);
  return question.is_by_hand ? text : el("details", {}, el("summary", {}, "The exercise"), text);
}

/** Make the line above an answer, which says whose it is if names are shown, and how many gave the same answer. */
export function whose(stop) {
  const isBesideAnEarlierAnswer = stop[0].options[0]?.earlier; // the two then have headings of their own
  if (isBesideAnEarlierAnswer) return [];
  const names = stop.map((answer) => state.board.students[answer.target.submission]);
  const authors = state.showsNames ? `The answer of ${names.join(", ")}.` : "";
  if (stop.length === 1) return [authors || "The answer", " ", link("toggleSource", "V", "Source")];
  const together = ` ${stop.length} students gave this same answer, and it is marked once for all. `;
  return [authors, together, link("separate", "O", "Mark them one by one")];
}

/** Make the box for one of a student's doubts: its cause, any mark that it is about, and what to do. */
function flagBox(flag, submission) {
  const cause = el("p", {}, el("b", {}, prose(flag.cause)));
  const waysToSettle = el("a", { href: "attention", target: "_self" }, "All ways to settle it");
  const nextStep = flag.step && el("p", {}, prose(`Next step: ${flag.step} `), waysToSettle);
  return el("div", { class: "box" }, cause, markInDoubt(flag, submission), nextStep);
}

/** Show the lines of an answer that went and came since its mark was given, if any. */
function changedLines(answer) {
  const lines = answer.changed_lines.map((line) => el(line.startsWith("-") ? "del" : "ins", {}, line));
  return lines.length ? el("pre", { class: "changes" }, lines) : "";
}

/** Show the mark that a flag is about, if any: its points, the automatic ones, and what has changed in the answer. */
function markInDoubt(flag, submission) {
  const question = questionNamed(flag.question);
  const answer = question?.bySubmission.get(submission);
  if (!answer?.options.length) return [];
  const manual = answer.options.map((option) => shown(worth(question, option.given) ?? answer.automatic));
  const automatic = answer.automatic === null ? "" : ` The automatic mark is now ${shown(answer.automatic)}.`;
  return [el("p", {}, `By hand: ${manual.join(" or ")} of ${question.out_of}.${automatic}`), changedLines(answer)];
}

/** Make the box above an answer, with its doubts, a button for each mark on offer, and other markers' comments. */
export function doubts(question, answer) {
  const optionButtons = optionsFor(question, answer).map((option, index) => {
    const shortcut = OPTION_KEYS[index] && key(OPTION_KEYS[index]);
    return button("choose", index, {}, shortcut, " ", optionLabel(question, answer, option, index));
  });
  const causes = answer.flags.map((flag) => {
    const nextStep = optionButtons.length ? "" : prose(` ${flag.step}`);
    return el("p", {}, el("b", {}, prose(flag.cause)), nextStep);
  });
  const changes = answer.options.length > 0 && changedLines(answer);
  const otherComments = answer.other_comments.map((text) => {
    const useIt = button("setComment", text, {}, "Use it instead");
    return el("p", {}, `Another marker's comment, which the student does not see: “${text}” `, useIt);
  });
  const parts = [...causes, changes, ...optionButtons, ...otherComments].filter(Boolean);
  return parts.length ? el("div", { class: "box" }, parts) : "";
}

/**
 * Return the words on the button for a mark on offer. That is some marker's mark, the mark of an identical answer,
 * or no manual mark at all. The marker's mark with index 0 is the one that the answer has now.
 */
function optionLabel(question, answer, option, index) {
  const mark = describeMark(question, option.given);
  if (option.by) {
    const comment = option.comment ? `: “${option.comment}”` : "";
    return `${index === 0 ? "Keep" : "Take"} ${mark}, by ${option.by}${comment}`;
  }
  if (isGiven(option.given)) return `Give ${mark}, as an identical answer has`;
  return answer.automatic === null ? "Mark it anew" : `Take the automatic mark, ${shown(answer.automatic)}`;
}

/** Put a manual mark into words, such as "2 points (item 1, 3)". */
function describeMark(question, given) {
  const points = worth(question, given);
  const words = points === null ? "the automatic mark" : inPoints(points);
  const tickedNumbers = [];
  for (const [index, item] of itemsOf(question).entries()) {
    if (given.ticks?.includes(item.id)) tickedNumbers.push(index + 1);
  }
  return tickedNumbers.length ? `${words} (item ${tickedNumbers.join(", ")})` : words;
}

/** Make the rubric: a button for each item, pressed if the answer has it, and warnings about the rubric itself. */
export function rubric(question, { given }) {
  const items = itemsOf(question);
  const isTicked = (item) => Boolean(given.ticks?.includes(item.id));
  const itemButtons = items.map((item, index) =>
    rubricButton("tick", index + 1, isTicked(item), typeset(item.text), signed(item.points)),
  );
  const hasNoItem = given.ticks !== null && !items.some(isTicked);
  const mostPoints = items.reduce((sum, item) => sum + Math.max(item.points, 0), 0);
  const doesNotAddUp = items.length > 0 && rounded(mostPoints) !== question.out_of;
  const sumWarning = `The items add up to ${shown(mostPoints)}, and the question is worth ${question.out_of}.`;
  const objections = question.objections.map((text) =>
    el("p", { class: "box" }, `${text} That was not taken. Change the item to settle it.`),
  );
  return [
    el("h3", {}, "Rubric"),
    ...itemButtons,
    items.length
      ? rubricButton("noItem", 0, hasNoItem, el("p", {}, "None of these"), "0")
      : quiet("This question has no rubric. Type the points, or add items."),
    link("addItem", "I", "Add an item"),
    link("editRubric", "E", "Edit"),
    doesNotAddUp && el("p", { class: "bad" }, sumWarning),
    ...objections,
  ];
}

/** Make one line of the rubric: its digit key if it has one, its text and its points. */
function rubricButton(action, number, isPressed, text, points) {
  const attributes = { class: "choice", "aria-pressed": String(isPressed) };
  const shortcut = number <= LAST_DIGIT_KEY ? key(String(number)) : el("span");
  return button(action, number, attributes, shortcut, text, el("span", { class: "n" }, points));
}

/** Make the line that says whether an answer is marked, is in doubt, or has its automatic mark. */
export function standing(answer) {
  if (answer.options.length) return el("p", { class: "bad" }, "Its mark is in doubt. Keep it, or mark it anew.");
  const automatic = answer.automatic === null ? "" : `the automatic mark, ${shown(answer.automatic)}`;
  const extra = answer.extra && ` It also has ${inPoints(answer.extra)} of extra credit from nbgrader.`;
  if (!isGiven(answer.given)) return quiet(automatic ? `It has ${automatic}.` : "Not marked yet.", extra);
  const marked = el("span", { class: "good" }, automatic ? `This replaces ${automatic}.` : "Marked.");
  return el("p", {}, marked, extra, " ", link("clearMark", "X", automatic ? "Go back to it" : "Unmark"));
}

/**
 * Make a button to reuse each of the comments on the question's other answers, the most used first.
 * While a comment is being typed, offer only those that contain what was typed.
 */
export function earlierComments(question, answer) {
  const inField = $("comment").value;
  const typed = inField === answer.comment ? "" : inField.trim().toLowerCase();
  const uses = new Map();
  for (const [{ comment }] of question.stops) {
    if (comment && comment !== answer.comment) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  const fitting = [...uses.keys()].filter((text) => text.toLowerCase().includes(typed));
  if (!fitting.length) return [];
  fitting.sort((a, b) => uses.get(b) - uses.get(a));
  const buttons = fitting.slice(0, MOST_COMMENTS).map((text) => button("reuse", text, {}, typeset(text)));
  return [el("h3", {}, key("R"), " Reuse a comment"), ...buttons];
}

/** List the mistakes made in an exercise. If the answer on view has one, add the field for that mistake's share. */
export function mistakes(question, answer) {
  const rows = mistakesOf(question).map(([mistake, answers]) => mistakeRow(question, mistake, answers, answer));
  if (!rows.length) return [];
  const list = [el("h3", {}, key("G"), " Wrong answers, by mistake"), ...rows];
  if (!answer.mistake) return list;
  const shareField = el("input", { id: "share", inputmode: "decimal", autocomplete: "off" });
  return [
    ...list,
    el("label", {}, key("M"), " Everyone with this mistake keeps ", shareField, " %"),
    quiet("Leave it empty for our own share. Passed checks count where they earn more."),
  ];
}

/** Make the button for one mistake: how many `answers` have it, its title, and the range of their automatic points. */
function mistakeRow(question, mistake, answers, answerOnView) {
  const points = answers.map((answer) => answer.automatic);
  const lowest = Math.min(...points);
  const highest = Math.max(...points);
  const range = lowest === highest ? shown(lowest) : `${shown(lowest)} to ${shown(highest)}`;
  return jumpButton(
    question,
    answers[0].target.submission,
    { class: "choice", "aria-current": mistake === answerOnView.mistake && "true" },
    el("b", {}, `${answers.length}×`),
    sanitised(question.mistakes[mistake]),
    el("span", { class: "n" }, range),
  );
}

/** List the exercise's wrong answers for which the grader found nothing, with a button that lets all such stand. */
export function nothingFound(question, answerOnView) {
  const buttons = unexplainedOf(question).map((answer, index) => {
    const attributes = { "aria-current": answer === answerOnView && "true" };
    return jumpButton(question, answer.target.submission, attributes, String(index + 1));
  });
  if (!buttons.length) return [];
  const countInAllExercises = state.board.questions.flatMap(unexplainedOf).length;
  return [
    el("h3", {}, key("L"), " Nothing found"),
    quiet("We found no ground for a share in these. A person may. Their marks count as they are."),
    el("p", { class: "few" }, buttons),
    button("letUnexplainedStand", "", {}, key("B"), ` Let all ${countInAllExercises} stand, in every exercise`),
  ];
}

/** Show the question's model answer, or say how to get one. */
export function modelAnswer(question) {
  const heading = el("h3", {}, "Model answer");
  if (!question.model) {
    return [heading, quiet("This results folder has none. Run olsgrade mark once inside its course.")];
  }
  return [heading, question.is_code ? el("pre", {}, question.model) : sanitised(question.model)];
}

/**
 * Show the doubts of a student who needs attention, and the button that settles them, if one does.
 * A doubt about the question on view is left out, since it is shown beside that answer.
 */
export function attention(student) {
  if (!student.flags.length) return [el("p", { class: "good" }, "Nothing is in doubt here any more.")];
  const questionOnView = currentQuestion()?.name;
  const otherFlags = student.flags.filter((flag) => flag.question !== questionOnView);
  const hasMarksInDoubt = student.has_old_marks;
  const canLetStand = student.can_stand && !hasMarksInDoubt;
  return [
    ...otherFlags.map((flag) => flagBox(flag, student.submission)),
    canLetStand && button("letStand", "", { class: "primary" }, key("Y"), " Let the marks stand"),
    " ",
    hasMarksInDoubt && button("dropOldMarks", "", {}, key("D"), " Drop the marks in doubt"),
  ];
}

/** Make a table with a field for a student's points on each question. view.js fills in the fields. */
export function allPoints({ submission }) {
  const rows = state.board.questions.map((question) => {
    const title = jumpButton(question, submission, { class: "link", tabindex: -1 }, question.title);
    const field = el("input", {
      "data-question": question.name,
      "aria-label": `Points for ${question.title}`,
      inputmode: "decimal",
    });
    return el("tr", {}, el("td", {}, title), el("td", { class: "n" }, field, ` / ${question.out_of}`));
  });
  return [el("h3", {}, "All their points"), el("table", {}, rows)];
}
