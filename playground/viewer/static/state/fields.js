// Reads what was typed into a box, by the box's declaration, and writes a value back as text.
/** @import { Field } from "#schema" */
/** @typedef {{ value: unknown } | { problem: string }} Reading */

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NUMBER = String.raw`[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?`;
const TEXT_ENTRY = String.raw`\s*(${QUOTED}|[^\s",][^",]*?)\s*(?:,|$)`;
const AMOUNT_ENTRY = String.raw`\s*(${QUOTED}|[^\s",:=][^",:=]*?)\s*[:=]\s*(${NUMBER})\s*(?:,|$)`;

/** @param {Field} field @param {unknown} value */
export function fieldText(field, value) {
  if (field.kind === "texts") return /** @type {string[]} */ (value).map((text) => JSON.stringify(text)).join(", ");
  if (field.kind !== "amounts") return `${value}`;
  const entries = Object.entries(/** @type {object} */ (value));
  return entries.map(([text, amount]) => `${JSON.stringify(text)}: ${amount}`).join(", ");
}

/** @param {Field} field @param {string} typed @returns {Reading} */
export function readField(field, typed) {
  if (field.kind === "texts") return readTexts(field, typed);
  if (field.kind === "amounts") return readAmounts(field, typed);
  const text = typed.trim().replace("−", "-");
  const value = text ? Number(text) : NaN;
  if (isAllowed(field, value)) return { value };
  return { problem: `${field.label} must be ${field.allowed}${text ? `, not ${text.slice(0, 30)}` : ""}.` };
}

/** @param {Field} field @param {number} value */
function isAllowed({ kind, low, high, above_low }, value) {
  return (above_low ? value > low : value >= low) && value <= high && (kind !== "whole" || Number.isInteger(value));
}

/** @param {Field} field @param {string} typed @returns {Reading} */
function readTexts(field, typed) {
  const entries = entriesIn(typed.trim().replace(/^\[(\s*".*"\s*|)\]$/s, "$1"), TEXT_ENTRY);
  if (entries) return { value: entries.map(({ text }) => text) };
  return { problem: `${field.label}: put each text in double quotes, with commas between, as in "\\n", ","` };
}

/** @param {Field} field @param {string} typed @returns {Reading} */
function readAmounts(field, typed) {
  const entries = entriesIn(typed.trim().replace(/^\{(.*)\}$/s, "$1"), AMOUNT_ENTRY);
  if (!entries) return { problem: `${field.label}: write each text and its number, as in " the": -2, "!": 1` };
  if (!entries.every(({ amount }) => isAllowed(field, amount)))
    return { problem: `${field.label} must be ${field.allowed}.` };
  return { value: Object.fromEntries(entries.map(({ text, amount }) => [text, amount])) };
}

/** Null unless the entries make up the whole list. A plain word needs no quotes. @param {string} list @param {string} pattern */
function entriesIn(list, pattern) {
  const found = [...list.matchAll(new RegExp(pattern, "gy"))];
  if (
    found
      .map(([whole]) => whole)
      .join("")
      .trim() !== list.trim()
  )
    return null;
  try {
    const entries = found.map(([, text, amount]) => ({
      text: /** @type {string} */ (text.startsWith('"') ? JSON.parse(text) : text),
      amount: Number(amount),
    }));
    return entries.every(({ text }) => text) ? entries : null;
  } catch {
    return null; // a backslash that escapes nothing
  }
}
