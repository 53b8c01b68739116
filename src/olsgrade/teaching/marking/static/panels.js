// The parts of the page, each made from the state.

import { $, button, counted, el, key, prose, sanitised } from "dom.js";
import { inPoints, isForAPerson, isGiven, isOpen, itemsOf, pointsOf, rounded, shown, signed, worth } from "points.js";
import { ATTENTION, currentQuestion, isPacket, mistakesOf, optionsFor, questionNamed, state, unexplainedOf } from "state.js";

const MOST_COMMENTS = 8;

/** Text that was typed since the last board has not been typeset yet. */
export function typeset(text) {
  return Object.hasOwn(state.board.rendered, text)
    ? sanitised(state.board.rendered[text])
    : el("p", { class: "typed" }, text);
}

export function navigation() {
  const entry = (section, title, ...rest) =>
    button("enter", section, { "aria-current": section === state.section && "page" }, title, ...rest);
  const questions = (isByHand) => state.board.questions.filter((question) => question.is_by_hand === isByHand);
  const written = questions(true).map((question) => entry(question.name, question.title, ...progress(question)));
  if (isPacket) return [el("h3", {}, "Written answers"), ...written];
  const exercises = questions(false).map((question) => entry(question.name, question.title, losses(question)));
  const flagged = state.board.flagged.length;
  const students = entry(ATTENTION, el("span", { class: flagged > 0 && "bad" }, `Needs attention (${flagged})`));
  return [students, el("h3", {}, "Written answers"), ...written, el("h3", {}, "Exercises"), ...exercises];
}

function progress(question) {
  const answers = question.answers.filter(isForAPerson);
  const value = answers.filter((answer) => !isOpen(answer)).length;
  return [el("small", {}, `${value} of ${answers.length} marked`), el("progress", { value, max: answers.length })];
}

function losses(question) {
  const open = question.answers.filter(isOpen).length;
  const unexplained = unexplainedOf(question).length;
  const short = question.answers.filter((answer) => (pointsOf(question, answer) ?? Infinity) < question.out_of).length;
  return el(
    "small",
    {},
    `${counted(short, "student")} lost points`,
    open && el("span", { class: "bad" }, `, ${open} to look at`),
    unexplained && `, ${unexplained} with nothing found`,
  );
}

export function promptOf(question) {
  const text = sanitised(question.prompt);
  return question.is_by_hand ? text : el("details", {}, el("summary", {}, "The exercise"), text);
}

export function whose(stop) {
  const names = stop.map((answer) => state.board.students[answer.target.submission]);
  const who = state.showsNames ? `The answer of ${names.join(", ")}.` : stop.length === 1 ? "The answer" : "";
  if (stop[0].options[0]?.earlier) return [];
  if (stop.length === 1) return [who, " ", button("toggleSource", "", { class: "link" }, key("V"), " Source")];
  const together = ` ${stop.length} students gave this same answer, and it is marked once for all. `;
  return [who, together, button("separate", "", { class: "link" }, key("O"), " Mark them one by one")];
}

function flagBox(flag, submission) {
  const forms = el("a", { href: "attention", target: "_self" }, "All ways to settle it");
  const step = flag.step && el("p", {}, prose(`Next step: ${flag.step} `), forms);
  return el("div", { class: "box" }, el("p", {}, el("b", {}, prose(flag.cause))), otherMark(flag, submission), step);
}

/** The lines of an answer that went and came since its mark was given. */
function changedLines(answer) {
  const lines = answer.changed_lines.map((line) => el(line.startsWith("-") ? "del" : "ins", {}, line));
  return lines.length ? el("pre", { class: "changes" }, lines) : "";
}

/** For a mark in doubt on a question that is not on view: its points, the automatic ones, and what has changed. */
function otherMark(flag, submission) {
  const question = questionNamed(flag.question);
  const answer = question?.bySubmission.get(submission);
  if (!answer?.options.length) return [];
  const given = answer.options.map((option) => shown(worth(question, option.given) ?? answer.automatic));
  const automatic = answer.automatic === null ? "" : ` The automatic mark is now ${shown(answer.automatic)}.`;
  return [el("p", {}, `By hand: ${given.join(" or ")} of ${question.out_of}.${automatic}`), changedLines(answer)];
}

export function flags(question, answer) {
  const options = optionsFor(question, answer).map((option, number) => {
    const points = worth(question, option.given);
    const items = itemsOf(question).flatMap((item, index) =>
      option.given.ticks?.includes(item.id) ? [index + 1] : [],
    );
    const what =
      (points === null ? "the automatic mark" : inPoints(points)) + (items.length ? ` (item ${items.join(", ")})` : "");
    const verb = number ? "Take" : "Keep";
    const instead = answer.automatic === null ? "Mark it anew" : `Take the automatic mark, ${shown(answer.automatic)}`;
    const unsigned = isGiven(option.given) ? `Give ${what}, as an identical answer has` : instead;
    const label = option.by ? `${verb} ${what}, by ${option.by}${option.comment && `: “${option.comment}”`}` : unsigned;
    return button("choose", number, {}, number < 2 && key("YT"[number]), " ", label);
  });
  const causes = answer.flags.map((flag) =>
    el("p", {}, el("b", {}, prose(flag.cause)), options.length ? "" : prose(` ${flag.step}`)),
  );
  const comments = answer.other_comments.map((text) =>
    el(
      "p",
      {},
      `Another marker's comment, which the student does not see: “${text}” `,
      button("setComment", text, {}, "Use it instead"),
    ),
  );
  const parts = [...causes, answer.options.length && changedLines(answer), ...options, ...comments].filter(Boolean);
  return parts.length ? el("div", { class: "box" }, parts) : "";
}

export function rubric(question, { given }) {
  const choice = (action, number, isOn, text, points) =>
    button(
      action,
      number,
      { class: "choice", "aria-pressed": String(isOn) },
      number <= 9 ? key(String(number)) : el("span"),
      text,
      el("span", { class: "n" }, points),
    );
  const items = itemsOf(question);
  const has = (item) => Boolean(given.ticks?.includes(item.id));
  const most = items.reduce((sum, item) => sum + Math.max(item.points, 0), 0);
  return [
    el("h3", {}, "Rubric"),
    ...items.map((item, index) => choice("tick", index + 1, has(item), typeset(item.text), signed(item.points))),
    items.length
      ? choice("noItem", 0, given.ticks !== null && !items.some(has), el("p", {}, "None of these"), "0")
      : el("p", { class: "quiet" }, "This question has no rubric. Type the points, or add items."),
    button("addItem", "", { class: "link" }, key("I"), " Add an item"),
    button("editRubric", "", { class: "link" }, key("E"), " Edit"),
    items.length &&
      rounded(most) !== question.out_of &&
      el("p", { class: "bad" }, `The items add up to ${shown(most)}, and the question is worth ${question.out_of}.`),
    ...question.objections.map((text) =>
      el("p", { class: "box" }, `${text} That was not taken. Change the item to settle it.`),
    ),
  ];
}

export function standing(answer) {
  const automatic = answer.automatic === null ? "" : `the automatic mark, ${shown(answer.automatic)}`;
  const extra = answer.extra && ` It also has ${inPoints(answer.extra)} of extra credit from nbgrader.`;
  if (answer.options.length) return el("p", { class: "bad" }, "Its mark is in doubt. Keep it, or mark it anew.");
  if (!isGiven(answer.given))
    return el("p", { class: "quiet" }, automatic ? `It has ${automatic}.` : "Not marked yet.", extra);
  const clear = button("clearMark", "", { class: "link" }, key("X"), automatic ? " Go back to it" : " Unmark");
  return el(
    "p",
    {},
    el("span", { class: "good" }, automatic ? `This replaces ${automatic}.` : "Marked."),
    extra,
    " ",
    clear,
  );
}

/** The most used first. While a comment is being typed, only those that contain it. */
export function earlierComments(question, answer) {
  const typed = $("comment").value === answer.comment ? "" : $("comment").value.trim().toLowerCase();
  const uses = new Map();
  for (const [{ comment }] of question.stops) {
    if (comment && comment !== answer.comment) uses.set(comment, (uses.get(comment) ?? 0) + 1);
  }
  const fitting = [...uses].filter(([text]) => text.toLowerCase().includes(typed));
  const texts = fitting.sort(([, one], [, other]) => other - one).slice(0, MOST_COMMENTS);
  return texts.length
    ? [el("h3", {}, key("R"), " Reuse a comment"), ...texts.map(([text]) => button("reuse", text, {}, typeset(text)))]
    : [];
}

export function mistakes(question, answer) {
  const rows = mistakesOf(question).map(([mistake, answers]) => {
    const points = answers.map((each) => each.automatic);
    const range = [...new Set([Math.min(...points), Math.max(...points)])].map(shown).join(" to ");
    const place = JSON.stringify([question.name, answers[0].target.submission]);
    const attributes = { class: "choice", "aria-current": mistake === answer.mistake && "true" };
    return button(
      "jump",
      place,
      attributes,
      el("b", {}, `${answers.length}×`),
      sanitised(question.mistakes[mistake]),
      el("span", { class: "n" }, range),
    );
  });
  const share = el(
    "label",
    {},
    key("M"),
    " Everyone with this mistake keeps ",
    el("input", { id: "share", inputmode: "decimal", autocomplete: "off" }),
    " %",
  );
  const help = el(
    "p",
    { class: "quiet" },
    "Leave it empty for our own share. Passed checks count where they earn more.",
  );
  return rows.length
    ? [el("h3", {}, key("G"), " Wrong answers, by mistake"), ...rows, answer.mistake && share, answer.mistake && help]
    : [];
}

export function nothingFound(question, answer) {
  const links = unexplainedOf(question).map((each, index) => {
    const place = JSON.stringify([question.name, each.target.submission]);
    return button("jump", place, { "aria-current": each === answer && "true" }, String(index + 1));
  });
  const help = "We found no ground for a share in these. A person may. Their marks count as they are.";
  const inAll = state.board.questions.flatMap(unexplainedOf).length;
  if (!links.length) return [];
  return [
    el("h3", {}, key("L"), " Nothing found"),
    el("p", { class: "quiet" }, help),
    el("p", { class: "few" }, links),
    button("letUnexplainedStand", "", {}, key("B"), ` Let all ${inAll} stand, in every exercise`),
  ];
}

export function modelAnswer(question) {
  const missing = el(
    "p",
    { class: "quiet" },
    "This results folder has none. Run olsgrade mark once inside its course.",
  );
  const model = question.is_code ? el("pre", {}, question.model) : sanitised(question.model);
  return [el("h3", {}, "Model answer"), question.model ? model : missing];
}

/** The doubt about the question on view is shown beside its answer. */
export function attention(student) {
  const onView = currentQuestion()?.name;
  if (!student.flags.length) return [el("p", { class: "good" }, "Nothing is in doubt here any more.")];
  return [
    ...student.flags.filter((flag) => flag.question !== onView).map((flag) => flagBox(flag, student.submission)),
    student.can_stand &&
      !student.has_old_marks &&
      button("letStand", "", { class: "primary" }, key("Y"), " Let the marks stand"),
    " ",
    student.has_old_marks && button("dropOldMarks", "", {}, key("D"), " Drop the marks in doubt"),
  ];
}

export function allPoints({ submission }) {
  const rows = state.board.questions.map((question) => {
    const open = button(
      "jump",
      JSON.stringify([question.name, submission]),
      { class: "link", tabindex: -1 },
      question.title,
    );
    const field = el("input", {
      "data-question": question.name,
      "aria-label": `Points for ${question.title}`,
      inputmode: "decimal",
    });
    return el("tr", {}, el("td", {}, open), el("td", { class: "n" }, field, ` / ${question.out_of}`));
  });
  return [el("h3", {}, "All their points"), el("table", {}, rows)];
}
