import { corpusFigures, leftOutFigures } from "./screen/detection.mjs";
import { speedFigures } from "./screen/speed.mjs";

await speedFigures();
await corpusFigures();
await leftOutFigures();
