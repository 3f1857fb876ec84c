// A lesson's cards, shown one at a time above the live or recorded view.
import { make } from "./dom.js";

const KINDS = { predict: "Predict", reveal: "Reveal", try: "Try it", takeaway: "Take away" };

export class Lesson {
  // `showScene(name, step)` puts a scene on screen.
  constructor(viewer, showScene) {
    Object.assign(this, { viewer, showScene, element: viewer.find(".lesson") });
    viewer.find(".lesson-back").onclick = () => this.turnTo(this.index - 1);
    viewer.find(".lesson-next").onclick = () =>
      this.index + 1 < this.kinds.length ? this.turnTo(this.index + 1) : this.onEnd?.();
  }

  accept(event, firstCard = 0) {
    if (event.type === "lesson") {
      Object.assign(this, { slug: event.slug, kinds: event.kinds, cards: [] });
      this.viewer.find(".lesson-title").textContent = event.title;
      this.turnTo(Math.min(firstCard, event.kinds.length - 1));
    }
    if (event.type === "card") {
      this.cards[event.index] = event;
      if (event.index === this.index) this.turnTo(this.index);
    }
  }

  turnTo(index) {
    this.index = index;
    const card = this.cards[index];
    this.draw();
    if (card) this.showScene(card.scene, card.step);
  }

  hide() {
    this.element.hidden = true;
    this.viewer.root.classList.remove("teaching");
    this.decorate(null);
  }

  draw() {
    const { viewer, kinds, index } = this;
    const card = this.cards[index];
    this.element.hidden = false;
    viewer.root.classList.add("teaching");
    const dots = kinds.map((kind, at) =>
      make(
        "button",
        {
          ariaLabel: `Card ${at + 1}: ${KINDS[kind]}`,
          ariaCurrent: at === index ? "step" : null,
          onclick: () => this.turnTo(at),
        },
        `${at + 1}`,
      ),
    );
    viewer.find(".lesson-dots").replaceChildren(...dots);
    const kind = kinds[index] === "reveal" && kinds[index - 1] !== "predict" ? "Look" : KINDS[kinds[index]];
    const parts = card?.parts.map(({ text, term, value }) => {
      if (value !== undefined) return make("b", {}, make("bdi", {}, value));
      if (!term) return text;
      const button = make("button", { className: "term" }, text);
      button.dataset.term = term;
      return button;
    });
    viewer
      .find(".lesson-card")
      .replaceChildren(make("span", { className: "kind" }, kind), " ", ...(parts ?? ["Running the model…"]));
    viewer.find(".lesson-back").disabled = index === 0;
    const next = viewer.find(".lesson-next");
    const last = index + 1 === kinds.length;
    next.textContent = last ? "Next lesson" : kinds[index] === "predict" ? "Reveal" : "Next";
    next.hidden = last && !this.onEnd;
    if (card) this.decorate(card);
  }

  decorate(card) {
    const { viewer } = this;
    viewer.setVeiled(card?.kind === "predict");
    viewer.find(".spotlight")?.classList.remove("spotlight");
    if (card?.highlight) viewer.find(`#${card.highlight}`)?.classList.add("spotlight");
  }
}
