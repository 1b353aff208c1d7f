// The benchmark counts queries and times nothing, so it loads the source, whose parts the package does not export.
export { digest } from "../../src/base/digest.ts";
export { parseYaml } from "../../src/base/read-yaml.ts";
export { caseOf } from "../../src/checks/scripts.ts";
export { loadConfig, parseConfig } from "../../src/config/load-config.ts";
export { openLog } from "../../src/evidence/log.ts";
export { prepareRecords } from "../../src/runner/record-instruments.ts";
export { withSandbox } from "../../src/runner/with-sandbox.ts";
export { explore } from "../../src/search/explore.ts";
export { prepareGround, SEARCHED } from "../../src/search/ground.ts";
export { createObserver } from "../../src/search/observe.ts";
export { stayFor } from "../../src/search/search-app.ts";
export { combine, isShared, isSound, keyOf, MOST_TRICKS } from "../../src/search/space.ts";
export { seeded, steer } from "../../src/search/strategy.ts";
