// A browser may deny storage to an embedded page. The page then works, and forgets on a reload.

/**
 * One JSON value that outlives the page.
 * @template Value
 */
export class Kept {
  #area;
  #key;
  /** @type {Value | undefined} */
  #value;

  /**
   * @param {"localStorage" | "sessionStorage"} area
   * @param {string} name
   */
  constructor(area, name) {
    this.#area = area;
    this.#key = `floorwalker.${name}`;
    try {
      this.#value = JSON.parse(window[area].getItem(this.#key) ?? "null") ?? undefined;
    } catch {
      this.#value = undefined;
    }
  }

  get value() {
    return this.#value;
  }

  set value(value) {
    this.#value = value;
    try {
      window[this.#area].setItem(this.#key, JSON.stringify(value ?? null));
    } catch {
      // It is still held in memory.
    }
  }
}

/**
 * @param {"localStorage" | "sessionStorage"} area
 * @param {string[]} names
 */
export function discard(area, ...names) {
  for (const name of names) new Kept(area, name).value = undefined;
}
