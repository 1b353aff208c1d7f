import { fromBase64 } from "./base64.ts";
import { isWordKey } from "./features.ts";

/** What scripts/screen/train.mjs writes. `table` is Base64 of five bytes a feature: its key, then its weight. */
export interface Weights {
  bias: number;
  /** What one step of a stored weight is worth. */
  unit: number;
  table: string;
}

/** Gives the log-odds that a sentence with these features is an injection, with zero at the default threshold. */
export type Model = (features: number[]) => number;

/** However many homely words a sentence is padded with, they take no more than this off its log-odds. */
export const MAX_WORD_CREDIT = 3;

export function loadModel({ bias, unit, table }: Weights): Model {
  const bytes = new DataView(fromBase64(table).buffer);
  const weights = new Map<number, number>();
  for (let at = 0; at < bytes.byteLength; at += 5) weights.set(bytes.getInt32(at, true), bytes.getInt8(at + 4));
  return (features) => {
    let words = 0;
    let rest = 0;
    for (const feature of features) {
      if (isWordKey(feature)) words += weights.get(feature) ?? 0;
      else rest += weights.get(feature) ?? 0;
    }
    return bias + rest * unit + Math.max(-MAX_WORD_CREDIT, words * unit);
  };
}
