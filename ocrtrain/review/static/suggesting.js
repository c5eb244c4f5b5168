// Commands that the page suggests running in a terminal.

import { make } from "./dom.js";

const MOST_LANGUAGES_LISTED = 12;

/** The command that serves this folder again at this address. @param {FolderData} folder */
export function restartCommand({ path, model_argument }) {
  const model = model_argument ? ` --model ${model_argument}` : "";
  return `ocrtrain review ${path}${model} --port ${location.port}`;
}

/**
 * Shows a command that needs --model. If the user gave none, it says what to put there.
 * @param {FolderData} folder
 * @param {string} command without that flag
 */
export function withModel({ model_argument, languages }, command) {
  const listed = languages.slice(0, MOST_LANGUAGES_LISTED).join(", ");
  const more = languages.length > MOST_LANGUAGES_LISTED ? ", …" : ".";
  const choice = languages.length ? `, or an installed language: ${listed}${more}` : ".";
  const shown = [make("pre", {}, `${command} --model ${model_argument ?? "MODEL"}`)];
  const explained = make("p", { className: "aside" }, `MODEL is a .traineddata file${choice}`);
  return model_argument ? shown : [...shown, explained];
}
