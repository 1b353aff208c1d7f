import { defineConfig } from "tsdown";

export default defineConfig({
  entry: {
    cli: "src/cli/main.ts",
    index: "src/index.ts",
    guard: "src/guard/index.ts",
  },
  platform: "node",
  target: "node20.19",
  fixedExtension: false,
  dts: false,
});
