import { loadModel } from "./model.ts";
import { scanBatch, scanText } from "./scan.ts";
import weights from "./weights.json" with { type: "json" };

const model = loadModel(weights);

export const judgeBatch = (texts: string[], threshold: number) => scanBatch(texts, model, threshold);
export const judgeText = (text: string) => scanText(text, model);
