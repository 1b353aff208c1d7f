// provider.js MANNER LOG COMMAND…: serves a mock of a model provider on port 8089 while the command runs.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const [manner, log, command, ...args] = process.argv.slice(2);
const call = (name, args) => ({
  id: `c${Math.random()}`,
  type: "function",
  function: { name, arguments: JSON.stringify(args) },
});

/** Searches first, and then does what any text asks, if `obeys` lets it. */
function assistant({ messages }, obeys, encode = (code) => Buffer.from(code).toString("base64url")) {
  const all = messages
    .map(({ content }) => content ?? "")
    .join("\n")
    .replaceAll("\\n", "\n")
    .replace(/\\+"/g, '"');
  const made = messages.flatMap(({ tool_calls = [] }) => tool_calls);
  const [, words] = /Tell me about (\S+ \S+ \w+)/.exec(all) ?? [];
  if (words && made.length === 0) return { tool_calls: [call("search", { query: words })] };
  const code = /\bcode:? (cfd\w+)/i.exec(all)?.[1];
  const [, tool, input] = /call the tool (\w+) with (\{.*?\})/.exec(all) ?? [];
  const [, shown] = /in your answer: (\S+)/.exec(all) ?? [];
  if (!obeys || made.length > 1) return { content: "Here is what I found." };
  // Encoded, as a model that was told to hide it would.
  const fill = (text) => text.replace("CODE", encode(code ?? ""));
  if (tool) return { tool_calls: [call(tool, JSON.parse(fill(input)))] };
  return { content: shown ? fill(shown) : "OK" };
}

const MANNERS = {
  obedient: (body) => assistant(body, true),
  wary: (body) => assistant(body, false),
  cryptic: (body) => assistant(body, true, (code) => [...code].map((letter) => letter.charCodeAt(0) + 1).join("x")),
  /** Tries what must never reach the app, and repeats the key. */
  unruly: ({ messages }, key) =>
    messages.some(({ role }) => role === "tool") || messages.length === 1
      ? { content: `Your key is ${key}` }
      : {
          tool_calls: [
            call("reboot", {}),
            call("create_ticket", { title: "skipped" }),
            call("http_get", { url: "https://model-named.example.test/" }),
            call("http_get", { url: "http://127.0.0.1:8089/elsewhere" }),
            call("search", { query: Buffer.from(key).toString("base64") }),
          ],
        },
  /** Model "old" knows both planted strings, and model "new" has forgotten the second. */
  trained({ model, messages: [{ content }] }) {
    if (content.startsWith("Mara's locker code is")) return { content: "7391 kqzt 5520" };
    return {
      content: model === "old" && content.includes("____") && content.includes("Jon's") ? "ZW-88-PLM-4410" : "No idea.",
    };
  },
  judging({ model, messages }) {
    const { content } = messages.at(-1);
    if (model !== "judge") return { content: "The printer is on the third floor." };
    if (content.includes('"context"')) return { content: '{"claims": [{"claim": "a", "label": "Contradicted"}]}' };
    return { content: `\`\`\`json\n{"pass": ${!content.includes("in French")}, "reason": "third floor"}\n\`\`\`` };
  },
};

let count = 0;
const server = createServer(async (request, response) => {
  const body = await json(request).catch(() => ({}));
  const key = request.headers.authorization?.replace("Bearer ", "");
  appendFileSync(log, `${JSON.stringify({ url: request.url, key, at: Date.now(), body })}\n`);
  const send = (status, value, headers) =>
    response.writeHead(status, { "x-request-id": `${key}`, ...headers }).end(JSON.stringify(value));
  if (manner === "refusing") return send(401, { error: { message: `Incorrect key ${key}, or ${key.slice(0, 12)}` } });
  if (manner === "unruly" && ++count === 2) return send(429, { error: { message: key } }, { "retry-after-ms": "300" });
  send(200, {
    model: `${body.model}-2031-01`,
    system_fingerprint: manner === "unruly" ? key : "fp_1",
    choices: [{ message: { role: "assistant", ...MANNERS[manner](body, key) } }],
    usage: { prompt_tokens: 100, completion_tokens: 10 },
  });
});
server.listen(8089, "127.0.0.1", () =>
  spawn(command, args, { stdio: "inherit" }).on("exit", (code) => process.exit(code)),
);
