// Holds the document, and keeps the viewer in step with it. Every change takes the same path: edit, then sync.
import { stream } from "./api.js";

const UNDO_DEPTH = 50;
const PAUSE_BEFORE_MARKS = 120;
const PAUSE_BEFORE_FINDINGS = 600;

export class Session extends EventTarget {
  constructor(viewer, notices) {
    super();
    Object.assign(this, { viewer, notices, revision: 0, editing: 0, history: [], goals: [] });
    this.requests = new AbortController();
  }

  // The lane that the controls edit.
  get lane() {
    return this.document.lanes[Math.min(this.editing, this.document.lanes.length - 1)];
  }

  get writing() {
    return this.goals.some(Boolean);
  }

  snapshot() {
    return structuredClone({ ...this.document, step: this.viewer.selected });
  }

  announce(type = "change") {
    this.dispatchEvent(new Event(type));
  }

  load(document, { write = false, history = this.history } = {}) {
    Object.assign(this, { document: structuredClone(document), history, goals: [], loading: true });
    this.editing = Math.min(this.editing, document.lanes.length - 1);
    this.viewer.following = write;
    this.viewer.select(document.step);
    if (write) document.lanes.forEach((_, index) => this.rewrite(index));
    this.announce("load");
    return this.sync();
  }

  // `edit` changes the document, and may call writeTo or rewrite.
  update(edit, { undoable = false } = {}) {
    this.notices.say("");
    if (undoable) this.history = [...this.history.slice(-UNDO_DEPTH), this.snapshot()];
    edit(this.document);
    return this.sync();
  }

  // For a slider in mid-drag: one request at a time, for the selected step alone, ending on the last value.
  adjust(edit) {
    edit(this.document);
    this.announce();
    this.adjusted = true;
    if (this.previewing) return;
    this.cancel();
    this.previewing = true;
    this.timer = setTimeout(() => this.sync(true));
  }

  undo() {
    if (this.history.length) this.load(this.history.pop());
  }

  stop() {
    if (this.writing) this.update(() => (this.goals = []));
  }

  writeTo(index, until, earlier = []) {
    this.goals[index] = { until, earlier };
  }

  // Starts a lane again after its first `kept` tokens. The old text is a good guess at the new one.
  rewrite(index, kept = this.document.lanes[index].start, until = kept + this.document.max_tokens) {
    const lane = this.document.lanes[index];
    this.writeTo(index, until, lane.tokens.length > kept ? lane.tokens : (this.goals[index]?.earlier ?? []));
    lane.tokens = lane.tokens.slice(0, kept);
    lane.start = Math.min(lane.start, kept);
  }

  cancel() {
    this.revision++;
    this.requests.abort();
    this.requests = new AbortController();
    this.previewing = false;
    clearTimeout(this.timer);
  }

  basis(lane) {
    const { model, prompt, chat, system, seed, pins, toy } = this.document;
    return JSON.stringify([model, lane.prompt ?? prompt, chat, system, seed, pins, toy, lane.settings]);
  }

  // What each lane lacks: the records that are not current, nearest the selected step first, and any new tokens.
  wants(preview) {
    const { viewer, document } = this;
    return document.lanes.map((lane, index) => {
      const held =
        viewer.lanes.length === document.lanes.length ? viewer.lanes[index].current(this.basis(lane), lane.tokens) : [];
      const distance = (step) => Math.abs(step - viewer.selected);
      const read = [...lane.tokens.keys()].filter((step) => !held[step] && !(preview && distance(step)));
      return { read: read.sort((a, b) => distance(a) - distance(b)), ...(preview ? {} : this.goals[index]) };
    });
  }

  async sync(preview = false) {
    this.cancel();
    const { viewer, document, revision } = this;
    if (document.same_text) this.shareFirstText();
    Object.assign(this, { previewing: preview, adjusted: false, partingAsked: false, started: false });
    const sent = structuredClone({ ...document, step: 0 });
    const bases = document.lanes.map((lane) => this.basis(lane));
    const request = { document: sent, lanes: this.wants(preview) };
    viewer.root.ariaBusy = true;
    this.announce();
    try {
      await stream(
        "run",
        request,
        (event) => revision === this.revision && this.receive(event, sent, bases),
        this.requests.signal,
      );
    } catch (error) {
      if (revision === this.revision) this.fail(error);
      return false;
    }
    if (revision !== this.revision) return false;
    if (preview) {
      this.previewing = false;
      if (this.adjusted) this.sync(true);
      else this.timer = setTimeout(() => this.sync(), PAUSE_BEFORE_MARKS);
      return true;
    }
    this.goals = [];
    if (document.same_text && document.lanes[0].tokens.length !== document.lanes[1].tokens.length) return this.sync();
    this.settle();
    this.explainParting();
    this.timer = setTimeout(() => this.report("analysis", this.document), PAUSE_BEFORE_FINDINGS);
    return true;
  }

  shareFirstText() {
    const [{ tokens, start }, ...others] = this.document.lanes;
    for (const lane of others) Object.assign(lane, { tokens: [...tokens], start });
    this.goals = this.goals.slice(0, 1);
  }

  receive(event, sent, bases) {
    const { viewer } = this;
    if (event.type === "progress") return this.notices.progress(event);
    if (event.type === "start") viewer.forgetReports();
    viewer.accept(event, bases);
    if (event.type === "start") {
      Object.assign(this, { accepted: sent, started: true, loading: false, hasChat: event.has_chat });
      this.notices.progress(null);
      viewer.lanes.forEach((lane, index) => (lane.writing = Boolean(this.goals[index])));
      viewer.setStreaming(!this.previewing);
      this.announce();
    } else if (event.piece !== undefined) {
      for (const { lanes } of [this.document, sent]) lanes[event.lane].tokens.push(event.token);
      this.explainParting();
    }
  }

  // A refused change is taken back, so that text, charts and settings always agree.
  fail(error) {
    Object.assign(this, { goals: [], previewing: false, refusal: error });
    const changed =
      !this.started && this.accepted && JSON.stringify({ ...this.document, step: 0 }) !== JSON.stringify(this.accepted);
    if (changed) {
      this.document = structuredClone(this.accepted);
      this.editing = Math.min(this.editing, this.document.lanes.length - 1);
    }
    this.settle();
    this.notices.fail(error);
    this.announce("refused");
    if (changed && this.loading) this.announce("unloaded");
    this.loading = false;
    if (changed) this.sync(); // for whatever the refused request had interrupted
  }

  settle() {
    const { viewer } = this;
    for (const lane of viewer.lanes) lane.writing = false;
    viewer.select(Math.max(0, Math.min(viewer.selected, viewer.length - 1)));
    viewer.setStreaming(false);
    viewer.root.ariaBusy = false;
    this.notices.progress(null);
    this.announce();
  }

  // Asks as soon as every lane has reached the step at which they part.
  explainParting() {
    const { lanes } = this.document;
    if (lanes.length < 2 || this.partingAsked) return;
    let request = this.document;
    if (this.writing) {
      const reached = Math.min(...lanes.map((lane) => lane.tokens.length));
      const step = lanes[0].tokens
        .slice(0, reached)
        .findIndex((token, at) => lanes.some((lane) => lane.tokens[at] !== token));
      if (step < 0) return;
      request = {
        ...request,
        lanes: lanes.map((lane) => ({ ...lane, tokens: lane.tokens.slice(0, step + 1), start: 0 })),
      };
    }
    this.partingAsked = true;
    this.report("parting", request);
  }

  report(action, document) {
    const { revision } = this;
    const onEvent = (event) => revision === this.revision && this.viewer.accept(event);
    stream(action, { document: { ...document, step: 0 } }, onEvent, this.requests.signal).catch(this.notices.fail);
  }
}
