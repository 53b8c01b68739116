// Makes and replaces elements. Text is always set as text: only what olsgrade has sanitised goes in as HTML.

/**
 * Return the element with this id.
 * @returns {any} since only page.html says what kind of element that is.
 */
export const $ = (id) => document.getElementById(id);

/** Return the element that has the focus. */
export const focused = () => /** @type {HTMLElement} */ (document.activeElement);

/**
 * Make an element. An attribute that is false or undefined is left out, and so is a child that is falsy.
 * So `isBad && el("b")` can be given as a child. A child may also be a text, or an array of children.
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

/** Make a <div> from HTML that olsgrade has sanitised. */
export function sanitised(html) {
  const element = el("div", { class: "written" });
  element.innerHTML = html;
  return element;
}

/** Make a button that calls one of the `ACTIONS` in keys.js. The action gets `argument` as a text. */
export function button(action, argument, attributes, ...children) {
  return el("button", { type: "button", "data-do": action, "data-with": argument, ...attributes }, ...children);
}

/** Split a text into children for `el`, with whatever stands between backticks set as code. */
export const prose = (text) => text.split("`").map((part, index) => (index % 2 ? el("code", {}, part) : part));

/** Make the picture of a key on the keyboard. */
export const key = (name) => el("kbd", {}, name);

/** Return a count with its noun, such as "1 point" or "2 points". */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const lastFilledWith = new Map(); // the HTML, by the element's id

/**
 * Replace the children of the element with this id.
 * If they are the same as last time, the old ones stay, so that they keep the focus and a click that is under way.
 */
export function fill(id, ...children) {
  const content = el("div", {}, ...children.flat());
  if (lastFilledWith.get(id) === content.innerHTML) return;
  lastFilledWith.set(id, content.innerHTML);
  $(id).replaceChildren(...content.childNodes);
}

/** Show a stored value in a field, unless the marker is typing there. The field remembers it, for `isEdited`. */
export function setField(field, value) {
  if (field === document.activeElement) return;
  field.value = value;
  field.dataset.stored = value;
}

/** Tell whether the marker has changed a field's text from the value that is stored. */
export const isEdited = (field) => field.dataset?.stored !== undefined && field.value !== field.dataset.stored;

/** Tell the marker, in the line under the answer, what has just happened. */
export function notify(text, className = "") {
  $("notice").textContent = text;
  $("notice").className = className;
}

/** Tell the marker, in the same line, why something was refused. */
export const complain = (text) => notify(text, "bad");

export const isTyping = () => document.activeElement.matches("input, textarea");
export const isInDialog = () => document.querySelector("dialog[open]") !== null;
