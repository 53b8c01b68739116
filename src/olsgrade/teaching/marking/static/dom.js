// Making and replacing elements. Text is always set as text: only what olsgrade has sanitised goes in as HTML.

/** @returns {any} since only page.html says what kind of element has this id. */
export const $ = (id) => document.getElementById(id);

/** The element that has the focus. */
export const focused = () => /** @type {HTMLElement} */ (document.activeElement);

export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

export function sanitised(html, className = "written") {
  const element = el("div", { class: className });
  element.innerHTML = html;
  return element;
}

/** A button for one of the `ACTIONS`. */
export function button(action, argument, attributes, ...children) {
  return el("button", { type: "button", "data-do": action, "data-with": argument, ...attributes }, ...children);
}

/** What stands between backticks is set as code. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

export const key = (name) => el("kbd", {}, name);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const drawn = new Map();

/** What has not changed is left alone, so that it keeps the focus and a click that is under way. */
export function fill(id, ...children) {
  const content = el("div", {}, ...children.flat());
  if (drawn.get(id) === content.innerHTML) return;
  drawn.set(id, content.innerHTML);
  $(id).replaceChildren(...content.childNodes);
}

/** A field that is being typed in is left alone. */
export function setField(field, value) {
  if (field !== document.activeElement) field.value = field.dataset.stored = value;
}

/** What has just happened, or why it has not. */
export function notify(text, className = "") {
  $("notice").textContent = text;
  $("notice").className = className;
}

export const complain = (text) => notify(text, "bad");
export const isEdited = (field) => field.dataset?.stored !== undefined && field.value !== field.dataset.stored;
export const isTyping = () => document.activeElement.matches("input, textarea");
export const isInDialog = () => document.querySelector("dialog[open]") !== null;
