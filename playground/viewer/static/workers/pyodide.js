// Starts Pyodide from the site's own downloads, with the libraries and this package unpacked.
/** @import { PythonFiles } from "#schema" */
/** @import { Downloads } from "../site/downloads.js" */

const PACKAGES = "/packages";

/** @param {Downloads} downloads @param {PythonFiles} files @param {string} base */
export async function startPyodide(downloads, files, base) {
  const [loader, script, wasm, standardLibrary, ...packages] = await Promise.all([
    downloads.address(files.loader),
    downloads.address(files.script),
    downloads.bytes(files.wasm),
    downloads.bytes(files.standard_library),
    ...files.packages.map((download) => downloads.bytes(download)),
  ]);

  // Pyodide can only fetch these two by itself, so it is given addresses that lead to what is here already.
  const indexURL = `${base}pyodide/`;
  const atHand = new Map([
    [`${indexURL}pyodide.asm.wasm`, new Response(wasm, { headers: { "Content-Type": "application/wasm" } })],
    [`${indexURL}python_stdlib.zip`, new Response(standardLibrary)],
  ]);
  const realFetch = fetch;
  self.fetch = async (address, options) => atHand.get(`${address}`) ?? realFetch(address, options);

  const { loadPyodide } = await import(loader);
  const pyodide = await loadPyodide({
    indexURL,
    packageBaseUrl: indexURL,
    lockFileContents: files.lock,
    createPyodideModule: (await import(script)).default,
    env: { PYTHONPATH: PACKAGES, PLAYGROUND_CACHE: `${PACKAGES}/cache` },
  });
  self.fetch = realFetch;
  for (const zip of packages) pyodide.unpackArchive(zip, "zip", { extractDir: PACKAGES });
  pyodide.pyimport("importlib").invalidate_caches();
  return pyodide;
}
