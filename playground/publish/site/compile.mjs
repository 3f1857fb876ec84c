// Compiles a folder's Python with Pyodide's own version, which saves each visitor seconds. The sources are not needed then.
import { pathToFileURL } from "node:url";

const [loader, folder] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(loader).href);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/source", folder);
const compiled = pyodide.runPython(`
import compileall, py_compile
by_content = py_compile.PycInvalidationMode.UNCHECKED_HASH
compileall.compile_dir("/source", quiet=1, legacy=True, stripdir="/source", invalidation_mode=by_content)
`);
process.exit(compiled ? 0 : 1);
