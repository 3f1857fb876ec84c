// One text, greedy, with nothing but ONNX Runtime. Answers with its tokens a second.
import * as ort from "./ort.wasm.bundle.min.mjs";

ort.env.wasm.numThreads = 1;
const opening = ort.InferenceSession.create("./model.onnx", { externalData: [{ path: "weights", data: "./weights" }] });

self.onmessage = async ({ data: { prompt, length } }) => {
  const session = await opening;
  const caches = session.inputMetadata.filter(({ name }) => name.startsWith("past"));
  const inputs = {};
  for (const { name, shape } of caches) inputs[name] = new ort.Tensor("float32", [], shape.with(2, 0));

  const started = performance.now();
  let tokens = prompt;
  for (let total = prompt.length; total < prompt.length + length; total++) {
    inputs.tokens = new ort.Tensor("int32", tokens, [1, tokens.length]);
    inputs.last = new ort.Tensor("int32", [total - 1], [1]);
    inputs.total = new ort.Tensor("int32", [total], []);
    const outputs = await session.run(inputs);
    for (const { name } of caches) inputs[name] = outputs[`new_${name}`];
    const logits = outputs.logits.data;
    let best = 0;
    for (let token = 1; token < logits.length; token++) if (logits[token] > logits[best]) best = token;
    tokens = [best];
  }
  postMessage((1000 * length) / (performance.now() - started));
};
