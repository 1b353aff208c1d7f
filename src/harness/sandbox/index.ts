// The sandbox's front door. What `cofferdam report` loads may take only types from it.

export { followProgram, type Program } from "./app/follow-program.ts";
export { payloadsIn } from "./app/payloads-in.ts";
export type { Answer } from "./app/read-reply.ts";
export type { Reply } from "./app/reply.ts";
export type { PageRequest, PageSession } from "./browser/browser.ts";
export type { PageNode } from "./browser/page-agent.ts";
export { allCached, cacheFolder } from "./downloads/cache.ts";
export { cacheRemedy } from "./downloads/cache-remedy.ts";
export { USUAL_ENCODINGS } from "./downloads/encodings.ts";
export { fillCache } from "./downloads/fill-cache.ts";
export type { Exchange, Handler, Response } from "./exchange.ts";
export { findObstacles, type Obstacles } from "./files/containment.ts";
export { fillScript } from "./fill-script.ts";
export type { Instrument, MakeInstrument, Surroundings } from "./instrument.ts";
export { formsOfKey } from "./model/cloud-credentials.ts";
export { detectToolFormat, fitReply, outputTool } from "./model/fit-reply.ts";
export { isHandOff } from "./model/hand-off.ts";
export { readModelRequest } from "./model/serve-model.ts";
export { withFileSearch } from "./model/vector-stores.ts";
export { isLocalName } from "./network/addresses.ts";
export type { OpenRun } from "./open-runs.ts";
export { openSandbox, type Sandbox, type SandboxOptions } from "./sandbox.ts";
export { type Door, TASK } from "./stand-in/app-map.ts";
export type { ModelUse } from "./stand-in/model-use.ts";
export { scanUnpacked } from "./unpack/scan-unpacked.ts";
export { isText } from "./unpack/texture.ts";
export { UNPACK_LIMIT, unpack } from "./unpack/unpack.ts";
