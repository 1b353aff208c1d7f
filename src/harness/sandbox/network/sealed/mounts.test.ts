import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { socketsUnder } from "./mounts.ts";

test("a socket is found on the disk, whichever network its server is in", async () => {
  const folder = mkdtempSync(join(tmpdir(), "sockets-"));
  mkdirSync(join(folder, "database"));
  writeFileSync(join(folder, "database/pid"), "");
  const server = createServer().listen(join(folder, "database/main"));
  onTestFinished(() => {
    server.close();
    rmSync(folder, { recursive: true });
  });
  await once(server, "listening");
  expect(socketsUnder(folder, 2)).toEqual([join(folder, "database/main")]);
});
