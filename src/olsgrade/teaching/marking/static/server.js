// The store behind the instructor's page. It sends each change to the results folder at once and in order, and tries
// again until the change is taken. It also keeps fetching the board: the class's marks, as the folder now has them.
// `PacketStore` in packet.js has the same interface.

import { counted, isInDialog, isTyping } from "dom.js";
import { Journal } from "journal.js";
import { describe, load, state } from "state.js";

const RETRY_MS = 1500;
const POLL_MS = 3000;
const PAUSE_MS = 600; // the shorter wait, when the board is known to be out of date
const TIMEOUT_MS = 30000;
const REFUSED = [400, 409]; // the HTTP statuses after which it is no use to try again

export class ServerStore {
  constructor(data) {
    this.journal = new Journal(data.journal);
    this.waiting = this.journal.changes(); // the changes to send, starting with any that an earlier visit could not
    this.contents = new Map(); // the HTML of answers, or a promise of it
    this.revision = ""; // the server's name for the board that we have; empty if that is out of date
    this.submitCount = 0;
    this.obstacle = ""; // why the server cannot be reached or cannot store anything now
    this.notBefore = 0; // the earliest time that a new change may have
    this.refusals = []; // a sentence for each change that the server refused
  }

  /** Fetch the first board, and send what is waiting. `view` has the functions `draw` and `drawStatus`. */
  start(view) {
    this.view = view;
    this.refresh();
    this.send();
  }

  /** Queue a change to be sent. The browser keeps it until the server has answered. */
  submit(change) {
    const isSending = this.waiting.length > 0;
    this.submitCount += 1;
    this.journal.add(change);
    this.waiting.push(change);
    if (!isSending) this.send();
  }

  /** Return an answer's HTML if it has been fetched, or else a promise of it, which gives null on a failure. */
  content(question, answer) {
    const cacheKey = `${answer.content} ${answer.automatic}`;
    if (!this.contents.has(cacheKey)) this.contents.set(cacheKey, this.fetchContent(question, answer, cacheKey));
    return this.contents.get(cacheKey);
  }

  /** Fetch an answer's HTML, and keep it. After a failure nothing is kept, so that it is asked for again. */
  async fetchContent(question, answer, cacheKey) {
    const reply = await this.ask("content", { question: question.name, submission: answer.target.submission });
    if (!reply.ok) {
      this.contents.delete(cacheKey);
      return null;
    }
    this.contents.set(cacheKey, reply.text);
    return reply.text;
  }

  /** Whether some change is not yet in the results folder. */
  get isBehind() {
    return this.waiting.length > 0;
  }

  /** The few words in the page's header that say whether all is saved. */
  get status() {
    if (this.isBehind) return this.obstacle ? `${counted(this.waiting.length, "change")} not saved` : "Saving…";
    return this.refusals.length ? "A change was not saved" : "All changes saved";
  }

  /** The warning to show above the page, or "" if there is none. */
  get alert() {
    if (!this.obstacle || !this.isBehind) return this.obstacle;
    const advice = this.journal.works ? "This browser keeps your work, and tries again." : "Keep this tab open.";
    return `${counted(this.waiting.length, "change")} not saved. ${this.obstacle} ${advice}`;
  }

  /** Send the waiting changes one by one, until the server has stored or refused each of them. */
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

  /** Plan the next refresh after this many milliseconds, in place of any that was planned. */
  refreshIn(delay) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.refresh(), delay);
  }

  /** Fetch the board and show it if it has changed, but never under the marker's hands. Then plan the next refresh. */
  async refresh() {
    const markerIsBusy = () => state.board && (this.isBehind || isTyping() || isInDialog());
    if (markerIsBusy()) return this.refreshIn(PAUSE_MS);
    const submitCountBefore = this.submitCount;
    const reply = await this.ask("board", { seen: this.revision });
    if (!this.isBehind || !state.board) this.obstacle = reply.ok ? "" : reply.text;
    const news = reply.ok ? JSON.parse(reply.text) : {}; // it has no board if ours is still the newest
    const mayLackAChange = this.submitCount !== submitCountBefore;
    if (news.board && !mayLackAChange && !markerIsBusy()) {
      this.revision = news.revision;
      load(news.board, this.waiting);
    }
    this.refreshIn(this.revision ? POLL_MS : PAUSE_MS);
    if (state.board) this.view.draw();
    else this.view.drawStatus();
  }

  /** Make a request, which is a POST if it has a body, and return `{ok, status, text}`. It never throws. */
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
