// The palette: a strip of characters that keyboards lack. The first nine have keys.

import { call } from "./api.js";
import { byId, keyCap, make } from "./dom.js";
import { withBase } from "./notes.js";
import { remember, storage } from "./storage.js";

const IN_STRIP = 30;
const WITH_KEYS = 9;

export class Palette {
  /**
   * The characters on Alt+1, Alt+2 and so on. Fingers learn them, so they are stored and never
   * sorted again. `used` says that the person has typed the character from the palette.
   * @type {{ character: PaletteEntry, used: boolean }[]}
   */
  #keys;
  #storageKey;
  #currentField;

  /**
   * @param {string} folderId
   * @param {() => HTMLTextAreaElement | undefined} currentField
   */
  constructor(folderId, currentField) {
    this.#storageKey = `ocrtrain keys ${folderId}`;
    this.#keys = JSON.parse(storage()[this.#storageKey] ?? "[]");
    this.#currentField = currentField;
    // A click must not take the caret out of the field.
    byId("palette").onmousedown = (event) => event.preventDefault();
  }

  /** The field that a character goes into: one of the Find bar, or else the current line's. */
  get field() {
    const active = document.activeElement;
    return active instanceof HTMLInputElement && active.type === "text"
      ? active
      : this.#currentField();
  }

  async load() {
    const characters = await call("characters", { query: "" });
    this.#assignKeys(characters);
    const keyed = this.#keys.map(({ character }) => character);
    const others = characters.filter(({ text }) => !keyed.some((it) => it.text === text));
    const strip = [...keyed, ...others].slice(0, IN_STRIP);
    byId("palette").replaceChildren(...strip.map((it, index) => this.#button(it, index)));
  }

  /** Types the character of a key, counted from 0. @param {number} index */
  typeKey(index) {
    const key = this.#keys[index];
    if (!key) return;
    key.used = true;
    this.#store();
    insert(this.field, key.character.text);
  }

  /**
   * Characters get the free keys in turn. If none is free, a pinned character takes the last key
   * whose character is neither pinned nor used. No other key changes.
   * @param {PaletteEntry[]} characters
   */
  #assignKeys(characters) {
    for (const key of this.#keys) {
      const now = characters.find(({ text }) => text === key.character.text);
      key.character = now ?? { ...key.character, pinned: false };
    }
    for (const character of characters) {
      if (this.#keys.some((key) => key.character.text === character.text)) continue;
      const idle = this.#keys.map((key) => key.used || key.character.pinned).lastIndexOf(false);
      if (this.#keys.length < WITH_KEYS) this.#keys.push({ character, used: false });
      else if (character.pinned && idle >= 0) this.#keys[idle] = { character, used: false };
    }
    if (this.#keys.length) this.#store();
  }

  /** Lets a character's key be given to the next one that is pinned. @param {string} text */
  release(text) {
    for (const key of this.#keys) if (key.character.text === text) key.used = false;
  }

  #store() {
    remember(this.#storageKey, JSON.stringify(this.#keys));
  }

  /**
   * @param {PaletteEntry} character
   * @param {number} index
   */
  #button(character, index) {
    const hasKey = index < this.#keys.length;
    const properties = {
      className: `${character.pinned ? "pinned" : ""} ${character.new ? "new" : ""}`,
      title: character.name + (character.new ? ", new to the model" : ""),
      onclick: () => (hasKey ? this.typeKey(index) : insert(this.field, character.text)),
    };
    const key = hasKey && keyCap(`Alt+${index + 1}`);
    return make("button", properties, make("span", {}, withBase(character.text)), key);
  }
}

/**
 * Types a text at the field's caret.
 * @param {HTMLInputElement | HTMLTextAreaElement | undefined} field
 * @param {string} text
 */
export function insert(field, text) {
  if (!field) return;
  field.focus({ preventScroll: true });
  field.setRangeText(text, field.selectionStart ?? 0, field.selectionEnd ?? 0, "end");
  field.dispatchEvent(new InputEvent("input"));
}
