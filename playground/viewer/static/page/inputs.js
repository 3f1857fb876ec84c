// What several views do with boxes, menus and files.
/** @import { State, Work } from "../state/types" */
/** @import { Box } from "../state/typing.js" */
/** @import { Page } from "./types" */
import { make } from "../drawing/dom.js";
import { draftName, textInUse } from "../state/typing.js";

/** Leaves an equal value alone, as setting it would move the caret. @param {{ value: string }} input @param {string} value */
export function setValue(input, value) {
  if (input.value !== value) input.value = value;
}

/**
 * Gives a menu its options, unless it has them: new ones would close it.
 * @param {HTMLSelectElement} menu @param {{ value: string, label: string }[]} options @param {string} value
 */
export function setOptions(menu, options, value) {
  const listed = JSON.stringify(options);
  if (menu.dataset.listed !== listed)
    menu.replaceChildren(...options.map((one) => make("option", { value: one.value }, one.label)));
  menu.dataset.listed = listed;
  setValue(menu, value);
}

/** Two lanes may have one name, so each is numbered too. @param {Work} work */
export const laneOptions = ({ doc }) =>
  doc.lanes.map(({ id, name }, at) => ({ value: `${id}`, label: `Lane ${at + 1}: ${name}` }));

/**
 * Makes a box's text a draft, which Enter or leaving the box puts to use.
 * @param {Page} page @param {HTMLInputElement | HTMLTextAreaElement} input @param {string} key
 * @param {boolean} ofALane false for the seed and the length
 * @returns {(state: State, work: Work) => string} draws the box, and gives its problem
 */
export function draftBox({ dispatch }, input, key, ofALane) {
  /** @type {Box} */
  let box = { lane: null, key };
  input.oninput = () => dispatch("typeValue", { ...box, text: input.value });
  input.onchange = input.onblur = () => dispatch("enterValue", box);
  // A draft that a reload or Undo put there sets off no change event.
  input.onkeydown = ({ key: pressed }) => {
    if (pressed === "Enter" && input instanceof HTMLInputElement) dispatch("enterValue", box);
  };

  return (state, work) => {
    box = { lane: ofALane ? work.chosen : null, key };
    const draft = work.drafts[draftName(box)];
    setValue(input, draft?.text ?? textInUse(state, work, box));
    input.ariaInvalid = draft?.problem ? "true" : null;
    input.classList.toggle("pending", Boolean(draft));
    if (draft?.problem) return `Not in use. ${draft.problem}`;
    return draft && state.gesture !== `typing ${draftName(box)}` ? "Not in use yet: press Enter in the box." : "";
  };
}

/** Hands over each chosen file's text, byte for byte. @param {Page} page @param {HTMLInputElement} input @param {(text: string) => void} use */
export function onFile(page, input, use) {
  input.onchange = async () => {
    const file = input.files?.[0];
    const limit = page.state.constants.limits.file_bytes;
    if (!file) return;
    const bytes = file.size > limit ? null : await file.arrayBuffer();
    input.value = "";
    if (!bytes) return page.dispatch("showProblem", `${file.name} is over the limit of ${limit / 1e6} MB.`);
    let text;
    try {
      text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    } catch {
      return page.dispatch("showProblem", `${file.name} is not UTF-8 text. Save it as UTF-8.`);
    }
    use(text);
  };
}

/** @param {import("#schema").Progress} progress */
export const progressText = ({ what, done, total }) =>
  `${what}…${total ? ` ${Math.floor((100 * done) / total)}%` : ""}`;
