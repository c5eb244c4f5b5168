// Shows a job that the server runs in the background: training, or writing the book.

import { make } from "./dom.js";

/** @typedef {Pick<TrainingData, "phase" | "stage" | "summary">} Job */

/** @param {Job} job */
export const isRunning = ({ phase }) => phase === "running" || phase === "stopping";

/** @param {Job} job */
export function progressOf(job) {
  const isStopping = job.phase === "stopping";
  const stage = isStopping ? null : job.stage;
  const numbers = stage && [stage.done, stage.total].map((count) => count.toLocaleString("en"));
  return make(
    "label",
    { className: "stage" },
    make("span", {}, stage?.name ?? (isStopping ? "Stopping…" : "Starting…")),
    numbers && make("span", { className: "aside" }, `${numbers.join(" of ")} ${stage.unit}`),
    make("progress", stage ? { max: stage.total || 1, value: stage.done } : {}),
  );
}

/** @param {Job} job */
export const summaryOf = ({ phase, summary }) =>
  summary.map((row) => make("p", { className: phase === "failed" ? "notice" : "aside" }, row));
