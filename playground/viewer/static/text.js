// One lane's prompt and output: a span for each token, marked for the selected step.
import { make } from "./dom.js";

export class Text {
  constructor(viewer, lane, element) {
    Object.assign(this, { viewer, lane, element, spans: [], pieces: [] });
    element.onclick = (event) => {
      const step = this.spans.indexOf(event.target) - lane.header.prompt_length;
      if (step >= 0) viewer.choose(step);
    };
  }

  // Keeps the spans that the new text starts with.
  write() {
    const { pieces } = this.lane;
    let kept = 0;
    while (kept < this.pieces.length && this.pieces[kept] === pieces[kept]) kept++;
    for (const span of this.spans.splice(kept)) span.remove();
    const added = pieces.slice(kept).map((piece) => make("span", { textContent: piece }));
    this.spans.push(...added);
    this.element.append(...added);
    this.pieces = [...pieces];
  }

  draw() {
    const { lane, viewer } = this;
    if (!lane.header) return;
    this.write();
    const { prompt_length: start, typed, gated } = lane.header;
    const here = start + viewer.selected;
    const step = lane.steps[viewer.selected];
    const looked = step && step === lane.charts.step ? this.lookedAt(step, here) : () => "";
    const shared = viewer.parting ?? 0;

    this.spans.forEach((span, at) => {
      let name = at >= start ? "out" : at < typed[0] || at >= typed[1] ? "prompt template" : "prompt";
      if (at === start - 1) name += " last";
      if (lane.pieces[at].startsWith("\n")) name += " break";
      if (at < here) name += looked(at);
      else name += at === here ? " selected" : " later";
      if (at >= start) {
        const record = lane.steps[at - start];
        if (at - start < shared) name += " shared";
        else if (at - start === viewer.parting) name += " parted";
        if (record) name += (record.mark ??= mark(record)) + (gated && record.loop ? " gate" : "");
      }
      if (span.className !== name) span.className = name;
    });
    if (this.scrolledTo !== this.spans[here]) this.reveal((this.scrolledTo = this.spans[here]));
  }

  // Classes for the earlier text: the window, the uses that were counted, and the span that was matched.
  lookedAt(step, here) {
    const { ids } = this.lane;
    const row = this.lane.charts.focus;
    const starts = step.starts.filter((start) => start !== null);
    // Where repetition, frequency or presence is on, theirs is the window to show.
    const counting = this.lane.header.stages.flatMap((stage, at) =>
      this.viewer.constants.windowed.includes(stage.name) && step.starts[at] !== null ? [step.starts[at]] : [],
    );
    const from = Math.min(...(counting.length ? counting : starts));
    const countedFrom = Math.min(...row.notes.flatMap((note, at) => (note.uses ? [step.starts[at]] : [])));
    const matches = row.notes.flatMap(({ match }) => (match ? [match, [here - (match[1] - match[0]) + 1, here]] : []));
    return (at) => {
      if (at >= countedFrom && ids[at] === row.token) return " counted";
      if (matches.some(([first, end]) => at >= first && at < end)) return " counted";
      return at >= from ? " window" : "";
    };
  }

  reveal(span) {
    if (!span) return;
    const scroller = this.element.parentElement;
    const { scrollTop, clientHeight } = scroller;
    const top = span.offsetTop;
    if (top < scrollTop || top + span.offsetHeight > scrollTop + clientHeight)
      scroller.scrollTop = top - clientHeight / 2;
  }
}

function mark(record) {
  if (record.token === record.draw) return record.control === record.draw ? "" : " changed";
  const [, , , logits] = record.rows.find(([token]) => token === record.token);
  return logits.at(-1) === null ? " given cut" : " given";
}
