// Puts the live page together.
import { Viewer } from "../../viewer/static/viewer.js";
import { Compare } from "./compare.js";
import { Controls } from "./controls.js";
import { Experiments } from "./experiments.js";
import { Navigation } from "./navigation.js";
import { Notices } from "./notices.js";
import { wirePins } from "./pins.js";
import { Presets } from "./presets.js";
import { wireReplay } from "./replay.js";
import { Session } from "./session.js";
import { Sharing } from "./sharing.js";
import { Transport } from "./transport.js";

export async function mount(root) {
  if (!window.Plotly)
    await new Promise((resolve) => document.querySelector("#plotly-script").addEventListener("load", resolve));
  const constants = JSON.parse(root.dataset.constants);
  const viewer = new Viewer(root, constants);
  const notices = new Notices(root);
  const session = new Session(viewer, notices);
  const page = { root, constants, viewer, notices, session, find: (selector) => root.querySelector(selector) };

  const transport = new Transport(page);
  const presets = new Presets(page, new Controls(page));
  const navigation = new Navigation(page, transport, presets);
  wirePins(page);
  wireReplay(page, transport);
  new Compare(page, transport, navigation);
  new Experiments(page, navigation);
  new Sharing(page, navigation);
  session.addEventListener("change", () => session.accepted && root.classList.remove("loading"));
  presets.refresh().catch(notices.fail);
  await navigation.start();
}
