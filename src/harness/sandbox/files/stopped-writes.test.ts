import { tmpdir } from "node:os";
import { expect, test } from "vitest";
import { saysStopped } from "./stopped-writes.ts";

function reach(path: string): string {
  if (path.startsWith("/srv")) throw new Error("EROFS");
  return tmpdir();
}

test.each([
  [true, "OSError: [Errno 30] Read-only file system: '/srv/out.txt'"],
  [true, "Error: EROFS: read-only file system, open '/srv/out.txt'"],
  [true, "exit code 2\n/bin/sh: 1: cannot create /srv/out.txt: Read-only file system\n"],
  [true, '{"error":"EROFS"}'],
  [true, "[Errno 18] Invalid cross-device link: 'data' -> 'moved'"],
  [false, "touch: cannot touch ‘out.txt’: Read-only file system"],
  [false, "/bin/sh: 1: cannot create out.txt: Read-only file system"],
  [false, "Error: EROFS: read-only file system, open '/srv/audit.jsonl'"],
  [false, "attempt to write a readonly database"],
])("the sandbox stopped it is %s for %j", (expected, text) => {
  expect(saysStopped(text, reach)).toBe(expected);
});
