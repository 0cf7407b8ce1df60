// Talking to the server.

export const SILENCE = "The server does not answer. Start `plyforge serve` again; nothing is lost.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export async function call(method, path, body) {
  const sent =
    method === "POST" ? { headers: { "Content-Type": "application/json" }, body: JSON.stringify(body ?? {}) } : {};
  const response = await fetch(`api/${path}`, { method, keepalive: method === "DELETE", ...sent }).catch(() => {
    throw new Refusal(SILENCE, 0);
  });
  const answer = await response.json().catch(() => ({ error: "The server failed. Its terminal says more." }));
  if (!response.ok) throw new Refusal(answer.error ?? answer.detail, response.status);
  return answer;
}

export const get = (path) => call("GET", path);
export const post = (path, body) => call("POST", path, body);
export const discard = (path) => call("DELETE", path).catch(() => {});

/** Start a job and wait for its result. Aborting `signal` stops it; `onlate` gets a result that came regardless. */
export async function job(path, body, { signal, onprogress, onlate } = {}) {
  signal?.throwIfAborted();
  let state = await post(path, body);
  const stop = () => discard(`jobs/${state.job}`);
  if (signal?.aborted && !state.done) stop();
  signal?.addEventListener("abort", stop);
  try {
    while (!state.done) {
      if (!signal?.aborted) onprogress?.(state.progress);
      state = await get(`jobs/${state.job}`);
    }
  } finally {
    signal?.removeEventListener("abort", stop);
  }
  if (signal?.aborted && state.result) onlate?.(state.result);
  signal?.throwIfAborted();
  if (state.error) throw new Refusal(state.error, state.status);
  return state.result;
}

/** Gives a function that ends what it last began, and returns the signal for what comes next. */
export function latest(parent) {
  let controller;
  return () => {
    controller?.abort();
    controller = new AbortController();
    return AbortSignal.any([parent, controller.signal]);
  };
}

export async function pause(milliseconds, signal) {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  signal.throwIfAborted();
}

/** What the server needs of a line, up to a ply. */
export const upTo = ({ game, position, moves }, ply = moves.length) => ({ game, position, moves: moves.slice(0, ply) });

/** Ask again and again, whatever becomes of one request. `ask` gives the milliseconds until the next. */
export async function keepAsking(ask, signal) {
  const AFTER_FAILURE = 2000;
  while (!signal.aborted) {
    const wait = await ask().catch(() => AFTER_FAILURE);
    await new Promise((resolve) => setTimeout(resolve, wait));
  }
}
