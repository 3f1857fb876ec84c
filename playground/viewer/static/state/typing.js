// What is typed but not in use yet: the prompt, and the boxes for values. Each is a draft until it is used.
/** @import { Asking, State, Work } from "./types" */
import { edit, withProblem, workOf } from "./desk.js";
import { fieldText, readField } from "./fields.js";
import { isEmpty, without } from "./records.js";
import { settingOf, withSetting } from "./settings.js";
import { afterChange, laneOf, withDoc, withLane, writeAnew } from "./work.js";

export const EMPTY_PROMPT = "The prompt is empty. Type some text for the model to continue.";

/** @typedef {{ lane: number | null, key: string }} Box a lane's setting or own prompt or, with no lane, the seed or length */

/** @param {Box} box */
export const draftName = ({ lane, key }) => (lane === null ? key : `${lane} ${key}`);

/** @param {string} name @returns {Box} */
function boxNamed(name) {
  const [first, second] = name.split(" ");
  return second ? { lane: Number(first), key: second } : { lane: null, key: first };
}

/** A text box turns CRLF into LF, which is no edit. @param {unknown} value */
const asInABox = (value) => (typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value);

/** What a box shows when nothing is typed in it. @param {State} state @param {Work} work @param {Box} box */
export function textInUse({ constants }, work, { lane: id, key }) {
  const lane = id === null ? undefined : laneOf(work, id);
  if (!lane) return `${key === "seed" ? work.doc.seed : work.doc.max_tokens}`;
  if (key === "prompt") return `${asInABox(lane.prompt ?? "")}`;
  return fieldText(constants.fields[key], settingOf(constants, lane, key));
}

/** @param {State} state @param {{ key: keyof Asking, value: string | boolean }} typed */
export function typeAsking(state, { key, value }) {
  const work = workOf(state);
  const asking = value === asInABox(work.doc[key]) ? without(work.asking, key) : { ...work.asking, [key]: value };
  return edit(state, { ...work, asking }, key === "chat" ? null : `typing ${key}`);
}

/** @param {State} state */
export const dropAsking = (state) => edit(state, { ...workOf(state), asking: {} });

/** @param {State} state @param {Box & { text: string }} typed */
export function typeValue(state, { text, ...box }) {
  const work = workOf(state);
  if (box.lane !== null && !laneOf(work, box.lane)) return state;
  const name = draftName(box);
  const unchanged = text === textInUse(state, work, box);
  const drafts = unchanged ? without(work.drafts, name) : { ...work.drafts, [name]: { text, problem: "" } };
  return edit(state, { ...work, drafts }, `typing ${name}`);
}

/** Enter, or leaving the box. With the typing before it, that is one step of history. @param {State} state @param {Box} box */
export function enterValue(state, box) {
  const name = draftName(box);
  if (workOf(state).drafts[name]?.problem !== "") return state;
  let work = usingDraft(state, workOf(state), name);
  if (work.goals !== workOf(state).goals) work = usingPromptForAll(work);
  const next = { ...edit(state, work, `typing ${name}`), gesture: null };
  const problem = work.drafts[name]?.problem;
  return problem ? withProblem(next, problem) : { ...next, following: work.goals !== workOf(state).goals };
}

/** A value that cannot be used stays in its box, with the reason. @param {State} state @param {Work} work @param {string} name @returns {Work} */
function usingDraft(state, work, name) {
  const { constants } = state;
  const { lane, key } = boxNamed(name);
  const { text } = work.drafts[name];
  const rest = { ...work, drafts: without(work.drafts, name) };
  if (lane !== null && key === "prompt")
    return afterChange(state, withLane(rest, lane, { prompt: text.trim() ? text : null }), lane);

  const reading = readField(constants.fields[key], text);
  if ("problem" in reading) return { ...work, drafts: { ...work.drafts, [name]: { text, problem: reading.problem } } };
  if (lane !== null) return afterChange(state, withSetting(constants, rest, lane, key, reading.value), lane);
  const changed = withDoc(rest, { [key]: reading.value });
  return key === "seed" && work.doc.lanes.length > 1 ? writeAnew(changed) : changed;
}

/** @param {Work} work */
export const promptIsBlank = ({ asking }) => asking.prompt?.trim() === "";

/** The prompt as typed joins the document, whose text stays. A blank one cannot. @param {Work} work @returns {Work} */
function usingPrompt(work) {
  if (isEmpty(work.asking) || promptIsBlank(work)) return work;
  return { ...withDoc(work, work.asking), asking: {} };
}

/** In Compare, one lane is never written for a newer prompt than the others. @param {Work} work */
export function usingPromptForAll(work) {
  const used = usingPrompt(work);
  return used === work || used.doc.lanes.length === 1 ? used : writeAnew(used);
}

/** The work with everything that is typed in use, as far as it can be. @param {State} state */
export function usingAllTyped(state) {
  const { drafts } = workOf(state);
  const untried = Object.keys(drafts).filter((name) => !drafts[name].problem);
  return usingPrompt(untried.reduce((work, name) => usingDraft(state, work, name), workOf(state)));
}
