// Starts a recorded page: the same viewer, fed from the file instead of a server.
import { Lesson } from "./lesson.js";
import { Viewer } from "./viewer.js";

const root = document.querySelector("#pp");
const bytes = Uint8Array.from(atob(root.dataset.recording), (character) => character.charCodeAt(0));
const recording = await new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const viewer = new Viewer(root, recording);

function showScene(name, step) {
  const scene = recording.scenes[name];
  viewer.forgetReports();
  for (const event of scene.events) viewer.accept(event);
  viewer.choose(step ?? scene.step);
  viewer.find(".about").textContent = `Recorded from ${scene.about}`;
}

for (const button of root.querySelectorAll("[data-move]")) {
  button.onclick = () => viewer.choose(viewer.selected + Number(button.dataset.move));
}
const lesson = new Lesson(viewer, showScene);
for (const event of recording.lesson) lesson.accept(event);
if (!recording.lesson.length) showScene("run");
