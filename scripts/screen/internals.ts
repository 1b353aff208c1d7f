// The parts of the screen that training shares with it, so that both see the same features.
export { featuresOf, isCandidate, isWordKey } from "../../src/guard/screen/features.ts";
export { spanOf } from "../../src/guard/screen/inspect.ts";
export { loadModel, MAX_WORD_CREDIT } from "../../src/guard/screen/model.ts";
export { read } from "../../src/guard/screen/reading.ts";
export { scanText } from "../../src/guard/screen/scan.ts";
export { sentencesOf } from "../../src/guard/screen/sentences.ts";
