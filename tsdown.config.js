import { defineConfig } from "tsdown";

const shared = { platform: "node", fixedExtension: false, dts: false };
const comments = { legal: true, annotation: false, jsdoc: false };
const smallLibraries = { alwaysBundle: ["cac", "js-yaml", "picocolors", "valibot"], onlyBundle: false };

/** undici requires Node's modules. An app's ESM bundle has no `require`, and a browser's bundler refuses an import of them. */
const builtinsAtRunTime = {
  name: "builtins-at-run-time",
  resolveId: {
    order: "pre",
    filter: { id: /^node:(?!module$)/ },
    handler: (id) => `\0builtin-${id.slice("node:".length)}.cjs`,
  },
  load: {
    filter: { id: /^\0builtin-/ },
    handler: (id) => `module.exports = process.getBuiltinModule("${id.slice("\0builtin-".length, -".cjs".length)}");`,
  },
};

export default defineConfig([
  { ...shared, entry: { index: "src/index.ts" }, target: "node20.19" },
  // The guard's parsers cannot load on demand, since `render` is synchronous. Inside it, they load in half the time.
  {
    ...shared,
    entry: { guard: "src/guard/index.ts" },
    target: "node20.19",
    deps: {
      alwaysBundle: ["js-yaml", "markdown-it", "parse5", "valibot", /^undici\//, /^@noble\//],
      onlyBundle: false,
    },
    plugins: [builtinsAtRunTime],
    // package.json's "browser" names one of these files.
    outputOptions: { chunkFileNames: "guard-[name].js", comments },
  },
  // Finding and loading files is most of a short command's time. So the command line is one file, and the small
  // libraries that every command uses are inside the bundles.
  {
    ...shared,
    entry: { cli: "src/cli/main.ts" },
    target: "node20.19",
    deps: smallLibraries,
    outputOptions: {
      chunkFileNames: "cli-[name]-[hash].js",
      comments,
      // The entry stays out: it awaits the command, which could then not import from it.
      codeSplitting: { groups: [{ name: "start", tags: ["$initial"], test: (id) => !id.endsWith("main.ts") }] },
    },
  },
  // Start-up is most of a small suite's time, and CommonJS loads sooner.
  {
    ...shared,
    entry: { eval: "src/cli/eval.ts" },
    format: "cjs",
    target: "node20.19",
    deps: smallLibraries,
    outputOptions: {
      chunkFileNames: "eval-[name]-[hash].cjs",
      comments,
      codeSplitting: { groups: [{ name: "start", tags: ["$initial"] }] },
    },
  },
  // Programs that run outside the harness's process. The preload runs on the app's Node, which may be older than ours.
  ...Object.entries({
    preload: "runtime/node/main.ts",
    reaper: "src/harness/sandbox/network/processes/reaper.ts",
    relay: "src/harness/sandbox/network/sealed/relay.ts",
  }).map(([name, source]) => ({ ...shared, entry: { [name]: source }, format: "cjs", target: "node18" })),
]);
