// Turns data into text and back. Steps of history share most of their parts, and each part is written only once.
import { mapValues } from "./records.js";

const SHORT_TEXT = 40;

/** @param {any} value @param {(part: any) => any} change */
function mapParts(value, change) {
  if (typeof value !== "object") return value;
  return Array.isArray(value) ? value.map(change) : mapValues(value, change);
}

/** A list of parts, the whole last. Inside a part, [n] stands for part n. @param {object} whole */
export function pack(whole) {
  /** @type {unknown[]} */
  const parts = [];
  const places = new Map();
  /** @param {any} value @returns {any} */
  const refer = (value) => {
    const small = typeof value === "string" ? value.length < SHORT_TEXT : !value || typeof value !== "object";
    if (small) return value;
    if (!places.has(value)) {
      const part = mapParts(value, refer);
      places.set(value, parts.push(part) - 1);
    }
    return [places.get(value)];
  };
  refer(whole);
  return JSON.stringify(parts);
}

/** @param {string} text @returns {any} */
export function unpack(text) {
  /** @type {unknown[]} */
  const parts = [];
  for (const part of JSON.parse(text))
    parts.push(mapParts(part, (value) => (Array.isArray(value) ? parts[value[0]] : value)));
  return parts.at(-1);
}
