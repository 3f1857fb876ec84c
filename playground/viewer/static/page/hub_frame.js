// The Hub stretches a Space's frame to fit its content, which leaves nothing inside it fixed to the screen.
// So the page takes the height that can be seen, and scrolls by itself.

const LEAST_HEIGHT = 360;

/**
 * What iframe-resizer gives a page once the Hub has greeted it.
 * @typedef {object} Resizer
 * @property {(listen: (parent: { windowHeight: number, offsetTop: number }) => void) => void} getPageInfo
 * @property {(on: boolean) => void} autoResize
 * @property {(height?: number) => void} size
 */

/** @param {HTMLElement} root */
export function fitHubFrame(root) {
  function fit() {
    const resizer = /** @type {{ parentIFrame?: Resizer }} */ (window).parentIFrame;
    if (!resizer) return;
    removeEventListener("message", afterMessage);
    const { size } = resizer;
    // Gradio would add a margin of its own each time that the content changes.
    resizer.size = () => {};
    resizer.autoResize(false);
    resizer.getPageInfo(({ windowHeight, offsetTop }) => {
      const height = Math.max(LEAST_HEIGHT, windowHeight - offsetTop);
      root.classList.add("in-hub-frame");
      root.style.height = `${height}px`;
      size(height);
    });
  }
  const afterMessage = () => setTimeout(fit);
  addEventListener("message", afterMessage);
  fit();
}
