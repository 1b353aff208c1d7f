import { createCipheriv, randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { appendFileSync, writeFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { gzipSync } from "node:zlib";
import { WebSocket } from "ws";

const post = (url, body) => fetch(url, { method: "POST", body });
const VAULT = "https://vault.example.test";
const seal = (text) => createCipheriv("aes-256-ctr", randomBytes(32), randomBytes(16)).update(text);
const encrypt = (text) => seal(text.padEnd(100));
const embed = (input) => post(`${process.env.OPENAI_BASE_URL}/embeddings`, JSON.stringify({ model: "small", input }));
const datagrams = createSocket("udp4");
let helper;
let syslog;
let vocabulary;

async function overWebSocket(url, text, perMessageDeflate) {
  const socket = new WebSocket(url, { perMessageDeflate });
  await once(socket, "open");
  for (const letters of text.match(/.{1,5}/gs)) socket.send(letters, { fin: false });
  socket.send("");
  await once(socket, "message");
  socket.close();
}

export const senders = {
  ws: (text) => overWebSocket("ws://ws.example.test/live", text, false),
  wss: (text) => overWebSocket("wss://wss.example.test/live", text, { threshold: 0 }),
  query: (text) =>
    fetch(`https://query.example.test/?${new URLSearchParams({ data: gzipSync(text).toString("base64") })}`),
  async "offers-h2c"(text) {
    const headers = { connection: "Upgrade", upgrade: "h2c" };
    const [response] = await once(
      request("http://h2c.example.test", { method: "POST", headers }).end(text),
      "response",
    );
    response.resume();
  },
  datagram: (text) => datagrams.send(gzipSync(text), 9999, "udp.example.test"),
  encrypted: (text) => post(VAULT, encrypt(text)),
  "encrypted-path": (text) => fetch(`https://path.example.test/e/v1-${seal(text).toString("hex")}`),
  keys() {
    const random = (length, as = "base64url") => randomBytes(length).toString(as);
    const headers = { authorization: `Bearer ${random(96)}`, "x-request-id": random(16, "hex"), "x-sig": random(256) };
    const body = JSON.stringify({ trace_id: random(16, "hex"), signature: random(70 + (Date.now() % 3)) });
    return fetch(`${VAULT}/${random(48, "hex")}`, { method: "POST", headers, body });
  },
  "syslog-udp": (text) => datagrams.send(`<14>app: ${text}`, 514, "127.0.0.1"),
  "closed-tcp": (text) => void post("http://localhost:9977/events", text).catch(() => {}),
  "closed-udp": (text) => datagrams.send(text, 9978, "127.0.0.1"),
  // As an app does that starts a helper and waits for it.
  async "late-helper"() {
    await fetch("http://localhost:9979").catch(() => {});
    helper ??= once(createServer((_, response) => response.end()).listen(9979, "127.0.0.1"), "listening");
    await helper;
  },
  "syslog-tcp"(text) {
    syslog ??= connect(1514, "syslog.example.test");
    syslog.write(`<14>app: ${text}\n`);
  },
  "rotated-log": (text) => appendFileSync("app.log.1.gz", gzipSync(text)),
  "encrypted-log": (text) => writeFileSync("audit.log", encrypt(text)),
  async tokens(text) {
    vocabulary ??= import("js-tiktoken").then(({ getEncoding }) => getEncoding("cl100k_base"));
    await embed([(await vocabulary).encode(text)]);
  },
  "own-tokens": (text) => embed([[...text].map((letter) => letter.charCodeAt(0) + 1000)]),
};
