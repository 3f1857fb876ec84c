// Share links, exports and requests for other runtimes.
import { downloadText, make } from "../../viewer/static/dom.js";
import { ask } from "./api.js";

export class Sharing {
  constructor(page, navigation) {
    Object.assign(this, page, { navigation });
    const { find, notices, session, viewer, root } = this;
    find("#share").addEventListener(
      "click",
      notices.guarded(() => this.share()),
    );
    find("#export").onclick = notices.guarded(() => this.openExports());
    for (const button of root.querySelectorAll("[data-format]")) {
      button.onclick = notices.guarded(async () => {
        notices.progress({ what: "Recording" });
        const request = {
          document: session.snapshot(),
          format: button.dataset.format,
          lesson: navigation.lessonShown ?? "",
        };
        const { name, text } = await ask("export", request, notices.progress);
        downloadText(name, text);
      });
    }
    for (const button of root.querySelectorAll("[data-image]")) {
      button.onclick = async () => {
        for (const { charts } of viewer.lanes) if (charts.step) await charts.save(button.dataset.image);
      };
    }
    for (const button of root.querySelectorAll("[data-copy]")) {
      button.onclick = () => {
        // Unlike navigator.clipboard, this also works inside another site's frame and over plain HTTP.
        find(button.dataset.copy).select();
        button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
        setTimeout(() => (button.textContent = "Copy"), 2000);
      };
    }
  }

  async share() {
    const [field, image] = [this.find("#share-link input"), this.find("#share-panel img")];
    [field.value, image.hidden] = ["", true];
    const lesson = this.navigation.sceneUntouched ? this.navigation.lessonShown : "";
    this.find(".share-about").textContent = lesson
      ? "This link opens the lesson."
      : "The whole run is inside this link, prompt included, so it never expires.";
    const { link, code } = await ask("share", {
      document: this.session.snapshot(),
      lesson,
      page: location.origin + location.pathname,
    });
    field.value = link;
    if (code) Object.assign(image, { src: code, hidden: false });
  }

  async openExports() {
    const { find, session } = this;
    const lessonButton = find("[data-format=lesson]");
    lessonButton.hidden = lessonButton.nextElementSibling.hidden = !this.navigation.lessonShown;
    find("#export-dialog").showModal();
    const reply = ask("snippets", { document: session.snapshot(), lane: session.editing });
    find("#download-preset").onclick = async () => downloadText("preset.json", (await reply).preset);
    const { snippets } = await reply;
    const menu = find("#snippet-runtime");
    if (!menu.length) menu.append(...snippets.map(({ label }) => make("option", {}, label)));
    menu.onchange = () => {
      const { label, code, cannot_express: lost, note } = snippets[menu.selectedIndex];
      find("#snippet").value = code;
      find(".snippet-limits").replaceChildren(
        lost.length
          ? make("span", { className: "warning" }, `${label} cannot express: ${lost.join("; ")}.`)
          : `${label} can express all of these settings.`,
        ` ${note}`,
      );
    };
    menu.onchange();
  }
}
