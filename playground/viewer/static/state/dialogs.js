// Opening and closing dialogs, and the requests that their buttons make.
/** @import { Dialog, Errand, Forms, State } from "./types" */
import { withProblem, workOf } from "./desk.js";
import { EMPTY_PROMPT, promptIsBlank } from "./typing.js";
import { chosenLane } from "./work.js";

/** @param {State} state @param {Partial<Dialog>} changes @returns {State} */
export const setDialog = (state, changes) =>
  state.dialog ? { ...state, dialog: { ...state.dialog, ...changes } } : state;

/** @param {State} state @param {Partial<Forms>} changes @returns {State} */
export const setForm = (state, changes) => ({
  ...setDialog(state, { problem: "", replacing: undefined, experiment: undefined }),
  forms: { ...state.forms, ...changes },
});

/** An experiment keeps what it has finished. @param {State} state @returns {State} */
export function stopExperiment(state) {
  if (!state.experiments.some(({ status }) => status === "running")) return state;
  const experiments = state.experiments.map((one) =>
    one.status === "running" ? { ...one, status: /** @type {const} */ ("stopped") } : one,
  );
  return { ...state, experiments };
}

/** @param {State} state @returns {State} */
export function closeDialog(state) {
  if (!state.dialog) return state;
  const applied = state.dialog.imported && !state.dialog.behaveLike;
  return { ...stopExperiment(state), dialog: null, importText: applied ? "" : state.importText };
}

/** The report of an earlier import is not about this text. @param {State} state @param {string} importText @returns {State} */
export const typeImport = (state, importText) => ({
  ...setDialog(state, { problem: "", imported: undefined }),
  importText,
});

/** @param {State} state @param {Pick<Dialog, "name" | "page">} asked @returns {State} */
export const openDialog = (state, { name, page }) => ({
  ...closeDialog(state),
  dialog: { name, page, problem: "", errand: null },
  message: null,
  playingUntil: null,
});

/** @param {State} state @param {Errand} errand */
export function sendErrand(state, errand) {
  if (errand.kind === "replay" && promptIsBlank(workOf(state))) return withProblem(state, EMPTY_PROMPT);
  const asked = setDialog(state, { errand, problem: "", imported: undefined });
  if (errand.kind === "import") return { ...setDialog(asked, { behaveLike: "" }), importText: errand.text };
  if (errand.kind !== "behave") return asked;
  return setDialog(asked, {
    behaveLike: errand.runtime,
    numbers: state.dialog?.numbers ?? chosenLane(workOf(state)).settings,
  });
}

/** Pressed again, "Across runtimes" starts from the same lane as before, not from one that a runtime has stripped. @param {State} state */
export function runtimesSource(state) {
  const work = workOf(state);
  return work.runtimesSource && state.dialog?.fromSource !== false ? work.runtimesSource : chosenLane(work);
}

/** @param {State} state */
export const showRuntimes = (state) => sendErrand(state, { kind: "runtimes", lane: runtimesSource(state) });

/** In a lesson, Share gives the lesson's link until the run has been changed. @param {State} state */
export const sharesLesson = (state) =>
  state.place.lesson !== null && (state.dialog?.sharesLesson ?? !workOf(state).edited);
