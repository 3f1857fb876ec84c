// The actions of the settings panel. Each acts on the chosen lane.
/** @import { SavedPreset, State, Work } from "./types" */
import { adjust, edit, withNote, workOf } from "./desk.js";
import { moved, stagesOf, swapped, withSetting } from "./settings.js";
import { usingPromptForAll } from "./typing.js";
import { afterChange, chosenLane, rewritesOnChange, withDoc, withLane, withoutDraftsOf } from "./work.js";
import { KEPT_UNDER_NEW_PROMPT } from "./writing.js";

/** @param {State} state */
export const isDragging = (state) => Boolean(state.gesture?.startsWith("drag "));

/** @param {State} state @param {Work} work with the chosen lane changed @param {string | null} gesture @returns {State} */
function changeLane(state, work, gesture = null) {
  if (!rewritesOnChange(state, work)) return edit(state, work, gesture);
  return { ...edit(state, usingPromptForAll(afterChange(state, work, work.chosen)), gesture), following: true };
}

/** @param {State} state @param {{ key: string, value: unknown }} change */
export function setSetting(state, { key, value }) {
  const work = workOf(state);
  return changeLane(state, withSetting(state.constants, work, work.chosen, key, value));
}

/** In mid-drag the text always stays, so that the chart can follow. @param {State} state @param {{ key: string, value: number }} change */
export function slide(state, { key, value }) {
  const work = workOf(state);
  return edit(state, withSetting(state.constants, work, work.chosen, key, value), `drag ${key}`);
}

/** @param {State} state @param {{ index: number, logit: number }} change */
export function slideToy(state, { index, logit }) {
  const { toy } = workOf(state).doc;
  if (!toy[index]) return state;
  return edit(state, withDoc(workOf(state), { toy: toy.with(index, { ...toy[index], logit }) }), `drag toy ${index}`);
}

/** @param {State} state @returns {State} */
export function release(state) {
  if (!isDragging(state)) return state;
  return { ...changeLane(state, workOf(state), state.gesture), gesture: null };
}

/** @param {State} state @param {string} name @returns {State} */
export function addStage(state, name) {
  const stage = state.constants.stages.find((other) => other.name === name);
  const closed = { ...state, dialog: null };
  if (!stage) return closed;
  if (stage.suggested !== null) return setSetting(closed, { key: stage.switch, value: stage.suggested });
  return edit(closed, { ...workOf(state), added: [...workOf(state).added, name] });
}

/** @param {State} state @param {string} name */
export function removeStage(state, name) {
  const stage = state.constants.stages.find((other) => other.name === name);
  if (!stage) return state;
  const next = setSetting(state, { key: stage.switch, value: state.constants.fields[stage.switch].default });
  return adjust(next, { added: workOf(next).added.filter((other) => other !== name) });
}

/** @param {State} state @param {{ name: string, target: string }} move */
export function moveStage(state, { name, target }) {
  if (name === target) return state;
  return setSetting(state, { key: "order", value: moved(chosenLane(workOf(state)).settings.order, name, target) });
}

/** @param {State} state */
export const swapOrder = (state) =>
  setSetting(state, { key: "order", value: swapped(stagesOf(state.constants, workOf(state))) });

/** @param {State} state @param {SavedPreset} preset */
export function usePreset(state, { name, settings, unsupported }) {
  const before = workOf(state);
  // A preset that was saved before a release added a stage does not name it yet.
  const order = [...new Set([...settings.order, ...state.constants.stages.map((stage) => stage.name)])];
  const work = withLane(withoutDraftsOf(before, before.chosen), before.chosen, {
    name,
    settings: { ...settings, order },
    unsupported,
  });
  const used = usingPromptForAll({ ...work, added: [] });
  const next = changeLane(state, used);
  return used.asking !== before.asking && used.doc.lanes.length === 1 ? withNote(next, KEPT_UNDER_NEW_PROMPT) : next;
}

/** @param {State} state @param {string | number} pin @returns {State} */
export function togglePin(state, pin) {
  const { pins } = workOf(state).doc;
  const closed = { ...state, dialog: null };
  if (pins.includes(pin)) return edit(closed, withDoc(workOf(state), { pins: pins.filter((other) => other !== pin) }));
  if (pins.length >= state.constants.limits.pins) return state;
  return {
    ...edit(closed, withDoc(workOf(state), { pins: [...pins, pin] })),
    look: { ...state.look, measure: `pin ${pin}` },
  };
}
