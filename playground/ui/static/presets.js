// The preset menu, importing other programs' presets, and presets kept in this browser.
import { make, table } from "../../viewer/static/dom.js";
import { ask, fileText } from "./api.js";
import { keep, recall } from "./notices.js";

export const asLane = ({ name, settings, unsupported }) => structuredClone({ name, settings, unsupported });

export class Presets {
  constructor(page, controls) {
    Object.assign(this, page, { controls, shipped: {} });
    const { find, notices, session } = this;
    this.menu = find("#preset");
    this.menu.onchange = () => this.choose(this.listed[this.menu.value]);
    // Files may have been added since the page opened.
    this.menu.onfocus = () => this.refresh().catch(notices.fail);
    find("#preset-tools").onclick = () => {
      this.numbers = structuredClone(session.lane.settings);
      find("#behave-like").value = "";
      find("#preset-dialog").showModal();
    };
    find("#import").onclick = notices.guarded(() => this.import(find("#import-text").value));
    find("#import-file").onchange = notices.guarded(async ({ target }) =>
      this.import(await fileText(target, this.constants.limits.file)),
    );
    find("#behave-like").onchange = notices.guarded(async ({ target }) => {
      if (!target.value) return;
      const [result] = (await ask("behave", { settings: this.numbers, runtimes: [target.value] })).results;
      result.preset.unsupported = session.lane.unsupported;
      this.show(result);
    });
    find("#save-preset").onclick = () => this.save(find("#preset-name").value.trim());
    // What was pasted may hold a password.
    find("#preset-dialog").addEventListener("close", () => {
      find("#import-text").value = "";
      find(".import-report").replaceChildren();
    });
    session.addEventListener("change", () => this.draw());
  }

  get saved() {
    return recall("localStorage", "presets-v1") ?? [];
  }

  async refresh() {
    const menus = await ask("menus", {});
    this.shipped = menus.presets;
    this.draw();
    return menus;
  }

  choose(preset) {
    if (preset.problem) {
      this.notices.say(preset.problem);
      return this.draw(true);
    }
    this.controls.added.clear();
    return this.controls.commit(
      (lane) => {
        Object.assign(lane, asLane(preset));
        // A preset kept before a release added a stage does not name it yet.
        lane.settings.order = [...new Set([...lane.settings.order, ...this.constants.order])];
      },
      { undoable: true },
    );
  }

  async import(text, runtime = null) {
    const result = await ask("import_text", { text, runtime });
    this.numbers = result.preset.settings;
    this.show(result, (other) => this.import(text, other));
  }

  show({ preset, format, runtime, alternatives, warnings, keys }, reread) {
    const { runtimes } = this.constants;
    this.choose(preset);
    const others = alternatives.map((other) =>
      make("button", { className: "small", onclick: this.notices.guarded(() => reread(other)) }, runtimes[other]),
    );
    const rank = ({ status }) => ["not supported", "applied", "neutral"].indexOf(status);
    const rows = keys
      .toSorted((a, b) => rank(a) - rank(b))
      .map(({ key, status, note }) => [key, make("span", { className: status.replace(" ", "-") }, status), note]);
    this.find(".import-report").replaceChildren(
      make(
        "p",
        {},
        make("b", {}, "Applied. "),
        `Read as: ${format}${runtime ? `, by ${runtimes[runtime]}'s rules` : ""}.`,
      ),
      make("p", { className: "bar", hidden: !others.length }, "Read it instead as", ...others),
      ...warnings.map((warning) => make("p", { className: "warning" }, warning)),
      make("div", { className: "keys", tabIndex: 0 }, table(["Key", "Status", "Value here"], rows)),
    );
  }

  save(name) {
    if (!name) return this.notices.say("Give these settings a name first.");
    if (this.store([...this.saved.filter((preset) => preset.name !== name), asLane({ ...this.session.lane, name })])) {
      this.session.update(() => (this.session.lane.name = name));
    }
  }

  store(presets) {
    const kept = keep("localStorage", "presets-v1", presets);
    if (!kept) this.notices.say("This browser refuses to store anything here. Use Export to download a preset file.");
    this.draw();
    return kept;
  }

  draw(force = false) {
    if (!this.session.document) return;
    const { name } = this.session.lane;
    const { saved } = this;
    this.listed = { ...this.shipped, ...Object.fromEntries(saved.map((preset) => [`saved ${preset.name}`, preset])) };
    const state = JSON.stringify([name, Object.keys(this.listed)]);
    if (state === this.drawn && !force) return;
    this.drawn = state;
    const current = Object.keys(this.listed).findLast((key) => this.listed[key].name === name);
    const options = Object.entries(this.listed).map(([value, preset]) =>
      make("option", { value, title: preset.description ?? "" }, preset.name),
    );
    this.menu.replaceChildren(...(current ? [] : [make("option", { value: "", disabled: true }, name)]), ...options);
    this.menu.value = current ?? "";
    this.find(".preset-description").textContent = this.listed[current]?.description ?? "";
    const forget = (preset) =>
      make(
        "button",
        {
          className: "small",
          title: "Delete it",
          onclick: () => this.store(this.saved.filter((other) => other.name !== preset.name)),
        },
        `${preset.name} ✕`,
      );
    this.find(".saved-presets").replaceChildren(...saved.map(forget));
  }
}
