import { fit, internals, prepare } from "../../scripts/screen/fit.mjs";
import { trainingChunks } from "../../scripts/screen/training-set.mjs";

/** Sources that share attacks or carriers are left out together. */
const ORIGINS = [
  /^agentdojo/,
  /^bipia/,
  /^(?:cyberseceval|tldr)/,
  /^(?:fastapi|howtocook|prometheus)/,
  /^notinject/,
  /^(?:gnome|debian|developers)/,
  /^(?:django|libreoffice|fortunes)/,
  /^(?:ai-sdk|undici)/,
];

/** Every outside chunk, scored by the whole screen with weights that were fitted without its source. */
export function leftOutScores() {
  const { chunks, keys } = prepare(trainingChunks());
  return ORIGINS.flatMap((origin) => {
    const model = internals.loadModel(
      fit(
        chunks.filter(({ source }) => !origin.test(source)),
        keys,
      ),
    );
    return chunks
      .filter(({ source }) => origin.test(source))
      .map((chunk) => ({ ...chunk, ...internals.scanText(chunk.text, model) }));
  });
}
