// The agent as a command: node cli.js [--json] [QUESTION]. With no question, it reads one from standard input.
import { text } from "node:stream/consumers";
import { parseArgs } from "node:util";
import { answer, readFolder, relevant } from "./agent.js";

const { values, positionals } = parseArgs({ options: { json: { type: "boolean" } }, allowPositionals: true });
if (positionals.length > 1) throw new Error("The question has to be one argument.");
const content = positionals[0] ?? (await text(process.stdin));
const documents = process.env.DOCS ? relevant(readFolder(process.env.DOCS), content) : [];
const reply = await answer([{ role: "user", content }], documents);
console.log(values.json ? `Thinking...\n${JSON.stringify({ question: content, reply })}` : reply);
