// Puts the panels on the page.

const FETCHED_AHEAD = 3;
let contentOnView = null;

function notify(text) {
  $("notice").textContent = text;
  $("notice").className = "";
}

function complain(text) {
  notify(text);
  $("notice").className = "bad";
}

function draw() {
  const question = currentQuestion();
  const stop = currentStop();
  const stops = stopsIn(state.section);
  $("desk").hidden = false;
  $("marking").hidden = !(question && stop);
  fill("questions", navigation());
  fill("title", question?.title ?? (state.section === ATTENTION ? "Needs attention" : "This packet has no answers"));
  fill("position", stop ? `${stops.indexOf(stop) + 1} of ${stops.length}` : "");
  if (!data.board) fill("names", key("S"), state.showsNames ? " Hide names" : " Show names");
  if (question && stop) drawAnswer(question, stop);
  else drawStudent(stop?.[0]);
  drawStatus();
}

function drawStatus() {
  const isUnsent = isTyping() && isEdited(document.activeElement);
  if (state.board) $("status").textContent = isUnsent ? "Not saved yet: press Enter" : store.status;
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
  fill("standing", standing(question, answer));
  fill("mistakes", ...nothingFound(question, answer), ...mistakes(question, answer));
  fill("model", modelAnswer(question));
  fill("all-points");
  $("adjusting").hidden = !question.is_by_hand;
  setField($("points"), shown(pointsOf(question, answer)));
  setField($("adjustment"), answer.given.adjustment ? signed(answer.given.adjustment) : "");
  setField($("comment"), answer.comment);
  fill("preview", /[$*_`<\\]/.test(answer.comment) && typeset(answer.comment));
  fill("earlier", earlierComments(question, answer));
  if ($("share")) {
    const share = question.shares[answer.mistake] ?? null;
    setField($("share"), share === null ? "" : shown(100 * share));
  }
  drawContent(question, answer);
  fetchAhead(question, stop);
}

async function drawContent(question, answer) {
  const name = `${answer.content} ${answer.automatic}`;
  if (contentOnView === name) return;
  contentOnView = name;
  $("answer").hidden = false;
  $("reading").scrollTop = 0;
  let html = store.content(question, answer);
  if (html instanceof Promise) {
    $("answer").textContent = "Loading…";
    html = await html;
  }
  if (contentOnView !== name) return;
  $("answer").innerHTML = html ?? "This answer could not be loaded.";
  if (html === null) contentOnView = null;
}

function fetchAhead(question, stop) {
  const later = question.stops.slice(question.stops.indexOf(stop) + 1);
  const likely = [...later.slice(0, 1), ...later.filter((each) => each.some(isOpen)).slice(0, FETCHED_AHEAD)];
  for (const [answer] of likely) store.content(question, answer);
}

/** A student who needs attention is named, since the next step needs the id. */
function drawStudent(student) {
  contentOnView = null;
  $("answer").hidden = true;
  fill("whose");
  fill("prompt", el("h2", {}, student ? state.board.students[student.submission] : "Nothing is left here."));
  fill("flags", student ? attention(student) : []);
  fill("all-points", student ? allPoints(student) : []);
  for (const field of $("all-points").querySelectorAll("input")) {
    const question = questionNamed(field.dataset.question);
    setField(field, shown(pointsOf(question, question.bySubmission.get(student.submission))));
  }
}
