// Calls to the server. Their addresses are relative to the page's address, which has the token.

export const UNREACHABLE = "The server cannot be reached.";

/** The server has ended, or another has taken its port. */
export class ServerGone extends Error {
  message = UNREACHABLE;
}

/**
 * @template {keyof Calls} Name
 * @param {Name} name
 * @param {Calls[Name][0]} request
 * @returns {Promise<Calls[Name][1]>}
 */
export async function call(name, request) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
  }).catch(() => null);
  const body = await response?.text().catch(() => undefined);
  if (!response || body === undefined || response.status === 403) throw new ServerGone();
  if (response.ok) return JSON.parse(body);
  if (response.headers.get("Content-Type") === "application/json") {
    throw new Error(JSON.parse(body).error);
  }
  throw new Error(`The server failed with status ${response.status}. Its terminal says why.`);
}

/**
 * Wraps `ask` so that a newer call cancels the older ones: their promises never settle.
 * @template {unknown[]} Arguments
 * @template Answer
 * @param {(...args: Arguments) => Promise<Answer>} ask
 * @returns {(...args: Arguments) => Promise<Answer>}
 */
export function latestOnly(ask) {
  let latest = 0;
  return async (...args) => {
    const turn = ++latest;
    const answer = await ask(...args);
    return turn === latest ? answer : new Promise(() => {});
  };
}
