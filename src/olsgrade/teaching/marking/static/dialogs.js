// The two dialogs: the rubric's editor, and the search for a student.

import { $, counted, el, notify } from "dom.js";
import { isSame, itemsOf, NO_ITEM, parseNumber } from "points.js";
import { randomId } from "journal.js";
import { currentQuestion, showStudent, state } from "state.js";
import { makeChanges } from "actions.js";

/** Open the editor, with a row for each item and an empty one. The focus goes to the empty row, or to the first. */
export function openRubric(atNewItem) {
  const items = itemsOf(currentQuestion());
  const newItem = { id: randomId(), text: "", points: null };
  const rows = [...items, newItem].map(itemRow);
  $("item-rows").replaceChildren(...rows);
  $("item-problem").textContent = "";
  $("rubric-editor").showModal();
  rows[atNewItem ? items.length : 0].firstChild.focus();
}

/** Make the editor's row for one item: a field for its text, and one for its points. */
function itemRow(item, index) {
  const label = item.text ? `Item ${index + 1}` : "New item";
  const text = el("textarea", { rows: 2, maxlength: 2000, "aria-label": label, placeholder: label }, item.text);
  const value = item.points ?? "";
  const points = el("input", { value, inputmode: "decimal", "aria-label": `${label}: points`, placeholder: "Points" });
  return el("div", { class: "item-row", "data-item": item.id }, text, points);
}

/**
 * Store a change for each item that was edited. An item whose text was cleared is removed.
 * If any item's points are impossible, store nothing, and keep the editor open by cancelling its submit `event`.
 */
export function saveRubric(event) {
  const question = currentQuestion();
  const changes = [];
  for (const row of $("item-rows").children) {
    const [textField, pointsField] = row.children;
    const text = textField.value.trim();
    const points = parseNumber(pointsField.value);
    const hasValidPoints = Math.abs(points) <= question.out_of;
    if (text && !hasValidPoints) {
      $("item-problem").textContent =
        `An item's points must be a number from -${question.out_of} to ${question.out_of}.`;
      pointsField.focus();
      return event.preventDefault();
    }
    const itemId = row.dataset.item;
    const old = itemsOf(question).find((item) => item.id === itemId) ?? NO_ITEM;
    const before = { text: old.text, points: old.points };
    const after = text ? { text, points } : NO_ITEM;
    if (!isSame(before, after)) changes.push({ kind: "item", question: question.name, item: itemId, before, after });
  }
  makeChanges(...changes);
}

/** Open the search for a student, with all students as its suggestions. */
export function openFinder() {
  const labels = Object.values(state.board.students);
  $("students").replaceChildren(...labels.map((label) => el("option", { value: label })));
  $("wanted").value = "";
  $("finder").showModal();
}

/** Go to the student that was typed in the search, or say how many fit if that is not exactly one. */
export function findStudent() {
  const typed = $("wanted").value;
  const submissions = submissionsFitting(typed.trim().toLowerCase());
  if (submissions.length === 1) showStudent(submissions[0]);
  else notify(`“${typed}” fits ${counted(submissions.length, "student")}.`);
}

/**
 * Return the submissions of the students whose label fits a text in lower case. A label is the id and then the name.
 * The whole label goes before the whole id, and that goes before any part of the label.
 */
function submissionsFitting(wanted) {
  const { students } = state.board;
  const tests = [
    (label) => label === wanted,
    (label) => label.startsWith(`${wanted} `),
    (label) => label.includes(wanted),
  ];
  for (const fits of tests) {
    const submissions = Object.keys(students).filter((submission) => fits(students[submission].toLowerCase()));
    if (submissions.length) return submissions;
  }
  return [];
}

export function closeDialog() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
