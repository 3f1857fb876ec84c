// Runs before a site's own scripts. It presses the model's button, and lets a test meddle with the worker's replies.
(function pressLoadModel() {
  document.querySelector("#load-model:not([hidden], .loading)")?.click();
  setTimeout(pressLoadModel, 100);
})();

/** A test may set this. For a request's action, it gives a function that stands between its events and the page. */
window.meddler ??= () => null;
window.asked = [];

window.Worker = class extends Worker {
  meddling = new Map();

  postMessage(message) {
    window.python = this;
    if (message.kind === "ask") {
      asked.push(message.action);
      this.meddling.set(message.number, meddler(message.action));
    }
    super.postMessage(message);
  }

  set onmessage(listen) {
    super.onmessage = ({ data }) => {
      const meddle = data.kind === "events" && this.meddling.get(data.number);
      if (!meddle) return listen({ data });
      meddle(JSON.parse(data.events), (events) => listen({ data: { ...data, events: JSON.stringify(events) } }));
    };
  }
};
