// Sends each form without leaving the screen, so that a refusal costs nothing that was typed. And shows progress.

const POLL_MS = 400;
const GB = 2 ** 30;
const UNSAVED_ROW = "[data-row]:invalid, [data-row] ~ .refusal"; // of answers to the quiz
const TYPED_FIELD = "input:not([type=hidden], [type=file], [type=checkbox])";
const NO_ANSWER = "olsgrade does not answer. If it has ended, run it again and open its address.";

/** @returns {any[]} the elements that match, which are of the kind that the selector asks for. */
const all = (selector) => [...document.querySelectorAll(selector)];

/** Makes an element with these properties. */
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

const refusalBox = (text) => element("p", { className: "box refusal", role: "alert", textContent: text });

let lastSending = Promise.resolve();

/**
 * Checks a form, and queues it to be sent.
 * One form goes at a time, since each answer may bring the revision that the next must have.
 */
function send(form, button) {
  if (form.ariaBusy) return;
  const unsavedRow = document.querySelector(UNSAVED_ROW);
  if (unsavedRow && !form.elements.row) return refuse(form, "A row of answers is not saved. Mend it, or empty it.");
  const body = new FormData(form, button);
  const files = body.getAll("files").flatMap((file) => (file instanceof File && file.name ? [file] : []));
  for (const file of files) body.append("saved", String(file.lastModified));
  const tooMuch = whyTooMuch(files);
  if (tooMuch) return refuse(form, tooMuch);
  form.querySelector(".refusal")?.remove();
  form.ariaBusy = "true";
  const failed = () => refuse(form, files.length ? `${NO_ANSWER} If you gave a folder, zip it first.` : NO_ANSWER);
  lastSending = lastSending.then(() => post(form, body)).catch(failed);
}

/** Returns why these files are too many or too large to upload, or "" if they are not. */
function whyTooMuch(files) {
  const maxFiles = Number(document.body.dataset.maxFiles);
  if (files.length > maxFiles) return `Give at most ${maxFiles} files at a time, or put them in a zip.`;
  const maxBytes = Number(document.body.dataset.maxUpload);
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return bytes > maxBytes ? `An upload can have at most ${maxBytes / GB} GB. Give the class in parts.` : "";
}

/** Sends a form, and acts on the answer: shows a refusal, fills in the form's fields, or goes to the next screen. */
async function post(form, body) {
  // The revision may have changed while this form waited in the queue.
  if (form.elements.seen) body.set("seen", form.elements.seen.value);
  const headers = { Accept: "application/json" };
  const response = await fetch(form.getAttribute("action"), { method: "POST", body, headers });
  const answer = await response.json();
  if (!response.ok) {
    refuse(form, answer.text);
    if (answer.choices) offer(form, answer.field, answer.choices);
    if (answer.is_stale) reload();
  } else if (answer.fields) {
    for (const field of all("[name=seen]")) field.value = response.headers.get("Revision");
    fillIn(form, answer.fields);
  } else {
    location.assign(answer.go || location.pathname + location.search);
  }
}

/** Adds a list to choose from under the refusal. The form keeps its files, and is sent again with the choice. */
function offer(form, name, choices) {
  form.querySelector(".choice")?.remove();
  const list = element("select", { name, required: true, ariaLabel: `The ${name}` });
  list.append(new Option("Choose…", ""), ...choices.map((choice) => new Option(choice, choice)));
  const row = element("p", { className: "row choice" });
  row.append(list, element("button", { textContent: "Use this" }));
  form.append(row);
}

/** Returns a text that identifies a form, and is the same before and after the screen is loaded again. */
function nameOf(form) {
  const hidden = [...form.querySelectorAll("input[type=hidden]:not([name=seen])")].map((field) => field.value);
  return JSON.stringify([location.pathname, form.getAttribute("action"), hidden]);
}

/** Loads the screen again. What was typed in its forms, and any refusal, come back afterwards. */
function reload() {
  const forms = all("form").map((form) => ({
    name: nameOf(form),
    typed: [...form.querySelectorAll(TYPED_FIELD)]
      .filter((field) => field.value !== field.defaultValue)
      .map((field) => [field.name, field.value]),
    refusal: form.querySelector(".refusal")?.textContent,
  }));
  sessionStorage.setItem("forms", JSON.stringify(forms.filter((form) => form.typed.length || form.refusal)));
  location.reload();
}

/** Puts back what `reload` has kept. The refusal of a form that is gone stands under the heading. */
function restoreForms() {
  for (const { name, typed, refusal } of JSON.parse(sessionStorage.getItem("forms") ?? "[]")) {
    const form = all("form").find((candidate) => nameOf(candidate) === name);
    if (form) {
      for (const [field, value] of typed) restoreField(form.elements[field], value);
      if (refusal) refuse(form, refusal);
    } else if (refusal) {
      document.querySelector("h1").after(refusalBox(refusal));
    }
  }
  sessionStorage.removeItem("forms");
}

/** Puts a typed value back in its field. What is stored now stays on view beside it, if that differs. */
function restoreField(field, value) {
  if (field.defaultValue && field.defaultValue !== value) {
    field.after(element("small", { textContent: `Stored now: ${field.defaultValue}` }));
  }
  field.value = value;
}

/** Shows a stored row of the quiz without loading the screen again, so that typing can go on in the next. */
function fillIn(form, fields) {
  form.ariaBusy = null;
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
}

/** If this form is a row of the quiz, moves the focus to the next row. */
function toNextRow(form) {
  const rows = all("[data-row]");
  if (form.matches(":has([data-row])")) rows[rows.indexOf(form.elements.row) + 1]?.focus();
}

/** Shows under a form why it was refused, and empties any file field that sends at once, so that it can send again. */
function refuse(form, text) {
  form.ariaBusy = null;
  form.querySelector(".refusal")?.remove();
  form.append(refusalBox(text));
  for (const field of form.querySelectorAll("[data-at-once]")) field.value = "";
}

/** Keeps a panel up to date with the progress of the running job, and loads the screen again when the job has ended. */
async function watch(panel) {
  const label = panel.querySelector("b");
  const bar = panel.querySelector("progress");
  try {
    const response = await fetch(panel.dataset.from);
    const progress = await response.json();
    if (!progress) return reload();
    if (progress.total) {
      label.textContent = `${progress.done} of ${progress.total} are done.`;
      Object.assign(bar, { max: progress.total, value: progress.done });
    }
    setTimeout(watch, POLL_MS, panel);
  } catch {
    panel.textContent = `${NO_ANSWER} Nothing is lost.`;
  }
}

addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.target, event.submitter);
  toNextRow(event.target);
});
addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement)) return;
  const isValidRow = target.matches("[data-row]:valid");
  const hasFilesToSend = target.matches("[data-at-once]") && target.files.length > 0;
  if (isValidRow || hasFilesToSend) send(target.form);
});
addEventListener("beforeunload", (event) => {
  if (document.querySelector(UNSAVED_ROW)) event.preventDefault();
});
// A screen that the Back button brings out of the browser's cache may be out of date.
addEventListener("pageshow", (event) => {
  if (event.persisted) location.reload();
});

// A file that is dropped beside a file field must not be opened in place of the page.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => {
    if (!all("input[type=file]").includes(event.target)) event.preventDefault();
  });
}

restoreForms();
for (const field of all("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
for (const panel of all("#progress")) watch(panel);
for (const notice of all("#notice")) {
  notice.focus();
  if (notice.dataset.download) element("a", { href: notice.dataset.download, download: "" }).click();
}
