// Ties keys, buttons and fields to the actions.

import { $, el, fill, focused, isEdited, isInDialog, isTyping, key, notify } from "dom.js";
import { NO_MARK } from "points.js";
import { currentQuestion, currentStop, currentStudent, enter, isPacket, questionNamed, state } from "state.js";
import { store } from "store.js";
import {
  choose,
  jump,
  letUnexplainedStand,
  nextUnmarked,
  noItem,
  redo,
  reuse,
  separate,
  setComment,
  setMark,
  settle,
  step,
  stepMistake,
  stepSection,
  stepUnexplained,
  tick,
  toggleNames,
  toggleSource,
  typeAdjustment,
  typePoints,
  typeShare,
  undo,
} from "actions.js";
import { closeDialog, findStudent, openFinder, openRubric, saveRubric } from "dialogs.js";
import { earlierComments } from "panels.js";
import { draw, drawStatus } from "view.js";

const onAnswer = (action) => (argument) => currentQuestion() && currentStop() && action(argument);
const onWritten = (action) => onAnswer((argument) => currentQuestion().is_by_hand && action(argument));
const onStudent = (action) => () => currentStudent() && action();
const onServer = (action) => () => isPacket || action();

function focusOn(field) {
  field?.focus();
  if (field?.matches("input")) field.select();
}

const ACTIONS = {
  enter,
  step,
  jump,
  nextUnmarked,
  letUnexplainedStand,
  undo,
  redo,
  toggleSource,
  closeDialog,
  choose,
  reuse,
  setComment,
  tick: onWritten(tick),
  noItem: onWritten(noItem),
  separate: onWritten(separate),
  addItem: onWritten(() => openRubric(true)),
  editRubric: onWritten(() => openRubric(false)),
  clearMark: onAnswer(() => setMark(NO_MARK)),
  letStand: onStudent(() => settle(false)),
  dropOldMarks: onStudent(() => settle(true)),
  toggleNames: onServer(toggleNames),
  openFinder: onServer(openFinder),
  openHelp: () => $("help").showModal(),
  saveFile: () => "saveFile" in store && store.saveFile(),
  dismiss: () => store.refusals.splice(0),
};

/**
 * The keys as `event.key` has them, as the help shows them, what they do, and the action.
 * @typedef {[string, string, string, Function]} Key
 */

/** @type {Key[]} */
const KEYS = [
  ["1 2 3 4 5 6 7 8 9", "1 to 9", "Tick or untick that rubric item", ACTIONS.tick],
  ["0", "0", "It has none of the items", ACTIONS.noItem],
  ["n enter", "N, Enter", "Next unmarked answer", nextUnmarked],
  ["arrowright j", "→, J", "Next answer", () => step(1)],
  ["arrowleft k", "←, K", "Previous answer", () => step(-1)],
  ["arrowdown", "↓", "Scroll the answer down", () => $("reading").scrollBy(0, 120)],
  ["arrowup", "↑", "Scroll the answer up", () => $("reading").scrollBy(0, -120)],
  ["w", "W", "Next question", () => stepSection(1)],
  ["q", "Q", "Previous question", () => stepSection(-1)],
  ["u", "U, Ctrl-Z", "Undo", undo],
  ["shift-u", "Shift-U, Ctrl-Y", "Redo", redo],
  ["v", "V", "Show the answer's source, or typeset it again", toggleSource],
  [
    "c",
    "C",
    "Write a comment. Enter starts a new line, and Esc or Ctrl-Enter ends it",
    onAnswer(() => focusOn($("comment"))),
  ],
  [
    "r",
    "R",
    "Reuse a comment: choose with ↓ and ↑, then Enter",
    onAnswer(() => focusOn($("earlier").querySelector("button"))),
  ],
  ["p", "P", "Type the points", () => focusOn(currentStop() ? $("points") : $("all-points").querySelector("input"))],
  ["a", "A", "Type an adjustment", onWritten(() => focusOn($("adjustment")))],
  ["x", "X", "Take the mark away", ACTIONS.clearMark],
  ["i", "I", "Add a rubric item", ACTIONS.addItem],
  ["e", "E", "Edit the rubric", ACTIONS.editRubric],
  ["o", "O", "Mark identical answers one by one", ACTIONS.separate],
  [
    "y",
    "Y",
    "Keep a mark that is in doubt, or let a student's marks stand",
    () => (currentStop() && (!currentStudent() || currentStop()[0].options.length) ? choose(0) : ACTIONS.letStand()),
  ],
  ["?", "?", "This list", ACTIONS.openHelp],
];
/** @type {Key[]} */
const SERVER_KEYS = [
  ["t", "T", "Take the other mark that is on offer", onAnswer(() => choose(1))],
  ["d", "D", "Drop a student's marks that are in doubt", ACTIONS.dropOldMarks],
  ["g", "G", "Next mistake", onAnswer(stepMistake)],
  ["l", "L", "Next wrong answer for which nothing was found", stepUnexplained],
  ["b", "B", "Let all the answers for which nothing was found stand", letUnexplainedStand],
  ["m", "M", "Type the mistake's share", onAnswer(() => focusOn($("share")))],
  ["s", "S", "Show or hide names", toggleNames],
  ["f", "F", "Find a student", openFinder],
  ["escape", "Esc", "Dismiss a warning", ACTIONS.dismiss],
];
const ALL_KEYS = isPacket ? KEYS : [...KEYS, ...SERVER_KEYS];

function perform(action, argument) {
  notify("");
  action(argument);
  draw();
}

function commit(field) {
  if (!isEdited(field)) return;
  const text = field.value;
  field.dataset.stored = text;
  const question = questionNamed(field.dataset.question);
  const typed = {
    points: typePoints,
    adjustment: typeAdjustment,
    share: typeShare,
    comment: () => setComment(text.trim()),
  };
  perform(
    question ? () => typePoints(text, question, [question.bySubmission.get(state.submission)]) : typed[field.id],
    text,
  );
}

function onKeyInField(event) {
  const field = event.target;
  const suggestion = $("earlier").querySelector("button");
  if (
    event.key === "ArrowDown" &&
    field.id === "comment" &&
    suggestion &&
    field.selectionStart === field.value.length
  ) {
    field.value = field.dataset.stored; // what was typed only served to find it
    suggestion.focus();
    return true;
  }
  if (event.key === "Escape" && field.id !== "comment") field.value = field.dataset.stored ?? field.value;
  const isNewLine = event.key === "Enter" && field.id === "comment" && !event.ctrlKey && !event.metaKey;
  if (isNewLine) commit(field); // the focus stays, or the rest of the comment would run as commands
  const ends = !isNewLine && ["Escape", "Enter"].includes(event.key);
  if (ends) field.blur();
  return ends;
}

/** Returns whether the key was ours. */
function onKey(event) {
  const name = /^Digit\d$/.test(event.code) ? event.code.at(-1) : event.key.toLowerCase(); // AZERTY needs no Shift
  const hasControl = event.ctrlKey || event.metaKey;
  if (isInDialog()) {
    const ends = event.key === "Enter" && event.target.matches("textarea");
    if (ends) event.target.form.requestSubmit();
    return ends;
  }
  if (hasControl && name === "s" && isPacket) {
    focused().blur();
    perform(ACTIONS.saveFile);
    return true;
  }
  if (isTyping()) return onKeyInField(event);
  if (event.altKey || (hasControl && !["z", "y"].includes(name))) return false;
  if (name === "enter" && focused().matches("button, a, summary")) return false;
  if (event.target.matches("#earlier button") && ["arrowdown", "arrowup"].includes(name)) {
    focusOn(name === "arrowdown" ? event.target.nextElementSibling : event.target.previousElementSibling);
    return true;
  }
  const isUndo = hasControl || name === "u";
  const isRedo = isUndo && (event.shiftKey || name === "y");
  const found = ALL_KEYS.find(([names]) => names.split(" ").includes(isRedo ? "shift-u" : isUndo ? "u" : name));
  const isHeldChoice = event.repeat && /^[\dytd]$/.test(name);
  if (found && !isHeldChoice) perform(found[3], name);
  return Boolean(found);
}

addEventListener("keydown", (event) => {
  if (focused().closest("dialog:not([open])")) focused().blur(); // it lingers for a frame
  if (state.board && event.key && !event.isComposing && onKey(event)) event.preventDefault();
});

addEventListener("click", (event) => {
  const pressed = /** @type {HTMLElement} */ (event.target).closest("button[data-do]");
  if (!(pressed instanceof HTMLElement) || !state.board) return;
  if (event.detail) pressed.blur(); // after the mouse, Enter is for the next answer again
  perform(ACTIONS[pressed.dataset.do], pressed.dataset.with);
});

addEventListener("focusout", (event) => {
  commit(event.target);
  if (state.board) drawStatus();
});

// A click on an earlier comment replaces what was typed to find it.
$("earlier").addEventListener("mousedown", () => ($("comment").value = $("comment").dataset.stored));

addEventListener("input", (event) => {
  if (event.target === $("comment")) fill("earlier", earlierComments(currentQuestion(), currentStop()[0]));
  drawStatus();
});

addEventListener("beforeunload", (event) => {
  commit(focused());
  if (store.isBehind) event.preventDefault();
});

$("rubric-editor").addEventListener("submit", (event) => perform(saveRubric, event));
$("finder").addEventListener("submit", () => perform(findStudent));
fill(
  "key-table",
  ALL_KEYS.map(([, label, text]) => el("tr", {}, el("td", {}, key(label)), el("td", {}, text))),
);
