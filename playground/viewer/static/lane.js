// One lane as the viewer holds it: its tokens, and the records that are current for them.
import { Charts } from "./charts.js";
import { make, sentence } from "./dom.js";
import { Text } from "./text.js";

export class Lane {
  constructor(viewer, index, template) {
    const [card, panel] = template.content.cloneNode(true).children;
    Object.assign(this, { viewer, index, card, panel, ids: [], pieces: [], steps: [] });
    this.findings = make("div", { className: "findings" });
    this.text = new Text(viewer, this, card.querySelector(".passage"));
    this.charts = new Charts(viewer, this, panel);
    card.dataset.lane = panel.dataset.lane = index;
  }

  get tokens() {
    return this.ids.slice(this.header?.prompt_length);
  }

  get length() {
    return this.ids.length - (this.header?.prompt_length ?? 0);
  }

  // A record stays good while its basis (prompt, settings, seed) and all the tokens up to it are the same.
  current(basis, tokens) {
    if (basis !== this.basis) return [];
    const held = this.tokens;
    const differs = held.findIndex((token, at) => token !== tokens[at]);
    return this.steps.slice(0, differs < 0 ? held.length : differs);
  }

  start(header, basis) {
    this.steps = this.current(basis, header.ids.slice(header.prompt_length));
    Object.assign(this, { header, basis, ids: header.ids, pieces: header.pieces, stopped: header.stopped });
    const name = header.name + (header.own_prompt ? " (own prompt)" : "");
    for (const part of [this.card, this.panel]) part.querySelector(".lane-name").textContent = name;
    const stages = header.charts.flatMap((chart) => chart.stages).concat(header.greedy ? ["greedy"] : []);
    this.card.querySelector(".lane-stages").textContent = stages.join(" → ") || "no stage is on";
    const lacking = this.card.querySelector(".lacking");
    lacking.hidden = !header.unsupported.length;
    lacking.textContent = `Not the whole preset: it also needs ${header.unsupported.join(", ")}.`;
    if (header.unsupported.length)
      this.panel.querySelector(".lane-name").append(` (without ${header.unsupported.join(", ")})`);
  }

  add(step) {
    this.steps[step.index] = step;
    if (step.piece === undefined) return;
    this.ids.push(step.token);
    this.pieces.push(step.piece);
    this.stopped = step.stops;
  }

  report({ ending, findings, movers }) {
    const jump = (step, ...label) =>
      step === null
        ? make("span", {}, ...label)
        : make("button", { className: "link", onclick: () => this.viewer.choose(step) }, ...label);
    const items = findings.map(({ kind, title, evidence, step }) =>
      make("li", { className: kind }, make("strong", {}, jump(step, title)), ". ", ...sentence(evidence)),
    );
    const side = (title, tokens) =>
      make(
        "p",
        {},
        `${title}: `,
        ...tokens.flatMap(([label, change, step]) => [
          jump(step, make("code", {}, label)),
          ` ${change > 0 ? "+" : "−"}${Math.abs(change)}  `,
        ]),
      );
    const moved = make(
      "details",
      { hidden: !movers.lost.length },
      make("summary", {}, "Tokens that lost and gained most"),
      side("Lost", movers.lost),
      side("Gained", movers.gained),
      make("p", { className: "muted" }, "The change in how many times each is expected over this text."),
    );
    const list = items.length
      ? make("ul", {}, ...items)
      : make("p", { className: "muted" }, "No loop, squeeze or forced stop found.");
    // Side by side, the evidence would push the charts off the screen, so it waits behind the titles.
    const titles = findings.map(({ title }) => title).join(" · ");
    const summary = make(
      "summary",
      { className: findings.some(({ kind }) => kind !== "idle") ? "found" : "" },
      titles || "No finding",
    );
    const parts = this.viewer.lanes.length > 1 ? [make("details", {}, summary, list, moved)] : [list, moved];
    this.findings.replaceChildren(
      ...(this.length ? [make("p", { className: "ending" }, ...sentence(ending)), ...parts] : []),
    );
  }
}
