// Opens the dialog that the state names, with its progress or problem. Also the two small ones: pins and replay.
/** @import { DialogName, State, Work } from "../state/types" */
/** @import { Follower, Page } from "./types" */
import { find, findAll, make, setText, watcher } from "../drawing/dom.js";
import { currentShown, deskOf } from "../state/desk.js";
import { troubleOf } from "../state/requests.js";
import { onFile, progressText, setValue } from "./inputs.js";

/** @param {State} state */
function statusOf(state) {
  const request = state.requests.errand ?? state.requests.experiment;
  if (request?.status !== "open") return troubleOf(state) ?? "";
  return request.progress ? progressText(request.progress) : "Working…";
}

/** @param {Page} page @returns {Follower} */
function replayDialog(page) {
  const { root, dispatch } = page;
  const box = find(root, "#replay-text", HTMLTextAreaElement);
  // A text box drops carriage returns, so an untouched paste is replayed from the clipboard's own text.
  let pasted = "";
  box.onpaste = ({ clipboardData }) => {
    pasted = clipboardData?.getData("text") ?? "";
  };
  box.oninput = () =>
    dispatch("setForm", { replay: pasted.replace(/\r\n?/g, "\n") === box.value ? pasted : box.value });
  find(root, "#start-replay").onclick = () => dispatch("sendErrand", { kind: "replay", text: page.state.forms.replay });
  onFile(page, find(root, "#replay-file", HTMLInputElement), (text) =>
    dispatch("sendErrand", { kind: "replay", text }),
  );
  const changed = watcher();
  return ({ forms }) => {
    if (changed(forms.replay)) setValue(box, forms.replay.replace(/\r\n?/g, "\n"));
  };
}

/** @param {Page} page @param {State} state @param {Work} work */
function drawPins({ root, dispatch }, state, { doc: { pins }, step }) {
  const shown = currentShown(state);
  /** @type {Map<number, string>} */
  const tokens = new Map();
  pins.forEach((pin, at) => {
    if (typeof pin === "number") tokens.set(pin, shown?.start.pin_labels[at] ?? `token ${pin}`);
  });
  for (const lane of shown?.lanes ?? [])
    for (const row of lane.steps[step]?.rows ?? []) tokens.set(row.token, row.label);

  const full = pins.length >= state.constants.limits.pins;
  const button = (/** @type {string | number} */ pin, /** @type {string} */ label) => {
    const pinned = pins.includes(pin);
    return make(
      "button",
      { ariaPressed: `${pinned}`, disabled: full && !pinned, onclick: () => dispatch("togglePin", pin) },
      label,
    );
  };
  find(root, ".pin-classes").replaceChildren(...state.constants.classes.map((name) => button(name, name)));
  find(root, ".pin-tokens").replaceChildren(...[...tokens].map(([token, label]) => button(token, label)));
}

/** @param {Page} page @returns {Follower} */
export function dialogs(page) {
  const { root, dispatch } = page;
  const elements = /** @type {HTMLDialogElement[]} */ (findAll(root, "dialog[data-name]"));
  const drawReplay = replayDialog(page);
  const changed = { pins: watcher(), problem: watcher() };

  for (const button of findAll(root, "[data-opens]"))
    button.onclick = () => dispatch("openDialog", { name: /** @type {DialogName} */ (button.dataset.opens) });
  for (const element of elements) {
    // The state closes it, so that the two never disagree, however briefly.
    element.oncancel = find(element, "form").onsubmit = (/** @type {Event} */ event) => {
      event.preventDefault();
      dispatch("closeDialog");
    };
  }

  return (state) => {
    const { dialog } = state;
    const open = elements.find((element) => element.dataset.name === dialog?.name);
    const work = deskOf(state)?.work;
    drawReplay(state);
    const shown = dialog?.name === "pins" ? currentShown(state) : undefined;
    const rowsAtStep = shown?.lanes.map((lane) => lane.steps[work?.step ?? 0]) ?? [];
    if (changed.pins(dialog?.name, shown?.start, ...rowsAtStep) && work && dialog?.name === "pins")
      drawPins(page, state, work);

    for (const element of elements) if (element.open && element !== open) element.close();
    if (!dialog || !open) return;
    if (!open.open) open.showModal();
    const status = find(open, ".dialog-status");
    setText(status, dialog.problem || statusOf(state));
    status.classList.toggle("problem", Boolean(dialog.problem));
    if (changed.problem(dialog.problem) && dialog.problem) status.scrollIntoView({ block: "nearest" });
  };
}
