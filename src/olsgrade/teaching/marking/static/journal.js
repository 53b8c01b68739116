// Keeps the marker's changes in the browser's localStorage, so that they survive a reload.
// Each change has a key of its own there, so two tabs cannot overwrite each other.

export class Journal {
  /** `name` keeps this results folder's keys apart from those of any other. */
  constructor(name) {
    this.prefix = `olsgrade:${name}:`;
    this.works = true; // until the browser refuses storage, or has no more room
  }

  /** Return the result of an action on the storage. If that fails, clear `works` and return null. */
  attempt(action) {
    try {
      return action();
    } catch {
      this.works = false;
      return null;
    }
  }

  /** Return the value that is kept under this name, or null. */
  get(name) {
    return this.attempt(() => JSON.parse(localStorage.getItem(this.prefix + name)));
  }

  set(name, value) {
    this.attempt(() => localStorage.setItem(this.prefix + name, JSON.stringify(value)));
  }

  add(change) {
    this.set(`change:${change.id}`, change);
  }

  remove(change) {
    this.attempt(() => localStorage.removeItem(`${this.prefix}change:${change.id}`));
  }

  /** Return all the changes that are kept, oldest first. */
  changes() {
    const allKeys = this.attempt(() => Object.keys(localStorage)) ?? [];
    const changeKeys = allKeys.filter((key) => key.startsWith(`${this.prefix}change:`));
    const changes = changeKeys.map((key) => this.get(key.slice(this.prefix.length)));
    return oldestFirst(changes.filter(Boolean));
  }
}

/** Return these changes as an array, sorted by their time. */
export const oldestFirst = (changes) => [...changes].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));

/** Return 16 random hexadecimal digits. */
export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
