// The store behind a packet: the browser keeps the changes, and the marker saves them as a file to send back.

import { $, el, notify } from "dom.js";
import { isSame } from "points.js";
import { inOrder, Journal, randomId } from "journal.js";
import { load } from "state.js";

export class PacketStore {
  constructor(data) {
    this.data = data;
    this.journal = new Journal(data.journal);
    this.changes = new Map();
    this.refusals = [];
    this.unmarkedAt = new Map(); // by question and submission, when the instructor took a mark away
    for (const question of data.board.questions) {
      for (const { target, unmarked_at } of question.answers) {
        if (unmarked_at) this.unmarkedAt.set(question.name + target.submission, Date.parse(unmarked_at));
      }
    }
    this.notBefore = Math.max(0, ...this.unmarkedAt.values()) + 1; // in case this computer's clock is behind
    this.browser = this.journal.get("browser") ?? randomId();
    this.journal.set("browser", this.browser);
    this.inFile = this.journal.get("in-file") ?? 0; // how many changes there were at the last saving
  }

  start(view) {
    this.view = view;
    $("marker").value = this.journal.get("name") ?? "";
    $("marker").addEventListener("input", () => this.journal.set("name", $("marker").value));
    addEventListener("storage", (event) => event.key?.startsWith(this.journal.prefix) && this.replay());
    this.replay();
  }

  /** At the start, and when the packet is changed in another tab. */
  replay() {
    for (const change of this.journal.changes()) this.changes.set(change.id, change);
    const applying = inOrder([...this.changes.values()]).filter((change) => this.applies(change));
    load(
      structuredClone(this.data.board),
      applying.map((change) => this.withoutUnmarked(change)),
    );
    this.view.draw();
  }

  /** Work from an earlier packet still counts, but not an edit to an item that has been worded anew since. */
  applies(change) {
    const rubric = this.data.board.questions.find((each) => each.name === change.question)?.rubric ?? [];
    const item = rubric.find((each) => each.id === change.item);
    const edits = [...this.changes.values()].filter((each) => each.item === change.item);
    return !item || edits.some((each) => isSame(each.before, { text: item.text, points: item.points }));
  }

  /** Nor does a mark count on an answer that was unmarked after it. */
  withoutUnmarked(change) {
    if (change.kind !== "mark") return change;
    const unmarkedAt = (target) => this.unmarkedAt.get(change.question + target.submission) ?? 0;
    return { ...change, targets: change.targets.filter((target) => unmarkedAt(target) < Date.parse(change.at)) };
  }

  submit(change) {
    this.changes.set(change.id, change);
    this.journal.add(change);
  }

  content(_question, answer) {
    return this.data.contents[answer.content];
  }

  get isBehind() {
    return this.changes.size > this.inFile && !this.journal.works;
  }

  get status() {
    if (!this.changes.size) return "Nothing marked yet";
    if (this.changes.size === this.inFile) return "All changes are in your saved file";
    return this.journal.works ? "Kept in this browser; not yet in a saved file" : "Not saved";
  }

  get alert() {
    return this.journal.works ? "" : "This browser does not keep your work across a reload. Save the file often.";
  }

  saveFile() {
    const name = $("marker").value.trim();
    const { format, folder, name: packet } = this.data;
    const saved = { format, folder, packet, browser: this.browser, name, changes: this.lastWords() };
    const href = URL.createObjectURL(new Blob([JSON.stringify(saved)], { type: "application/json" }));
    const download = `${packet}-marks.json`;
    el("a", { href, download, target: "_self" }).click();
    this.inFile = this.changes.size;
    this.journal.set("in-file", this.inFile);
    notify(`Send ${download} back. You can go on, and send a newer file later.`);
  }

  /** The last change on each matter. For a rubric item, also how the packet had it. */
  lastWords() {
    const last = new Map();
    for (const { undoes, before, ...change } of inOrder([...this.changes.values()])) {
      const matter = JSON.stringify([change.kind, change.question, change.item, change.targets]);
      if (change.kind === "item") change.before = last.get(matter)?.before ?? before;
      last.set(matter, change);
    }
    return inOrder([...last.values()]);
  }
}
