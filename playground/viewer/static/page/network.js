// Sends the state's open requests to the server, and cancels those that it no longer holds.
/** @import { Call, Event, Request } from "../state/types" */
/** @import { Follower, Page } from "./types" */

/** @type {Event} */
const LOST = {
  type: "failed",
  cause: "lost",
  message: "The connection to the server was lost. Your text and settings are kept.",
};

/**
 * One POST, answered by lines of JSON. The events always end with "done" or "failed".
 * @param {Call} call @param {AbortSignal} signal @returns {AsyncGenerator<Event[]>}
 */
async function* answers({ action, body }, signal) {
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal,
  };
  const response = await fetch(`playground/do/${action}`, options).catch(() => null);
  const isOurs = response?.headers.get("Content-Type")?.includes("ndjson");
  const reader = isOurs ? response?.body?.pipeThrough(new TextDecoderStream()).getReader() : undefined;
  let unfinished = "";
  let ended = false;
  while (reader) {
    const chunk = await reader.read().catch(() => null);
    if (!chunk || chunk.done) break;
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    /** @type {Event[]} */
    const events = lines.map((line) => JSON.parse(line));
    ended ||= events.some(({ type }) => type === "done" || type === "failed");
    if (events.length) yield events;
  }
  if (!ended) yield [LOST];
}

/** @param {Page} page @returns {Follower} */
export function network({ dispatch }) {
  /** @type {Map<number, AbortController>} */
  const sent = new Map();

  /** @param {Request} request @param {AbortSignal} signal */
  async function send({ id, call, delay }, signal) {
    // Even with no delay it waits a moment, so that a request that is replaced at once is never sent.
    await new Promise((resolve) => (delay ? setTimeout(resolve, delay) : resolve(null)));
    if (signal.aborted) return;
    for await (const events of answers(call, signal)) {
      // A finished answer is left to close by itself: cancelling it would cost the connection.
      if (events.at(-1)?.type === "done") sent.delete(id);
      dispatch("receive", { id, events });
    }
  }

  addEventListener("online", () => dispatch("retry"));
  return (state) => {
    const open = Object.values(state.requests).filter((request) => request?.status === "open");
    for (const [id, controller] of sent) {
      if (open.some((request) => request.id === id)) continue;
      sent.delete(id);
      controller.abort();
    }
    for (const request of open.filter(({ id }) => !sent.has(id))) {
      const controller = new AbortController();
      sent.set(request.id, controller);
      send(request, controller.signal);
    }
  };
}
