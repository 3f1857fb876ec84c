// Puts one step's numbers into the three-chart figure that Python laid out.
/** @import { Bar, LaneHeader, Row, Step, Theme } from "#schema" */
/** @typedef {{ theme: Theme, scale: string, veiled: boolean, width: number, height: number, fontSize: number }} Style */
import { forPlotly, whole } from "./dom.js";
import { CHART_TITLES } from "./rows.js";

// One huge charge would flatten every other bar, so logit bars stop at this many times the raw scores' reach.
const LOGIT_REACH = 12;

/** @param {LaneHeader} header @param {Step} step @param {boolean} veiled */
export function captions(header, step, veiled) {
  return header.charts.map(({ name, caption, stages_included }, place) => {
    const left = step.survivors[stages_included];
    const cutSome = place > 0 && left < step.survivors[header.charts[place - 1].stages_included];
    const numbers = `${cutSome ? `keeps ${whole(left)} · ` : ""}${step.entropy[name].toFixed(1)} bits`;
    return { name, title: `${place + 1} ${CHART_TITLES[name]}`, caption, numbers: veiled && place ? "" : numbers };
  });
}

/** @param {LaneHeader} header @param {Step} step @param {Style} style */
export function stepFigure(header, step, { theme, scale, veiled, width, height, fontSize }) {
  const { colors } = theme;
  const { data, layout } = /** @type {{ data: any[], layout: any }} */ (structuredClone(theme.step));
  const narrow = width < 38 * fontSize;
  const size = fontSize * (narrow ? 0.72 : 0.86);
  const margin = { l: Math.round(size * (narrow ? 8.2 : 10.5)), r: 0, t: 0, b: 0 };
  const inLogits = scale === "logit";

  const others = step.survivors[0] - step.rows.length;
  const ticks = step.rows.map((row) => tick(row, veiled ? null : step, narrow ? 9 : 13, colors["warm-ink"]));
  if (others > 0) ticks.push(`<span style="fill:${colors.muted}">${narrow ? "all" : whole(others)} others</span>`);
  const y = ticks.map((_, at) => at);

  const rowsOfBars = [...step.rows.map((row) => row.bars), ...(others > 0 && !inLogits ? [step.others] : [])];
  const columns = header.charts.map((chart) => rowsOfBars.map((bars) => bars[chart.name]));
  const value = (/** @type {Bar} */ bar) => (inLogits ? (bar.logit ?? 0) : bar.chance);
  const reach = inLogits ? LOGIT_REACH * Math.max(1, ...columns[0].map((bar) => Math.abs(value(bar)))) : 1;
  const lengths = columns.map((column) => column.map((bar) => Math.min(reach, Math.max(-reach, value(bar)))));
  const low = Math.min(0, ...lengths.flat());
  const high = inLogits ? Math.max(0, ...lengths.flat()) : 1;
  const shareLeftByLabels = Math.max(0.3, 1 - (size * 4.1) / ((width - margin.l) / 3));

  header.charts.forEach((chart, place) => {
    const [bars, outline, labels] = data.slice(3 * place, 3 * place + 3);
    const hidden = veiled && place > 0;
    const before = lengths[Math.max(0, place - 1)];

    const text = columns[place].map((bar, at) => {
      if (hidden) return " ?";
      if (bar.cut_by) return ` ${narrow ? "✂" : "cut by"} ${bar.cut_by}`;
      return ` ${forPlotly(inLogits ? step.rows[at].logits[chart.stages_included] : bar.text)}`;
    });
    // A cut row's label is long, so it goes inside a long outline rather than past it.
    const x = columns[place].map((bar, at) => {
      const end = Math.max(0, lengths[place][at], before[at]);
      return hidden || (bar.cut_by && end > high * 0.3) ? 0 : end;
    });
    const color = columns[place].map((bar) => (bar.cut_by && !hidden ? colors.muted : colors.ink));
    const opacity = y.map((at) => (at < step.rows.length ? 1 : 0.4));

    Object.assign(bars, { y, x: hidden ? [] : lengths[place], marker: { color: colors[chart.name], opacity } });
    Object.assign(outline, { y, x: place && !hidden ? before : [] });
    Object.assign(labels, { y, x, text, textfont: { size, color } });
    layout[place ? `xaxis${place + 1}` : "xaxis"].range = [low, low + (high - low || 1) / shareLeftByLabels];
  });
  Object.assign(layout.yaxis, { tickvals: y, ticktext: ticks });
  layout.yaxis.tickfont.size = size;
  return { data, layout: Object.assign(layout, { width, height, margin }) };
}

/** @param {Row} row @param {Step | null} step null keeps the pick secret @param {number} longest @param {string} countColor */
function tick(row, step, longest, countColor) {
  let mark = "";
  if (row.token === step?.draw) mark = "▶ ";
  else if (row.token === step?.token) mark = "✎ ";
  const room = longest - (row.uses ? 2 : 0) - (mark ? 1 : 0);
  const characters = [...row.label];
  const label = characters.length > room ? `${characters.slice(0, room - 1).join("")}…` : row.label;
  return mark + forPlotly(label) + (row.uses ? `<span style="fill:${countColor}"> ×${row.uses}</span>` : "");
}

/**
 * For slides: the same figure at a fixed size, with its captions drawn in.
 * @param {LaneHeader} header @param {Step} step @param {Pick<Style, "theme" | "scale" | "veiled">} style @param {string} format
 */
export function stepImage(header, step, style, format) {
  const [width, height] = [1200, 560];
  const { colors } = style.theme;
  const { data, layout } = stepFigure(header, step, { ...style, width, height, fontSize: 20 });
  Object.assign(layout, { paper_bgcolor: colors.card, margin: { ...layout.margin, t: 96, b: 12 } });
  layout.annotations = captions(header, step, style.veiled).map(({ name, title, caption, numbers }, place) => ({
    text: `<b><span style="fill:${colors[name]}">${title}</span></b><br>${forPlotly(caption)}<br>${numbers}`,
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
  return Plotly.toImage({ data, layout }, { format, width, height, scale: format === "png" ? 2 : 1 });
}
