// Keeps the browser's address and history in step with the state, and tells the state of Back, Forward and links.
/** @import { Follower, Page } from "./types" */
import { browserEntry } from "../state/places.js";
import { same } from "../state/records.js";

/** Gradio's own parameters, such as __theme, stay in the address wherever the visitor goes. @param {string} part */
const isTheHosts = (part) => part.startsWith("__");
const queryParts = () => location.search.slice(1).split("&").filter(Boolean);

export const currentArrival = () => ({
  query: queryParts()
    .filter((part) => !isTheHosts(part))
    .join("&"),
  fragment: location.hash.slice(1),
  entry: history.state?.playground ?? null,
});

/** @param {Page} page @returns {Follower} */
export function address({ dispatch, state }) {
  let visits = state.visits;
  /** @type {ReturnType<typeof browserEntry> | null} */
  let written = null;
  addEventListener("popstate", () => {
    written = null;
    dispatch("arrive", currentArrival());
  });

  return (next) => {
    const wanted = browserEntry(next);
    const isNewEntry = next.visits !== visits;
    if (!isNewEntry && same(wanted, written)) return;
    visits = next.visits;
    written = wanted;

    const url = new URL(location.pathname + wanted.address, location.origin);
    url.search = [url.search.slice(1), ...queryParts().filter(isTheHosts)].filter(Boolean).join("&");
    if (isNewEntry) history.pushState({ playground: wanted.entry }, "", url);
    else history.replaceState({ playground: wanted.entry }, "", url);
  };
}
