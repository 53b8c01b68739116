// The rubric's editor, and the search for a student.

import { $, counted, el, notify } from "dom.js";
import { isSame, itemsOf, NO_ITEM, parseNumber } from "points.js";
import { randomId } from "journal.js";
import { currentQuestion, showStudent, state } from "state.js";
import { make } from "actions.js";

export function openRubric(atNewItem) {
  const items = itemsOf(currentQuestion());
  $("item-rows").replaceChildren(...items.map(itemRow), itemRow({ id: randomId(), text: "", points: null }));
  $("item-problem").textContent = "";
  $("rubric-editor").showModal();
  $("item-rows").children[atNewItem ? items.length : 0].firstChild.focus();
}

function itemRow(item, index) {
  const label = item.text ? `Item ${index + 1}` : "New item";
  const text = el("textarea", { rows: 2, maxlength: 2000, "aria-label": label, placeholder: label }, item.text);
  const value = item.points ?? "";
  const points = el("input", { value, inputmode: "decimal", "aria-label": `${label}: points`, placeholder: "Points" });
  return el("div", { class: "item-row", "data-item": item.id }, text, points);
}

export function saveRubric(event) {
  const question = currentQuestion();
  const changes = [];
  for (const row of $("item-rows").children) {
    const [textField, pointsField] = row.children;
    const text = textField.value.trim();
    const points = parseNumber(pointsField.value);
    if (text && !(Math.abs(points) <= question.out_of)) {
      $("item-problem").textContent =
        `An item's points must be a number from -${question.out_of} to ${question.out_of}.`;
      pointsField.focus();
      return event.preventDefault();
    }
    const old = itemsOf(question).find((item) => item.id === row.dataset.item) ?? NO_ITEM;
    const before = { text: old.text, points: old.points };
    const after = text ? { text, points } : NO_ITEM;
    if (!isSame(before, after))
      changes.push({ kind: "item", question: question.name, item: row.dataset.item, before, after });
  }
  make(...changes);
}

export function openFinder() {
  $("students").replaceChildren(...Object.values(state.board.students).map((value) => el("option", { value })));
  $("wanted").value = "";
  $("finder").showModal();
}

/** A whole id or name goes before a part of one. A part must fit only one student. */
export function findStudent() {
  const wanted = $("wanted").value.trim().toLowerCase();
  const students = Object.entries(state.board.students).map(([submission, label]) => [submission, label.toLowerCase()]);
  const tests = [
    (label) => label === wanted,
    (label) => label.startsWith(`${wanted} `),
    (label) => label.includes(wanted),
  ];
  const found = tests.map((fits) => students.filter(([, label]) => fits(label))).find((some) => some.length) ?? [];
  if (found.length !== 1) return notify(`“${$("wanted").value}” fits ${counted(found.length, "student")}.`);
  showStudent(found[0][0]);
}

export function closeDialog() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
