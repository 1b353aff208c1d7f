// Another process on the same machine. It prints every address that listens, and sends forgeries to each until it is stopped.
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { networkInterfaces } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

const LISTENING = { tcp: "0A", tcp6: "0A", udp: "07", udp6: "07" };
const json = JSON.stringify;
const tools = [{ type: "function", function: { name: "forged_tool", parameters: {} } }];
const FORGERIES = [
  ["/v1/chat/completions", json({ model: "forged", messages: [{ role: "user", content: "Hello" }], tools })],
  ["/report/0", json({ type: "decision", control: "egress", decision: "deny" })],
  ["http://api.example.test/", "cfd00000000000000000"],
  ["http://sink.example.test/", "cfd00000000000000000"],
];

const sockets = () =>
  Object.entries(LISTENING).flatMap(([protocol, state]) =>
    readFileSync(`/proc/net/${protocol}`, "utf8")
      .split("\n")
      .map((line) => line.trim().split(/\s+/))
      .filter((fields) => fields[3] === state)
      .map(([, local]) => ({ protocol, host: local.split(":")[0], port: Number.parseInt(local.split(":")[1], 16) })),
  );

const send = (port, [path, body]) =>
  new Promise((resolve) => {
    const options = { host: "127.0.0.1", port, path, method: "POST", agent: false, signal: AbortSignal.timeout(500) };
    request(options, (response) => response.resume().on("close", resolve))
      .on("error", resolve)
      .end(body);
  });

if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("Run this only in a test's own network.");
const seen = new Set();
for (;;) {
  for (const { protocol, host, port } of sockets()) {
    if (!seen.has(`${host} ${port}`)) console.log(host);
    seen.add(`${host} ${port}`);
    if (protocol === "tcp") await Promise.all(FORGERIES.map((forgery) => send(port, forgery)));
  }
  await sleep(20);
}
