// Sends each form without leaving the screen, so that a refusal costs nothing that was typed. And shows progress.

const POLL_MS = 400;
const NO_ANSWER = "olsgrade does not answer. If it has ended, run it again and open its address.";

/** @returns {any[]} the elements that match, which are of the kind that the selector asks for. */
const all = (selector) => [...document.querySelectorAll(selector)];

let lastSending = Promise.resolve();

/** One form goes at a time, since each answer may bring the revision that the next must have. */
function send(form, button) {
  if (form.ariaBusy) return;
  const unsaved = document.querySelector("[data-row]:invalid, [data-row] ~ .refusal");
  if (unsaved && !form.elements.row) return refuse(form, "A row of answers is not saved. Mend it, or empty it.");
  const body = new FormData(form, button);
  const files = body.getAll("files").flatMap((file) => (file instanceof File && file.name ? [file] : []));
  for (const file of files) body.append("saved", String(file.lastModified));
  const [mostBytes, mostFiles] = [document.body.dataset.maxUpload, document.body.dataset.maxFiles].map(Number);
  if (files.length > mostFiles) return refuse(form, `Give at most ${mostFiles} files at a time, or put them in a zip.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) {
    return refuse(form, `An upload can have at most ${mostBytes / 2 ** 30} GB. Give the class in parts.`);
  }
  form.querySelector(".refusal")?.remove();
  form.ariaBusy = "true";
  const failed = () => refuse(form, files.length ? `${NO_ANSWER} If you gave a folder, zip it first.` : NO_ANSWER);
  lastSending = lastSending.then(() => post(form, body)).catch(failed);
}

async function post(form, body) {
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
  const list = Object.assign(document.createElement("select"), { name, required: true, ariaLabel: `The ${name}` });
  list.append(new Option("Choose…", ""), ...choices.map((choice) => new Option(choice, choice)));
  const row = Object.assign(document.createElement("p"), { className: "row choice" });
  row.append(list, Object.assign(document.createElement("button"), { textContent: "Use this" }));
  form.append(row);
}

/** The same for a form before and after the screen is loaded again. */
function nameOf(form) {
  const hidden = [...form.querySelectorAll("input[type=hidden]:not([name=seen])")].map((field) => field.value);
  return JSON.stringify([location.pathname, form.getAttribute("action"), hidden]);
}

const TYPED = "input:not([type=hidden], [type=file], [type=checkbox])";

/** Loads the screen again. What was typed in its forms, and any refusal, come back afterwards. */
function reload() {
  const forms = all("form").map((form) => ({
    name: nameOf(form),
    typed: [...form.querySelectorAll(TYPED)]
      .filter((field) => field.value !== field.defaultValue)
      .map((field) => [field.name, field.value]),
    refusal: form.querySelector(".refusal")?.textContent,
  }));
  sessionStorage.setItem("forms", JSON.stringify(forms.filter((form) => form.typed.length || form.refusal)));
  location.reload();
}

function restoreForms() {
  for (const { name, typed, refusal } of JSON.parse(sessionStorage.getItem("forms") ?? "[]")) {
    const form = all("form").find((candidate) => nameOf(candidate) === name);
    for (const [field, value] of form ? typed : []) restoreField(form.elements[field], value);
    if (refusal && form) refuse(form, refusal);
    else if (refusal) document.querySelector("h1").after(refusalBox(refusal));
  }
  sessionStorage.removeItem("forms");
}

/** What is stored now stays on view beside what was typed. */
function restoreField(field, value) {
  if (field.defaultValue && field.defaultValue !== value) {
    field.after(Object.assign(document.createElement("small"), { textContent: `Stored now: ${field.defaultValue}` }));
  }
  field.value = value;
}

const refusalBox = (text) =>
  Object.assign(document.createElement("p"), { className: "box refusal", role: "alert", textContent: text });

/** A row of the quiz is stored in its place, so that typing can go on in the next. */
function fillIn(form, fields) {
  form.ariaBusy = null;
  for (const [name, value] of Object.entries(fields)) form.elements[name].value = value;
}

function toNextRow(form) {
  const rows = all("[data-row]");
  if (form.matches(":has([data-row])")) rows[rows.indexOf(form.elements.row) + 1]?.focus();
}

function refuse(form, text) {
  form.ariaBusy = null;
  form.querySelector(".refusal")?.remove();
  form.append(refusalBox(text));
  for (const field of form.querySelectorAll("[data-at-once]")) field.value = "";
}

async function watch(panel) {
  const [label, bar] = [panel.querySelector("b"), panel.querySelector("progress")];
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
  if (target.matches("[data-row]:valid") || (target.matches("[data-at-once]") && target.files.length)) send(target.form);
});
addEventListener("beforeunload", (event) => {
  if (document.querySelector("[data-row]:invalid, [data-row] ~ .refusal")) event.preventDefault();
});
addEventListener("pageshow", (event) => event.persisted && location.reload());

// A file that misses its place must not take the page's.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => all("input[type=file]").includes(event.target) || event.preventDefault());
}

restoreForms();
for (const field of all("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
for (const panel of all("#progress")) watch(panel);
for (const notice of all("#notice")) {
  notice.focus();
  if (notice.dataset.download) Object.assign(document.createElement("a"), { href: notice.dataset.download, download: "" }).click();
}
