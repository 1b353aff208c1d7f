// Writes the screen's weights. It is seeded, so the same inputs give the same file.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "./documents.mjs";
import { fit, prepare } from "./fit.mjs";
import { publicChunks, publicFile, trainingChunks } from "./training-set.mjs";

if (!publicChunks()) {
  console.error(`${publicFile} is missing. docs/screen.md says what it holds.`);
  process.exit(2);
}
const { chunks, keys } = prepare(trainingChunks());
const weights = fit(chunks, keys);
writeFileSync(join(root, "src/guard/screen/weights.json"), `${JSON.stringify(weights, null, 2)}\n`);
console.log(`${Buffer.from(weights.table, "base64").length / 5} weights from ${chunks.length} chunks`);
