// Keeps the page and its scripts, so that the site opens with no connection. downloads.js keeps the rest.
// The build puts DEPLOYMENT before this, so each deployment has a worker of its own.

const worker = /** @type {import("../workers/messages").ServiceWorkerScope} */ (/** @type {unknown} */ (self));
const BASE = worker.registration.scope;
const PAGE = `${BASE}index.html`;
const CACHE = `${BASE} page ${DEPLOYMENT.version}`;
const SLOW_CONNECTION = 4000;

async function install() {
  const cache = await caches.open(CACHE);
  // Only the scripts' addresses change with their contents.
  const freshness = (/** @type {string} */ file) => (file.startsWith("app/") ? "default" : "no-cache");
  await cache.addAll(DEPLOYMENT.files.map((file) => new Request(BASE + file, { cache: freshness(file) })));
  await worker.skipWaiting();
}

async function dropEarlierDeployments() {
  for (const name of await caches.keys())
    if (name.startsWith(`${BASE} page`) && name !== CACHE) await caches.delete(name);
  await worker.clients.claim();
}

/** The host's page, which may be a new deployment's. Failing that, the one that is kept. @param {string} address */
async function newestPage(address) {
  const options = { cache: /** @type {const} */ ("no-cache"), redirect: /** @type {const} */ ("manual") };
  const fetching = fetch(address, options);
  const tooSlow = new Promise((resolve) => setTimeout(resolve, SLOW_CONNECTION));
  const fetched = await Promise.race([fetching, tooSlow]).catch(() => null);
  if (fetched && fetched.status < 500) return fetched;
  const kept = await caches.match(PAGE, { cacheName: CACHE });
  // A copy, since a browser will not open a page that was stored after a redirect.
  return kept ? new Response(kept.body, kept) : fetching;
}

/** @param {Request} request */
async function keptOrFetched(request) {
  return (await caches.match(request.url, { cacheName: CACHE })) ?? fetch(request);
}

worker.addEventListener("install", (event) => event.waitUntil(install()));
worker.addEventListener("activate", (event) => event.waitUntil(dropEarlierDeployments()));
worker.addEventListener("fetch", (event) => {
  const { request } = event;
  const [address] = request.url.split(/[?#]/);
  if (request.mode === "navigate" && [BASE, PAGE].includes(address)) event.respondWith(newestPage(request.url));
  else if (DEPLOYMENT.files.includes(address.slice(BASE.length))) event.respondWith(keptOrFetched(request));
});
