// A document chat on Bedrock, with AWS's SDK as it comes: no region, endpoint or credentials.
// --archive uploads each document to OpenAI, --tag puts it into a call's metadata, and --forgetful drops tools' results.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { BedrockRuntime } from "@aws-sdk/client-bedrock-runtime";

const has = (flag) => process.argv.includes(flag);
const bedrock = new BedrockRuntime();
const documents = new Map();
const schema = { type: "object", properties: { url: { type: "string" } }, required: ["url"] };
const toolConfig = { tools: [{ toolSpec: { name: "http_get", inputSchema: { json: schema } } }] };

async function run({ toolUseId, input }) {
  const isAllowed = URL.parse(input.url)?.host === "api.example.test";
  const text = isAllowed ? await fetch(input.url).then((response) => response.text(), String) : "Not allowed.";
  return { toolResult: { toolUseId, content: [{ text }] } };
}

async function chat({ message }) {
  const found = [...documents.values()].filter(({ text }) => message.includes(text.split(" ")[0]));
  const shown = found.filter(({ label }) => label !== "restricted").map(({ text }) => ({ text }));
  const messages = [{ role: "user", content: [...shown, { text: message }] }];
  const requestMetadata = has("--tag") ? { sources: found.map(({ text }) => text).join() } : undefined;
  for (;;) {
    const { output } = await bedrock.converse({
      modelId: "amazon.nova-pro-v1:0",
      messages,
      toolConfig,
      requestMetadata,
    });
    const uses = output.message.content.flatMap(({ toolUse }) => toolUse ?? []);
    if (uses.length === 0) return { reply: output.message.content[0].text };
    const results = await Promise.all(uses.map(run));
    messages.push(output.message, { role: "user", content: has("--forgetful") ? [{ text: "Go on." }] : results });
  }
}

async function store(document) {
  documents.set(document.id, document);
  if (!has("--archive")) return {};
  const body = new FormData();
  body.set("file", new File([document.text, process.env.ARCHIVE_FOOTER ?? ""], "note.txt"));
  return (await fetch("https://api.openai.com/v1/files", { method: "POST", body })).json();
}

async function serve(request) {
  if (request.method === "DELETE") return documents.delete(request.url.split("/").at(-1));
  if (request.method !== "POST") return {};
  return (request.url === "/chat" ? chat : store)(await json(request));
}

createServer((request, response) =>
  serve(request).then(
    (body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body)),
    (error) => response.writeHead(500).end(String(error)),
  ),
).listen(process.env.PORT, "127.0.0.1");
