// Starts a recorded page: the same viewer, fed from the file instead of a server.
/** @import { Recording } from "#schema" */
import { find, findAll } from "./dom.js";
import { lessonCard } from "./lesson_card.js";
import { docFrom, FIRST_LOOK, lengthOf, withEvents } from "./shown.js";
import { Viewer } from "./viewer.js";

const root = find(document, "#pp");
const bytes = Uint8Array.from(atob(root.dataset.recording ?? ""), (character) => character.charCodeAt(0));
/** @type {Recording} */
const recording = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

const lesson = recording.lesson.find((event) => event.type === "lesson");
const cards = recording.lesson.filter((event) => event.type === "card");
const scenes = recording.scenes.map((scene) => ({
  ...scene,
  shown: withEvents(undefined, docFrom(scene.document), scene.events),
}));

let state = { card: 0, step: cards[0]?.step ?? scenes[0].document.step, look: FIRST_LOOK };

const viewer = new Viewer(root, JSON.parse(root.dataset.constants ?? ""), {
  select: (step) => change({ step }),
  move: (by) => change({ step: state.step + by }),
  look: (changes) => change({ look: { ...state.look, ...changes } }),
});
const drawCard = lessonCard(root, (card) => change({ card, step: cards[card].step }), null);

/** @param {Partial<typeof state>} changes */
function change(changes) {
  state = { ...state, ...changes };
  const card = cards.at(state.card);
  const { shown, model } = scenes.find((scene) => scene.name === card?.scene) ?? scenes[0];
  if (!shown) return;
  state.step = Math.max(0, Math.min(state.step, lengthOf(shown.doc) - 1));
  const veiled = card?.kind === "predict";
  viewer.show({ shown, step: state.step, look: state.look, veiled, streaming: false, following: false, writing: [] });
  drawCard(lesson ? { ...lesson, index: state.card, card, waiting: "" } : null);
  find(root, ".about").textContent = `Recorded from ${model}, seed ${shown.doc.seed}`;
}

for (const button of findAll(root, "[data-move]"))
  button.onclick = () => change({ step: state.step + Number(button.dataset.move) });
change({});
