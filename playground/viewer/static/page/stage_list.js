// The list of stages: which are in view, and changing their order by drag, key or button.
/** @import { State, Work } from "../state/types" */
/** @import { Page } from "./types" */
import { find, findAll } from "../drawing/dom.js";
import { stagesOf } from "../state/settings.js";

/** @type {Record<string, number>} */
const KEY_MOVES = { ArrowUp: -1, ArrowDown: 1 };

/** @param {Page} page @param {HTMLElement} list @param {HTMLElement} card */
function makeMovable({ dispatch }, list, card) {
  const grip = find(card, ".grip");
  const inView = () => findAll(list, ".stage:not([hidden])");
  const moveTo = (/** @type {HTMLElement | undefined} */ target) =>
    target && dispatch("moveStage", { name: card.dataset.stage ?? "", target: target.dataset.stage ?? "" });

  grip.onkeydown = (event) => {
    if (!(event.key in KEY_MOVES)) return;
    event.preventDefault();
    moveTo(inView()[inView().indexOf(card) + KEY_MOVES[event.key]]);
    grip.focus();
  };
  grip.onpointerdown = ({ pointerId, clientY: from }) => {
    grip.setPointerCapture(pointerId);
    const cards = inView();
    const bottoms = cards.map((other) => other.getBoundingClientRect().bottom);
    const under = (/** @type {number} */ y) => cards.find((_, at) => y < bottoms[at]) ?? cards.at(-1);
    const mark = (/** @type {HTMLElement | undefined} */ target) => {
      for (const other of cards) other.classList.toggle("target", other === target && other !== card);
    };
    card.classList.add("dragged");
    grip.onpointermove = ({ clientY }) => {
      card.style.translate = `0 ${clientY - from}px`;
      mark(under(clientY));
    };
    grip.onpointerup = grip.onpointercancel = ({ type, clientY }) => {
      grip.onpointermove = grip.onpointerup = grip.onpointercancel = null;
      card.style.translate = "";
      card.classList.remove("dragged");
      mark(undefined);
      if (type === "pointerup") moveTo(under(clientY));
    };
  };
}

/** @param {Page} page @returns {(state: State, work: Work) => void} */
export function stageList(page) {
  const { root, dispatch } = page;
  const list = find(root, ".stages");
  for (const card of findAll(list, ".stage")) {
    makeMovable(page, list, card);
    for (const remove of findAll(card, ".remove"))
      remove.onclick = () => dispatch("removeStage", card.dataset.stage ?? "");
  }
  find(root, "#swap-order").onclick = () => dispatch("swapOrder");
  for (const button of findAll(root, "[data-add]")) {
    button.onclick = () => {
      dispatch("addStage", button.dataset.add ?? "");
      find(list, `[data-stage=${button.dataset.add}]`).scrollIntoView({ block: "nearest" });
    };
  }

  return (state, work) => {
    const stages = stagesOf(state.constants, work);
    const cards = stages.map(({ name }) => find(list, `[data-stage=${name}]`));
    stages.forEach(({ name, on, inView, first_sight }, at) => {
      cards[at].classList.toggle("off", !on);
      cards[at].hidden = !inView;
      if (!first_sight) find(root, `[data-add=${name}]`, HTMLButtonElement).disabled = inView;
    });
    if (cards.some((card, at) => card !== list.children[at])) list.append(...cards);
  };
}
