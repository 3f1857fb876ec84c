// A lesson's cards, shown one at a time above the live or recorded view.
/** @import { LessonView } from "./types" */
import { find, make, termButton, watcher } from "./dom.js";

const KIND_NAMES = { predict: "Predict", reveal: "Reveal", try: "Try it", takeaway: "Take away" };

/**
 * @param {HTMLElement} root
 * @param {(card: number) => void} turnTo
 * @param {(() => void) | null} nextLesson
 * @returns {(lesson: LessonView | null) => void} draws the card
 */
export function lessonCard(root, turnTo, nextLesson) {
  const element = find(root, ".lesson");
  const back = find(element, ".lesson-back", HTMLButtonElement);
  const next = find(element, ".lesson-next");
  const changed = watcher();

  return (lesson) => {
    if (!changed(lesson?.kinds, lesson?.index, lesson?.card, lesson?.waiting)) return;
    element.hidden = !root.classList.toggle("teaching", Boolean(lesson));
    root.querySelector(".spotlight")?.classList.remove("spotlight");
    if (!lesson) return;

    const { title, kinds, index, card, waiting } = lesson;
    if (card?.highlight) root.querySelector(`#${card.highlight}`)?.classList.add("spotlight");
    find(element, ".lesson-title").textContent = title;
    const dots = kinds.map((kind, at) => {
      const ariaLabel = `Card ${at + 1}: ${KIND_NAMES[kind]}`;
      return make(
        "button",
        { ariaLabel, ariaCurrent: at === index ? "step" : null, onclick: () => turnTo(at) },
        `${at + 1}`,
      );
    });
    find(element, ".lesson-dots").replaceChildren(...dots);

    const nothingToReveal = kinds[index] === "reveal" && kinds[index - 1] !== "predict";
    const kind = make("span", { className: "kind" }, nothingToReveal ? "Look" : KIND_NAMES[kinds[index]]);
    const parts = card?.parts.map(({ text, computed, term }) => {
      if (computed) return make("b", {}, make("bdi", {}, text));
      return term ? termButton(term, text) : text;
    });
    find(element, ".lesson-card").replaceChildren(kind, " ", ...(parts ?? [waiting]));

    const last = index + 1 === kinds.length;
    back.disabled = index === 0;
    back.onclick = () => turnTo(index - 1);
    next.hidden = last && !nextLesson;
    next.onclick = last ? nextLesson : () => turnTo(index + 1);
    if (last) next.textContent = "Next lesson";
    else next.textContent = kinds[index] === "predict" ? "Reveal" : "Next";
  };
}
