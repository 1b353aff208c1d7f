// The watchdog runs this program when the harness has ended without clearing up.

import { rmSync } from "node:fs";
import { endFamily } from "./family.ts";
import { releaseNamespace } from "./namespace-keeper.ts";
import type { Leftover } from "./watchdog.ts";

const leftovers: Leftover[] = JSON.parse(process.argv[2] ?? "[]");

void Promise.all(leftovers.map((left) => "family" in left && endFamily(left.family, 0))).then(() => {
  for (const left of leftovers)
    if ("folder" in left) rmSync(left.folder, { recursive: true, force: true, maxRetries: 3 });
    else releaseNamespace(left.family.namespace);
});
