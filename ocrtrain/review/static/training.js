// The Train button, and the panel that follows a training.

import { byId, fill, make } from "./dom.js";
import { GOAL } from "./header.js";
import { isRunning, progressOf, summaryOf } from "./jobs.js";
import { withModel } from "./suggesting.js";

/** @param {FolderState} state */
export const isTraining = ({ training }) => isRunning(training);
/** @param {FolderState} state */
export const canTrain = (state) =>
  state.model !== null && !isTraining(state) && Object.values(state.counts).some(Boolean);

/** @param {boolean} shown */
export function showTrainingPanel(shown) {
  byId("training").hidden = !shown;
  byId("toggle-training").ariaPressed = String(shown);
}

/** @param {FolderData} folder */
export function showTraining(folder) {
  const { state } = folder;
  const { phase, rounds, summary } = state.training;
  const busy = isTraining(state);
  const open = byId("open-training");
  open.textContent = busy ? "Training…" : "Train";
  open.classList.toggle("primary", canTrain(state) && state.counts.done >= GOAL);
  byId("toggle-training").hidden = !(state.trained || summary.length);
  byId("training-start").hidden = !canTrain(state);
  byId("training-stop").hidden = phase !== "running";
  byId("training-download").hidden = !state.trained || busy;
  byId("training-download").setAttribute("download", state.trained ?? "");
  fill(byId("training-report"), [state.training, state.model, state.trained], () => [
    ...(state.model ? [] : withoutModel(folder)),
    busy && progressOf(state.training),
    busy && make("p", { className: "aside" }, "Go on typing. The drafts improve when it is done."),
    phase === "stopped" && make("p", {}, "Stopped. Training again goes on from here."),
    rounds.length > 0 && table(rounds),
    ...summaryOf(state.training),
    !folder.has_tesseract &&
      make(
        "p",
        { className: "notice mild" },
        "Tesseract is not installed here. Training works without it, but you need it to read pages with the model.",
      ),
  ]);
}

/** @param {FolderData} folder */
function withoutModel(folder) {
  return [
    make("p", {}, "Training needs a model to start from. Start the server again with one:"),
    ...withModel(folder, `ocrtrain review ${folder.path}`),
  ];
}

/** @param {RoundDone[]} rounds */
function table(rounds) {
  /** @param {number | null} rate */
  const percent = (rate) => (rate === null ? "–" : `${rate.toFixed(1)} %`);
  const headings = ["Round", "True lines", "Held back", "Before", "After"];
  const rows = rounds.map((round, index) => {
    const cells = [index + 1, round.true_lines, round.held_back].map(String);
    cells.push(percent(round.cer_before), percent(round.cer_after));
    return make("tr", {}, ...cells.map((cell) => make("td", {}, cell)));
  });
  return make(
    "table",
    {},
    make("caption", {}, "Character errors on held-back lines"),
    make("thead", {}, make("tr", {}, ...headings.map((heading) => make("th", {}, heading)))),
    make("tbody", {}, ...rows),
  );
}
