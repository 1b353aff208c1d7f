import { defineConfig } from "tsdown";

const shared = { platform: "node", fixedExtension: false, dts: false };

export default defineConfig([
  {
    ...shared,
    entry: {
      cli: "src/cli/main.ts",
      index: "src/index.ts",
      guard: "src/guard/index.ts",
    },
    target: "node20.19",
  },
  // Programs that run outside the harness's process. The preload runs on the app's Node, which may be older than ours.
  ...Object.entries({
    preload: "src/sandbox/network/preload/main.ts",
    reaper: "src/sandbox/network/processes/reaper.ts",
    relay: "src/sandbox/network/sealed/relay.ts",
  }).map(([name, source]) => ({ ...shared, entry: { [name]: source }, format: "cjs", target: "node18" })),
]);
