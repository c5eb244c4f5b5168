// The panel that shows the current line in its page.

import { call, latestOnly } from "./api.js";
import { byId } from "./dom.js";

const ask = latestOnly((/** @type {string} */ name) => call("place", { name }));

/** @param {import("./line.js").Line | undefined} line */
export async function showPage(line) {
  if (byId("page").hidden || !line) return;
  const place = await ask(line.name);
  byId("page-missing").hidden = place !== null;
  byId("page-window").hidden = place === null;
  byId("page-title").textContent = place ? `Page ${line.data.page}` : "Page";
  if (!place) return;
  byId("page-title").title = place.source;
  const [left, top, width, height] = place.box.map((part) => `${100 * part}%`);
  const frame = () => {
    Object.assign(byId("page-box").style, { left, top, width, height });
    const { offsetTop, offsetHeight } = byId("page-box");
    byId("page-window").scrollTop =
      offsetTop + (offsetHeight - byId("page-window").clientHeight) / 2;
  };
  const image = /** @type {HTMLImageElement} */ (byId("page-image"));
  image.onload = frame;
  if (image.dataset.page === line.data.page) return frame();
  image.dataset.page = line.data.page;
  image.src = `page.jpg?${new URLSearchParams({ name: line.name })}`;
}
