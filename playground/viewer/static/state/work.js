// Changes to one piece of work: its lanes, and what is still to be written in them.
/** @import * as Schema from "#schema" */
/** @import { Doc, Lane, State, Work } from "./types" */
import { docFrom, lengthOf } from "../drawing/shown.js";
import { canWrite } from "./model.js";
import { isEmpty, without } from "./records.js";

/**
 * @param {Schema.Document} stored
 * @param {number} origin also the first lane's id
 * @returns {Work}
 */
export function newWork(stored, origin, address = "") {
  const doc = docFrom(stored, origin);
  return {
    doc: sharingText(doc),
    goals: {},
    asking: {},
    drafts: {},
    step: Math.max(0, Math.min(stored.step, lengthOf(doc) - 1)),
    chosen: doc.lanes[doc.lanes.length - 1].id,
    added: [],
    runtimesSource: null,
    origin,
    address,
    edited: false,
  };
}

/** The document as Python takes it. @param {Doc} doc @returns {Schema.Document} */
export const forPython = (doc, step = 0) => ({ ...doc, step, lanes: doc.lanes.map(({ id: _, ...lane }) => lane) });

/** @param {Work} work @param {number} id */
export const laneOf = (work, id = work.chosen) => work.doc.lanes.find((lane) => lane.id === id);

/** @param {Work} work */
export const chosenLane = (work) => laneOf(work) ?? work.doc.lanes[0];

/** Whether a lane is written again when its settings change, as in Compare. @param {State} state @param {Work} work */
export const rewritesOnChange = (state, { doc }) => doc.lanes.length > 1 && !doc.same_text && canWrite(state, doc);

/** @param {Work} work */
export const isWriting = (work) => !isEmpty(work.goals);

/** The lanes that write a text of their own. @param {Doc} doc */
export const writers = (doc) => (doc.same_text ? doc.lanes.slice(0, 1) : doc.lanes);

/** A lane with its replayed text alone. @param {Lane} lane @returns {Lane} */
export const unwritten = (lane) => ({ ...lane, tokens: lane.tokens.slice(0, lane.start) });

/** @param {Doc} doc @returns {Doc} */
function sharingText(doc) {
  if (!doc.same_text) return doc;
  const [{ tokens, start }] = doc.lanes;
  return { ...doc, lanes: doc.lanes.map((lane) => ({ ...lane, tokens, start })) };
}

/** @param {Work} work @param {Partial<Doc>} changes @returns {Work} */
export const withDoc = (work, changes) => ({ ...work, doc: sharingText({ ...work.doc, ...changes }) });

/** @param {Work} work @param {number} id @param {Partial<Lane>} changes */
export const withLane = (work, id, changes) =>
  withDoc(work, { lanes: work.doc.lanes.map((lane) => (lane.id === id ? { ...lane, ...changes } : lane)) });

/**
 * Drops what follows a lane's first `kept` tokens, and writes on until it has `until`.
 * @param {Work} work @param {Lane} lane @param {number} kept @param {number} until
 * @param {boolean} fit whether to stop at the model's limit, rather than be refused
 * @returns {Work}
 */
export function writeFrom(work, lane, kept, until, fit = true) {
  const dropsText = kept < lane.tokens.length;
  // The old text is a good guess at the new one, which makes the writing faster.
  const earlier = dropsText ? lane.tokens : (work.goals[lane.id]?.earlier ?? []);
  const cut = dropsText
    ? withLane(work, lane.id, { tokens: lane.tokens.slice(0, kept), start: Math.min(lane.start, kept) })
    : work;
  return { ...cut, goals: { ...work.goals, [lane.id]: { until, fit, earlier } } };
}

/** Gives these lanes a new text, after any replayed one. @param {Work} work @param {Lane[]} lanes */
export function writeAnew(work, lanes = writers(work.doc), length = work.doc.max_tokens) {
  return lanes.reduce((next, lane) => writeFrom(next, lane, lane.start, lane.start + length, false), work);
}

/** What follows from a change to a lane: Explore keeps its text, and Compare writes it again. @param {State} state @param {Work} work @param {number} id */
export function afterChange(state, work, id) {
  const lane = laneOf(work, id);
  if (!lane || !rewritesOnChange(state, work)) return work;
  // A text that was continued is written again to the length that it had.
  const had = Math.max(lane.tokens.length, work.goals[id]?.until ?? 0);
  return had > lane.start + work.doc.max_tokens ? writeFrom(work, lane, lane.start, had) : writeAnew(work, [lane]);
}

/** @param {Work} work @param {number} id @returns {Work} */
export function withoutDraftsOf(work, id) {
  const names = Object.keys(work.drafts).filter((name) => name.startsWith(`${id} `));
  return { ...work, drafts: names.reduce(without, work.drafts) };
}

/** @param {Work} work @param {number} step */
export const withinText = (work, step = work.step) => Math.max(0, Math.min(step, lengthOf(work.doc) - 1));
