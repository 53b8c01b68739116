// Draws the page from the state, by putting the panels of panels.js in their places.
//
// A stop is the answer on view, or several identical ones that are marked together. An answer's `options` are its marks
// that are in doubt. The store is where changes are saved, and where the HTML of the answers comes from.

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
import * as panels from "panels.js";

const FETCHED_AHEAD = 3; // how many unmarked answers are fetched before the marker gets to them
const HAS_MARKUP = /[$*_`<\\]/; // a comment without these signs looks the same when it is typeset
const contentOnView = new Map(); // by element, the key of the answer that it shows

/** Draw the whole page. */
export function draw() {
  const question = currentQuestion();
  const stop = currentStop();
  const showsAnAnswer = Boolean(question && stop);
  const stops = stopsIn(state.section);
  const place = currentPlace();
  $("desk").hidden = false;
  $("marking").hidden = !showsAnAnswer;
  $("answers").hidden = !showsAnAnswer;
  document.body.classList.toggle("shows-source", state.showsSource);
  fill("questions", panels.navigation());
  fill("title", state.section === ATTENTION ? "Needs attention" : (question?.title ?? "This packet has no answers"));
  fill("position", place ? `${stops.indexOf(place) + 1} of ${stops.length}` : "");
  if (!isPacket) fill("names", key("S"), state.showsNames ? " Hide names" : " Show names");
  if (showsAnAnswer) drawAnswer(question, stop);
  else for (const id of ["prompt", "flags", "whose"]) fill(id);
  drawStudent(currentStudent());
  drawStatus();
}

/** Draw whether all is saved, and any warning or refusal from the store. */
export function drawStatus() {
  const isUnsent = isTyping() && isEdited(document.activeElement);
  if (state.board) $("status").textContent = isUnsent ? "Not saved yet" : store.status;
  $("status").className = isUnsent || store.alert || store.refusals.length ? "behind" : "";
  const refusals = store.refusals.map((text) =>
    el("p", {}, `${text} `, button("dismiss", "", {}, key("Esc"), " Dismiss")),
  );
  fill("alerts", store.alert && el("p", {}, store.alert), refusals);
}

/** Draw the answer on view, with its question, its rubric and the fields for its mark. */
function drawAnswer(question, stop) {
  const [answer] = stop;
  fill("prompt", panels.promptOf(question));
  fill("flags", panels.doubts(question, answer));
  fill("whose", panels.whose(stop));
  fill("rubric", question.is_by_hand ? panels.rubric(question, answer) : []);
  fill("out-of", `/ ${question.out_of}`);
  fill("standing", panels.standing(answer));
  fill("mistakes", ...panels.nothingFound(question, answer), ...panels.mistakes(question, answer));
  fill("model", panels.modelAnswer(question));
  $("adjusting").hidden = !question.is_by_hand;
  setPoints($("points"), question, answer);
  setField($("adjustment"), answer.given.adjustment ? signed(answer.given.adjustment) : "");
  setField($("comment"), answer.comment);
  fill("preview", HAS_MARKUP.test(answer.comment) && panels.typeset(answer.comment));
  fill("earlier", panels.earlierComments(question, answer));
  if ($("share")) {
    const share = question.shares[answer.mistake] ?? null;
    setField($("share"), share === null ? "" : shown(100 * share));
  }
  drawEarlierAnswer(question, answer);
  drawContent($("answer"), question, answer);
  fetchAhead(question, stop);
}

/** Draw the answer that was marked beside the present one, if the student has changed it since. */
function drawEarlierAnswer(question, answer) {
  const submission = answer.options[0]?.earlier;
  $("then").hidden = !submission;
  $("now").hidden = !submission;
  if (!submission) return;
  const earlierAnswer = { content: submission + question.name, target: { submission } };
  drawContent($("old-answer"), question, earlierAnswer);
}

/** Show an answer's points in a field. A mark in doubt leaves it empty, so that any number typed there counts. */
function setPoints(field, question, answer) {
  const isInDoubt = answer.options.length > 0;
  field.placeholder = isInDoubt ? "?" : "";
  setField(field, isInDoubt ? "" : shown(pointsOf(question, answer)));
}

/** Show an answer's HTML in an element, unless it is there already. It may first have to be fetched. */
async function drawContent(element, question, answer) {
  const contentKey = `${answer.content} ${answer.automatic}`;
  if (contentOnView.get(element) === contentKey) return;
  contentOnView.set(element, contentKey);
  $("reading").scrollTop = 0;
  let html = store.content(question, answer);
  if (html instanceof Promise) {
    element.textContent = "Loading…";
    html = await html;
  }
  if (contentOnView.get(element) !== contentKey) return; // the marker has moved on meanwhile
  element.innerHTML = html ?? "This answer could not be loaded.";
  if (html === null) contentOnView.delete(element); // so the next drawing tries again
}

/** Have the store fetch the answers that the marker is likely to see next: the next one, and the next unmarked ones. */
function fetchAhead(question, stop) {
  const laterStops = question.stops.slice(question.stops.indexOf(stop) + 1);
  const openStops = laterStops.filter((laterStop) => laterStop.some(isOpen));
  const likelyStops = [...laterStops.slice(0, 1), ...openStops.slice(0, FETCHED_AHEAD)];
  for (const [answer] of likelyStops) store.content(question, answer);
}

/** Draw the doubts and all the points of a student who needs attention. With no such student, clear those panels. */
function drawStudent(student) {
  const heading = studentHeading(student);
  fill("student", heading && el("h2", {}, heading), ...(student ? panels.attention(student) : []));
  fill("all-points", student ? panels.allPoints(student) : []);
  for (const field of $("all-points").querySelectorAll("input")) {
    const question = questionNamed(field.dataset.question);
    setPoints(field, question, question.bySubmission.get(student.submission));
  }
}

/**
 * Return the heading above the answer. A student who needs attention is named, since the next step needs their id.
 * An ordinary answer has no heading. If there is nothing to show, the heading says why.
 */
function studentHeading(student) {
  if (student) return state.board.students[student.submission];
  if (currentPlace()) return "";
  if (state.submission === null) return "Nothing is on view. Press N to go on.";
  return "This work was replaced or removed meanwhile. Press N to go on.";
}
