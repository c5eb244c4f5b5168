// Handles the keyboard, and builds the list of keys that ? shows, both from the same table.

import { byId, isMac, keyCap, make } from "./dom.js";

/**
 * @typedef {object} Binding
 * @property {string[]} keys as `nameOf` names them
 * @property {string} does what the list of keys says of them
 * @property {(index: number, held: boolean) => void} run gets the index of the pressed key
 * @property {boolean} [repeats] otherwise a key that is held down runs it only once
 * @property {string[]} [shown] the keys to list, if not `keys`
 */
/** @typedef {{ title: string, where: "anywhere" | "list" | "after Esc", bindings: Binding[] }} Group */

// Vertical lines follow each other from right to left, so other arrows go back and on.
/** @type {Record<string, string>} */
const TURNED = { ArrowRight: "↑", ArrowLeft: "↓" };
/** @type {Record<string, string>} */
const UPRIGHT = { ArrowUp: "↑", ArrowDown: "↓" };

const MODIFIERS = ["Shift", "Control", "Alt", "AltGraph", "Meta"];

/**
 * @param {Group[]} groups
 * @param {import("./row.js").Look} look
 * @param {import("./list.js").List} list
 */
export function setUpKeys(groups, look, list) {
  byId("help-keys").replaceChildren(...groups.map(listed));
  // A plain letter or digit is a command only as the very next key after Esc, while this is shown.
  const prompt = byId("after-escape");
  document.onpointerdown = () => {
    prompt.hidden = true;
  };
  document.onkeydown = (event) => {
    if (MODIFIERS.includes(event.key) || (event.key === "Escape" && event.repeat)) return;
    const followsEscape = !prompt.hidden;
    prompt.hidden = true;
    // Safari ends a composition before it sends the Enter that ended it, but gives that key 229.
    if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]")) return;
    const name = nameOf(event, look.vertical);
    const target = /** @type {HTMLElement} */ (event.target);
    const inLine = target instanceof HTMLTextAreaElement;
    const inBar = target instanceof HTMLInputElement;
    const pressesButton = /Enter$|^ $/.test(name) && target.matches("a, button, summary");
    // No line starts with a question mark, so there it can only be a call for help.
    const atFreshLine = !list.row || (list.row.field.selectionEnd === 0 && !list.row.line.edited);
    const applies = {
      anywhere: true,
      list: !inBar && !pressesButton,
      "after Esc": !inBar && (followsEscape || (name === "?" && atFreshLine)),
    };
    const binding = groups
      .flatMap((group) => (applies[group.where] ? group.bindings : []))
      .find(({ keys }) => keys.includes(name));
    if (binding) {
      event.preventDefault();
      if (binding.repeats || !event.repeat) binding.run(binding.keys.indexOf(name), event.repeat);
      prompt.hidden = name !== "Escape";
    } else if (!inLine && applies.list && edits(event)) {
      list.focus(); // The browser then types the key into the current line.
    }
  };
}

/** Whether the key would change the text of a field. @param {KeyboardEvent} event */
function edits(event) {
  const isShortcut = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  return !isShortcut && /^(.|Backspace|Delete|Dead)$/u.test(event.key);
}

/**
 * Mod is Ctrl, or ⌘ on a Mac. Alt is Ctrl there, since Option types characters.
 * @param {KeyboardEvent} event
 * @param {boolean} vertical
 */
function nameOf(event, vertical) {
  const [mod, alt] = isMac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.altKey];
  let key = (vertical && !mod ? TURNED : UPRIGHT)[event.key] ?? event.key;
  // Use the key's position if the layout has no Latin letter there, or needs Shift for a digit.
  const [, letter, digit] = /^(?:Key(.)|Digit(.))$/.exec(event.code) ?? [];
  if (letter && !/^[ -~]$/.test(key)) key = letter;
  if (digit && key !== "?" && key !== "/") key = digit;
  // AltGr types characters, and so does Alt with the number pad.
  if (event.getModifierState("AltGraph") || (alt && event.code.startsWith("Numpad"))) return "";
  const shift = event.shiftKey && (mod || !/^[ -~]$/.test(key));
  const prefix = `${mod ? "Mod+" : ""}${alt ? "Alt+" : ""}${shift ? "Shift+" : ""}`;
  return prefix + (key.length === 1 ? key.toUpperCase() : key);
}

/** @param {Group} group */
function listed({ title, bindings }) {
  const rows = bindings.flatMap(({ keys, does, shown }) => [
    make("dt", {}, does),
    make("dd", {}, ...(shown ?? keys).map(keyCap)),
  ]);
  return make("section", {}, make("h3", {}, title), make("dl", {}, ...rows));
}
