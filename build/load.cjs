// Loads the bundled files as `require` would, but keeps V8's compiled code beside them, which makes every start
// after the first much quicker. Node 20 has no such cache of its own.
const { mkdirSync, readFileSync, renameSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const CACHE = join(__dirname, "compiled", `${process.version}-${process.arch}`);
const loaded = new Map();
const uncached = new Map();

function cacheOf(name) {
  try {
    return readFileSync(join(CACHE, name));
  } catch {
    return undefined;
  }
}

/** At the end, since by then the functions that a start needs have been compiled too. */
function saveCaches() {
  try {
    mkdirSync(CACHE, { recursive: true });
    for (const [name, script] of uncached) {
      const draft = join(CACHE, `${name}.${process.pid}`);
      writeFileSync(draft, script.createCachedData());
      renameSync(draft, join(CACHE, name));
    }
  } catch {
    // A folder that is read-only just gets no cache.
  }
}

/** Each file's name holds a hash of its content, so a cache never meets other code. */
function load(name) {
  if (!name.startsWith("./")) return require(name);
  if (loaded.has(name)) return loaded.get(name).exports;
  const filename = join(__dirname, name);
  const cachedData = cacheOf(name);
  const source = `(function (exports, require, module, __filename, importModule) {${readFileSync(filename, "utf8")}\n})`;
  const script = new Script(source, { filename, cachedData });
  if (script.cachedDataRejected !== false) {
    if (uncached.size === 0) process.once("exit", saveCaches);
    uncached.set(name, script);
  }
  const own = { exports: {} };
  loaded.set(name, own);
  script.runInThisContext()(own.exports, load, own, filename, (specifier) => import(specifier));
  return own.exports;
}

module.exports = load;
