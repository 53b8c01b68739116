// The store behind a packet, which is the marking page as a file for an assistant. The browser keeps their changes,
// and they save those as a file to send back. `ServerStore` in server.js has the same interface.
//
// All packets of one results folder share one journal in the browser, so work from an earlier packet carries over.

import { $, el, notify } from "dom.js";
import { isSame } from "points.js";
import { Journal, oldestFirst, randomId } from "journal.js";
import { load } from "state.js";

export class PacketStore {
  /** `data` is what `marking/packets.py` put in the packet. */
  constructor(data) {
    this.data = data;
    this.journal = new Journal(data.journal);
    this.changes = new Map(); // by id
    this.refusals = []; // it stays empty, since no server can refuse a change
    this.unmarkedAt = new Map(); // by question and submission, when the instructor took a mark away
    for (const question of data.board.questions) {
      for (const { target, unmarked_at } of question.answers) {
        if (unmarked_at) this.unmarkedAt.set(question.name + target.submission, Date.parse(unmarked_at));
      }
    }
    // A new change must be later than all of those times, even if this computer's clock is behind.
    this.notBefore = Math.max(0, ...this.unmarkedAt.values()) + 1;
    this.browser = this.journal.get("browser") ?? randomId(); // by this, olsgrade tells one marker from another
    this.journal.set("browser", this.browser);
    this.countInFile = this.journal.get("in-file") ?? 0; // how many changes there were at the last saving
  }

  /** Show the marker's name and their work so far, and follow other tabs. `view` has the function `draw`. */
  start(view) {
    this.view = view;
    $("marker").value = this.journal.get("name") ?? "";
    $("marker").addEventListener("input", () => this.journal.set("name", $("marker").value));
    addEventListener("storage", (event) => {
      if (event.key?.startsWith(this.journal.prefix)) this.replay();
    });
    this.replay();
  }

  /** Draw the packet anew, with all the changes that this browser has kept and that still apply. */
  replay() {
    for (const change of this.journal.changes()) this.changes.set(change.id, change);
    const changes = oldestFirst(this.changes.values())
      .filter((change) => !this.isOutdatedEdit(change))
      .map((change) => this.withoutUnmarked(change));
    load(structuredClone(this.data.board), changes);
    this.view.draw();
  }

  /**
   * Tell whether a change edits a rubric item that has been worded anew since an earlier packet.
   * That is so if none of the marker's edits to the item started from the wording that this packet has.
   */
  isOutdatedEdit(change) {
    const question = this.data.board.questions.find(({ name }) => name === change.question);
    const item = question?.rubric.find(({ id }) => id === change.item);
    if (!item) return false;
    const wording = { text: item.text, points: item.points };
    const editsOfItem = [...this.changes.values()].filter((edit) => edit.item === change.item);
    return !editsOfItem.some((edit) => isSame(edit.before, wording));
  }

  /** Return the change as it is or, if it is a mark, without the answers that the instructor has unmarked since. */
  withoutUnmarked(change) {
    if (change.kind !== "mark") return change;
    const unmarkedAt = (target) => this.unmarkedAt.get(change.question + target.submission) ?? 0;
    return { ...change, targets: change.targets.filter((target) => unmarkedAt(target) < Date.parse(change.at)) };
  }

  /** Keep a new change. */
  submit(change) {
    this.changes.set(change.id, change);
    this.journal.add(change);
  }

  /** Return an answer's HTML, which is in the packet. */
  content(_question, answer) {
    return this.data.contents[answer.content];
  }

  /** Whether closing the page would lose work: it is in no saved file, and the browser does not keep it. */
  get isBehind() {
    return this.changes.size > this.countInFile && !this.journal.works;
  }

  /** The few words in the page's header that say whether all is saved. */
  get status() {
    if (!this.changes.size) return "Nothing marked yet";
    if (this.changes.size === this.countInFile) return "All changes are in your saved file";
    return this.journal.works ? "Kept in this browser; not yet in a saved file" : "Not saved";
  }

  /** The warning to show above the page, or "" if there is none. */
  get alert() {
    return this.journal.works ? "" : "This browser does not keep your work across a reload. Save the file often.";
  }

  /** Download the marker's changes as the file that `marking/packet_marks.py` reads. */
  saveFile() {
    const { format, folder, name: packet } = this.data;
    const markerName = $("marker").value.trim();
    const saved = { format, folder, packet, browser: this.browser, name: markerName, changes: this.lastChanges() };
    const href = URL.createObjectURL(new Blob([JSON.stringify(saved)], { type: "application/json" }));
    const fileName = `${packet}-marks.json`;
    el("a", { href, download: fileName, target: "_self" }).click();
    this.countInFile = this.changes.size;
    this.journal.set("in-file", this.countInFile);
    notify(`Send ${fileName} back. You can go on, and send a newer file later.`);
  }

  /**
   * Return the last change to each mark, comment and rubric item, oldest first. An undo is just one more change.
   * Only a rubric item keeps a `before`, which is its wording before the marker's first edit.
   */
  lastChanges() {
    const lastByMatter = new Map();
    for (const { undoes, before, ...change } of oldestFirst(this.changes.values())) {
      const matter = JSON.stringify([change.kind, change.question, change.item, change.targets]);
      if (change.kind === "item") change.before = lastByMatter.get(matter)?.before ?? before;
      lastByMatter.set(matter, change);
    }
    return oldestFirst(lastByMatter.values());
  }
}
