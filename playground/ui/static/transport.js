// The prompt and everything that writes or moves through text: Generate, Step, Continue, Rerun and playback.
import { whole } from "../../viewer/static/dom.js";

const DEFAULT_PACE = 500;

export class Transport {
  constructor(page) {
    Object.assign(this, page);
    const { session, viewer, find } = this;
    const actions = {
      generate: () => this.generate(),
      stop: () => this.stop(),
      continue: () => this.goOn(),
      "continue-here": () => this.goOn(viewer.selected + 1),
      back: () => viewer.choose(viewer.selected - 1),
      step: () => this.step(),
      rerun: () => this.rerun(),
      undo: () => session.undo(),
    };
    for (const [id, action] of Object.entries(actions)) {
      find(`#${id}`).onclick = (event) => {
        // Continue turns into Stop under the pointer, and a double click must not press both.
        if (id === "stop" && event.detail > 1) return;
        if (id !== "stop") this.pause();
        action();
        if (event.detail) event.currentTarget.blur(); // so that space plays and pauses
      };
    }
    find("#more").onclick = ({ target }) => (target.ariaExpanded = !(find(".more").hidden = !find(".more").hidden));
    for (const id of ["seed", "max_tokens"]) {
      find(`#${id}`).onchange = ({ target }) =>
        session.update((document) => {
          document[id] = target.value === "" ? "" : target.valueAsNumber;
          if (id === "seed" && document.lanes.length > 1) this.rewriteAll();
        });
    }
    find("#model").onchange = ({ target }) => this.generate({ changes: { model: target.value } });
    find(".replayed button").onclick = () => this.generate({ dropReplay: true });
    viewer.onTake = (index, token) => this.take(index, token);
    viewer.onPastEnd = () => this.step();
    viewer.onDrawn = () => this.drawButtons();
    document.addEventListener("keydown", (event) => this.onKey(event));
    session.addEventListener("load", () => {
      this.pause();
      this.setDraft(session.document);
    });
    session.addEventListener("change", () => this.draw());
    session.addEventListener("refused", () => {
      this.pause();
      this.draw(true);
    });
  }

  // The prompt as typed, which joins the document only when someone asks for text.
  get draft() {
    return {
      prompt: this.find("#prompt textarea").value,
      chat: this.find("#chat").checked,
      system: this.find("#system").value,
    };
  }

  setDraft({ prompt, chat, system }) {
    [this.find("#prompt textarea").value, this.find("#chat").checked, this.find("#system").value] = [
      prompt,
      chat,
      system,
    ];
  }

  // A text box turns CRLF into LF, which is no edit.
  get edits() {
    const plain = (value) => (typeof value === "string" ? value.replace(/\r\n?/g, "\n") : value);
    return Object.fromEntries(
      Object.entries(this.draft).filter(([key, value]) => value !== plain(this.session.document[key])),
    );
  }

  get pace() {
    return Number(this.find("#speed").value);
  }

  onKey(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.closest("#prompt"))
      return this.generate();
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && this.viewer.takesKeys({ target: event.target }))
      return this.session.undo();
    if (event.key !== " " || !this.viewer.takesKeys(event) || event.target.closest("button, summary, input, a")) return;
    event.preventDefault();
    if (this.playing || this.session.writing) this.stop();
    else if (this.viewer.selected < this.viewer.length - 1) this.play(this.viewer.length);
    else this.goOn();
  }

  rewriteAll(until) {
    this.session.document.lanes.forEach(({ start }, index) =>
      this.session.rewrite(index, start, until && start + until),
    );
    this.viewer.following = true;
  }

  async generate({ changes = {}, dropReplay = false, oneToken = false } = {}) {
    const { session } = this;
    this.pause();
    const started = await session.update(
      (document) => {
        // Another model's token ids mean nothing to this one.
        if (changes.model) document.pins = document.pins.filter((pin) => typeof pin === "string");
        if (changes.model || dropReplay)
          for (const lane of document.lanes) Object.assign(lane, { tokens: [], start: 0 });
        Object.assign(document, this.edits, changes);
        session.goals = [];
        this.rewriteAll(oneToken || this.pace ? 1 : undefined);
      },
      { undoable: true },
    );
    if (started && this.pace && !oneToken) this.play(session.lane.start + session.document.max_tokens);
  }

  step() {
    const { session, viewer } = this;
    if (Object.keys(this.edits).length) return this.generate({ oneToken: true });
    if (viewer.selected < viewer.length - 1 && !session.writing) return viewer.choose(viewer.selected + 1);
    // Quick presses add up, even before their tokens arrive.
    const until =
      Math.max(
        viewer.length,
        ...session.goals.map((goal) => (goal && goal.until <= viewer.length + 8 ? goal.until : 0)),
      ) + 1;
    if (viewer.lanes.every((lane) => lane.stopped)) return undefined;
    viewer.following = false;
    viewer.select(until - 1);
    return session.update((document) => document.lanes.forEach((_, index) => session.writeTo(index, until)));
  }

  // Writes on after the first `kept` tokens.
  goOn(kept = Infinity) {
    const { session, viewer } = this;
    const goal = (lane, index) => {
      const length = Math.min(kept, lane.tokens.length);
      const planned = lane.start + session.document.max_tokens;
      const wanted = length < planned && length >= lane.start ? planned : length + session.document.max_tokens;
      return Math.max(length + 1, Math.min(wanted, viewer.lanes[index].header.room));
    };
    const goals = session.document.lanes.map(goal);
    viewer.following = true;
    const written = session.update(
      (document) =>
        document.lanes.forEach((lane, index) => {
          const length = Math.min(kept, lane.tokens.length);
          session.rewrite(index, length, this.pace ? length + 1 : goals[index]);
        }),
      { undoable: true },
    );
    if (this.pace) written.then((started) => started && this.play(Math.max(...goals)));
  }

  // The first step not known to be drawn by the current settings.
  firstGiven(index) {
    const lane = this.session.document.lanes[index];
    const held = this.viewer.lanes[index]?.current(this.session.basis(lane), lane.tokens) ?? [];
    return lane.tokens.findIndex((token, at) => at >= lane.start && held[at]?.draw !== token);
  }

  rerun() {
    const { session, viewer } = this;
    viewer.following = viewer.lanes.length > 1;
    session.update(
      (document) =>
        document.lanes.forEach((lane, index) => {
          const from = this.firstGiven(index);
          const { stopped, header } = viewer.lanes[index];
          const until = Math.max(
            lane.tokens.length,
            stopped ? Math.min(lane.start + document.max_tokens, header.room) : 0,
          );
          if (from >= 0) session.rewrite(index, from, until);
          if (from >= 0 && !index) viewer.select(from);
        }),
      { undoable: true },
    );
  }

  take(index, token) {
    const { session, viewer } = this;
    const step = viewer.selected;
    this.pause();
    viewer.following = false;
    session.update(
      (document) => {
        if (document.same_text) index = 0;
        const { stopped, header, length } = viewer.lanes[index];
        const until = Math.min(
          stopped ? Infinity : length,
          Math.max(step + 1, stopped ? 0 : step) + document.max_tokens,
          header.room,
        );
        session.rewrite(index, step, until);
        document.lanes[index].tokens.push(token);
      },
      { undoable: true },
    );
  }

  // One step at a time, slowly enough to talk over.
  play(until) {
    const turn = async () => {
      const { viewer } = this;
      const ended = viewer.selected >= viewer.length - 1 && viewer.lanes.every((lane) => lane.stopped);
      if (ended || viewer.selected + 1 >= until) return this.pause();
      this.playing = setTimeout(turn, this.pace || DEFAULT_PACE);
      if (!this.session.writing) await this.step();
    };
    this.pause();
    this.playing = setTimeout(turn, this.pace);
    this.drawButtons();
  }

  pause() {
    clearTimeout(this.playing);
    this.playing = null;
    if (this.session.document) this.drawButtons();
  }

  stop() {
    this.pause();
    this.session.stop();
  }

  draw(force = false) {
    const { document: run, hasChat } = this.session;
    for (const id of ["seed", "max_tokens"]) {
      const input = this.find(`#${id}`);
      if (force || input !== document.activeElement) input.value = run[id];
    }
    const models = this.find("#model");
    models.value = run.model || models.options[0].value;
    models.hidden = Object.keys(run.toy).length > 0;
    this.find("#chat").disabled = this.find("#system").disabled = hasChat === false;
    const replayed = Math.max(...run.lanes.map((lane) => lane.start));
    this.find(".replayed").hidden = !replayed;
    this.find(".replayed span").textContent = `New text follows ${whole(replayed)} replayed tokens.`;
    this.drawButtons();
  }

  drawButtons() {
    const { session, viewer, find } = this;
    if (!session.document) return;
    const busy = Boolean(this.playing) || session.goals.some((goal) => goal && goal.until > viewer.length + 1);
    const ended = viewer.lanes.every((lane) => lane.stopped);
    [find("#stop").hidden, find("#continue").hidden] = [!busy, busy];
    find("#continue").disabled = ended;
    find("#continue-here").hidden = viewer.selected >= viewer.length - 1;
    find("#back").disabled = viewer.selected === 0;
    find("#undo").disabled = !session.history.length;
    const stale = !session.document.same_text && session.document.lanes.some((_, index) => this.firstGiven(index) >= 0);
    find("#rerun").disabled = !stale;
    find("#rerun").classList.toggle("invites", stale && !busy);
  }
}
