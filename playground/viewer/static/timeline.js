// One measure over the whole run. The cursor is a plain element, so moving it redraws nothing.
import { make } from "./dom.js";

const LANE_COLORS = ["raw", "penalized", "truncated", "fourth"];
const LANE_DASHES = ["solid", "dash", "dot", "dashdot"];
const SHARE = { tickformat: ".0%", range: [-0.04, 1.04] };
const MEASURES = {
  top: { label: "The model's favourite token", pair: (step) => step.rows[0][2], axis: SHARE },
  entropy: { label: "Entropy, in bits", pair: (step) => step.entropy, axis: { rangemode: "tozero" } },
  survivors: {
    label: "Tokens left to draw from",
    value: (step) => step.survivors.at(-1),
    axis: { type: "log", dtick: 2 },
  },
  moved: { label: "Probability moved by penalties", value: (step) => step.moved, axis: SHARE },
};

export class Timeline {
  constructor(viewer, root) {
    this.viewer = viewer;
    [this.area, this.plot, this.cursor, this.menu, this.key] = [
      ".timeline-area",
      ".timeline-plot",
      ".cursor",
      "#measure",
      ".timeline-key",
    ].map((selector) => root.querySelector(selector));
    this.menu.onchange = () => viewer.redraw("timeline");
    this.area.onpointerdown = this.area.onpointermove = (event) => {
      if (event.buttons !== 1 || !this.margin) return;
      const along = (event.clientX - this.area.getBoundingClientRect().left - this.margin.l) / this.span;
      viewer.choose(Math.floor(along * this.length));
    };
    new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      viewer.redraw("timeline");
    }).observe(this.area);
    this.setPins({});
  }

  // A new pin is shown at once.
  setPins(pins) {
    if (JSON.stringify(pins) === this.pins) return;
    this.pins = JSON.stringify(pins);
    const pinned = Object.entries(pins).map(([pin, label]) => [
      `pin ${pin}`,
      {
        label: `Pinned: ${label}`,
        pair: (step) => step.tracked[pin] ?? [],
        axis: { tickformat: ".2~%", rangemode: "tozero" },
      },
    ]);
    const chosen = pinned.find(([name]) => !this.measures?.[name])?.[0] ?? this.menu.value;
    this.measures = { ...MEASURES, ...Object.fromEntries(pinned) };
    this.menu.replaceChildren(
      ...Object.entries(this.measures).map(([value, { label }]) => make("option", { value }, label)),
    );
    this.menu.value = this.measures[chosen] ? chosen : "top";
  }

  draw() {
    const { viewer, size } = this;
    if (!size?.width) return;
    const { colors, timeline } = viewer.constants.themes[viewer.theme];
    const measure = this.measures[this.menu.value];
    const single = viewer.lanes.length === 1;
    // More points than this would only be a smear.
    const stride = viewer.length > 250 ? Math.ceil(viewer.length / 60) : 1;
    const line = (lane, read, color, dash, width) => ({
      type: "scatter",
      mode: lane.length < 3 ? "markers" : "lines",
      x0: (1 + stride) / 2,
      dx: stride,
      y: Array.from({ length: Math.ceil(lane.length / stride) }, (_, at) =>
        mean(
          lane.steps
            .slice(at * stride, (at + 1) * stride)
            .filter(Boolean)
            .map(read),
        ),
      ),
      line: { color: colors[color], dash, width },
    });
    const data = viewer.lanes.flatMap((lane, at) => {
      const color = LANE_COLORS[single ? 1 : at];
      const after = line(lane, measure.value ?? ((step) => measure.pair(step)[1]), color, LANE_DASHES[at], 1.8);
      return measure.pair && (single || this.menu.value.startsWith("pin"))
        ? [line(lane, (step) => measure.pair(step)[0], single ? "raw" : color, "solid", 0.9), after]
        : [after];
    });
    const shapes = viewer.lanes.flatMap((lane, at) =>
      loops(lane).map(([x0, x1]) => ({
        type: "rect",
        x0,
        x1,
        yref: "paper",
        y0: 1 - (at + 1) / viewer.lanes.length,
        y1: 1 - at / viewer.lanes.length,
        fillcolor: colors[single ? "fourth" : LANE_COLORS[at]],
        opacity: 0.14,
        line: { width: 0 },
        layer: "below",
      })),
    );
    const layout = structuredClone(timeline);
    Object.assign(this, {
      length: Math.max(1, viewer.length),
      margin: layout.margin,
      span: size.width - layout.margin.l - layout.margin.r,
    });
    Object.assign(layout, { width: size.width, height: size.height, shapes });
    Object.assign(layout.yaxis, structuredClone(measure.axis));
    Object.assign(layout.xaxis, { range: [0.5, this.length + 0.5], dtick: this.length < 12 ? 1 : undefined });
    Plotly.react(this.plot, data, layout, { staticPlot: true, typesetMath: false });
    this.plot.ariaLabel = `${measure.label}, over ${viewer.length} steps. Export gives these numbers as a table.`;

    const entry = (className, text) => make("span", { className }, text);
    const gated = viewer.lanes.some((lane) => lane.header?.gated);
    this.key.replaceChildren(
      ...(!measure.pair
        ? []
        : data.length > viewer.lanes.length
          ? [entry("thin", "raw"), entry("thick", "penalized")]
          : [entry("", "after penalties")]),
      ...(stride > 1 ? [entry("", `means of ${stride} steps`)] : []),
      ...(shapes.length ? [entry("band", gated ? "loop: gate open" : "loop")] : []),
    );
    this.moveCursor();
  }

  moveCursor() {
    if (!this.margin) return;
    this.cursor.style.translate = `${this.margin.l + Math.min(1, (this.viewer.selected + 0.5) / this.length) * this.span}px`;
  }
}

const mean = (values) => (values.length ? values.reduce((sum, value) => sum + value) / values.length : null);

function loops(lane) {
  const spans = [];
  lane.steps.forEach((step, at) => {
    if (!step?.loop) return;
    if (spans.at(-1)?.[1] === at + 0.5) spans.at(-1)[1]++;
    else spans.push([at + 0.5, at + 1.5]);
  });
  return spans;
}
