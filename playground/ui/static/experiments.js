// The two dialogs that run many texts: the sweep, and "Which setting did it?".
import { downloadText, make, sentence, table } from "../../viewer/static/dom.js";
import { ask } from "./api.js";

export class Experiments {
  constructor(page, navigation) {
    Object.assign(this, page, { navigation });
    const { session, find } = this;

    const sweep = this.wire(
      "sweep",
      (number, field) => ({
        lane: session.editing,
        key: field("key").value,
        span: ["from", "to", "values"].map(number),
        seeds: number("seeds"),
      }),
      (result, open) => this.showSweep(result, open),
    );
    for (const button of this.root.querySelectorAll("[data-sweep]"))
      button.onclick = () => find("#sweep-dialog").showModal();
    sweep.field("key").onchange = ({ target }) => {
      for (const end of ["from", "to"]) sweep.field(end).value = target.selectedOptions[0].dataset[end];
    };

    const blame = this.wire(
      "blame",
      (number) => ({ lane: number("lane"), other: number("other") }),
      (result) => this.showBlame(result),
    );
    find("#blame").onclick = () => {
      for (const name of ["lane", "other"]) {
        blame
          .field(name)
          .replaceChildren(...session.document.lanes.map((lane, value) => make("option", { value }, lane.name)));
      }
      blame.field("lane").value = session.editing || 1;
      find("#blame-dialog").showModal();
      blame.start();
    };
  }

  wire(action, readForm, show) {
    const { session, notices } = this;
    const dialog = this.find(`#${action}-dialog`);
    const [run, halt, csv, area] = [".start", ".halt", ".csv", ".result"].map((selector) =>
      dialog.querySelector(selector),
    );
    const field = (name) => dialog.querySelector(`[name=${name}]`);
    let request;
    const start = notices.guarded(async () => {
      request?.abort();
      request = new AbortController();
      const document = { ...session.snapshot(), step: 0 };
      const form = readForm((name) => Number(field(name).value), field);
      [run.hidden, halt.hidden] = [true, false];
      notices.progress({ what: "Starting" });
      try {
        const result = await ask(action, { document, ...form }, notices.progress, request.signal);
        const open = (variant, outcome) => {
          const lane = document.lanes[form.lane];
          const tokens = [...lane.tokens.slice(0, lane.start), ...outcome.tokens];
          dialog.close();
          this.navigation.explore({
            ...document,
            seed: outcome.seed,
            lanes: [{ ...lane, name: "Custom", settings: variant.settings, tokens }],
          });
        };
        area.replaceChildren(make("p", { className: "sentence" }, ...sentence(result.summary)));
        show({ ...result, area }, open);
        Object.assign(csv, { hidden: false, onclick: () => downloadText(`${action}.csv`, result.csv) });
      } finally {
        [run.hidden, halt.hidden] = [false, true];
      }
    });
    run.onclick = start;
    halt.onclick = () => request.abort();
    dialog.addEventListener("close", () => request?.abort());
    return { field, start };
  }

  showBlame({ area, variants: [base, ...others] }) {
    const rows = others.map((variant) => [variant.label, sentence(variant.verdict), ...means(variant)]);
    area.append(
      table(
        ["Put back, largest effect first", "Effect (95% margin)", ...MEANS],
        [[`${base.label}, as it is`, "", ...means(base)], ...rows],
      ),
    );
  }

  showSweep({ area, variants, figures }, open) {
    const plot = make("div", { className: "sweep-plot" });
    const chosen = make("div", { className: "sweep-text muted" }, "Click a dot to read its text.");
    const read = (variant, outcome) => {
      chosen.className = "sweep-text";
      chosen.replaceChildren(
        make(
          "div",
          { className: "bar" },
          make("b", {}, `${variant.label}, seed ${outcome.seed}: ${outcome.length} tokens (${outcome.finish_reason})`),
          make("button", { className: "small", onclick: () => open(variant, outcome) }, "Open in Explore"),
        ),
        make("p", { tabIndex: 0 }, outcome.text),
      );
    };
    const seeds = (variant) =>
      variant.outcomes.map((outcome) =>
        make("button", { className: "quiet small", onclick: () => read(variant, outcome) }, `${outcome.seed}`),
      );
    const rows = variants.map((variant, at) => [
      variant.label,
      ...means(variant),
      at ? sentence(variant.verdict) : "",
      seeds(variant),
    ]);
    area.append(
      plot,
      chosen,
      make(
        "details",
        {},
        make("summary", {}, "As a table"),
        table(["Value", ...MEANS, "Against the first", "Text, by seed"], rows),
      ),
    );
    const { data, layout } = figures[this.viewer.theme];
    Plotly.newPlot(plot, data, layout, { displayModeBar: false, responsive: true });
    plot.on(
      "plotly_click",
      ({
        points: [
          {
            customdata: [at, seed],
          },
        ],
      }) => read(variants[at], variants[at].outcomes[seed]),
    );
  }
}

const MEANS = ["Repetition", "Damage", "Length"];
const means = ({ means: { repetition, damage, length } }) => [
  `${repetition.toFixed(0)}%`,
  damage.toFixed(2),
  length.toFixed(0),
];
