// The menu that pins a token, or a class of tokens, to the timeline.
import { make } from "../../viewer/static/dom.js";

export function wirePins({ session, viewer, constants, find }) {
  const menu = find("#pin");
  const fill = () => {
    const { pins } = session.document;
    const option = (pin, label) => {
      const pinned = pins.includes(pin);
      return make(
        "option",
        { value: JSON.stringify(pin), disabled: !pinned && pins.length >= constants.limits.pins },
        pinned ? `Unpin ${label}` : label,
      );
    };
    const labels = JSON.parse(viewer.timeline.pins);
    const tokens = new Map(pins.filter(Number.isInteger).map((pin) => [pin, labels[pin]]));
    for (const lane of viewer.lanes) for (const row of lane.charts.rows) tokens.set(row.token, row.label);
    menu.replaceChildren(
      make("option", { value: "" }, "+ Pin"),
      make("optgroup", { label: "A class of tokens" }, ...constants.classes.map((name) => option(name, name))),
      make(
        "optgroup",
        { label: "A token in the charts" },
        ...[...tokens].map(([token, label]) => option(token, label)),
      ),
    );
  };
  session.addEventListener("load", fill);
  menu.onfocus = menu.onpointerdown = fill;
  menu.onchange = () => {
    const pin = JSON.parse(menu.value);
    session.update(
      (document) =>
        (document.pins = document.pins.includes(pin)
          ? document.pins.filter((other) => other !== pin)
          : [...document.pins, pin]),
    );
    fill();
  };
}
