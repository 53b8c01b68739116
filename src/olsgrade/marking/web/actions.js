// What the marker can do. Keys and buttons both end here, and the page is drawn again afterwards.

let lastTime = 0;

/** The changes of one action, which are undone together. */
function make(...changes) {
  if (!changes.length) return;
  state.history.push({ section: state.section, submission: state.submission, changes: changes.map(submit) });
}

function submit(content) {
  lastTime = Math.max(Date.now(), lastTime + 1);
  const change = { ...content, id: randomId(), at: new Date(lastTime).toISOString() };
  apply(change);
  store.submit(change);
  return change;
}

function undo() {
  const last = state.history.pop();
  if (!last) return notify("There is nothing to undo.");
  for (const change of last.changes.reverse()) {
    submit({ ...change, before: change.after, after: change.before, undoes: change.id });
  }
  Object.assign(state, { section: last.section, submission: last.submission });
  notify(`Undone: ${describe(last.changes[0])}.`);
}

function onAnswers(kind, question, answers, change) {
  return { kind, question: question.name, targets: answers.map((answer) => answer.target), ...change };
}

function setMark(after, question = currentQuestion(), answers = currentStop()) {
  const { given, doubts, options } = answers[0];
  const change = { before: given, offered: options.map((option) => option.given), after };
  if (!isSame(given, after) || doubts.length) make(onAnswers("mark", question, answers, change));
}

function setComment(text) {
  const answers = currentStop();
  const { comment, other_comments } = answers[0];
  const change = { before: comment, offered: other_comments, after: text };
  if (comment !== text || other_comments.length) make(onAnswers("comment", currentQuestion(), answers, change));
}

/** With its last tick gone, an answer is unmarked again. Only `noItem` gives 0. */
function tick(number) {
  const items = itemsOf(currentQuestion());
  if (!items[number - 1]) return notify(`The rubric has no item ${number}.`);
  const { id } = items[number - 1];
  const { given } = currentStop()[0];
  const before = (given.ticks ?? []).filter((each) => items.some((item) => item.id === each));
  const ticks = before.includes(id) ? before.filter((each) => each !== id) : [...before, id].sort();
  setMark(ticks.length || given.adjustment ? { ...NO_MARK, ticks, adjustment: given.adjustment } : NO_MARK);
}

function noItem() {
  setMark({ ...NO_MARK, ticks: [] });
}

/** Beside ticks, the difference becomes the adjustment. An empty field takes the mark away. */
function typePoints(text, question = currentQuestion(), answers = currentStop()) {
  if (!text.trim()) return setMark(NO_MARK, question, answers);
  const points = parseNumber(text);
  if (!(points >= 0 && points <= question.out_of)) {
    return complain(`Not saved: the points must be a number from 0 to ${question.out_of}, not “${text}”.`);
  }
  const { ticks } = answers[0].given;
  const given = ticks?.length ? { ticks, adjustment: rounded(points - ticked(question, ticks)) } : { points };
  setMark({ ...NO_MARK, ...given }, question, answers);
}

function typeAdjustment(text) {
  const { out_of } = currentQuestion();
  const { given } = currentStop()[0];
  const adjustment = text.trim() ? parseNumber(text) : 0;
  if (!(Math.abs(adjustment) <= out_of)) {
    return complain(`Not saved: the adjustment must be a number from -${out_of} to ${out_of}, not “${text}”.`);
  }
  if (given.points !== null) return typePoints(String(rounded(given.points + adjustment)));
  setMark(given.ticks?.length || adjustment ? { ...NO_MARK, ticks: given.ticks ?? [], adjustment } : NO_MARK);
}

function typeShare(text) {
  const question = currentQuestion();
  const { mistake } = currentStop()[0];
  const percent = text.trim() ? parseNumber(text.replace("%", "")) : null;
  if (percent !== null && !(percent >= 0 && percent <= 100)) {
    return complain(`Not saved: the share must be a percentage from 0 to 100, not “${text}”.`);
  }
  if (percent > 0 && percent < 1) return complain(`Not saved: the share is a percentage. For half, type 50.`);
  const after = percent === null ? null : rounded(percent / 100);
  make({ kind: "share", question: question.name, mistake, before: question.shares[mistake] ?? null, after });
}

/** The marks on offer: those in doubt or, for an unmarked answer, that of an identical one. */
function optionsFor(question, answer) {
  if (answer.options.length || isGiven(answer.given)) return answer.options;
  const twin = question.answers.find((each) => each.content === answer.content && isGiven(each.given));
  return twin ? [{ by: "", given: twin.given }] : [];
}

function choose(number) {
  const option = optionsFor(currentQuestion(), currentStop()[0])[number];
  if (option) setMark(option.given);
}

function settle(dropsOldMarks) {
  const { submission, doubts, can_stand, has_old_marks } = currentStop()[0];
  if (!(dropsOldMarks ? has_old_marks : can_stand)) return notify("That would settle nothing. Follow the next step.");
  make({ kind: "settle", submission, causes: doubts.map((each) => each.id), drops_old_marks: dropsOldMarks });
  notify(dropsOldMarks ? "The marks in doubt are dropped." : "The marks stand.");
}

function reuse(text) {
  const { comment } = currentStop()[0];
  setComment(comment.includes(text) ? comment : `${comment}\n${text}`.trim());
  document.activeElement.blur();
}

function separate() {
  state.separated.add(currentStop()[0].content);
  group(currentQuestion());
}

function step(by) {
  const stops = stopsIn(state.section);
  const stop = stops[stops.indexOf(currentStop()) + Number(by)];
  if (stop) goTo(state.section, stop);
  else notify(by > 0 ? "That was the last one." : "This is the first one.");
}

function stepSection(by) {
  const all = sections();
  enter(all[(all.indexOf(state.section) + by + all.length) % all.length]);
}

function stepMistake() {
  const mistakes = mistakesOf(currentQuestion());
  const now = mistakes.findIndex(([mistake]) => mistake === currentStop()[0].mistake);
  if (mistakes.length) goTo(state.section, mistakes[(now + 1) % mistakes.length][1]);
}

/** Through all the exercises, and round again. */
function stepUnexplained() {
  const places = state.board.questions.flatMap((each) => unexplainedOf(each).map((answer) => [each.name, answer]));
  const now = places.findIndex(([name, answer]) => name === state.section && submissionOf(answer) === state.submission);
  if (!places.length) return notify("Something was found for every wrong answer.");
  const [name, answer] = places[(now + 1) % places.length];
  goTo(name, [answer]);
}

/** It finishes a question before it goes on to the next. */
function nextUnmarked() {
  const stops = stopsIn(state.section);
  const here = stops.indexOf(currentStop());
  const next = [...stops.slice(here + 1), ...stops.slice(0, Math.max(here, 0))].find((stop) => stop.some(isOpen));
  if (next) return goTo(state.section, next);
  if (state.section !== ATTENTION && stops[here]?.some(isOpen))
    return notify("This is the question's last unmarked answer.");
  const section = sections().find((name) => name !== state.section && stopsIn(name).some((stop) => stop.some(isOpen)));
  if (!section)
    return notify(data.board ? "All marked. Save the file, and send it back." : "Nothing else awaits marking.");
  if (section === ATTENTION) return notify("Every answer is marked. Some students still need attention.");
  enter(section);
  notify(`Now marking ${currentQuestion().title}.`);
}

function jump(place) {
  const [section, submission] = JSON.parse(place);
  Object.assign(state, { section, submission });
}

function toggleNames() {
  state.showsNames = !state.showsNames;
}
