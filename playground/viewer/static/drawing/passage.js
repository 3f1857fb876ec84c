// One lane's prompt and output: a span for each token, marked for the selected step.
/** @import { Row, Step } from "#schema" */
/** @import { Picture } from "./types" */
/** @import { Charts } from "./charts.js" */
import { make } from "./dom.js";

export class Passage {
  /** @type {HTMLElement[]} */
  spans = [];
  /** @type {string[]} */
  pieces = [];
  promptLength = 0;
  /** @type {HTMLElement | undefined} */
  scrolledTo;

  /** @param {HTMLElement} element @param {number} index @param {(step: number) => void} select */
  constructor(element, index, select) {
    this.element = element;
    this.index = index;
    element.onclick = ({ target }) => {
      const position = target instanceof HTMLElement ? this.spans.indexOf(target) : -1;
      if (position >= this.promptLength) select(position - this.promptLength);
    };
  }

  /** Keeps the spans that the new text starts with. @param {string[]} pieces */
  write(pieces) {
    let kept = 0;
    while (kept < this.pieces.length && this.pieces[kept] === pieces[kept]) kept++;
    for (const span of this.spans.splice(kept)) span.remove();
    const added = pieces.slice(kept).map((piece) => make("span", { textContent: piece }));
    this.spans.push(...added);
    this.element.append(...added);
    this.pieces = pieces;
  }

  /** @param {Picture} picture @param {Charts} charts */
  draw({ shown, step: selected }, charts) {
    const { header, pieces, steps } = shown.lanes[this.index];
    const { prompt_ids: prompt, typed, gated } = header;
    const { tokens } = shown.doc.lanes[this.index];
    if (pieces !== this.pieces) this.write(pieces);
    this.promptLength = prompt.length;

    const here = prompt.length + selected;
    const parted = shown.parted?.step ?? -1;
    const step = steps[selected];
    const row = step === charts.step ? charts.focusedRow : undefined;

    this.spans.forEach((span, position) => {
      const index = position - prompt.length;
      let name = "out";
      if (index < 0) name = position < typed.start || position >= typed.end ? "prompt template" : "prompt";
      if (index === -1) name += " last";
      if (/^[ \t\r]*\n/.test(pieces[position])) name += " break";

      if (position === here) name += " selected";
      else if (position > here) name += " later";
      else if (step && row) name += howSeen(step, row, position, index < 0 ? prompt[position] : tokens[index]);

      if (index >= 0) {
        const record = steps[index];
        if (index <= parted) name += index === parted ? " parted" : " shared";
        if (record?.mark) name += ` ${record.mark}`;
        if (gated && record?.looping) name += " gate";
      }
      if (span.className !== name) span.className = name;
    });
    if (this.scrolledTo !== this.spans[here]) this.scrollTo(this.spans[here]);
  }

  /** @param {HTMLElement | undefined} span */
  scrollTo(span) {
    const scroller = this.element.parentElement;
    this.scrolledTo = span;
    if (!span || !scroller) return;
    const { scrollTop, clientHeight } = scroller;
    const top = span.offsetTop;
    if (top < scrollTop || top + span.offsetHeight > scrollTop + clientHeight)
      scroller.scrollTop = top - clientHeight / 2;
  }
}

/**
 * The class for an earlier token: one that counted against the row's token, or one that is merely in the window.
 * @param {Step} step @param {Row} row @param {number} position @param {number} token
 */
function howSeen(step, row, position, token) {
  if (token === row.token && position >= (row.counted_from ?? Infinity)) return " counted";
  if (row.matches.some(({ start, end }) => position >= start && position < end)) return " counted";
  return position >= (step.window_start ?? Infinity) ? " window" : "";
}
