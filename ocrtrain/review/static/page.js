// The panel that shows the current line in its page, which can be zoomed and dragged.

import { call, latestOnly } from "./api.js";
import { byId } from "./dom.js";
import { remember, storage } from "./storage.js";

// At zoom 1, the page is as wide as its panel.
const [LEAST_ZOOM, MOST_ZOOM] = [0.5, 6];
export const PAGE_ZOOM_STEP = 1.25;
const PIXELS_AROUND_LINE = 12;
const WHEEL_PIXELS_PER_DOUBLING = 300;

const ask = latestOnly((/** @type {string} */ name) => call("place", { name }));
const [view, sheet, box] = [byId("page-window"), byId("page-sheet"), byId("page-box")];
let zoom = Number(storage()["ocrtrain page zoom"]) || 1;
let isRightToLeft = false;

export function setUpPage() {
  setZoom(zoom);
  byId("page-larger").onclick = () => zoomPage(PAGE_ZOOM_STEP);
  byId("page-smaller").onclick = () => zoomPage(1 / PAGE_ZOOM_STEP);
  byId("page-zoom").onclick = () => zoomPage(1 / zoom);
  // The caret stays in the line, so that typing can go on.
  for (const part of [sheet, byId("page-tools")]) part.onmousedown = (it) => it.preventDefault();
  sheet.onpointerdown = (event) => sheet.setPointerCapture(event.pointerId);
  sheet.onpointermove = (event) => {
    if (event.pointerType === "mouse" && sheet.hasPointerCapture(event.pointerId)) {
      view.scrollBy(-event.movementX, -event.movementY);
    }
  };
  view.addEventListener("wheel", zoomAtPointer, { passive: false });
  new ResizeObserver(centreLine).observe(view);
}

/** @param {import("./line.js").Line | undefined} line */
export async function showPage(line) {
  if (byId("page").hidden || !line) return;
  const place = await ask(line.name);
  byId("page-missing").hidden = place !== null;
  view.hidden = place === null;
  byId("page-tools").hidden = place === null;
  byId("page-title").textContent = place ? `Page ${line.data.page}` : "Page";
  if (!place) return;
  isRightToLeft = line.direction === "rtl";
  byId("page-title").title = place.source;
  const [left, top, width, height] = place.box.map((part) => `${100 * part}%`);
  const frameLine = () => {
    Object.assign(box.style, { left, top, width, height });
    centreLine();
  };
  const image = /** @type {HTMLImageElement} */ (byId("page-image"));
  image.onload = frameLine;
  if (image.dataset.page === line.data.page) return frameLine();
  image.dataset.page = line.data.page;
  image.src = `page.jpg?${new URLSearchParams({ name: line.name })}`;
}

/** Zooms with the current line in the middle. @param {number} factor */
export function zoomPage(factor) {
  setZoom(zoom * factor);
  centreLine();
}

/** For Ctrl with the wheel, which is also how a pinch on a touchpad arrives.
 * @param {WheelEvent} event */
function zoomAtPointer(event) {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  const before = sheet.getBoundingClientRect();
  setZoom(zoom * 2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING));
  const after = sheet.getBoundingClientRect();
  const growth = after.width / before.width;
  view.scrollBy(
    after.left + (event.x - before.left) * growth - event.x,
    after.top + (event.y - before.top) * growth - event.y,
  );
}

/** @param {number} wanted */
function setZoom(wanted) {
  const old = zoom;
  zoom = Math.max(LEAST_ZOOM, Math.min(wanted, MOST_ZOOM));
  sheet.style.width = `${100 * zoom}%`;
  byId("page-zoom").textContent = `${Math.round(100 * zoom)} %`;
  if (zoom !== old) remember("ocrtrain page zoom", String(zoom));
}

/** Of a line that is wider than the panel, the beginning is shown. */
function centreLine() {
  const excess = box.offsetWidth + 2 * PIXELS_AROUND_LINE - view.clientWidth;
  const offset = excess < 0 ? excess / 2 : isRightToLeft ? excess : 0;
  view.scrollTo(
    box.offsetLeft - PIXELS_AROUND_LINE + offset,
    box.offsetTop + (box.offsetHeight - view.clientHeight) / 2,
  );
}
