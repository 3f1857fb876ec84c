// Puts a pasted text or a file in place as output already written.
import { ask, fileText } from "./api.js";

export function wireReplay({ session, viewer, notices, constants, find }, transport) {
  const [dialog, box] = [find("#replay-dialog"), find("#replay-text")];
  const replay = async (text) => {
    const { tokens } = await ask(
      "replay",
      { document: { ...session.document, ...transport.edits }, text },
      notices.progress,
    );
    dialog.close();
    viewer.following = false;
    viewer.select(0);
    session.update(
      (document) => {
        Object.assign(document, transport.edits);
        session.goals = [];
        for (const lane of document.lanes) Object.assign(lane, { tokens: [...tokens], start: tokens.length });
      },
      { undoable: true },
    );
  };
  // A text box drops carriage returns, so an untouched paste is replayed from the clipboard's own text.
  let pasted = "";
  box.onpaste = ({ clipboardData }) => (pasted = clipboardData.getData("text"));
  find("#replay").onclick = () => dialog.showModal();
  find("#start-replay").onclick = notices.guarded(() =>
    replay(pasted.replace(/\r\n?/g, "\n") === box.value ? pasted : box.value),
  );
  find("#replay-file").onchange = notices.guarded(async ({ target }) =>
    replay(await fileText(target, constants.limits.file)),
  );
}
