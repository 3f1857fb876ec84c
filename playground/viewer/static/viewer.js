// Takes events, live or recorded, and draws each part at most once a frame.
import { sentence, table, whole } from "./dom.js";
import { Lane } from "./lane.js";
import { Timeline } from "./timeline.js";

// While text streams in, the model needs the cores more than the charts do.
const PAUSES_WHILE_STREAMING = { text: 0, charts: 1200, timeline: 3000 };

export class Viewer {
  constructor(root, constants) {
    Object.assign(this, {
      root,
      constants,
      lanes: [],
      selected: 0,
      scale: "probability",
      veiled: false,
      parting: null,
    });
    this.dirty = new Set();
    this.drawnAt = {};
    this.timeline = new Timeline(this, root);
    this.readTheme();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.readTheme());
    new MutationObserver(() => this.readTheme()).observe(document.body, { attributeFilter: ["class"] });

    root.addEventListener("click", ({ target }) => {
      const { scale, term } = target.closest("button")?.dataset ?? {};
      if (scale) this.setScale(scale);
      if (term) this.define(term);
    });
    this.find(".show-template").onchange = ({ target }) => root.classList.toggle("with-template", target.checked);
    this.find(".projector-toggle").onclick = ({ target }) => {
      target.ariaPressed = root.classList.toggle("projector");
      this.readTheme();
    };
    document.addEventListener("keydown", (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
      if (!move || !this.takesKeys(event)) return;
      event.preventDefault();
      if (move === 1 && this.selected >= this.length - 1) this.onPastEnd?.();
      else this.choose(this.selected + move);
    });
  }

  find(selector) {
    return this.root.querySelector(selector);
  }

  takesKeys({ target, altKey, ctrlKey, metaKey }) {
    return (
      !this.find(".workspace").hidden &&
      !altKey &&
      !ctrlKey &&
      !metaKey &&
      !target.closest("input:not([type=checkbox]), textarea, select, dialog")
    );
  }

  get length() {
    return Math.max(0, ...this.lanes.map((lane) => lane.length));
  }

  readTheme() {
    const { colorScheme, fontSize } = getComputedStyle(this.root);
    const dark =
      colorScheme === "dark" || (colorScheme === "light dark" && matchMedia("(prefers-color-scheme: dark)").matches);
    Object.assign(this, { theme: dark ? "dark" : "light", fontSize: parseFloat(fontSize) });
    this.redraw("charts", "timeline");
  }

  setScale(scale) {
    this.scale = scale;
    for (const button of this.root.querySelectorAll("[data-scale]"))
      button.ariaPressed = button.dataset.scale === scale;
    this.redraw("charts");
  }

  setVeiled(veiled) {
    this.veiled = this.root.classList.toggle("veiled", veiled);
    this.redraw("charts", "text");
  }

  define(term) {
    this.find(".glossary").showModal();
    for (const entry of this.root.querySelectorAll("[data-entry]")) {
      if (entry.classList.toggle("asked", entry.dataset.entry === term)) entry.scrollIntoView({ block: "nearest" });
    }
  }

  // `bases` says, for each lane, what its records depend on besides its tokens.
  accept(event, bases = []) {
    if (event.type === "start") this.start(event, bases);
    if (event.type === "step") {
      this.lanes[event.lane].add(event);
      if (this.following && event.piece !== undefined && this.lanes.length === 1) this.selected = event.index;
      this.redraw("text", "timeline", ...(event.index === this.selected ? ["charts"] : []));
    }
    if (event.type === "analysis") event.lanes.forEach((report, at) => this.lanes[at].report(report));
    if (event.type === "parting") {
      this.parting = event.step;
      this.find("#divergence").replaceChildren(...sentence(event.sentence));
      if (this.following && event.step !== null) this.choose(event.step);
      this.redraw("text");
    }
  }

  start({ lanes, pins, differences }, bases) {
    if (lanes.length !== this.lanes.length) this.layOut(lanes.length);
    lanes.forEach((header, at) => this.lanes[at].start(header, bases[at] ?? Symbol()));
    this.timeline.setPins(pins);
    this.root.classList.toggle(
      "has-template",
      lanes.some(({ typed, prompt_length }) => typed[1] - typed[0] < prompt_length),
    );
    const names = lanes.map((header) => header.name);
    this.find(".differences").replaceChildren(
      differences.length ? table(["What differs", ...names], differences) : "The settings are the same.",
    );
    this.redraw("text", "charts", "timeline");
  }

  // Findings and the parting describe one state of the document, and go when it changes.
  forgetReports() {
    this.parting = null;
    this.find("#divergence").replaceChildren();
    for (const lane of this.lanes) lane.findings.replaceChildren();
  }

  layOut(count) {
    for (const lane of this.lanes) Plotly.purge(lane.charts.plot);
    this.lanes = Array.from({ length: count }, (_, index) => new Lane(this, index, this.find(".lane-template")));
    this.root.dataset.view = count > 1 ? "compare" : "explore";
    this.root.style.setProperty("--lanes", count);
    this.find(".lanes").replaceChildren(...this.lanes.map((lane) => lane.card));
    this.find(".step-panels").replaceChildren(...this.lanes.map((lane) => lane.panel));
    this.find(".run-findings").replaceChildren();
    for (const lane of this.lanes) {
      if (count > 1) lane.text.element.classList.add("lane-text");
      else [lane.text.element.id, lane.panel.querySelector(".charts").id] = ["text", "charts"];
      (count > 1 ? lane.card : this.find(".run-findings")).append(lane.findings);
    }
    this.onLayOut?.();
  }

  // The user's own choice of step, which also ends following the newest token.
  choose(step) {
    this.following = false;
    this.drawnAt.charts = 0;
    this.select(Math.max(0, Math.min(step, this.length - 1)));
  }

  select(step) {
    this.selected = step;
    this.redraw("text", "charts");
  }

  setStreaming(streaming) {
    this.streaming = streaming;
    this.drawnAt = { timeline: performance.now() };
    this.redraw();
  }

  redraw(...parts) {
    for (const part of parts) this.dirty.add(part);
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.frame = null;
    const now = performance.now();
    const due = (part) => {
      if (this.streaming && now - (this.drawnAt[part] || -Infinity) < PAUSES_WHILE_STREAMING[part]) return false;
      return this.dirty.delete(part);
    };
    if (due("charts")) {
      for (const lane of this.lanes) lane.charts.draw();
      if (this.lanes.some((lane) => lane.steps[this.selected])) this.drawnAt.charts = now;
      this.shown = this.selected;
      this.dirty.add("text"); // it shows the window of the step in the charts
    }
    const drewText = due("text");
    if (drewText) this.drawText();
    if (due("timeline")) {
      // The selected step is what someone is waiting for, so the timeline takes the next frame.
      if (drewText) this.redraw("timeline");
      else {
        this.timeline.draw();
        this.drawnAt.timeline = now;
      }
    }
  }

  drawText() {
    for (const lane of this.lanes) lane.text.draw();
    const step = Math.min(this.shown ?? 0, this.length - 1) + 1;
    this.find(".step-number").textContent = this.length
      ? `Step ${whole(step)} of ${whole(this.length)}`
      : "No step yet";
    for (const entry of this.root.querySelectorAll("[data-when]"))
      entry.hidden = !this.find(`.passage .${entry.dataset.when}`);
    this.timeline.moveCursor();
    this.onDrawn?.();
  }
}
