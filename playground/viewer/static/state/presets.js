// Presets saved in this browser. One is never overwritten unasked, and one that goes can be brought back.
/** @import { SavedPreset, State } from "./types" */
import { usePreset } from "./controls.js";
import { edit, withProblem, workOf } from "./desk.js";
import { closeDialog, setDialog } from "./dialogs.js";
import { chosenLane, withLane } from "./work.js";

/** @param {State} state @param {string} name @returns {State} */
export function deletePreset(state, name) {
  const gone = state.savedPresets.filter((preset) => preset.name === name);
  const savedPresets = state.savedPresets.filter((preset) => preset.name !== name);
  return { ...state, savedPresets, removedPresets: [...state.removedPresets, ...gone] };
}

/** @param {State} state @param {SavedPreset} preset @returns {State} */
function withPreset(state, preset) {
  const rest = deletePreset(state, preset.name);
  return { ...rest, savedPresets: [...rest.savedPresets, preset] };
}

/** @param {State} state @param {{ replace: boolean }} answer whether a preset of the same name may go */
export function savePreset(state, { replace }) {
  const name = state.forms.presetName.trim();
  if (!name) return withProblem(state, "Give these settings a name first.");
  if (!replace && state.savedPresets.some((preset) => preset.name === name))
    return setDialog(state, { replacing: name });
  const { id, settings, unsupported } = chosenLane(workOf(state));
  const saved = setDialog(withPreset(state, { name, settings, unsupported }), { replacing: undefined, problem: "" });
  return edit(saved, withLane(workOf(state), id, { name }));
}

/** @param {State} state @param {SavedPreset} preset */
export const useSavedPreset = (state, preset) => usePreset(closeDialog(state), preset);

/** If its name has been taken since, the two change places. @param {State} state */
export function restorePreset(state) {
  const preset = state.removedPresets.at(-1);
  return preset ? withPreset({ ...state, removedPresets: state.removedPresets.slice(0, -1) }, preset) : state;
}
