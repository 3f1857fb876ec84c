// Helpers for plain objects that are never changed in place.

/**
 * @template Before, After
 * @param {Record<string, Before>} record @param {(value: Before) => After} change
 * @returns {Record<string, After>}
 */
export const mapValues = (record, change) =>
  Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value)]));

/**
 * @template {object} Shape
 * @param {Shape} record @param {string | number} key
 * @returns {Shape}
 */
export const without = (record, key) =>
  /** @type {Shape} */ (Object.fromEntries(Object.entries(record).filter(([other]) => other !== `${key}`)));

/** @param {object} record */
export const isEmpty = (record) => Object.keys(record).length === 0;

/** Whether two pieces of plain data are equal, whatever the order of their keys. @param {any} one @param {any} two @returns {boolean} */
export function same(one, two) {
  if (one === two) return true;
  if (!one || !two || typeof one !== "object" || typeof two !== "object") return false;
  const keys = Object.keys(one);
  return keys.length === Object.keys(two).length && keys.every((key) => same(one[key], two[key]));
}
