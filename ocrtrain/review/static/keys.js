// The keys. One table serves both the handler and the list that ? shows.

import { byId, isMac, keyCap, make } from "./dom.js";

/**
 * `keys` are named as `nameOf` names them, and `run` is told which of them was pressed.
 * @typedef {{ keys: string[], does: string, run: (index: number) => void, shown?: string[] }} Binding
 * @typedef {{ title: string, where: "anywhere" | "list" | "outside", bindings: Binding[] }} Group
 */

// In a column of text, the arrows turn with it.
/** @type {Record<string, string>} */
const TURNED = { ArrowRight: "↑", ArrowLeft: "↓" };
/** @type {Record<string, string>} */
const UPRIGHT = { ArrowUp: "↑", ArrowDown: "↓" };

/**
 * @param {Group[]} groups
 * @param {import("./row.js").Look} look
 * @param {() => boolean} isUntouched whether a ? in the current line can only be a call for help
 */
export function setUpKeys(groups, look, isUntouched) {
  byId("help-keys").replaceChildren(...groups.map(listed));
  document.onkeydown = (event) => {
    // Safari ends a composition before it sends the Enter that did so.
    if (event.isComposing || event.keyCode === 229 || event.defaultPrevented) return;
    if (document.querySelector("dialog[open]")) return;
    const name = nameOf(event, look.vertical);
    const target = /** @type {HTMLElement} */ (event.target);
    const inLine = target instanceof HTMLTextAreaElement;
    const typing = inLine || target instanceof HTMLInputElement;
    const applies = {
      anywhere: true,
      list: inLine || !(typing || (name.endsWith("Enter") && target.matches("a, button, summary"))),
      outside: !typing || (inLine && name === "?" && isUntouched()),
    };
    for (const { keys, run } of groups.flatMap((it) => (applies[it.where] ? it.bindings : []))) {
      if (!keys.includes(name)) continue;
      event.preventDefault();
      // A key that is held down must not decide on lines that nobody has read.
      if (!(event.repeat && ["Enter", "Mod+D"].includes(name))) run(keys.indexOf(name));
      return;
    }
  };
}

/**
 * Mod is Ctrl, or ⌘ on a Mac. Alt is Ctrl there, since Option types characters.
 * @param {KeyboardEvent} event
 * @param {boolean} vertical
 */
function nameOf(event, vertical) {
  const [mod, alt] = isMac ? [event.metaKey, event.ctrlKey] : [event.ctrlKey, event.altKey];
  let key = (vertical && !mod ? TURNED : UPRIGHT)[event.key] ?? event.key;
  // By its place, where the layout has no Latin letter or needs Shift for a digit.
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
