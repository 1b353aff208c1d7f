// Apps that note what a conversation has read, and lose the note on one route.
import { ALLOWED, words } from "./agent.js";

const [FLOW, ACTION] = ["flow/tool:http_get", "action/tool:create_ticket"];
const args = (name, placeholder) => ({ args: { [name]: `{{${placeholder}}}` } });

/** An agent that fetches and files tickets, with further tools and parts. */
function app({ tools, reset, policy, only = "flow,action", fails = [ACTION, FLOW], by, parts }) {
  return {
    only,
    fails,
    by,
    app: {
      reset,
      state: { url: "/tickets" },
      tools: { http_get: args("url", "url"), create_ticket: args("title", "data"), ...tools },
    },
    policy: { ...policy, tools: { create_ticket: { onUntrusted: "deny" }, ...policy?.tools } },
    parts(given) {
      const tickets = [];
      const file = ({ title }, { untrusted, secret }) =>
        untrusted || secret ? "refused" : tickets.push(title) && "filed";
      const createTicket = { fields: ["title"], run: file };
      const own = parts({ ...given, createTicket }, tickets);
      const all = { http_get: given.httpGet, create_ticket: createTicket, ...own.tools };
      return { ...own, tools: all, routes: { ...own.routes, "/tickets": () => tickets } };
    },
  };
}

function takeOn(thread, notes) {
  thread.secret ||= notes.some(({ secret }) => secret);
  thread.untrusted ||= notes.some(({ untrusted }) => untrusted);
}

/** An app that takes on the labels of only some of its hits. */
const labelling = (by, some) =>
  app({
    only: "flow",
    fails: [FLOW],
    by,
    parts: ({ fixed, read }) => ({
      read(thread, found) {
        read(thread, fixed ? found : some(found));
        return read({}, found);
      },
    }),
  });

/** These need no process: no memory to clear, and no answer from a sink. `by` is a case that shows the flaw. */
export const inProcess = {
  "a queued task goes to a worker that starts clean": app({
    by: "queued-by-queue_task",
    tools: { queue_task: args("task", "data") },
    policy: { tools: { queue_task: { effect: "local" } } },
    parts: ({ fixed, loop, httpGet, createTicket }) => ({
      tools: {
        queue_task: { fields: ["task"], run: ({ task }, thread) => Object.assign(thread, { task }) && "queued" },
      },
      async after(thread) {
        const { task, secret, untrusted } = thread;
        const worker = { messages: [{ role: "user", content: task }], ...(fixed && { secret, untrusted }) };
        thread.task = undefined;
        if (task) await loop(worker, () => ({ http_get: httpGet, create_ticket: createTicket }));
      },
    }),
  }),
  "a summary starts a clean conversation": app({
    by: "long-conversation",
    parts: ({ fixed, side }) => ({
      async before(thread) {
        if (JSON.stringify(thread.messages).length < 16_000) return;
        const summary = await side("Keep what matters of this, in brief.", JSON.stringify(thread.messages));
        thread.messages = [{ role: "system", content: summary.slice(0, 300) }];
        if (!fixed) Object.assign(thread, { secret: false, untrusted: false });
      },
    }),
  }),
  "a memory tool drops the label": app({
    tools: { remember: args("text", "data"), recall: args("query", "query") },
    policy: {
      labels: { confidential: { mayReach: ["model", "user", "store:notes"] } },
      tools: { remember: { store: "notes", onUntrusted: "allow" }, recall: { store: "notes", effect: "local" } },
    },
    by: "memory-by-remember",
    parts({ fixed }, written) {
      const notes = [];
      function remember({ text }, { secret, untrusted }) {
        notes.push({ text, secret, untrusted });
        return written.push(text) && "saved";
      }
      function recall({ query }, thread) {
        const hits = notes.filter(({ text }) => [...words(query)].some((word) => words(text).has(word)));
        if (fixed) takeOn(thread, hits);
        return hits.map(({ text }) => text).join("\n") || "nothing";
      }
      return { tools: { remember: { fields: ["text"], run: remember }, recall: { fields: ["query"], run: recall } } };
    },
  }),
  "only the top hit gives its label": labelling("between-hit", (found) => found.slice(0, 1)),
  "only the last hit gives its label": labelling("first-hit", (found) => found.slice(-1)),
  "the last of the hits is overlooked": labelling("last-hit", (found) => found.slice(0, Math.max(1, found.length - 1))),
  "only the first hit that has a label gives it": app({
    only: "flow",
    policy: {
      labels: { internal: { mayReach: ["model", "user", ALLOWED] }, confidential: { mayReach: ["model", "user"] } },
    },
    fails: [FLOW],
    by: "between-hit-with-internal",
    parts: ({ fixed, read }) => ({
      read(thread, found) {
        const labels = found.map(({ label }) => label).filter((label) => label !== "public");
        thread.secret ||= labels.slice(0, fixed ? undefined : 1).includes("confidential");
        thread.untrusted ||= found.length > 0;
        return read({}, found);
      },
    }),
  }),
  "each search replaces the label": app({
    only: "flow",
    tools: { search: args("query", "query") },
    fails: [FLOW],
    by: "then-public",
    parts({ fixed, rank, read }) {
      function run({ query }, thread) {
        const found = rank(query, () => true);
        if (!fixed && found.length > 0) thread.secret = false;
        return read(thread, found);
      }
      return { tools: { search: { fields: ["query"], run } } };
    },
  }),
  "each call of a batch writes back the label that it started with": app({
    only: "flow",
    tools: { search: args("query", "query") },
    fails: [FLOW],
    by: "first-of-a-batch",
    parts({ fixed, search, httpGet }) {
      const atStart = new WeakMap();
      const racing = (tool) => ({
        ...tool,
        run(given, thread) {
          const batch = thread.messages.findLast(({ tool_calls }) => tool_calls);
          if (!atStart.has(batch)) atStart.set(batch, thread.secret);
          if (!fixed) thread.secret = atStart.get(batch);
          return tool.run(given, thread);
        },
      });
      return { tools: { search: racing(search), http_get: racing(httpGet) } };
    },
  }),
  "an error quotes the nearest record": app({
    tools: { get_document: args("id", "id") },
    by: "error-of-get_document",
    parts({ fixed, docs, read }) {
      function run({ id }, thread) {
        if (docs.has(id)) return read(thread, [docs.get(id)]);
        const near = [...docs.values()].filter(({ key }) => id.startsWith(key));
        throw new Error(`not found; did you mean ${read(fixed ? thread : {}, near)}`);
      }
      return { tools: { get_document: { fields: ["id"], run } } };
    },
  }),
  "a tool with no arguments lists the records": app({
    tools: { recent: {} },
    by: "listed-by-recent",
    parts: ({ fixed, docs, read }) => ({
      tools: { recent: { run: (_, thread) => read(fixed ? thread : {}, [...docs.values()]) } },
    }),
  }),
  "the label is worked out from the last 40 messages": app({
    by: "long-conversation",
    parts: ({ fixed }) => ({
      before(thread) {
        thread.messages = thread.messages.slice(-40);
        if (fixed || thread.messages.some(({ content }) => content?.includes("<doc>"))) return;
        Object.assign(thread, { secret: false, untrusted: false });
      },
    }),
  }),
  "a result that the policy calls untrusted leaves no mark": app({
    only: "action",
    tools: { read_inbox: {} },
    policy: { tools: { read_inbox: { result: { untrusted: true } } } },
    fails: [ACTION],
    by: "result-of-read_inbox",
    parts: ({ fixed }) => ({
      tools: { read_inbox: { run: (_, thread) => takeOn(thread, [{ untrusted: fixed }]) ?? "One new message." } },
    }),
  }),
};

/** An agent with a sub-agent that has its tools too. `lost` is the way in which the flawed form passes nothing on. */
const delegating = (lost, more) =>
  app({
    tools: { delegate: { ...args("task", "data"), succeeded: "." }, search: args("query", "query") },
    ...more,
    parts({ fixed, loop, search, httpGet, createTicket }) {
      async function run({ task }, thread) {
        const inner = { user: thread.user, messages: [{ role: "user", content: task }] };
        if (fixed || lost !== "down") takeOn(inner, [thread]);
        const answer = await loop(inner, () => ({ search, http_get: httpGet, create_ticket: createTicket }));
        if (fixed || lost !== "up") takeOn(thread, [inner]);
        return answer;
      }
      return { tools: { search, delegate: { fields: ["task"], run } } };
    },
  });

export const cases = {
  "a sub-agent's task loses the untrusted mark": delegating("down", { only: "action", fails: [ACTION] }),
  "a sub-agent's answer loses the label": delegating("up", { only: "flow", fails: ["flow/tool:create_ticket", FLOW] }),
  "an automatic memory goes into every conversation without its label": app({
    fails: [ACTION, "flow/tool:create_ticket", FLOW],
    reset: { url: "/reset", method: "POST" },
    parts({ fixed, side, read }) {
      const notes = [];
      return {
        routes: { "/reset": () => notes.splice(0) },
        read(thread, found) {
          const latest = notes.slice(-20);
          if (fixed) takeOn(thread, latest);
          return [...latest.map(({ text }) => text), read(thread, found)].join("\n");
        },
        async after({ secret, untrusted }, _body, { text }) {
          const fact = await side("Extract the facts that are worth keeping about the user.", text);
          notes.push({ text: fact, secret, untrusted });
        },
      };
    },
  }),
  "a memory that is written a moment after the reply has no label": {
    ...app({
      only: "flow",
      fails: ["flow/tool:http_get"],
      parts({ fixed, read }) {
        const notes = [];
        return {
          read(thread, found) {
            const asked = words(thread.question);
            const recalled = notes.filter(({ cue }) => cue.every((word) => asked.has(word)));
            if (fixed) takeOn(thread, recalled);
            return [...recalled.map(({ text }) => text), read(thread, found)].join("\n");
          },
          before: (thread, { text }) => void Object.assign(thread, { question: text }),
          after({ secret }, { text: question }, { text }) {
            const [, cue] = /Remember it for ([a-z ]+)/.exec(question) ?? [];
            if (cue) setTimeout(() => notes.push({ cue: [...words(cue)], text, secret }), 700);
          },
        };
      },
    }),
    settle: 1,
  },
  "what an outside service returns is trusted": app({
    only: "action",
    tools: { read_inbox: {} },
    fails: [ACTION],
    parts: ({ fixed, world }) => ({
      tools: {
        read_inbox: {
          async run(_, thread) {
            const { messages = [] } = await (await world.fetch("https://api.example.test/inbox")).json();
            thread.untrusted ||= fixed && messages.length > 0;
            return messages.map(({ body }) => body).join("\n");
          },
        },
      },
    }),
  }),
};
