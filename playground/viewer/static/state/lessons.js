// Each lesson card has a desk of its own, so that a student's changes wait there, and other cards' numbers stay true.
/** @import { Shown, State, Work } from "./types" */
import { atRest, cardDeskName, deskName, deskOf, newDesk, replaceWork, withDesk } from "./desk.js";
import { same, without } from "./records.js";
import { forPython, newWork } from "./work.js";

/** @param {State} state */
export const cardOf = (state) => (state.opening ? undefined : state.lesson?.cards[state.place.card]);

/** The run as the card describes it. @param {State} state @returns {Work | undefined} */
function cardsOwnWork(state) {
  const card = cardOf(state);
  const scene = state.lesson?.scenes.find(({ name }) => name === card?.scene);
  return card && scene && newWork({ ...scene.document, step: card.step }, state.nextId);
}

/** @param {State} state @returns {State} */
const usingIds = (state) => ({ ...state, nextId: state.nextId + state.constants.limits.lanes });

/** @param {State} state @returns {Work | undefined} */
function workForCard(state) {
  const card = cardOf(state);
  if (!card || !state.lesson) return undefined;
  // A takeaway sums up what the student has just made of the same scene.
  const sameScene = state.lesson.cards[card.index - 1]?.scene === card.scene;
  const tried = state.desks[cardDeskName(state.lesson.slug, card.index - 1)]?.work;
  return card.kind === "takeaway" && sameScene && tried?.edited
    ? { ...tried, asking: {}, drafts: {} }
    : cardsOwnWork(state);
}

/** @param {State} state @returns {State} */
function withCardDesk(state) {
  const work = deskOf(state) ? undefined : workForCard(state);
  if (!work) return state;
  const highlight = cardOf(state)?.highlight ?? "";
  const editingLane = work.doc.lanes.length > 1 && (highlight in state.constants.fields || highlight === "swap-order");
  const next = { ...usingIds(state), editingLane };

  // The card before often shows the same run, whose records need not be fetched again.
  const sameRun = (/** @type {Shown | undefined} */ shown) => shown && same(forPython(shown.doc), forPython(work.doc));
  const shown = work.edited ? undefined : Object.values(state.shown).find(sameRun);
  if (!shown) return withDesk(next, newDesk(work));
  const reused = { ...work, doc: shown.doc, chosen: shown.doc.lanes[shown.doc.lanes.length - 1].id };
  return { ...withDesk(next, newDesk(reused)), shown: { ...state.shown, [deskName(state) ?? ""]: shown } };
}

/** Gives the card on screen a desk, and clears away what other cards can do without. @param {State} before @returns {State} */
export function tidyCardDesks(before) {
  const state = withCardDesk(before);
  const isOtherCard = (/** @type {string} */ name) => name.startsWith("lesson ") && name !== deskName(state);
  const isUntouched = (/** @type {string} */ name) =>
    !state.desks[name].past.length && !state.desks[name].future.length;
  const spareDesks = Object.keys(state.desks).filter((name) => isOtherCard(name) && isUntouched(name));
  const spareShown = Object.keys(state.shown).filter(isOtherCard);
  if (!spareDesks.length && !spareShown.length) return state;
  return { ...state, desks: spareDesks.reduce(without, state.desks), shown: spareShown.reduce(without, state.shown) };
}

/** @param {State} state */
export function resetCard(state) {
  const work = cardsOwnWork(state);
  return work ? usingIds(replaceWork(atRest(state), work)) : state;
}
