// Talks to the server: each action is one POST, answered by lines of JSON.

const LOST = "The connection to the server was lost. Your text and settings are kept; try again when it is back.";

export class Refusal extends Error {}

// Resolves when the action is done. Rejects with a Refusal, or with the signal's reason once aborted.
export async function stream(action, request, onEvent, signal) {
  const lost = (error) => {
    throw signal?.aborted ? error : new Refusal(LOST);
  };
  const options = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  };
  const response = await fetch(new URL(`../../do/${action}`, import.meta.url), options).catch(lost);
  if (!response.headers.get("Content-Type")?.includes("json")) throw new Refusal(LOST);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  let done = false;
  for (let chunk; !(chunk = await reader.read().catch(lost)).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) {
      signal?.throwIfAborted();
      const event = JSON.parse(line);
      if (event.type === "error") throw new Refusal(event.message);
      if (event.type === "done") done = true;
      else onEvent(event);
    }
  }
  signal?.throwIfAborted();
  if (!done) throw new Refusal(response.ok ? LOST : (JSON.parse(unfinished).message ?? LOST));
}

// For an action with one reply.
export async function ask(action, request, onProgress = () => {}, signal) {
  let reply;
  await stream(action, request, (event) => (event.type === "progress" ? onProgress(event) : (reply = event)), signal);
  return reply;
}

export const progressText = ({ what, done, total }) =>
  `${what}…${total ? ` ${Math.floor((100 * done) / total)}%` : ""}`;

// A chosen file's text, byte for byte.
export async function fileText(input, limit) {
  const [file] = input.files;
  input.value = "";
  if (file.size > limit) throw new Refusal(`${file.name} is over the limit of ${limit / 1e6} MB.`);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
  } catch {
    throw new Refusal(`${file.name} is not UTF-8 text. Save it as UTF-8.`);
  }
}
