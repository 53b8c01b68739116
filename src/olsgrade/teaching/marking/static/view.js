// Puts the panels on the page.

import { $, button, el, fill, isEdited, isTyping, key, setField } from "dom.js";
import { isOpen, pointsOf, shown, signed } from "points.js";
import {
  ATTENTION,
  currentPlace,
  currentQuestion,
  currentStop,
  currentStudent,
  isPacket,
  questionNamed,
  state,
  stopsIn,
} from "state.js";
import { store } from "store.js";
import {
  allPoints,
  attention,
  earlierComments,
  flags,
  mistakes,
  modelAnswer,
  navigation,
  nothingFound,
  promptOf,
  rubric,
  standing,
  typeset,
  whose,
} from "panels.js";

const FETCHED_AHEAD = 3;
const onView = new Map(); // by element, the name of the answer that it shows

export function draw() {
  const [question, stop, student] = [currentQuestion(), currentStop(), currentStudent()];
  const stops = stopsIn(state.section);
  const place = currentPlace();
  $("desk").hidden = false;
  $("marking").hidden = $("answers").hidden = !(question && stop);
  document.body.classList.toggle("shows-source", state.showsSource);
  fill("questions", navigation());
  fill("title", state.section === ATTENTION ? "Needs attention" : (question?.title ?? "This packet has no answers"));
  fill("position", place ? `${stops.indexOf(place) + 1} of ${stops.length}` : "");
  if (!isPacket) fill("names", key("S"), state.showsNames ? " Hide names" : " Show names");
  if (question && stop) drawAnswer(question, stop);
  else for (const id of ["prompt", "flags", "whose"]) fill(id);
  drawStudent(student);
  drawStatus();
}

export function drawStatus() {
  const isUnsent = isTyping() && isEdited(document.activeElement);
  if (state.board) $("status").textContent = isUnsent ? "Not saved yet" : store.status;
  $("status").className = isUnsent || store.alert || store.refusals.length ? "behind" : "";
  const refusals = store.refusals.map((text) =>
    el("p", {}, `${text} `, button("dismiss", "", {}, key("Esc"), " Dismiss")),
  );
  fill("alerts", store.alert && el("p", {}, store.alert), refusals);
}

function drawAnswer(question, stop) {
  const [answer] = stop;
  fill("prompt", promptOf(question));
  fill("flags", flags(question, answer));
  fill("whose", whose(stop));
  fill("rubric", question.is_by_hand ? rubric(question, answer) : []);
  fill("out-of", `/ ${question.out_of}`);
  fill("standing", standing(answer));
  fill("mistakes", ...nothingFound(question, answer), ...mistakes(question, answer));
  fill("model", modelAnswer(question));
  $("adjusting").hidden = !question.is_by_hand;
  setPoints($("points"), question, answer);
  setField($("adjustment"), answer.given.adjustment ? signed(answer.given.adjustment) : "");
  setField($("comment"), answer.comment);
  fill("preview", /[$*_`<\\]/.test(answer.comment) && typeset(answer.comment));
  fill("earlier", earlierComments(question, answer));
  if ($("share")) {
    const share = question.shares[answer.mistake] ?? null;
    setField($("share"), share === null ? "" : shown(100 * share));
  }
  const earlier = answer.options[0]?.earlier;
  $("then").hidden = $("now").hidden = !earlier;
  if (earlier)
    drawContent($("old-answer"), question, { content: earlier + question.name, target: { submission: earlier } });
  drawContent($("answer"), question, answer);
  fetchAhead(question, stop);
}

/** A mark that is in doubt is no mark yet, so its field is empty, and any number that is typed there counts. */
function setPoints(field, question, answer) {
  field.placeholder = answer.options.length ? "?" : "";
  setField(field, answer.options.length ? "" : shown(pointsOf(question, answer)));
}

async function drawContent(element, question, answer) {
  const name = `${answer.content} ${answer.automatic}`;
  if (onView.get(element) === name) return;
  onView.set(element, name);
  $("reading").scrollTop = 0;
  let html = store.content(question, answer);
  if (html instanceof Promise) {
    element.textContent = "Loading…";
    html = await html;
  }
  if (onView.get(element) !== name) return;
  element.innerHTML = html ?? "This answer could not be loaded.";
  if (html === null) onView.delete(element);
}

function fetchAhead(question, stop) {
  const later = question.stops.slice(question.stops.indexOf(stop) + 1);
  const likely = [...later.slice(0, 1), ...later.filter((each) => each.some(isOpen)).slice(0, FETCHED_AHEAD)];
  for (const [answer] of likely) store.content(question, answer);
}

/** A student who needs attention is named, since the next step needs the id. */
function drawStudent(student) {
  const isEmpty = state.submission === null;
  const gone = isEmpty ? "Nothing is on view. Press N to go on." : "This work was replaced or removed meanwhile. Press N to go on.";
  const heading = student ? state.board.students[student.submission] : !currentPlace() && gone;
  fill("student", heading && el("h2", {}, heading), ...(student ? attention(student) : []));
  fill("all-points", student ? allPoints(student) : []);
  for (const field of $("all-points").querySelectorAll("input")) {
    const question = questionNamed(field.dataset.question);
    setPoints(field, question, question.bySubmission.get(student.submission));
  }
}
