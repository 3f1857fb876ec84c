// Small helpers for building the page. Text always goes in as text, never as markup.

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// A sentence from Python: plain and bold parts by turns.
export const sentence = (parts) => parts.map((part, at) => (at % 2 ? make("b", {}, make("bdi", {}, part)) : part));

export function table(head, rows) {
  const cells = (row) => row.map((cell, at) => make(at ? "td" : "th", at ? {} : { scope: "row" }, ...[cell].flat()));
  return make(
    "table",
    {},
    make("thead", {}, make("tr", {}, ...head.map((cell) => make("th", { scope: "col" }, cell)))),
    make("tbody", {}, ...rows.map((row) => make("tr", {}, ...cells(row)))),
  );
}

// Plotly reads a few tags and entities in its labels.
export const forPlotly = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export const whole = (number) => number.toLocaleString("en-US");

export function percent(share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  return share >= 0.9995 && share < 1 ? ">99.9%" : `${(100 * share).toFixed(1)}%`;
}

export const logit = (value) =>
  value === null ? "cut" : (Math.abs(value) < 1e5 ? value.toFixed(2) : value.toExponential(1)).replace("-", "−");

export function download(name, address) {
  make("a", { href: address, download: name }).click();
}

export function downloadText(name, text) {
  const address = URL.createObjectURL(new Blob([text]));
  download(name, address);
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}
