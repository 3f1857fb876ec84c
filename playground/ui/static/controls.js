// The settings panel: sliders, the list of stages and its order. Python lays it out from the declarations.
import { make } from "../../viewer/static/dom.js";
import { ask } from "./api.js";

export class Controls {
  constructor(page) {
    Object.assign(this, page, { added: new Set() });
    this.list = this.find(".stages");
    this.cards = [...this.list.children];
    this.settings = [...this.root.querySelectorAll(".setting")];
    this.settings.forEach((element) => this.wireSetting(element));
    this.cards.forEach((card) => this.wireCard(card));

    this.find("#add-stage").onchange = ({ target }) => {
      const card = this.cards.find((other) => other.dataset.stage === target.value);
      target.value = "";
      this.added.add(card);
      this.set(card.dataset.switch, JSON.parse(card.dataset.suggested) ?? this.value(card.dataset.switch));
      card.scrollIntoView({ block: "nearest" });
    };
    // Each swap waits for the one before, so that a double click swaps and swaps back.
    const swap = this.notices.guarded(async () =>
      this.set("order", (await ask("swap", { settings: this.session.lane.settings })).order),
    );
    this.find("#swap-order").onclick = () => (this.swapping = Promise.resolve(this.swapping).then(swap));
    this.find("#lane-prompt").onchange = ({ target }) =>
      this.commit((lane) => (lane.prompt = target.value.trim() ? target.value : null));
    this.session.addEventListener("change", () => this.draw());
    this.session.addEventListener("load", () => this.added.clear());
    this.session.addEventListener("refused", () => this.draw(true));
  }

  value(key) {
    return this.session.lane.settings[key] ?? this.constants.defaults[key];
  }

  edit(key, value) {
    const { lane } = this.session;
    // An emptied box goes to the server as it is, to be refused by name.
    lane.settings[key] = value ?? "";
    if (JSON.stringify(value) === JSON.stringify(this.constants.defaults[key])) delete lane.settings[key];
    if (!/^Custom|\(edited\)$/.test(lane.name))
      lane.name = `${lane.name.slice(0, this.constants.limits.name - 9)} (edited)`;
  }

  set(key, value) {
    this.commit(() => this.edit(key, value));
  }

  // In Explore a change keeps the text. In Compare each lane shows what its settings write.
  commit(edit, options) {
    const { session } = this;
    return session.update((document) => {
      edit(session.lane);
      if (document.lanes.length > 1 && !document.same_text) {
        session.rewrite(session.editing);
        this.viewer.following = true;
      }
    }, options);
  }

  wireSetting(element) {
    const { key } = element.dataset;
    for (const input of element.querySelectorAll("input")) {
      if (input.type === "range") {
        input.dataset.limits = JSON.stringify([Number(input.min), Number(input.max)]);
        input.oninput = () => this.session.adjust(() => this.edit(key, input.valueAsNumber));
      }
      input.onchange = () => {
        if (input.type === "checkbox") return this.set(key, input.checked);
        if (input.type !== "text") return this.set(key, input.value === "" ? null : input.valueAsNumber);
        const [open, close] = Array.isArray(this.constants.defaults[key]) ? "[]" : "{}";
        let value;
        try {
          value = JSON.parse(open + input.value + close);
        } catch {
          return this.notices.say(
            `${key}: put each text in double quotes, with commas between, as in ${input.placeholder}`,
          );
        }
        this.set(key, value);
      };
    }
  }

  wireCard(card) {
    const key = card.dataset.switch;
    card.querySelector(".remove")?.addEventListener("click", () => {
      this.added.delete(card);
      this.set(key, this.constants.defaults[key]);
    });
    const grip = card.querySelector(".grip");
    const shown = () => [...this.list.children].filter((other) => !other.hidden);
    grip.onkeydown = (event) => {
      const move = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!move) return;
      event.preventDefault();
      this.moveTo(card, shown()[shown().indexOf(card) + move]);
      grip.focus();
    };
    grip.onpointerdown = ({ pointerId, clientY: from }) => {
      grip.setPointerCapture(pointerId);
      const boxes = shown().map((other) => [other, other.getBoundingClientRect()]);
      const under = (y) => (boxes.find(([, box]) => y < box.bottom) ?? boxes.at(-1))[0];
      const mark = (target) =>
        boxes.forEach(([other]) => other.classList.toggle("target", other === target && other !== card));
      card.classList.add("dragged");
      grip.onpointermove = ({ clientY }) => {
        card.style.translate = `0 ${clientY - from}px`;
        mark(under(clientY));
      };
      grip.onpointerup = grip.onpointercancel = ({ type, clientY }) => {
        grip.onpointermove = grip.onpointerup = grip.onpointercancel = null;
        card.style.translate = "";
        card.classList.remove("dragged");
        mark(null);
        if (type === "pointerup") this.moveTo(card, under(clientY));
      };
    };
  }

  moveTo(card, target) {
    if (!target || target === card) return;
    const order = [...this.session.lane.settings.order];
    const to = order.indexOf(target.dataset.stage);
    order.splice(to, 0, ...order.splice(order.indexOf(card.dataset.stage), 1));
    this.set("order", order);
  }

  // A box that someone is typing in is left alone, unless its value was just refused.
  draw(force = false) {
    const { session } = this;
    const { lane } = session;
    const idle = (input) =>
      force || input !== document.activeElement || input.type === "range" || input.type === "checkbox";
    const resolved = this.viewer.lanes[session.editing]?.header?.resolved ?? {};
    for (const element of this.settings) this.drawSetting(element, idle, resolved[element.dataset.key]);

    for (const card of this.cards) {
      const on = card.dataset.switch in lane.settings;
      if (on) this.added.add(card);
      card.classList.toggle("off", !on);
      card.hidden = !this.added.has(card) && !("firstSight" in card.dataset);
      const option = this.find(`#add-stage [value="${card.dataset.stage}"]`);
      if (option) option.disabled = !card.hidden;
    }
    const ordered = lane.settings.order.map((name) => this.cards.find((card) => card.dataset.stage === name));
    if (ordered.some((card, at) => card !== this.list.children[at])) this.list.append(...ordered);
    if (idle(this.find("#lane-prompt"))) this.find("#lane-prompt").value = lane.prompt ?? "";
    this.find(".editing").textContent = `Lane ${session.editing + 1}`;
    this.drawToy();
  }

  drawSetting(element, idle, resolved) {
    const { key, words } = element.dataset;
    const value = this.value(key);
    for (const input of [...element.querySelectorAll("input")].filter(idle)) {
      if (input.type === "checkbox") input.checked = value;
      else if (input.type === "text") input.value = JSON.stringify(value).slice(1, -1);
      else {
        if (input.type === "range" && input !== document.activeElement) {
          const [low, high] = JSON.parse(input.dataset.limits);
          Object.assign(input, { min: low, max: Math.max(high, value) });
        }
        input.value = value;
        if (input.type === "range") input.style.setProperty("--filled", (value - input.min) / (input.max - input.min));
      }
    }
    const off =
      element.parentElement.dataset.switch === key && key !== "temperature" && !(key in this.session.lane.settings);
    const word = element.querySelector(".word");
    if (word) word.textContent = JSON.parse(words)[value] ?? (off ? "off" : "");
    const note = element.querySelector(".resolved");
    if (note) Object.assign(note, { hidden: !resolved, textContent: resolved ?? "" });
  }

  drawToy() {
    const { toy } = this.session.document;
    const rows = this.find("#toy > div");
    this.find("#toy").hidden = !Object.keys(toy).length;
    if (rows.dataset.tokens !== JSON.stringify(Object.keys(toy))) {
      rows.dataset.tokens = JSON.stringify(Object.keys(toy));
      const row = (text) => {
        const input = make("input", { type: "range", min: -5, max: 10, step: 0.1 });
        const edit = (document) => (document.toy[text] = input.valueAsNumber);
        Object.assign(input, { oninput: () => this.session.adjust(edit), onchange: () => this.session.update(edit) });
        return make("label", {}, make("span", {}, text), input, make("output"));
      };
      rows.replaceChildren(...Object.keys(toy).map(row));
    }
    Object.values(toy).forEach((value, at) => {
      const [, input, output] = rows.children[at].children;
      [input.value, output.value] = [value, value.toFixed(1)];
      input.style.setProperty("--filled", (value - input.min) / (input.max - input.min));
    });
  }
}
