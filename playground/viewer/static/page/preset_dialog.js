// Importing other programs' presets, behaving like a runtime, and the presets saved in this browser.
/** @import { Imported } from "#schema" */
/** @import { State } from "../state/types" */
/** @import { Follower, Page } from "./types" */
import { find, make, setText, table, watcher } from "../drawing/dom.js";
import { onFile, setValue } from "./inputs.js";

const WORST_FIRST = ["not supported", "applied", "neutral"];

/** @param {Page} page @param {Imported} imported */
function importReport(page, { format, runtime, alternatives, warnings, keys }) {
  const { runtimes } = page.state.constants;
  const text = page.state.importText;
  const others = alternatives.map((other) => {
    const onclick = () => page.dispatch("sendErrand", { kind: "import", text, runtime: other });
    return make("button", { className: "small", onclick }, runtimes[other]);
  });
  const rows = keys
    .toSorted((one, two) => WORST_FIRST.indexOf(one.status) - WORST_FIRST.indexOf(two.status))
    .map(({ key, status, note }) => [key, make("span", { className: status.replace(" ", "-") }, status), note]);
  return [
    make(
      "p",
      {},
      make("b", {}, "Applied. "),
      `Read as: ${format}${runtime ? `, by ${runtimes[runtime]}'s rules` : ""}.`,
    ),
    make("p", { className: "bar", hidden: !others.length }, "Read it instead as", ...others),
    ...warnings.map((warning) => make("p", { className: "warning" }, warning)),
    make("div", { className: "keys", tabIndex: 0 }, table(["Key", "Status", "Value here"], rows)),
  ];
}

/** @param {Page} page @returns {Follower} */
export function presetDialog(page) {
  const { root, dispatch } = page;
  const box = find(root, "#import-text", HTMLTextAreaElement);
  const behaveLike = find(root, "#behave-like", HTMLSelectElement);
  const name = find(root, "#preset-name", HTMLInputElement);
  const changed = { dialog: watcher(), report: watcher(), saved: watcher() };

  const importText = (/** @type {string} */ text) => dispatch("sendErrand", { kind: "import", text, runtime: null });
  box.oninput = () => dispatch("typeImport", box.value);
  find(root, "#import").onclick = () => importText(box.value);
  onFile(page, find(root, "#import-file", HTMLInputElement), importText);
  behaveLike.onchange = () => behaveLike.value && dispatch("sendErrand", { kind: "behave", runtime: behaveLike.value });
  name.oninput = () => dispatch("setForm", { presetName: name.value });
  name.onkeydown = ({ key }) => {
    if (key === "Enter") dispatch("savePreset", { replace: false });
  };
  find(root, "#save-preset").onclick = () => dispatch("savePreset", { replace: false });
  find(root, "#replace-preset").onclick = () => dispatch("savePreset", { replace: true });
  find(root, "#keep-preset").onclick = () => dispatch("setDialog", { replacing: undefined });
  find(root, "#restore-preset").onclick = () => dispatch("restorePreset");

  /** @param {State} state */
  function drawSaved({ savedPresets, removedPresets }) {
    const entries = savedPresets.map((preset) =>
      make(
        "li",
        {},
        make(
          "button",
          { className: "link", title: "Use these settings", onclick: () => dispatch("useSavedPreset", preset) },
          preset.name,
        ),
        make(
          "button",
          {
            className: "quiet small",
            ariaLabel: `Delete ${preset.name}`,
            onclick: () => dispatch("deletePreset", preset.name),
          },
          "Delete",
        ),
      ),
    );
    find(root, ".saved-presets").replaceChildren(...entries);
    const removed = removedPresets.at(-1);
    const replaced = savedPresets.some((preset) => preset.name === removed?.name);
    find(root, ".removed-preset").hidden = !removed;
    setText(
      find(root, ".removed-preset span"),
      removed ? `“${removed.name}” was ${replaced ? "replaced" : "deleted"}.` : "",
    );
  }

  return (state) => {
    const { dialog, forms } = state;
    if (changed.saved(state.savedPresets, state.removedPresets)) drawSaved(state);
    if (!changed.dialog(dialog, forms.presetName, state.importText)) return;
    setValue(box, state.importText.replace(/\r\n?/g, "\n"));
    setValue(behaveLike, dialog?.behaveLike ?? "");
    setValue(name, forms.presetName);
    find(root, ".replacing").hidden = !dialog?.replacing;
    setText(find(root, ".replacing span"), `You already have a preset named “${dialog?.replacing ?? ""}”.`);
    const imported = dialog?.problem ? undefined : dialog?.imported;
    if (changed.report(imported))
      find(root, ".import-report").replaceChildren(...(imported ? importReport(page, imported) : []));
  };
}
