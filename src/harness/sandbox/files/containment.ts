import { tmpdir } from "node:os";
import type { Config } from "../../config/schema.ts";
import { holdHere } from "../network/portable.ts";
import { temporaryFolder } from "../network/processes/watchdog.ts";
import { explainUnsealed, thisMachine, type Unsealed } from "../network/sealed/obstacles.ts";
import { explainUncontained } from "./obstacles.ts";
import { openView, PROGRAMS } from "./open-view.ts";

/** What stands in the way of a contained run. With neither key, nothing does. */
export interface Obstacles {
  /** Of disposable files. */
  files?: Unsealed;
  /** Of all that a contained run needs. */
  containment?: Unsealed;
}

/** Finds out before the app starts, by laying an overlay on its folder and taking it off again. */
export async function findObstacles(config: Config): Promise<Obstacles> {
  const files = await obstacleToFiles(config);
  return { files, containment: files ?? obstacleToRest(config) };
}

async function obstacleToFiles({ app, folder }: Config): Promise<Unsealed | undefined> {
  if (app.files === "real") return { why: "the app's files are real", remedy: "set app.files to disposable" };
  if (process.platform !== "linux")
    return { why: "the overlay needs Linux", remedy: "run Cofferdam on Linux, or in a Linux container" };
  if (!PROGRAMS.every(thisMachine().has)) return explainUncontained("");
  const { path: shared, remove } = temporaryFolder(tmpdir(), "cofferdam-");
  try {
    const view = await openView({ projects: [folder], others: [], hidden: [], sockets: [], shared }, holdHere);
    if (typeof view === "string") return explainUncontained(view);
    await view.close();
    return undefined;
  } finally {
    await remove();
  }
}

function obstacleToRest({ app, network }: Config): Unsealed | undefined {
  if (network === "portable") return { why: "the network is not sealed", remedy: "set network to auto" };
  const machine = thisMachine();
  if (machine.tunnel !== "usable" || !machine.has("mount") || machine.setting("user.max_net_namespaces") === "0")
    return explainUnsealed(machine, "");
  const services = Object.keys(app.services);
  if (services.length === 0) return undefined;
  return {
    why: `what the app sends to app.services (${services.join(", ")}) would last`,
    remedy: "start them in app.start, so that they run inside the sandbox, and remove app.services",
  };
}
