// One lane's settings, and the order of its stages.
/** @import { Constants } from "#schema" */
/** @import { Lane, Work } from "./types" */
import { same, without } from "./records.js";
import { chosenLane, laneOf, withLane } from "./work.js";

const EDITED = " (edited)";

/** A lane holds only the settings that differ from their defaults. @param {Constants} constants @param {Lane} lane @param {string} key */
export const settingOf = (constants, lane, key) => lane.settings[key] ?? constants.fields[key].default;

/** @param {Constants} constants @param {Work} work @param {number} id @param {string} key @param {unknown} value @returns {Work} */
export function withSetting(constants, work, id, key, value) {
  const lane = laneOf(work, id);
  if (!lane) return work;
  const isDefault = same(value, constants.fields[key]?.default);
  const settings = isDefault ? without(lane.settings, key) : { ...lane.settings, [key]: value };
  const saysSo = lane.name.startsWith("Custom") || lane.name.endsWith(EDITED);
  const name = saysSo
    ? lane.name
    : [...lane.name].slice(0, constants.limits.name_characters - EDITED.length).join("") + EDITED;

  // A stage does not vanish from under the pointer when its slider passes "off".
  const stage = constants.stages.find((other) => other.switch === key);
  const added = stage && !work.added.includes(stage.name) ? [...work.added, stage.name] : work.added;
  return { ...withLane(work, id, { settings, name }), added, drafts: without(work.drafts, `${id} ${key}`) };
}

/** The chosen lane's stages, in running order. @param {Constants} constants @param {Work} work */
export function stagesOf(constants, work) {
  const { settings } = chosenLane(work);
  return settings.order.flatMap((name) => {
    const stage = constants.stages.find((other) => other.name === name);
    if (!stage) return [];
    const on = stage.switch in settings;
    return [{ ...stage, on, inView: on || stage.first_sight || work.added.includes(name) }];
  });
}

/** @param {string[]} order @param {string} name @param {string} target the stage whose place it takes */
export const moved = (order, name, target) =>
  order.filter((other) => other !== name).toSpliced(order.indexOf(target), 0, name);

/**
 * If a cut comes before the first penalty, the penalties go to the front. Otherwise they go behind the last cut.
 * What decides is what the visitor sees at work, not where an unused stage stands.
 * @param {ReturnType<typeof stagesOf>} stages
 */
export function swapped(stages) {
  const first = (/** @type {string} */ kind) => {
    const on = stages.findIndex((stage) => stage.kind === kind && stage.on);
    return on >= 0 ? on : stages.findIndex((stage) => stage.kind === kind && stage.inView);
  };
  const penalties = stages.filter((stage) => stage.kind === "penalty");
  const rest = stages.filter((stage) => stage.kind !== "penalty");
  const front = rest[0].kind === "bias" ? 1 : 0;
  const behind = rest.findLastIndex((stage) => stage.kind === "filter") + 1;
  return rest.toSpliced(first("filter") < first("penalty") ? front : behind, 0, ...penalties).map(({ name }) => name);
}
