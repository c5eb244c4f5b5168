// Builds elements. Strings only ever become text nodes, never markup.

export const isMac = /Mac|iPad|iPhone/.test(navigator.userAgent);

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string | false | null | undefined)} children
 */
export function make(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** What the keys are called on this computer. @param {string} keys such as "Mod+D" */
export const keyName = (keys) =>
  keys.replace("Mod+", isMac ? "⌘" : "Ctrl+").replace("Alt+", isMac ? "Ctrl+" : "Alt+");
/** @param {string} keys */
export const keyCap = (keys) => make("kbd", {}, keyName(keys));

/**
 * @param {string} label
 * @param {() => void} onclick
 * @param {string} [keys]
 */
export function button(label, onclick, keys) {
  return make("button", { type: "button", onclick }, label, keys && " ", keys && keyCap(keys));
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const shownKeys = new WeakMap();

/**
 * Rebuilds the children only when `key` has changed, so that focus and selection survive and a
 * screen reader does not repeat itself.
 * @param {HTMLElement} element
 * @param {unknown} key
 * @param {() => (Node | string | false | null | undefined)[]} build
 */
export function fill(element, key, build) {
  const text = JSON.stringify(key);
  if (shownKeys.get(element) === text) return;
  shownKeys.set(element, text);
  element.replaceChildren(...make("div", {}, ...build()).childNodes);
}

/**
 * Opens a dialog, and returns the function that closes it. Closing puts the caret back where it was,
 * since Chrome loses its position.
 * @param {string} id
 */
export function showDialog(id) {
  const dialog = /** @type {HTMLDialogElement} */ (byId(id));
  const field = /** @type {HTMLTextAreaElement} */ (document.activeElement);
  const { selectionStart, selectionEnd } = field;
  const close = () => {
    dialog.close();
    if (typeof selectionStart === "number") field.setSelectionRange(selectionStart, selectionEnd);
  };
  dialog.oncancel = (event) => {
    event.preventDefault();
    close();
  };
  for (const closer of dialog.querySelectorAll("button")) {
    if ("close" in closer.dataset) closer.onclick = close;
  }
  dialog.showModal();
  return close;
}

let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), 2500 + 50 * message.length);
}
