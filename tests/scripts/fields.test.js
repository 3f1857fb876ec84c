import assert from "node:assert/strict";
import { test } from "node:test";
import { fieldText, readField } from "../../playground/viewer/static/state/fields.js";
import { pack, unpack } from "../../playground/viewer/static/state/packing.js";
import { constants } from "./pretend_python.js";

const read = (key, text) => readField(constants.fields[key], text);

test("a value is read as people type it", () => {
  const cases = [
    ["top_p", " .5 ", 0.5],
    ["frequency_penalty", "−1", -1],
    ["logit_bias", "cat: -5", { cat: -5 }],
    ["logit_bias", '{" the": -2, "a,b": +1, dog=0.5,}', { " the": -2, "a,b": 1, dog: 0.5 }],
    ["logit_bias", "", {}],
    ["dry_breakers", '["\\n", ","]', ["\n", ","]],
    ["dry_breakers", "the, a", ["the", "a"]],
    ["dry_breakers", "[", ["["]],
  ];
  for (const [key, text, value] of cases) assert.deepEqual(read(key, text), { value }, text);
});

test("a bad value gets a reason that names its box", () => {
  const cases = [
    ["top_p", "7"],
    ["top_p", ""],
    ["top_k", "1.5"],
    ["repetition_penalty", "0"],
    ["seed", "-1"],
    ["logit_bias", "cat"],
    ["logit_bias", "cat: 500"],
    ["dry_breakers", '"a'],
    ["dry_breakers", '""'],
    ["dry_breakers", '"\\q"'],
  ];
  for (const [key, text] of cases) assert.ok(read(key, text).problem.startsWith(constants.fields[key].label), text);
});

test("what a box shows reads back as the same value", () => {
  const awkward = [" a", ",", '"', "\\", "\n", "{", "]", ": 1", "😊"];
  const values = { dry_breakers: awkward, logit_bias: Object.fromEntries(awkward.map((text, at) => [text, at - 1.5])) };
  for (const [key, value] of Object.entries(values))
    assert.deepEqual(read(key, fieldText(constants.fields[key], value)), { value });
});

test("packing keeps every value, and writes a shared part once", () => {
  const tokens = Array.from({ length: 4000 }, (_, at) => at);
  const whole = { steps: Array.from({ length: 100 }, (_, at) => ({ at, tokens, none: null, lists: [[1], []] })) };
  assert.deepEqual(unpack(pack(whole)), whole);
  assert.ok(pack(whole).length < 2 * JSON.stringify(tokens).length);
});
