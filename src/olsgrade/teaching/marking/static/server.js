// The store behind the instructor's page: each change goes to the results folder at once, in order, until it is taken.

import { counted, isInDialog, isTyping } from "dom.js";
import { Journal } from "journal.js";
import { describe, load, state } from "state.js";

const RETRY_MS = 1500;
const POLL_MS = 3000;
const PAUSE_MS = 600;
const TIMEOUT_MS = 30000;
const REFUSED = [400, 409];

export class ServerStore {
  constructor(data) {
    this.journal = new Journal(data.journal);
    this.waiting = this.journal.changes(); // what an earlier visit could not store
    this.contents = new Map();
    this.revision = "";
    this.submitted = 0;
    this.obstacle = "";
    this.notBefore = 0; // the earliest time that a new change may have
    this.refusals = [];
  }

  /** `view` has `draw` and `drawStatus`. */
  start(view) {
    this.view = view;
    this.refresh();
    this.send();
  }

  submit(change) {
    this.submitted += 1;
    this.journal.add(change);
    this.waiting.push(change);
    if (this.waiting.length === 1) this.send();
  }

  content(question, answer) {
    const name = `${answer.content} ${answer.automatic}`;
    if (!this.contents.has(name)) {
      const asked = this.ask("content", { question: question.name, submission: answer.target.submission });
      const fetched = asked.then((reply) => {
        if (reply.ok) this.contents.set(name, reply.text);
        else this.contents.delete(name);
        return reply.ok ? reply.text : null;
      });
      this.contents.set(name, fetched);
    }
    return this.contents.get(name);
  }

  get isBehind() {
    return this.waiting.length > 0;
  }

  get status() {
    if (this.isBehind) return this.obstacle ? `${counted(this.waiting.length, "change")} not saved` : "Saving…";
    return this.refusals.length ? "A change was not saved" : "All changes saved";
  }

  get alert() {
    if (!this.obstacle || !this.isBehind) return this.obstacle;
    const kept = this.journal.works ? "This browser keeps your work, and tries again." : "Keep this tab open.";
    return `${counted(this.waiting.length, "change")} not saved. ${this.obstacle} ${kept}`;
  }

  async send() {
    while (this.waiting.length) {
      const change = this.waiting[0];
      const reply = await this.ask("change", {}, JSON.stringify(change));
      const isRefused = REFUSED.includes(reply.status);
      this.obstacle = reply.ok || isRefused ? "" : reply.text;
      if (this.obstacle) {
        this.view.drawStatus();
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        continue;
      }
      if (isRefused) this.refusals.push(`Not saved: ${describe(change)}. ${reply.text}`);
      this.journal.remove(this.waiting.shift());
      this.revision = "";
      this.refreshIn(PAUSE_MS);
      this.view.drawStatus();
    }
  }

  refreshIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), delay);
  }

  /** Takes in what has changed in the folder, but never under the marker's hands. */
  async refresh() {
    const isAtRest = () => !state.board || !(this.isBehind || isTyping() || isInDialog());
    if (!isAtRest()) return this.refreshIn(PAUSE_MS);
    const submitted = this.submitted;
    const reply = await this.ask("board", { seen: this.revision });
    if (!this.isBehind || !state.board) this.obstacle = reply.ok ? "" : reply.text;
    const news = reply.ok ? JSON.parse(reply.text) : {};
    if (news.board && submitted === this.submitted && isAtRest()) {
      this.revision = news.revision;
      load(news.board, this.waiting);
    }
    this.refreshIn(this.revision ? POLL_MS : PAUSE_MS);
    if (state.board) this.view.draw();
    else this.view.drawStatus();
  }

  async ask(path, parameters, body) {
    const address = `${path}?${new URLSearchParams(parameters)}`;
    try {
      const options = { method: body ? "POST" : "GET", body, signal: AbortSignal.timeout(TIMEOUT_MS) };
      const response = await fetch(address, options);
      return { ok: response.ok, status: response.status, text: await response.text() };
    } catch {
      return { ok: false, text: "olsgrade does not answer. If it has ended, run it again and open its address." };
    }
  }
}
