// The browser's local storage, which its settings may forbid and which may be full.

/** @returns {Record<string, any>} */
export function storage() {
  try {
    return localStorage;
  } catch {
    return {};
  }
}

/**
 * Returns whether the value was stored.
 * @param {string} key
 * @param {string} value
 */
export function remember(key, value) {
  try {
    localStorage.setItem(key, value);
    return true;
  } catch {
    return false;
  }
}
