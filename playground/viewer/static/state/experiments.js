// Sweeps and "Which setting did it?". A result stays with the request that made it, and shows only under that.
/** @import { Experiment, Requests, State } from "./types" */
import { withProblem, workOf } from "./desk.js";
import { closeDialog, openDialog, setDialog, stopExperiment } from "./dialogs.js";
import { openWork } from "./places.js";
import { same } from "./records.js";
import { EMPTY_PROMPT, promptIsBlank, usingAllTyped } from "./typing.js";
import { chosenLane, forPython, newWork, unwritten } from "./work.js";

const RESULTS_KEPT = 10;

/** The lane that blame puts settings back from. @param {State} state */
export function otherLane(state) {
  const { doc, chosen } = workOf(state);
  const others = doc.lanes.filter((lane) => lane.id !== chosen);
  return others.find((lane) => lane.id === state.dialog?.other) ?? others[0] ?? doc.lanes[0];
}

/**
 * What Run would ask for now. It holds nothing that the result does not depend on.
 * @param {State} state
 * @returns {{ kind: "sweep", request: Requests["sweep"] } | { kind: "blame", request: Requests["blame"] }}
 */
function asked(state) {
  const work = usingAllTyped(state);
  const blaming = state.dialog?.name === "blame";
  const lanes = (blaming ? [chosenLane(work), otherLane(state)] : [chosenLane(work)]).map(unwritten);
  const stored = forPython({ ...work.doc, lanes, pins: [], same_text: false });
  if (blaming) return { kind: "blame", request: { document: stored, lane: 0, other: 1 } };
  const { sweepKey: key, sweepFirst, sweepLast, sweepValues, sweepSeeds } = state.forms;
  const [first, last, values, seeds] = [sweepFirst, sweepLast, sweepValues, sweepSeeds].map(Number);
  return { kind: "sweep", request: { document: stored, lane: 0, key, first, last, values, seeds } };
}

/** The experiment in the open dialog: an earlier one that was asked for, or else that of the inputs on screen. @param {State} state */
export function experimentShown(state) {
  const { request } = asked(state);
  const picked = state.experiments.find(({ id }) => id === state.dialog?.experiment);
  const experiment =
    picked ?? state.experiments.findLast((one) => one.status === "running" || same(one.request, request));
  return experiment && { experiment, fitsInputs: same(experiment.request, request) };
}

/** @param {State} state @returns {State} */
export function startExperiment(state) {
  const name = state.dialog?.name;
  if ((name !== "sweep" && name !== "blame") || state.experiments.some(({ status }) => status === "running"))
    return state;
  if (promptIsBlank(workOf(state))) return withProblem(state, EMPTY_PROMPT);
  const { sweepFirst, sweepLast, sweepValues, sweepSeeds } = state.forms;
  if (name === "sweep" && [sweepFirst, sweepLast, sweepValues, sweepSeeds].includes(""))
    return withProblem(state, "Put a number in each box first.");

  /** @type {Experiment} */
  const experiment = { ...asked(state), id: state.nextId, status: "running", result: null };
  const outdone = (/** @type {Experiment} */ one) =>
    !one.result || (one.status === "done" && same(one.request, experiment.request));
  const experiments = [...state.experiments.filter((one) => !outdone(one)).slice(1 - RESULTS_KEPT), experiment];
  return {
    ...setDialog(state, { problem: "", experiment: undefined, reading: undefined }),
    experiments,
    nextId: state.nextId + 1,
  };
}

/** It starts at once, unless its result is there already. @param {State} state */
export function openBlame(state) {
  const opened = openDialog(state, { name: "blame" });
  return experimentShown(opened)?.experiment.status === "done" ? opened : startExperiment(opened);
}

/** @param {State} state @param {number} id */
export const viewExperiment = (state, id) => setDialog(stopExperiment(state), { experiment: id, reading: undefined });

/** Opens the text that is being read in Explore. @param {State} state @returns {State} */
export function exploreTrial(state) {
  const experiment = experimentShown(state)?.experiment;
  const reading = state.dialog?.reading;
  const trial = reading && experiment?.result?.trials[reading.trial];
  const text = reading && trial?.texts[reading.text];
  if (!experiment || !trial || !text) return state;
  const stored = experiment.request.document;
  const lane = { ...trial.lane, name: "Custom", prompt: null, tokens: [...trial.lane.tokens, ...text.tokens] };
  const run = {
    ...stored,
    prompt: trial.lane.prompt ?? stored.prompt,
    seed: text.seed,
    step: lane.start,
    lanes: [lane],
  };
  return { ...openWork(closeDialog(state), newWork(run, state.nextId)), visits: state.visits + 1 };
}
