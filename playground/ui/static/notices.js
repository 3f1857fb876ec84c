// Messages, progress and the browser's storage: what every part of the page needs.
import { Refusal, progressText } from "./api.js";

export class Notices {
  constructor(root) {
    this.root = root;
    this.banner = root.querySelector(".message");
    this.banner.querySelector("button").onclick = () => this.say("");
    for (const dialog of root.querySelectorAll("dialog"))
      dialog.onclose = () => this.dialogStatus(dialog)?.replaceChildren();
  }

  dialogStatus(dialog = this.root.querySelector("dialog[open]")) {
    return dialog?.querySelector(".dialog-status");
  }

  say(text) {
    const status = this.dialogStatus();
    if (status) {
      Object.assign(status, { textContent: text, className: "dialog-status problem" });
      if (text) status.scrollIntoView({ block: "nearest" });
    } else [this.banner.firstChild.textContent, this.banner.hidden] = [text, !text];
  }

  progress = (event) => {
    const status = this.dialogStatus();
    this.root.querySelector(".progress").textContent = event ? progressText(event) : "";
    if (status && (event || !status.matches(".problem")))
      Object.assign(status, { textContent: event ? progressText(event) : "", className: "dialog-status" });
  };

  fail = (error) => {
    if (error.name === "AbortError") return;
    if (!(error instanceof Refusal)) throw error;
    this.say(error.message);
  };

  // Wraps a handler that talks to the server, so that a refusal is shown.
  guarded(handler) {
    return async (...values) => {
      this.say("");
      try {
        await handler(...values);
      } catch (error) {
        this.fail(error);
      } finally {
        this.progress(null);
      }
    };
  }
}

// A browser may refuse storage, in a frame or when it is full. The page works on without it.
export function recall(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(`penalty-playground:${key}`));
  } catch {
    return null;
  }
}

export function keep(storage, key, value) {
  try {
    window[storage].setItem(`penalty-playground:${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
