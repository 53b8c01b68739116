// Changes that this browser keeps across a reload. Each has a key of its own, so two tabs cannot overwrite each other.

export class Journal {
  constructor(name) {
    this.prefix = `olsgrade:${name}:`;
    this.works = true;
  }

  /** A browser may refuse storage, or have no more room. */
  attempt(action) {
    try {
      return action();
    } catch {
      this.works = false;
      return null;
    }
  }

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

  changes() {
    const keys = this.attempt(() => Object.keys(localStorage)) ?? [];
    const ours = keys.filter((each) => each.startsWith(`${this.prefix}change:`));
    return inOrder(ours.map((each) => this.get(each.slice(this.prefix.length))).filter(Boolean));
  }
}

export const inOrder = (changes) => changes.sort((one, other) => Date.parse(one.at) - Date.parse(other.at));

export function randomId() {
  const bytes = crypto.getRandomValues(new Uint8Array(8));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
