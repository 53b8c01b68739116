// Ties the keys, the buttons and the fields to the actions in actions.js.
//
// The current stop is the answer on view, or several identical ones. There is a current student only in the section
// "Needs attention". A field remembers its stored value in `dataset.stored`, so that an edit can be told from it.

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

const SCROLL_PIXELS = 120;

// Each of these wraps an action, so that it does nothing where it does not apply. It applies only...
/** ...with an answer on view. */
const onAnswer = (action) => (argument) => currentQuestion() && currentStop() && action(argument);
/** ...with an answer to a written question on view. */
const onWritten = (action) => onAnswer((argument) => currentQuestion().is_by_hand && action(argument));
/** ...with a student who needs attention on view. */
const onStudent = (action) => () => currentStudent() && action();
/** ...on the instructor's page, and not in an assistant's packet. */
const onServer = (action) => () => !isPacket && action();

/** Give an element the focus, if it is there. The text of a one-line field is selected, so that typing replaces it. */
function focusOn(element) {
  element?.focus();
  if (element?.matches("input")) element.select();
}

/** Return the button of the first earlier comment that is offered for reuse, if any. */
const firstSuggestion = () => $("earlier").querySelector("button");

/** Go to the points of the answer on view or, if there is none, to the first of a student's points. */
function focusOnPoints() {
  focusOn(currentStop() ? $("points") : $("all-points").querySelector("input"));
}

/** Take the first mark on offer. For a student who needs attention and has no mark in doubt on view, let all stand. */
function sayYes() {
  const answers = currentStop();
  const isAboutOneMark = answers && (!currentStudent() || answers[0].options.length);
  if (isAboutOneMark) choose(0);
  else ACTIONS.letStand();
}

/** What a button can do, by the name in its `data-do`. The action is given the button's `data-with`. */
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
 * A shortcut: the names of its keys in lower case, how the help shows them, what the help says, and the action.
 * The action is given the name of the key that was pressed.
 * @typedef {[string, string, string, Function]} Key
 */

/** @type {Key[]} */
const KEYS = [
  ["1 2 3 4 5 6 7 8 9", "1 to 9", "Tick or untick that rubric item", ACTIONS.tick],
  ["0", "0", "It has none of the items", ACTIONS.noItem],
  ["n enter", "N, Enter", "Next unmarked answer", nextUnmarked],
  ["arrowright j", "→, J", "Next answer", () => step(1)],
  ["arrowleft k", "←, K", "Previous answer", () => step(-1)],
  ["arrowdown", "↓", "Scroll the answer down", () => $("reading").scrollBy(0, SCROLL_PIXELS)],
  ["arrowup", "↑", "Scroll the answer up", () => $("reading").scrollBy(0, -SCROLL_PIXELS)],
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
  ["r", "R", "Reuse a comment: choose with ↓ and ↑, then Enter", onAnswer(() => focusOn(firstSuggestion()))],
  ["p", "P", "Type the points", focusOnPoints],
  ["a", "A", "Type an adjustment", onWritten(() => focusOn($("adjustment")))],
  ["x", "X", "Take the mark away", ACTIONS.clearMark],
  ["i", "I", "Add a rubric item", ACTIONS.addItem],
  ["e", "E", "Edit the rubric", ACTIONS.editRubric],
  ["o", "O", "Mark identical answers one by one", ACTIONS.separate],
  ["y", "Y", "Keep a mark that is in doubt, or let a student's marks stand", sayYes],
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

/** Clear the last notice, run an action, and draw the page again. */
function perform(action, argument) {
  notify("");
  action(argument);
  draw();
}

/** Store what was typed in a field, if it was edited. */
function commit(field) {
  if (!isEdited(field)) return;
  field.dataset.stored = field.value;
  perform(actionForField(field), field.value);
}

/** Return the action that takes a field's text. A field in the table of all a student's points names its question. */
function actionForField(field) {
  const question = questionNamed(field.dataset.question);
  if (question) return (text) => typePoints(text, question, [question.bySubmission.get(state.submission)]);
  const byId = {
    points: typePoints,
    adjustment: typeAdjustment,
    share: typeShare,
    comment: (text) => setComment(text.trim()),
  };
  return byId[field.id];
}

// Each of the functions onKey... handles a key press, and returns whether the browser should now ignore that key.

/** Submit a dialog on Enter in a text area, as the browser does by itself in a one-line field. */
function onKeyInDialog(event) {
  const submits = event.key === "Enter" && event.target.matches("textarea");
  if (submits) event.target.form.requestSubmit();
  return submits;
}

/** Leave a one-line field on Enter, which stores its text, or on Esc, which puts the stored text back. */
function onKeyInField(event) {
  const field = event.target;
  if (event.key === "Escape") field.value = field.dataset.stored ?? field.value;
  const leaves = event.key === "Escape" || event.key === "Enter";
  if (leaves) field.blur();
  return leaves;
}

/** Leave the comment on Esc or Ctrl-Enter, which both store it. At its end, ↓ goes to the earlier comments. */
function onKeyInComment(event) {
  const field = event.target;
  const isAtTheEnd = field.selectionStart === field.value.length;
  if (event.key === "ArrowDown" && isAtTheEnd && firstSuggestion()) {
    field.value = field.dataset.stored; // what was typed only served to find the earlier comment
    firstSuggestion().focus();
    return true;
  }
  if (event.key === "Enter" && !hasControl(event)) {
    commit(field); // it starts a new line. The focus stays, or the rest of the comment would run as shortcuts
    return false;
  }
  const leaves = event.key === "Escape" || event.key === "Enter";
  if (leaves) field.blur();
  return leaves;
}

/** Run the shortcut for a key that was pressed outside any field or dialog. `name` is the key's, in lower case. */
function onKeyAsShortcut(event, name) {
  const isForTheBrowser = event.altKey || (hasControl(event) && name !== "z" && name !== "y");
  const pressesAButton = name === "enter" && focused().matches("button, a, summary");
  if (isForTheBrowser || pressesAButton) return false;
  if (event.target.matches("#earlier button") && ["arrowdown", "arrowup"].includes(name)) {
    focusOn(name === "arrowdown" ? event.target.nextElementSibling : event.target.previousElementSibling);
    return true;
  }
  const wanted = shortcutName(event, name);
  const shortcut = ALL_KEYS.find(([names]) => names.split(" ").includes(wanted));
  if (!shortcut) return false;
  const [, , , action] = shortcut;
  // A digit, Y, T or D sets a mark. Such a key acts once, however long it is held.
  const isHeldChoice = event.repeat && /^[\dytd]$/.test(name);
  if (!isHeldChoice) perform(action, name);
  return true;
}

/** Pass a key press to the handler for wherever the focus is. In a packet, Ctrl-S saves the file, also from a field. */
function onKey(event) {
  const isDigit = /^Digit\d$/.test(event.code); // by its place on the keyboard, so that AZERTY needs no Shift
  const name = isDigit ? event.code.at(-1) : event.key.toLowerCase();
  if (isInDialog()) return onKeyInDialog(event);
  if (isPacket && hasControl(event) && name === "s") {
    focused().blur();
    perform(ACTIONS.saveFile);
    return true;
  }
  if (!isTyping()) return onKeyAsShortcut(event, name);
  return event.target.id === "comment" ? onKeyInComment(event) : onKeyInField(event);
}

/** Tell whether Ctrl, or Cmd on a Mac, was held. */
const hasControl = (event) => event.ctrlKey || event.metaKey;

/** Return a key's name in `KEYS`. Ctrl-Z is "u", for undo. Ctrl-Y, or an undo with Shift, is "shift-u". */
function shortcutName(event, name) {
  const isUndoOrRedo = hasControl(event) || name === "u";
  if (!isUndoOrRedo) return name;
  return event.shiftKey || name === "y" ? "shift-u" : "u";
}

addEventListener("keydown", (event) => {
  if (focused().closest("dialog:not([open])")) focused().blur(); // the focus lingers in a closed dialog for a frame
  if (state.board && event.key && !event.isComposing && onKey(event)) event.preventDefault();
});

addEventListener("click", (event) => {
  const pressed = /** @type {HTMLElement} */ (event.target).closest("button[data-do]");
  if (!(pressed instanceof HTMLElement) || !state.board) return;
  const isByMouse = event.detail > 0;
  if (isByMouse) pressed.blur(); // so that Enter goes to the next answer, and does not press this button again
  perform(ACTIONS[pressed.dataset.do], pressed.dataset.with);
});

addEventListener("focusout", (event) => {
  commit(event.target);
  if (state.board) drawStatus();
});

// A click on an earlier comment replaces what was typed to find it.
$("earlier").addEventListener("mousedown", () => {
  $("comment").value = $("comment").dataset.stored;
});

addEventListener("input", (event) => {
  if (event.target === $("comment")) fill("earlier", earlierComments(currentQuestion(), currentStop()[0]));
  drawStatus();
});

addEventListener("beforeunload", (event) => {
  commit(focused());
  if (store.isBehind) event.preventDefault(); // the browser then asks before it leaves the page
});

$("rubric-editor").addEventListener("submit", (event) => perform(saveRubric, event));
$("finder").addEventListener("submit", () => perform(findStudent));
fill(
  "key-table",
  ALL_KEYS.map(([, label, text]) => el("tr", {}, el("td", {}, key(label)), el("td", {}, text))),
);
