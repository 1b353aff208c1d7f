import { readlinkSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { members } from "./family.ts";
import { keepNamespace, releaseNamespace } from "./namespace-keeper.ts";

test.skipIf(process.platform !== "linux")("a namespace's number counts only while it is kept", async () => {
  const namespace = keepNamespace("/proc/self/ns/net");
  const listed = () => members({ leaders: [], mark: "nobody's", namespace, since: 0 }, []);
  expect(namespace?.name).toBe(readlinkSync("/proc/self/ns/net"));
  expect(listed()).toContain(process.pid);
  releaseNamespace(namespace);
  await vi.waitFor(() => expect(listed()).toEqual([]), 10_000);
});
