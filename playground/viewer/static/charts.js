// One lane's three charts, its sentence and its table, at the selected step.
import { download, forPlotly, logit, make, percent, sentence, whole } from "./dom.js";
import { arithmetic, rowsOf, stageTable } from "./rows.js";

const TITLES = { raw: "Raw", penalized: "Penalized", truncated: "Truncated" };
const TERMS = { raw: "raw", penalized: "penalty", truncated: "truncation" };

export class Charts {
  constructor(viewer, lane, panel) {
    Object.assign(this, { viewer, lane, panel, rows: [], hovered: null });
    [this.area, this.plot, this.heads, this.words, this.details] = [
      ".chart-area",
      ".plot",
      ".chart-heads",
      ".sentence",
      ".stage-table",
    ].map((selector) => panel.querySelector(selector));
    this.buttons = Array.from({ length: viewer.constants.rows }, (_, at) =>
      make("button", { onfocus: () => this.hover(at), onblur: () => this.hover(null), onclick: () => this.take(at) }),
    );
    panel.querySelector(".chart-rows").append(...this.buttons);

    const rowAt = ({ clientY }) => {
      const { top, height } = this.area.getBoundingClientRect();
      return Math.floor(((clientY - top) / height) * this.buttons.length);
    };
    this.area.onpointermove = (event) => event.pointerType === "mouse" && this.hover(rowAt(event));
    this.area.onpointerleave = (event) => event.pointerType === "mouse" && this.hover(null);
    // A finger cannot hover, so its first tap on a row only explains it.
    this.plot.onclick = (event) => (this.hovered === rowAt(event) ? this.take(rowAt(event)) : this.hover(rowAt(event)));
    this.details.ontoggle = () => this.drawTable();
    new ResizeObserver(([{ contentRect }]) => {
      this.size = contentRect;
      viewer.redraw("charts");
    }).observe(this.area);
  }

  // The row whose earlier uses the text should show.
  get focus() {
    if (!this.step) return null;
    return this.rows[this.hovered] ?? this.rows.find((row) => row.token === this.step.control);
  }

  hover(at) {
    if (!this.rows[at] || this.viewer.veiled) at = null;
    if (at === this.hovered) return;
    this.hovered = at;
    this.drawWords();
    this.viewer.redraw("text");
  }

  take(at) {
    const row = this.rows[at];
    if (
      row &&
      this.step === this.lane.steps[this.viewer.selected] &&
      row.token !== this.step.token &&
      !this.viewer.veiled
    ) {
      this.hovered = null;
      this.viewer.onTake?.(this.lane.index, row.token);
    }
  }

  draw() {
    const { viewer, lane } = this;
    const step = lane.steps[viewer.selected];
    const absent = !step && viewer.selected >= lane.length && !lane.writing;
    this.panel.classList.toggle("stale", !step);
    this.panel.classList.toggle("absent", absent);
    if (absent)
      this.words.replaceChildren(
        lane.length ? "This text ends before this step." : "Press Generate or Step to see a step here.",
      );
    if (!step || !this.size?.width) return;

    const look = [viewer.scale, viewer.veiled, viewer.theme, viewer.fontSize, this.size.width, this.size.height].join();
    if (step === this.step && look === this.look) return this.drawWords();
    if (lane.header.interleaved && !this.header?.interleaved) this.details.open = true;
    Object.assign(this, { step, look, header: lane.header, rows: rowsOf(step) });
    const figure = this.figure(viewer.theme, this.size.width, this.size.height, viewer.fontSize);
    Plotly.react(this.plot, figure.data, figure.layout, { staticPlot: true, typesetMath: false });
    this.panel.style.setProperty("--labels", `${figure.layout.margin.l}px`);
    this.drawHeads();
    this.drawButtons();
    this.drawWords();
    this.drawTable();
  }

  captions() {
    const { header, step } = this;
    return header.charts.map((chart, place) => {
      const left = step.survivors[chart.end];
      const stages = place ? chart.stages.join(", ") || "no stage is on" : "the model";
      const keeps = place && left < step.survivors[header.charts[place - 1].end] ? `keeps ${whole(left)} · ` : "";
      const numbers = this.viewer.veiled && place ? "" : `${keeps}${step.entropy[chart.column].toFixed(1)} bits`;
      return { name: chart.name, title: `${place + 1} ${TITLES[chart.name]}`, stages, numbers };
    });
  }

  drawHeads() {
    const term = (name, className, text) => {
      const button = make("button", { className: `term ${className}` }, text);
      button.dataset.term = name;
      return button;
    };
    const heads = this.captions().map(({ name, title, stages, numbers }) =>
      make(
        "div",
        {},
        term(TERMS[name], name, title),
        make("span", { title: stages }, stages),
        numbers && term("entropy", "bits", numbers),
      ),
    );
    this.heads.replaceChildren(...heads);
  }

  drawButtons() {
    this.buttons.forEach((button, at) => {
      const row = this.rows[at];
      button.disabled = !row;
      button.className = row?.token === this.step.token && !this.viewer.veiled ? "chosen" : "";
      const shares = row && this.header.charts.map((chart) => `${chart.name} ${percent(row.shares[chart.column])}`);
      button.ariaLabel = row ? `${row.label}: ${shares.join(", ")}` : "no token";
    });
  }

  drawWords() {
    if (!this.step) return;
    const { viewer } = this;
    const row = this.rows[this.hovered];
    this.buttons.forEach((button, at) => button.classList.toggle("hovered", at === this.hovered));
    const hint = (text) => (viewer.onTake ? [" ", make("span", { className: "muted" }, text)] : []);
    if (viewer.veiled) this.words.replaceChildren("Make your prediction, then press Reveal.");
    else if (!row)
      this.words.replaceChildren(...sentence(this.step.sentence), ...hint("Point at a row to see its arithmetic."));
    else {
      const invitation = row.token === this.step.token ? [] : hint("Click to take this token instead.");
      this.words.replaceChildren(...arithmetic(viewer.constants.phrases, this.header, row), ...invitation);
    }
  }

  drawTable() {
    if (this.details.open && this.step)
      this.details.lastElementChild.replaceChildren(stageTable(this.header, this.step));
  }

  figure(theme, width, height, fontSize) {
    const { header, step, rows } = this;
    const { veiled, scale, constants } = this.viewer;
    const { colors, step: laidOut } = constants.themes[theme];
    const { data, layout } = structuredClone(laidOut);
    const narrow = width < 38 * fontSize;
    const size = fontSize * (narrow ? 0.72 : 0.86);
    const margin = { l: Math.round(size * (narrow ? 8.2 : 10.5)), r: 0, t: 0, b: 0 };

    const others = step.survivors[0] - rows.length;
    const ticks = rows.map((row) => this.tick(row, narrow ? 9 : 13, colors));
    if (others > 0) ticks.push(`<span style="fill:${colors.muted}">${narrow ? "all" : whole(others)} others</span>`);
    const y = ticks.map((_, at) => at);

    const columns = header.charts.map((chart) =>
      scale === "logit"
        ? rows.map((row) => row.logits[chart.end])
        : [
            ...rows.map((row) => (row.logits[chart.end] === null ? null : row.shares[chart.column])),
            ...(others > 0 ? [step.others[chart.column] || null] : []),
          ],
    );
    // One huge charge would flatten every other bar, so bars stop at a few times the raw scores' reach.
    const reach = scale === "logit" ? 12 * Math.max(1, ...columns[0].map(Math.abs)) : 1;
    const lengths = columns.map((column) => column.map((value) => Math.min(reach, Math.max(-reach, value ?? 0))));
    const low = Math.min(0, ...lengths.flat());
    const high = scale === "logit" ? Math.max(0, ...lengths.flat()) : 1;
    const barShare = Math.max(0.3, 1 - (size * 4.1) / ((width - margin.l) / 3));

    header.charts.forEach((chart, place) => {
      const [bars, outline, labels] = data.slice(3 * place, 3 * place + 3);
      const hidden = veiled && place > 0;
      const before = lengths[Math.max(0, place - 1)];
      const text = columns[place].map((value, at) => {
        if (hidden) return " ?";
        if (value !== null) return ` ${forPlotly(scale === "logit" ? logit(value) : percent(value))}`;
        const stage =
          header.stages[
            rows[at]
              ? rows[at].cutAt
              : step.survivors.findLastIndex((left, index) => index < chart.end && left > step.survivors[index + 1])
          ];
        return stage ? ` ${narrow ? "✂" : "cut by"} ${stage.short}` : ` ${percent(0)}`;
      });
      // A cut row's label is long, so it goes inside a long outline rather than past it.
      const labelAt = (at, value) => {
        const end = Math.max(0, lengths[place][at], before[at]);
        return hidden || (value === null && end > high * 0.3) ? 0 : end;
      };
      Object.assign(bars, { y, x: hidden ? [] : lengths[place] });
      bars.marker = { color: colors[chart.name], opacity: y.map((at) => (at < rows.length ? 1 : 0.4)) };
      Object.assign(outline, { y, x: place && !hidden ? before : [] });
      Object.assign(labels, {
        y,
        text,
        x: columns[place].map((value, at) => labelAt(at, value)),
        textfont: { size, color: columns[place].map((value) => (value === null ? colors.muted : colors.ink)) },
      });
      layout[place ? `xaxis${place + 1}` : "xaxis"].range = [low, low + (high - low || 1) / barShare];
    });
    Object.assign(layout.yaxis, { tickvals: y, ticktext: ticks });
    layout.yaxis.tickfont.size = size;
    return { data, layout: Object.assign(layout, { width, height, margin }) };
  }

  tick(row, longest, colors) {
    const { step } = this;
    const uses = Math.max(0, ...row.notes.map((note) => note.uses));
    const mark = this.viewer.veiled ? "" : row.token === step.draw ? "▶ " : row.token === step.token ? "✎ " : "";
    const room = longest - (uses ? 2 : 0) - (mark ? 1 : 0);
    const characters = [...row.label];
    const label = characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : row.label;
    return mark + forPlotly(label) + (uses ? `<span style="fill:${colors["warm-ink"]}"> ×${uses}</span>` : "");
  }

  // For slides: the same figure at a fixed size, with its captions drawn in.
  async save(format) {
    const [width, height] = [1200, 560];
    const { data, layout } = this.figure("light", width, height, 20);
    const { colors } = this.viewer.constants.themes.light;
    Object.assign(layout, { paper_bgcolor: colors.card, margin: { ...layout.margin, t: 96, b: 12 } });
    layout.annotations = this.captions().map(({ name, title, stages, numbers }, place) => ({
      text: `<b><span style="fill:${colors[name]}">${title}</span></b><br>${forPlotly(stages)}<br>${numbers}`,
      font: { size: 16 },
      align: "left",
      showarrow: false,
      xref: "paper",
      x: place / 3,
      xanchor: "left",
      yref: "paper",
      y: 1.02,
      yanchor: "bottom",
    }));
    const image = await Plotly.toImage({ data, layout }, { format, width, height, scale: format === "png" ? 2 : 1 });
    download(`step-${this.step.index + 1}.${format}`, image);
  }
}
