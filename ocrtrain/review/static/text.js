// Direction, differences and marks of a line's text.

import { make } from "./dom.js";

const RIGHT_TO_LEFT =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
const graphemes = new Intl.Segmenter();

/** @param {string} text */
export const hasRightToLeft = (text) => RIGHT_TO_LEFT.test(text);

/**
 * The direction of most of the letters, not of the first one. Training uses the same rule.
 * @param {string} text
 */
export function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const count = letters.filter((letter) => RIGHT_TO_LEFT.test(letter)).length;
  return count > 0 && 2 * count >= letters.length ? "rtl" : "ltr";
}

/**
 * @param {string} text
 * @param {boolean} asWord
 */
export function patternFor(text, asWord) {
  const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return new RegExp(asWord ? `(?<![\\p{L}\\p{M}])${literal}(?![\\p{L}\\p{M}])` : literal, "gu");
}

/**
 * How many UTF-16 units two texts share at their start, and then at their end.
 * @param {string} first
 * @param {string} second
 */
export function sharedEnds(first, second) {
  const most = Math.min(first.length, second.length);
  let start = 0;
  while (start < most && first[start] === second[start]) start++;
  let end = 0;
  while (start + end < most && first.at(-1 - end) === second.at(-1 - end)) end++;
  return { start, end };
}

/**
 * Given a flag for each unit of `old`, returns the flags for `text`. Changed units are not flagged.
 * @param {boolean[]} flags
 * @param {string} old
 * @param {string} text
 */
export function carried(flags, old, text) {
  const { start, end } = sharedEnds(old, text);
  const changed = Array(text.length - start - end).fill(false);
  return [...flags.slice(0, start), ...changed, ...flags.slice(old.length - end)];
}

/**
 * Cuts the text into runs of one kind of mark. A combining character stays with its letter.
 * @param {string} text
 * @param {string[]} kinds for each unit, the CSS class of its mark, or an empty string
 */
export function runs(text, kinds) {
  /** @type {{ start: number, text: string, kind: string }[]} */
  const found = [];
  for (const { index, segment } of graphemes.segment(text)) {
    const kind = kinds.slice(index, index + segment.length).find(Boolean) ?? "";
    const last = found.at(-1);
    if (last?.kind === kind) last.text += segment;
    else found.push({ start: index, text: segment, kind });
  }
  return found;
}

/**
 * One of two compared texts, with what differs marked.
 * @param {Pieces} pieces
 * @param {0 | 1} side
 */
export function differing(pieces, side) {
  const parts = pieces.map((pair) =>
    pair[0] === pair[1] ? pair[0] : make(side ? "ins" : "del", {}, pair[side]),
  );
  const dir = direction(pieces.map((pair) => pair[side]).join(""));
  return make("bdi", { className: "text", dir }, ...parts);
}
