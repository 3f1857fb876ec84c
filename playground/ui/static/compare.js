// Compare's own controls: adding, editing and removing lanes, and the two ways to compare.
import { ask } from "./api.js";
import { asLane } from "./presets.js";

const SHOWN_RUNTIMES = ["transformers", "vllm", "llama.cpp", "koboldcpp"];

// A run beside its control. With no penalty on, beside a run that has one.
export function comparisonOf(document, root) {
  const [lane] = document.lanes;
  const other = {
    ...structuredClone(lane),
    name: "Penalties off",
    unsupported: [],
    tokens: lane.tokens.slice(0, lane.start),
  };
  const penalties = [...root.querySelectorAll("[data-kind=penalty]")]
    .map((card) => card.dataset.switch)
    .filter((key) => key in lane.settings);
  for (const key of penalties) delete other.settings[key];
  if (penalties.length) return { document: { ...document, lanes: [other, lane] }, fresh: 0 };
  other.settings.frequency_penalty = 0.7;
  return { document: { ...document, lanes: [lane, { ...other, name: "Frequency 0.7" }] }, fresh: 1 };
}

export class Compare {
  constructor(page, transport, navigation) {
    Object.assign(this, page, { navigation });
    const { find, session, viewer, notices } = this;
    const change = (edit) => session.update(edit, { undoable: true });
    viewer.onLayOut = () => viewer.lanes.length > 1 && viewer.lanes.forEach((lane) => this.addTools(lane));
    find(".close-controls").onclick = () => this.edit(null);
    find("#add-lane").onclick = () => {
      change(({ lanes }) => lanes.push({ ...structuredClone(session.lane), name: `Custom ${lanes.length + 1}` }));
      this.edit(session.document.lanes.length - 1);
    };
    for (const button of this.root.querySelectorAll("[data-same-text]")) {
      button.onclick = () =>
        change((document) => {
          document.same_text = Boolean(button.dataset.sameText);
          if (!document.same_text) transport.rewriteAll();
        });
    }
    find("#runtimes").onclick = notices.guarded(async () => {
      const lane = structuredClone(session.lane);
      const { results } = await ask("behave", { settings: lane.settings, runtimes: SHOWN_RUNTIMES });
      change((document) => {
        document.lanes = results.map(({ preset }) => ({
          ...structuredClone(lane),
          ...asLane(preset),
          unsupported: lane.unsupported,
        }));
        transport.rewriteAll();
      });
    });
    session.addEventListener("change", () => this.draw());
  }

  addTools({ card, index }) {
    const { session } = this;
    const head = card.querySelector(".lane-head");
    head.append(this.find(".lane-tools").content.cloneNode(true));
    const actions = {
      edit: () => this.edit(this.root.matches(".editing-lane") && session.editing === index ? null : index),
      explore: () => this.navigation.explore({ ...session.snapshot(), lanes: [session.document.lanes[index]] }),
      remove: () =>
        session.update(
          ({ lanes }) => {
            lanes.splice(index, 1);
            session.goals.splice(index, 1);
            session.editing = Math.min(session.editing, lanes.length - 1);
          },
          { undoable: true },
        ),
    };
    for (const button of head.querySelectorAll("[data-do]")) button.onclick = actions[button.dataset.do];
  }

  edit(index) {
    this.root.classList.toggle("editing-lane", index !== null);
    if (index !== null) this.session.editing = index;
    this.session.announce();
    if (index !== null) this.find(".controls").scrollIntoView({ block: "nearest" });
  }

  draw() {
    const { document, editing } = this.session;
    this.find("#add-lane").disabled = document.lanes.length >= this.constants.limits.lanes;
    for (const button of this.root.querySelectorAll("[data-same-text]"))
      button.ariaPressed = Boolean(button.dataset.sameText) === document.same_text;
    for (const button of this.root.querySelectorAll("[data-do=remove]")) button.hidden = document.lanes.length <= 2;
    for (const { card, index } of this.viewer.lanes) card.classList.toggle("edited", index === editing);
  }
}
