// Sends each form without leaving the screen, so that a refusal costs nothing that was typed. And shows progress.

const POLL_MS = 400;
const NO_ANSWER = "olsgrade does not answer. If it has ended, run it again and open its address.";

/** @returns {any[]} the elements that match, which are of the kind that the selector asks for. */
const all = (selector) => [...document.querySelectorAll(selector)];

async function send(form, button) {
  if (form.ariaBusy) return;
  const unsaved = document.querySelector("[data-row]:invalid, [data-row] ~ .refusal");
  if (unsaved && !form.elements.row) return refuse(form, "A row of answers is not saved. Mend it, or empty it.");
  const body = new FormData(form, button);
  const files = body.getAll("files").flatMap((file) => (file instanceof File && file.name ? [file] : []));
  for (const file of files) body.append("saved", String(file.lastModified));
  const most = Number(document.body.dataset.maxUpload);
  if (files.reduce((sum, file) => sum + file.size, 0) > most) {
    return refuse(form, `An upload can have at most ${most / 2 ** 30} GB. Give the class in parts.`);
  }
  form.querySelector(".refusal")?.remove();
  form.ariaBusy = "true";
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    if (!response.ok) return refuse(form, await response.text());
    const { go, fields } = await response.json();
    if (fields) fillIn(form, fields);
    else location.assign(go || location.pathname + location.search);
  } catch {
    refuse(form, files.length ? `${NO_ANSWER} If you gave a folder, zip it first.` : NO_ANSWER);
  }
}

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
  form.append(Object.assign(document.createElement("p"), { className: "box refusal", role: "alert", textContent: text }));
  for (const field of form.querySelectorAll("[data-at-once]")) field.value = "";
}

async function watch(panel) {
  const [label, bar] = [panel.querySelector("b"), panel.querySelector("progress")];
  try {
    const response = await fetch(panel.dataset.from);
    const progress = await response.json();
    if (!progress) return location.reload();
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

for (const field of all("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
for (const panel of all("#progress")) watch(panel);
for (const notice of all("#notice")) {
  notice.focus();
  if (notice.dataset.download) Object.assign(document.createElement("a"), { href: notice.dataset.download, download: "" }).click();
}
