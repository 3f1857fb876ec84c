// Drives and times a site from inside its page, for site.py. Times are in milliseconds.
const one = (selector) => document.querySelector(selector);
const frameEnd = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
const isIdle = () => one("#pp").ariaBusy === "false";

async function until(condition) {
  while (!condition()) await frameEnd();
}

function type(selector, value, events = ["input", "change"]) {
  one(selector).value = value;
  for (const name of events) one(selector).dispatchEvent(new Event(name, { bubbles: true }));
}

// The site's own worker, caught as the page first uses it.
let python;
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (message) {
  python ??= message.kind && this;
  post.call(this, message);
};

let requests = 1e6;
function ask(action, body) {
  const number = ++requests;
  const told = [];
  return new Promise((resolve, reject) => {
    python.addEventListener("message", ({ data }) => {
      if (data.number !== number) return;
      told.push(...JSON.parse(data.events));
      if (told.at(-1).type === "done") resolve(told);
      if (told.at(-1).type === "failed") reject(new Error(told.at(-1).message));
    });
    python.postMessage({ kind: "ask", number, action, body: JSON.stringify(body) });
  });
}

async function timed(work) {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

const SLIDER = "#frequency_penalty input[type=range]";
let bareLoop;

Object.assign(window, {
  async firstChart() {
    await until(() => one(".plot .point"));
    return performance.now();
  },
  slide: (value) =>
    timed(async () => {
      type(SLIDER, value, ["input"]);
      await until(() => one(".chart-heads").textContent.includes(`frequency ${+value.toFixed(2)}`));
    }),
  async release() {
    one(SLIDER).dispatchEvent(new Event("change", { bubbles: true }));
    await until(isIdle);
  },
  async slideAndRelease(value) {
    const time = await slide(value);
    if (!one("#stop").hidden) one("#stop").click();
    await release();
    return time;
  },
  findings: () => until(() => one(".ending")),
  async loadModel() {
    await until(() => !one("#load-model").hidden);
    one("#load-model").click();
    await until(() => one("#load-model").hidden);
  },
  async write(prompt, length) {
    type("#max_tokens", length);
    type("#prompt textarea", prompt);
    one("#generate").click();
    await until(isIdle);
  },
  async startWriting(prompt) {
    write(prompt, 500);
    await until(() => one("#text").textContent.includes(prompt) && document.querySelectorAll("#text .out").length > 12);
    await new Promise((resolve) => setTimeout(resolve, 100 * Math.random()));
  },
  stopThenAsk: () =>
    timed(async () => {
      one("#stop").click();
      await until(() => one("#stop").hidden);
      await ask("behave", { settings: {}, runtime: "vllm" });
    }),
  async rate(document, length) {
    let told;
    const lanes = document.lanes.map(() => ({ until: length }));
    const time = await timed(async () => {
      told = await ask("run", { document, lanes });
    });
    return (1000 * told.filter(({ type }) => type === "step").length) / time;
  },
  async openBareLoop(address) {
    bareLoop = new Worker(`${address}bare_loop.js`, { type: "module" });
    await bareRate([1, 2, 3], 32);
  },
  bareRate(prompt, length) {
    bareLoop.postMessage({ prompt, length });
    return new Promise((resolve) => {
      bareLoop.onmessage = ({ data }) => resolve(data);
    });
  },
});
