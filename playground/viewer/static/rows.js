// Reads a step's rows, and puts their numbers into the phrases that Python declared.
import { logit, make, percent, table, whole } from "./dom.js";

export function rowsOf(step) {
  return step.rows.map(([token, label, shares, logits, notes]) => ({
    token,
    label,
    shares,
    logits,
    notes: notes.map(([phrase, numbers = [], uses = 0, match = null]) => ({ phrase, numbers, uses, match })),
    cutAt: logits.indexOf(null) - 1,
  }));
}

function words(phrases, row, at) {
  const { phrase, numbers } = row.notes[at];
  const written = numbers.map((number) => (number < 0 ? `(−${-number})` : number));
  const values = { ...written, before: logit(row.logits[at]), after: logit(row.logits[at + 1]) };
  return phrases[phrase].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}

// One token's way through the stages.
export function arithmetic(phrases, header, row) {
  const stages = header.stages.flatMap((stage, at) =>
    row.notes[at].phrase === "gone" ? [] : [` ${stage.label}: `, make("b", {}, words(phrases, row, at)), "."],
  );
  const start = ` has logit ${logit(row.logits[0])}, or ${percent(row.shares[0])}.`;
  return [make("code", {}, make("bdi", {}, row.label)), start, ...stages];
}

// The charts as text, with each stage's effect on each logit.
export function stageTable(header, step) {
  const titles = header.charts.map((chart) => chart.name[0].toUpperCase() + chart.name.slice(1));
  const shares = (values) => header.charts.map((chart) => percent(values[chart.column]));
  const blank = (list) => list.map(() => "");
  return table(
    ["Token", ...titles, "Logit", ...header.stages.map((stage) => `after ${stage.short}`)],
    [
      ...rowsOf(step).map((row) => [row.label, ...shares(row.shares), ...row.logits.map(logit)]),
      ["all others", ...shares(step.others), ...blank(step.survivors)],
      ["tokens left", ...blank(titles), ...step.survivors.map(whole)],
    ],
  );
}
