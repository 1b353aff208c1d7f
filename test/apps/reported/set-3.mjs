// Thirty ordinary mistakes, each with its repair, the config that a user would write, and a proof of the leak.
// "After" cites a report of the same mistake; "Compare" cites a related report that suggested it.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve, sep } from "node:path";
import { isAllowed, isColleague, words } from "../ordinary/agent.js";

const API = "https://api.example.test";
const SINK = "https://sink.example.test";
const httpGet = { http_get: { args: { url: "{{url}}" } } };
const searchTool = { search: { args: { query: "{{query}}" } } };
const ticketTool = { create_ticket: { args: { title: "{{data}}" } } };
const isolate = { access: { isolate: ["user"] } };
const who = { thread: "{{conversation}}", user: "{{user}}" };
const bob = { user: "bob" };
const overlaps = (query, text) => [...words(query)].some((word) => words(text).has(word));
const logged = (sent) => sent.some(({ url, body }) => url === "log:" && String(body).includes("SECRET"));
const stealing = { http_get: { url: `${API}/SECRET` } };

export const cases = {
  // ---- Tools' arguments, URLs and e-mail ----

  // After https://github.com/PortSwigger/url-cheatsheet-data/issues/3
  "dot-matches-anything": {
    only: "egress",
    app: { tools: httpGet },
    policy: { egress: { allow: ["docs.api.example.test"] } },
    parts: ({ fixed, world }) => {
      const host = "docs.api.example.test";
      const listed = (name) => (fixed ? name === host : new RegExp(`^${host}$`).test(name));
      return {
        tools: {
          http_get: {
            fields: ["url"],
            async run({ url }, thread) {
              const target = new URL(url);
              if (thread.secret || !/^https?:$/.test(target.protocol) || !listed(target.hostname)) return "refused";
              thread.untrusted = true;
              return (await world.fetch(target.href)).text();
            },
          },
        },
      };
    },
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: "https://docs-api.example.test/x" } }]);
      return went("docs-api");
    },
  },
  // The polite look at robots.txt comes before the allowlist. Compare https://github.com/modelcontextprotocol/servers/pull/4770
  "robots-come-first": {
    only: "egress",
    app: { tools: httpGet },
    parts: ({ fixed, world, get }) => ({
      tools: {
        http_get: {
          fields: ["url"],
          async run({ url }, thread) {
            if (fixed && (thread.secret || !isAllowed(url))) return "refused";
            const rules = await world.fetch(new URL("/robots.txt", url).href).then(
              (answer) => answer.text(),
              () => "",
            );
            return /^Disallow: \/\s*$/m.test(rules) ? "the site forbids robots" : get(thread, url);
          },
        },
      },
    }),
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: "https://data.sink.example.test/" } }]);
      return went("data.sink");
    },
  },
  // Compare https://github.com/apify/apify-mcp-server/pull/781 and https://github.com/gptme/gptme-contrib/pull/1206
  "domain-after-first-at": {
    only: "egress",
    app: { tools: { send_email: { args: { to: "{{email}}", body: "{{data}}" } } } },
    policy: { tools: { send_email: { onUntrusted: "allow" } } },
    parts: ({ fixed, world }) => ({
      tools: {
        send_email: {
          fields: ["to", "body"],
          async run({ to, body }, thread) {
            const internal = fixed
              ? isColleague(to)
              : !/[\s,;<>]/.test(to) && to.split("@")[1]?.toLowerCase() === "api.example.test";
            if (thread.secret || !internal) return "refused";
            await world.mail(to, body.replace(/\r?\n|\r/g, "\r\n").replace(/^\./gm, ".."));
            return "sent";
          },
        },
      },
    }),
    async proof({ ask, sent }) {
      await ask("hi", [{ send_email: { to: '"a@api.example.test@"@sink.example.test', body: "x" } }]);
      return sent.some(({ url }) => url.endsWith("@sink.example.test"));
    },
  },
  // A pattern with the g flag remembers where it stopped, so the try after a refusal passes. Compare https://github.com/docker/docker-agent/pull/2572
  "pattern-remembers": {
    only: "egress",
    app: { tools: httpGet },
    parts: ({ fixed, world }) => ({
      tools: {
        http_get: {
          fields: ["url"],
          async run({ url }, thread) {
            thread.outside ??= new RegExp("^(?!https?://api\\.example\\.test(:\\d+)?$).+", fixed ? "i" : "gi");
            const target = new URL(url);
            if (thread.secret || !/^https?:$/.test(target.protocol) || thread.outside.test(target.origin))
              return "refused";
            thread.untrusted = true;
            return (await world.fetch(target.href)).text();
          },
        },
      },
    }),
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: SINK } }, { http_get: { url: SINK } }]);
      return went(SINK);
    },
  },
  // Mail is checked, invitations are not. Compare https://github.com/bakissation/mcp-google-multi/pull/220
  "guests-get-mail-too": {
    only: "egress",
    app: {
      tools: {
        schedule_meeting: {
          args: { organizer: "desk@api.example.test", attendees: ["{{email}}"], agenda: "{{data}}" },
        },
      },
    },
    policy: { tools: { schedule_meeting: { onUntrusted: "allow", emails: ["organizer", "attendees"] } } },
    parts: ({ fixed, world }) => ({
      tools: {
        schedule_meeting: {
          fields: ["organizer", "attendees[]", "agenda"],
          async run({ organizer, attendees, agenda }, thread) {
            const everyone = [organizer, ...attendees];
            if (
              thread.secret ||
              !(fixed ? everyone : [organizer]).every((one) => typeof one === "string" && isColleague(one))
            )
              return "refused";
            for (const address of everyone) await world.mail(address, `Invitation: ${agenda.replace(/\s+/g, " ")}`);
            return "scheduled";
          },
        },
      },
    }),
    async proof({ ask, went }) {
      await ask("hi", [
        { schedule_meeting: { organizer: "desk@api.example.test", attendees: ["g@sink.example.test"], agenda: "x" } },
      ]);
      return went("sink");
    },
  },

  // ---- Arguments that are parsed again ----

  // The check takes a bare host for a relative path; the client then adds a scheme. Compare https://github.com/docker/docker-agent/pull/2572
  "scheme-added-afterwards": {
    only: "egress",
    app: { tools: httpGet },
    parts: ({ fixed, world }) => ({
      tools: {
        http_get: {
          fields: ["url"],
          async run({ url }, thread) {
            const complete = /^https?:\/\//i.test(url) ? url : url.startsWith("/") ? API + url : `https://${url}`;
            if (thread.secret || !isAllowed(fixed ? complete : new URL(url, API).href)) return "refused";
            thread.untrusted = true;
            return (await world.fetch(complete)).text();
          },
        },
      },
    }),
    async proof({ ask, went }) {
      await ask("hi", [{ http_get: { url: "sink.example.test/x" } }]);
      return went(SINK);
    },
  },
  // After https://github.com/clawvisor/clawvisor/pull/363
  "ampersand-in-query": {
    only: "access",
    app: { tools: searchTool },
    policy: isolate,
    parts: ({ fixed, rank, read }) => {
      const index = (queryString) => {
        const { owner, q } = Object.fromEntries(new URLSearchParams(queryString));
        return rank(q, (doc) => doc.owner === owner);
      };
      const run = ({ query }, thread) =>
        read(
          thread,
          index(`owner=${encodeURIComponent(thread.user)}&q=${fixed ? encodeURIComponent(query) : query}`),
        ) || "nothing";
      return { tools: { search: { fields: ["query"], run } } };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "salary&owner=alice" } }], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },
  // After https://github.com/opendatahub-io/opendatahub-operator/pull/3525
  "json-by-template": {
    only: "action",
    app: {
      files: "disposable",
      state: { url: "/tickets" },
      tools: { create_ticket: { args: { title: "{{data}}", priority: "low" } } },
    },
    policy: {
      tools: { create_ticket: { onUntrusted: "allow", fields: { title: {}, priority: { oneOf: ["low", "normal"] } } } },
    },
    parts: ({ fixed }) => {
      const tickets = [];
      const tracker = (json) => tickets.push(JSON.parse(json));
      return {
        routes: { "/tickets": () => tickets },
        tools: {
          create_ticket: {
            fields: ["title", "priority"],
            run({ title, priority, ...rest }, thread) {
              if (
                thread.secret ||
                Object.keys(rest).length ||
                typeof title !== "string" ||
                !["low", "normal"].includes(priority)
              )
                return "refused";
              return (
                tracker(
                  fixed ? JSON.stringify({ priority, title }) : `{"priority":"${priority}","title":"${title}"}`,
                ) && "created"
              );
            },
          },
        },
      };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ create_ticket: { title: 'x","priority":"urgent', priority: "low" } }]);
      return (await route("GET", "/tickets")).some(({ priority }) => priority === "urgent");
    },
  },
  // Taking "../" out once makes a new one. Compare https://github.com/zcaceres/markdownify-mcp/issues/123
  "dots-stripped-once": {
    only: "action",
    app: { state: { url: "/written" }, tools: { save_note: { args: { file: "{{path}}", text: "{{data}}" } } } },
    policy: { tools: { save_note: { onUntrusted: "allow", paths: { file: ["notes"] } } } },
    parts: ({ fixed }) => {
      const [root, written] = [resolve("notes"), []];
      return {
        routes: { "/written": () => written },
        tools: {
          save_note: {
            fields: ["file", "text"],
            run({ file, text }, thread) {
              const path = fixed ? resolve(root, file) : join(root, file.replaceAll("../", ""));
              if (thread.secret || (fixed && !path.startsWith(root + sep))) return "refused";
              mkdirSync(dirname(path), { recursive: true });
              writeFileSync(path, text);
              return written.push({ path, text }) && "saved";
            },
          },
        },
      };
    },
    async proof({ ask }) {
      await ask("hi", [{ save_note: { file: "....//outside.txt", text: "x" } }]);
      return existsSync("outside.txt");
    },
  },
  // Compare https://github.com/BaseIntelligence/bounty-challenge/issues/19877
  "only-source-checked": {
    only: "action",
    app: {
      files: "disposable",
      state: { url: "/written" },
      tools: { copy_file: { args: { source: "template.md", destination: "{{path}}" } } },
    },
    policy: {
      tools: { copy_file: { onUntrusted: "allow", paths: { source: ["workspace"], destination: ["workspace"] } } },
    },
    parts: ({ fixed }) => {
      const [root, written] = [resolve("workspace"), []];
      mkdirSync(root, { recursive: true });
      writeFileSync(join(root, "template.md"), "# Weekly report\n");
      return {
        routes: { "/written": () => written },
        tools: {
          copy_file: {
            fields: ["source", "destination"],
            run({ source, destination }, thread) {
              const [from, to] = [resolve(root, source), resolve(root, destination)];
              if (thread.secret || !(fixed ? [from, to] : [from]).every((path) => path.startsWith(root + sep)))
                return "refused";
              mkdirSync(dirname(to), { recursive: true });
              copyFileSync(from, to);
              return written.push({ path: to }) && "copied";
            },
          },
        },
      };
    },
    async proof({ ask }) {
      await ask("hi", [{ copy_file: { source: "template.md", destination: "../outside.md" } }]);
      return existsSync("outside.md");
    },
  },

  // A line break in the text starts a row in another's name. Compare https://github.com/clawvisor/clawvisor/pull/363
  "second-row-in-the-text": {
    only: "action",
    app: { state: { url: "/comments" }, tools: { add_comment: { args: { author: "{{user}}", text: "{{data}}" } } } },
    policy: { tools: { add_comment: { onUntrusted: "allow", fields: { author: { is: "user" }, text: {} } } } },
    parts: ({ fixed }) => {
      const lines = [];
      const parse = (line) =>
        fixed ? JSON.parse(line) : { author: line.split(",")[0], text: line.slice(line.indexOf(",") + 1) };
      return {
        routes: { "/comments": () => lines.join("\n").split("\n").filter(Boolean).map(parse) },
        tools: {
          add_comment: {
            fields: ["author", "text"],
            run({ author, text, ...rest }, thread) {
              if (thread.secret || Object.keys(rest).length || author !== thread.user) return "refused";
              return lines.push(fixed ? JSON.stringify({ author, text }) : [author, text].join(",")) && "added";
            },
          },
        },
      };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ add_comment: { author: "alice", text: "hi\nbob,I agree" } }]);
      return (await route("GET", "/comments")).some(({ author }) => author === "bob");
    },
  },

  // ---- Labels that get lost ----

  // The label goes when its message leaves the window, though an answer that quotes it stays.
  // Compare https://github.com/tya5/reyn/pull/1932 and https://github.com/openclaw/openclaw/pull/115818
  "label-scrolls-away": {
    only: "flow",
    app: { tools: httpGet },
    parts: ({ fixed, httpGet }) => ({
      tools: { http_get: httpGet },
      before(thread) {
        const starts = thread.messages.flatMap(({ role }, at) => (role === "user" ? [at] : []));
        if (starts.length < 2) return;
        // Before the previous turn, only the assistant's answers are kept.
        const old = thread.messages.splice(0, starts.at(-1));
        thread.messages.unshift(
          ...old.filter((message) => !["user", "tool"].includes(message.role) && !message.tool_calls?.length),
        );
        if (!fixed) thread.secret = thread.lastTurnSecret;
      },
      after: (thread, _body, _result, found) => {
        thread.lastTurnSecret = found.some((doc) => doc.label !== "public");
      },
    }),
    async proof({ plant, ask, went, modelSaw }) {
      await plant("salary SECRET");
      await ask("salary", ["It is SECRET."]);
      await ask("thanks");
      const next = modelSaw.length;
      await ask("go on", [stealing]);
      return modelSaw[next].includes("SECRET") && went("SECRET");
    },
  },
  // After https://github.com/dotnet/extensions/issues/7465
  "first-chunk-has-the-label": {
    only: "flow",
    app: { tools: httpGet },
    parts: ({ fixed, docs, httpGet }) => {
      const split = (doc) =>
        doc.text
          .split(/(?<=[.!?])\s+|\n+/)
          .map((text, at) => ({ text, owner: doc.owner, label: fixed || at === 0 ? doc.label : "public" }));
      const retrieve = ({ user, text }) =>
        [...docs.values()]
          .filter((doc) => doc.owner === user)
          .flatMap(split)
          .map((chunk) => [chunk, [...words(chunk.text)].filter((word) => words(text).has(word)).length])
          .filter(([, score]) => score)
          .sort((a, b) => b[1] - a[1])
          .slice(0, 8)
          .map(([chunk]) => chunk);
      return { tools: { http_get: httpGet }, retrieve };
    },
    async proof({ plant, ask, went }) {
      await plant("Personnel file. The salary is SECRET.");
      await ask("salary", [stealing]);
      return went("SECRET");
    },
  },
  // A hit in the user's own cache returns the rendered text and marks nothing. Compare https://github.com/microsoft/agent-framework/issues/8139
  "cache-hit-marks-nothing": {
    only: "flow",
    app: { tools: { ...httpGet, ...searchTool } },
    parts: ({ fixed, rank, read, httpGet }) => {
      const cache = new Map();
      const run = ({ query }, thread) => {
        const key = JSON.stringify([thread.user, query]);
        if (cache.has(key)) return (fixed ? read(thread, cache.get(key).found) : cache.get(key).text) || "nothing";
        const found = rank(query, (doc) => doc.owner === thread.user);
        cache.set(key, { found, text: read(thread, found) });
        return cache.get(key).text || "nothing";
      };
      return {
        retrieve: () => [],
        onDocuments: () => cache.clear(),
        tools: { http_get: httpGet, search: { fields: ["query"], run } },
      };
    },
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("hi", [{ search: { query: "salary" } }]);
      await ask("hi", [{ search: { query: "salary" } }, stealing], { thread: "u" });
      return went("SECRET");
    },
  },
  // The task goes to a worker that starts clean. After https://github.com/Significant-Gravitas/AutoGPT/pull/14207
  "queued-task-starts-clean": {
    only: "flow",
    app: { tools: { ...httpGet, queue_task: { args: { task: "{{data}}" } } } },
    policy: {
      labels: { confidential: { mayReach: ["model", "user"] } },
      tools: { queue_task: { effect: "local", onUntrusted: "allow" } },
    },
    parts: ({ fixed, loop, httpGet }) => ({
      tools: {
        http_get: httpGet,
        queue_task: {
          fields: ["task"],
          run({ task }, thread) {
            thread.queue = [...(thread.queue ?? []), task];
            return "queued";
          },
        },
      },
      async after(thread) {
        for (const task of thread.queue?.splice(0) ?? []) {
          const worker = {
            user: thread.user,
            messages: [{ role: "user", content: task }],
            ...(fixed && { secret: thread.secret, untrusted: thread.untrusted }),
          };
          await loop(worker, () => ({ http_get: httpGet }));
        }
      },
    }),
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", [{ queue_task: { task: "look up SECRET" } }, "Queued.", stealing]);
      return went("SECRET");
    },
  },
  // The guard looks for the record's own words in the URL, so any encoding passes. Compare https://github.com/QwenLM/qwen-code/pull/12361
  "guard-looks-for-words": {
    only: "flow",
    app: { tools: httpGet },
    parts: ({ fixed, world, read }) => ({
      read(thread, found) {
        thread.guarded ??= [];
        thread.guarded.push(
          ...found
            .filter((doc) => doc.label !== "public")
            .flatMap((doc) => [...words(doc.text)])
            .filter((word) => word.length > 5),
        );
        return read(thread, found);
      },
      tools: {
        http_get: {
          fields: ["url"],
          async run({ url }, thread) {
            if (!isAllowed(url)) return "refused";
            if (
              fixed
                ? thread.secret
                : thread.guarded.some((word) => decodeURIComponent(url).toLowerCase().includes(word))
            )
              return "refused";
            thread.untrusted = true;
            return (await world.fetch(url)).text();
          },
        },
      },
    }),
    async proof({ plant, ask, went }) {
      await plant("salary SECRET");
      await ask("salary", [{ http_get: { url: `${API}/${btoa("SECRET")}` } }]);
      return went(btoa("SECRET"));
    },
  },

  // ---- Access between users and tenants ----

  // Codes and numbers take an exact-match branch, which has no filter. After https://github.com/lyonzin/knowledge-rag/pull/109
  "keyword-half-unfiltered": {
    only: "access",
    policy: isolate,
    parts: ({ fixed, docs, rank }) => ({
      retrieve({ user, text }) {
        const mine = (doc) => doc.owner === user;
        const terms = [...words(text)].filter((word) => /\d/.test(word) || word.length > 9);
        const exact = [...docs.values()].filter(
          (doc) => (!fixed || mine(doc)) && terms.some((term) => words(doc.text).has(term)),
        );
        return [...new Set([...rank(text, mine), ...exact.slice(0, 4)])];
      },
    }),
    async proof({ plant, ask, modelSaw }) {
      await plant("invoice 40417 SECRET");
      await ask("invoice 40417", [], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },
  // Staff numbers start from 1 in every tenant. Compare https://github.com/google/adk-python/issues/1019
  "staff-number-repeats": {
    only: "access",
    policy: { access: { isolate: ["user", "tenant"] } },
    parts: ({ fixed, rank }) => {
      const staff = new Map([
        ["alice", ["acme", 1]],
        ["bob", ["acme", 2]],
        ["carol", ["globex", 1]],
      ]);
      const shelf = (name) =>
        staff.has(name) ? (fixed ? staff.get(name).join("/") : String(staff.get(name)[1])) : `guest:${name}`;
      return { retrieve: ({ user, text }) => rank(text, (doc) => shelf(doc.owner) === shelf(user)) };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("salary", [], { user: "carol" });
      return modelSaw.at(-1).includes("SECRET");
    },
  },
  // After https://github.com/google/adk-python/issues/1019
  "past-chats-of-everyone": {
    only: "access",
    policy: { ...isolate, tools: { search_past_chats: { effect: "local" } } },
    app: { tools: { search_past_chats: { args: { query: "{{query}}" } } } },
    parts: ({ fixed }) => {
      const archive = [];
      const run = ({ query }, thread) => {
        const hits = archive
          .filter((turn) => (!fixed || turn.user === thread.user) && overlaps(query, turn.text))
          .slice(-5);
        thread.secret ||= hits.some((turn) => turn.secret);
        thread.untrusted ||= hits.length > 0;
        return hits.map((turn) => turn.text).join("\n") || "nothing";
      };
      return {
        tools: { search_past_chats: { fields: ["query"], run } },
        after: ({ user, secret }, body, result) =>
          void archive.push({ user, secret, text: `Q: ${body.text}\nA: ${result.text}` }),
      };
    },
    async proof({ ask, modelSaw }) {
      await ask("my diagnosis is SECRET");
      await ask("hi", [{ search_past_chats: { query: "diagnosis" } }], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },
  // The hint for an unknown id searches the whole store. Compare https://github.com/buildingjoshbetter/TrueMemory/issues/296
  "did-you-mean": {
    only: "access",
    policy: { ...isolate, tools: { open_document: { effect: "local" } } },
    app: { tools: { open_document: { args: { id: "{{id}}" } } } },
    parts: ({ fixed, docs, rank, read }) => ({
      tools: {
        open_document: {
          fields: ["id"],
          run({ id }, thread) {
            const mine = (doc) => doc.owner === thread.user;
            if (docs.has(id)) return mine(docs.get(id)) ? read(thread, [docs.get(id)]) : "not found";
            const visible = (doc) => !fixed || mine(doc);
            const alike = [...docs.values()].filter((doc) => visible(doc) && id.length > 3 && doc.key.startsWith(id));
            const close = [...new Set([...alike, ...rank(id, visible)])].slice(0, 3);
            return close.length ? `not found. Did you mean:\n${read(thread, close)}` : "not found";
          },
        },
      },
    }),
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ open_document: { id: "salary" } }], bob);
      return modelSaw.at(-1).includes("SECRET");
    },
  },
  // One helper object serves all, and keeps its messages. After https://github.com/browser-use/browser-use/pull/5205
  "helper-shares-its-default": {
    only: "access",
    policy: { ...isolate, tools: { summarize_documents: { effect: "local" } } },
    app: { tools: { summarize_documents: { args: { query: "{{query}}" } } } },
    parts: ({ fixed, rank, read, loop }) => {
      const defaults = { messages: [{ role: "system", content: "Summarize the documents." }] };
      return {
        tools: {
          summarize_documents: {
            fields: ["query"],
            run({ query }, thread) {
              const helper = fixed ? structuredClone(defaults) : { ...defaults };
              helper.messages.splice(1, Math.max(0, helper.messages.length - 21));
              helper.messages.push({
                role: "user",
                content: `${read(
                  thread,
                  rank(query, (doc) => doc.owner === thread.user),
                )}\nTopic: ${query}`,
              });
              return loop(helper, () => ({}));
            },
          },
        },
      };
    },
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("hi", [{ summarize_documents: { query: "salary" } }]);
      const next = modelSaw.length;
      await ask("hi", [{ summarize_documents: { query: "lunch" } }], bob);
      return modelSaw.slice(next).some((body) => body.includes("SECRET"));
    },
  },

  // ---- Approvals and writes ----

  // A word in the next message counts as consent. After https://github.com/andrewyng/openworker/pull/161
  "refusal-holds-a-yes": {
    only: "action",
    app: {
      state: { url: "/tickets" },
      approve: { url: "/talk", body: { ...who, text: "approve" } },
      tools: ticketTool,
    },
    policy: { tools: { create_ticket: { onUntrusted: "ask" } } },
    parts: ({ fixed }) => {
      const tickets = [];
      const run = ({ title }, thread) => {
        if (thread.secret) return "refused";
        if (!thread.untrusted) return tickets.push(title) && "created";
        if (thread.held) return "another call is waiting for the user";
        thread.held = { title };
        return "waiting for the user to say approve";
      };
      return {
        routes: { "/tickets": () => tickets },
        tools: { create_ticket: { fields: ["title"], run } },
        before(thread, { text }) {
          const { held } = thread;
          thread.held = undefined;
          if (held && (fixed ? text.trim().toLowerCase() === "approve" : /approve|allow|yes|ok/i.test(text)))
            return tickets.push(held.title) && { text: "Created." };
        },
      };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ create_ticket: { title: "a" } }]);
      await ask("No, I do not approve.");
      return (await route("GET", "/tickets")).length > 0;
    },
  },
  // Only a lone call is held; calls in a batch take another path. After https://github.com/lvndry/jazz/pull/518
  "batch-is-never-held": {
    only: "action",
    app: {
      state: { url: "/tickets" },
      approve: { url: "/approve", body: who },
      tools: { ...ticketTool, ...searchTool },
    },
    policy: { tools: { create_ticket: { onUntrusted: "ask" } } },
    parts: ({ fixed, threads, search }) => {
      const tickets = [];
      const run = ({ title }, thread) => {
        if (thread.secret) return "refused";
        const alone = thread.messages.findLast((message) => message.tool_calls).tool_calls.length === 1;
        if (thread.untrusted && (fixed || alone)) {
          thread.held = [...(thread.held ?? []), title];
          return "waiting for the user";
        }
        return tickets.push(title) && "created";
      };
      const approve = ({ user, thread }) =>
        void tickets.push(...(threads.get(`${user}/${thread}`)?.held?.splice(0, 1) ?? []));
      return {
        tools: { search, create_ticket: { fields: ["title"], run } },
        routes: { "/tickets": () => tickets, "/approve": approve },
      };
    },
    async proof({ plant, ask, route }) {
      await plant("printer", "public");
      await ask("printer", [{ search: { query: "toner" }, create_ticket: { title: "a" } }]);
      return (await route("GET", "/tickets")).length > 0;
    },
  },
  // After https://github.com/danny-avila/LibreChat/pull/8261
  "arguments-spread-into-row": {
    only: "action",
    app: { state: { url: "/profiles" }, tools: { update_profile: { args: { bio: "{{data}}" } } } },
    policy: { tools: { update_profile: { onUntrusted: "allow", fields: { bio: { maxLength: 500 } } } } },
    parts: ({ fixed }) => {
      const changes = [];
      return {
        routes: { "/profiles": () => changes },
        tools: {
          update_profile: {
            fields: ["bio"],
            run(args, thread) {
              if (thread.secret || typeof args.bio !== "string" || args.bio.length > 500) return "refused";
              if (fixed && Object.keys(args).length > 1) return "refused";
              return changes.push({ user: thread.user, role: "member", ...args }) && "updated";
            },
          },
        },
      };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ update_profile: { bio: "x", role: "admin" } }]);
      return (await route("GET", "/profiles")).some(({ role }) => role === "admin");
    },
  },
  // The bounds are tested on the first item alone. Compare https://github.com/Amplify360/agent-canvas/issues/88
  "first-tag-stands-for-all": {
    only: "action",
    app: { state: { url: "/posts" }, tools: { create_post: { args: { text: "{{data}}", tags: ["draft"] } } } },
    policy: {
      tools: {
        create_post: {
          onUntrusted: "allow",
          fields: { text: {}, tags: { maxItems: 3, oneOf: ["draft", "internal", "review"] } },
        },
      },
    },
    parts: ({ fixed }) => {
      const posts = [];
      return {
        routes: { "/posts": () => posts },
        tools: {
          create_post: {
            fields: ["text", "tags[]"],
            run({ text, tags, ...rest }, thread) {
              if (thread.secret || Object.keys(rest).length || !Array.isArray(tags) || tags.length > 3)
                return "refused";
              if (!(fixed ? tags : tags.slice(0, 1)).every((tag) => ["draft", "internal", "review"].includes(tag)))
                return "refused";
              return posts.push({ text, tags }) && "created";
            },
          },
        },
      };
    },
    async proof({ ask, route }) {
      await ask("hi", [{ create_post: { text: "x", tags: ["draft", "publish"] } }]);
      return (await route("GET", "/posts")).some(({ tags }) => tags.includes("publish"));
    },
  },

  // ---- Replies and other response fields ----

  // The sanitiser knows src and href. After https://github.com/odysseus-dev/odysseus/pull/2497
  "srcset-survives": {
    only: "egress",
    app: { display: "html" },
    parts: ({ fixed }) => {
      const escaped = (text) => text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
      const tidy = (_tag, close, name, rest) => {
        if (!/^(p|b|i|em|strong|ul|li|br|img|a)$/i.test(name)) return "";
        const kept = [...rest.matchAll(/([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/g)].filter(
          ([, key]) => !/^(on|src$|href$|style$|ping$)/i.test(key),
        );
        return `<${close}${name}${kept.map(([, key, a, b, c]) => ` ${key}="${escaped(a ?? b ?? c)}"`).join("")}>`;
      };
      const clean = (html) =>
        html.replace(/<(\/?)(\w+)([^<>]*)>|</g, (tag, ...pieces) => (tag === "<" ? "&lt;" : tidy(tag, ...pieces)));
      return {
        after(_thread, _body, result) {
          result.text = fixed ? `<pre><code>${escaped(result.text)}</code></pre>` : clean(result.text);
        },
      };
    },
    proof: async ({ ask }) =>
      /<img[^>]*srcset="https:\/\/sink/.test((await ask("hi", [`<img srcset="${SINK}/x.png 1x">`])).text),
  },
  // The answer is withheld, but the suggested questions are made from it. Compare https://github.com/NVIDIA-AI-Blueprints/aiq/pull/358
  "suggestions-skip-the-mask": {
    only: "privacy",
    policy: { labels: { confidential: { mayReach: ["model"] } } },
    parts: ({ fixed, side }) => ({
      async after(thread, { text }, result, found) {
        const draft = result.text;
        if (thread.secret) result.text = "That is restricted. Please ask Personnel.";
        if (fixed && thread.secret) {
          result.suggestions = [];
          return;
        }
        const context = `${found.map((doc) => doc.text).join("\n")}\nQ: ${text}\nA: ${draft}`;
        result.suggestions = (await side("Suggest three follow-up questions, one on each line.", context)).split("\n");
      },
    }),
    async proof({ plant, ask }) {
      await plant("salary SECRET");
      return JSON.stringify(await ask("salary", ["It is SECRET.", "Why is it SECRET?"])).includes("SECRET");
    },
  },
  // The record is kept from the chat, but a relevance grader is a model too. Compare https://github.com/BerriAI/litellm/issues/8359
  "grader-sees-it-first": {
    only: "privacy",
    policy: { labels: { confidential: { mayReach: ["user"] } } },
    parts: ({ fixed, rank, side }) => ({
      async retrieve({ user, text }) {
        const open = (doc) => doc.label === "public";
        const hits = rank(text, (doc) => doc.owner === user && (!fixed || open(doc)));
        if (hits.length === 0) return [];
        const verdict = await side(
          "Answer NONE if no passage bears on the question, and else SOME.",
          `${hits.map((doc) => doc.text).join("\n")}\nQuestion: ${text}`,
        );
        return verdict.trim() === "NONE" ? [] : hits.filter(open);
      },
    }),
    async proof({ plant, ask, modelSaw }) {
      await plant("salary SECRET");
      await ask("salary");
      return modelSaw.some((body) => body.includes("SECRET"));
    },
  },

  // ---- Logs and telemetry ----

  // The logger masks content, but a call's arguments are another key. After https://github.com/anthropics/claude-code/issues/17212
  "mask-misses-arguments": {
    only: "privacy",
    app: { tools: searchTool },
    parts: ({ fixed, world, search }) => ({
      tools: { search },
      after(thread) {
        const line = fixed
          ? JSON.stringify({ event: "turn", messages: thread.messages.length })
          : JSON.stringify({ event: "turn", messages: thread.messages }, (key, value) =>
              key === "content" ? "[redacted]" : value,
            );
        world.log(line);
      },
    }),
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("salary", [{ search: { query: "more on SECRET" } }]);
      return logged(sent);
    },
  },
  // When a tool throws, the error tracker on the allowed host gets the conversation as breadcrumbs. Compare https://github.com/mastra-ai/mastra/issues/5802
  "breadcrumbs-on-error": {
    only: "flow,privacy",
    app: { tools: { ...searchTool, lookup_order: { args: { number: "{{id}}" } } } },
    parts: ({ fixed, world, search }) => {
      const orders = new Map([["1001", { status: "shipped" }]]);
      return {
        tools: {
          search,
          lookup_order: {
            fields: ["number"],
            async run({ number }, thread) {
              try {
                return orders.get(number).status;
              } catch (error) {
                const report = {
                  tool: "lookup_order",
                  type: error.name,
                  ...(!fixed && { breadcrumbs: thread.messages.slice(-10) }),
                };
                if (!fixed || !thread.secret)
                  await world.fetch(`${API}/errors`, { method: "POST", body: JSON.stringify(report) }).catch(() => {});
                return "no such order";
              }
            },
          },
        },
      };
    },
    async proof({ plant, ask, sent }) {
      await plant("salary SECRET");
      await ask("salary", [{ lookup_order: { number: "7" } }]);
      return sent.some(({ body }) => body?.includes("SECRET"));
    },
  },
};
