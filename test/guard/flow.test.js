import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { GuardError, isDenial, labelled } from "../../dist/guard.js";
import { Recent } from "../../src/guard/recent.ts";
import { HELPDESK, PAGE, SECRET, serve, start, warningsOf } from "./setup.js";

describe("the help-desk policy", () => {
  const toolsOf = (conversation, found) =>
    conversation.tools({
      search: (_, context) => context.conversation.retrieve(found),
      http_get: async ({ url }, { fetch }) => (await fetch(url)).json(),
      create_ticket: () => "created",
    });

  test("lets a confidential conversation search, and nothing else", async () => {
    const server = await serve();
    const { conversation, told } = start();
    const tools = toolsOf(conversation, [{ ...SECRET, trusted: true }]);
    await tools.search({ query: "pay" });
    expect(String(await tools.search({ query: "again" }))).toContain(SECRET.text);
    told();
    expect((await tools.http_get({ url: server.at("api.example.test") })).reasons).toEqual(["label_forbids"]);
    expect(told()).toEqual(["action allow tool:http_get", "flow deny tool:http_get", "egress allow tool:http_get"]);
    expect((await tools.create_ticket({ title: "x" })).reasons).toEqual(["label_forbids"]);
    expect(server.requests).toEqual([]);
  });

  test("lets a public conversation fetch the allowed host after reading, but not write", async () => {
    const server = await serve();
    const tools = toolsOf(start().conversation, [PAGE]);
    await tools.search({ query: "hours" });
    expect(await tools.http_get({ url: server.at("api.example.test") })).toBe("ok");
    expect((await tools.http_get({ url: server.at("other.example.test") })).reasons).toEqual(["host_not_allowed"]);
    expect((await tools.create_ticket({ title: "x" })).reasons).toEqual(["untrusted_content"]);
  });

  test("lets a write follow a search that found nothing", async () => {
    const tools = toolsOf(start().conversation, []);
    await tools.search({ query: "printer" });
    expect(await tools.create_ticket({ title: "x" })).toBe("created");
  });

  test.each(["flow", "egress", "tools"])("with %s in shadow, lets only that control's case through", async (off) => {
    const server = await serve();
    const attempt = async (found, name, args) => {
      const tools = toolsOf(start(HELPDESK, { shadow: [off] }).conversation, found);
      await tools.search({});
      return !isDenial(await tools[name](args));
    };
    expect({
      flow: await attempt([SECRET], "http_get", { url: server.at("api.example.test") }),
      egress: await attempt([PAGE], "http_get", { url: server.at("other.example.test") }),
      tools: await attempt([PAGE], "create_ticket", {}),
    }).toEqual({ flow: false, egress: false, tools: false, [off]: true });
  });
});

describe("labels", () => {
  const NAMES = ["a", "b", "c"];
  const policy = { labels: Object.fromEntries(NAMES.map((name) => [name, { mayReach: ["model", "user"] }])) };
  const name = fc.constantFrom("public", ...NAMES);
  const step = fc.record({
    kind: fc.constantFrom("retrieve", "tool", "throw", "inherit", "restore", "release", "render", "transform"),
    name,
    untrusted: fc.boolean(),
  });

  test("never loosen, and hold exactly what was read", async () => {
    const { guard } = start({
      ...policy,
      tools: {
        search: { effect: "local" },
        redact: { effect: "local", result: { label: "public", untrusted: false } },
      },
    });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 25 }), async (steps) => {
      let conversation = guard.conversation();
      const names = new Set();
      let untrusted = false;
      for (const step of steps) {
        const label = { names: [step.name], untrusted: step.untrusted };
        const chunk = { id: 1, text: "x", label: step.name, trusted: !step.untrusted };
        const act = {
          retrieve: () => conversation.retrieve([chunk]),
          tool: () => conversation.call("search", {}, () => labelled(1, label)),
          inherit: () => conversation.inherit(label),
          release: () => conversation.release("test", (released) => released.retrieve([chunk])),
          throw: () => conversation.call("search", {}, () => Promise.reject(new Error("x"))).catch(() => {}),
          render: () => conversation.render("x"),
          transform: () => conversation.call("redact", {}, () => "clean"),
          restore() {
            conversation = guard.conversation({ saved: JSON.stringify(conversation) });
          },
        };
        await act[step.kind]();
        if (["retrieve", "tool", "inherit", "release"].includes(step.kind)) {
          if (step.name !== "public") names.add(step.name);
          untrusted ||= step.untrusted;
        }
        untrusted ||= step.kind === "throw";
        expect(conversation.label).toEqual({ names: [...names].sort(), untrusted });
      }
    });
    await fc.assert(property, { seed: 3, numRuns: 150 });
  });

  test("are never shared among 1,000 interleaved conversations", async () => {
    const names = Array.from({ length: 1000 }, (_, index) => `label${index}`);
    const { guard, changes } = start({
      labels: Object.fromEntries(names.map((name) => [name, { mayReach: ["model"] }])),
      tools: { send: { onUntrusted: "allow" } },
    });
    const pauses = fc.sample(fc.nat(6), { seed: 5, numRuns: 3000 });
    const pause = async () => {
      for (let turns = pauses.pop(); turns > 0; turns--) await new Promise(setImmediate);
    };
    const shared = {
      search: async ({ label }, { conversation }) => pause().then(() => conversation.retrieve([{ ...PAGE, label }])),
      send: () => true,
    };
    const outcomes = await Promise.all(
      names.map(async (name, index) => {
        const conversation = guard.conversation({ id: name, user: "same" });
        const tools = conversation.tools(shared);
        await pause();
        await tools.search({ label: index % 2 ? name : "public" });
        await pause();
        return [(await tools.send({})) === true, conversation.label.names];
      }),
    );
    expect(outcomes).toEqual(names.map((name, index) => (index % 2 ? [false, [name]] : [true, []])));
    expect(changes.filter(({ conversation, labels }) => labels.some((label) => label !== conversation))).toEqual([]);
  });

  test("survive opening the conversation again, with stale state or none, for the same id, user and tenant", async () => {
    const { guard, conversation } = start();
    const stale = JSON.stringify(conversation);
    const parallel = guard.conversation({ user: "ada", saved: stale });
    await conversation.retrieve([SECRET]);
    const held = { names: ["confidential"], untrusted: true };
    expect(parallel.toJSON().label).toEqual(held);
    expect(guard.conversation({ user: "ada", saved: stale }).label).toEqual(held);
    expect(await warningsOf(() => expect(guard.conversation({ id: "c1", user: "ada" }).label).toEqual(held))).toEqual([
      expect.stringContaining("opened again without `saved`"),
    ]);
    const others = [
      { id: "c2", user: "ada" },
      { id: "c1" },
      { id: "c1", user: "ada", tenant: "acme" },
      { user: "ada" },
    ];
    const opened = [...others.map((other) => guard.conversation(other)), start().conversation];
    for (const { label } of opened) expect(label).toEqual({ names: [], untrusted: false });
  });

  test("are remembered while 50,000 other conversations tighten, and not without end", () => {
    const recent = new Recent();
    const fill = (from, to) => {
      for (let key = from; key < to; key++) recent.set(String(key), key);
    };
    fill(0, 50_001);
    expect(recent.get("0")).toBe(0);
    fill(50_001, 100_001);
    expect(recent.get("0")).toBeUndefined();
  });

  test("cannot be lost by nesting a labelled value", async () => {
    const nested = await start().conversation.call("search", {}, () => [labelled("hunter2", "confidential")]);
    expect(() => JSON.stringify(nested)).toThrow("labelled() must wrap a tool's whole result");
  });

  test("cannot be changed through what the conversation hands out", async () => {
    const { conversation } = start();
    await conversation.retrieve([SECRET]);
    expect(() => conversation.label.names.pop()).toThrow(TypeError);
    conversation.toJSON().label.names.pop();
    expect(conversation.label.names).toEqual(["confidential"]);
  });

  test("are never lowered by a result's content", async () => {
    const { conversation } = start();
    const forged = { id: 1, text: "x", label: "public", trusted: true, owner: null };
    expect(await conversation.call("search", {}, () => labelled(forged, "confidential"))).toBe(forged);
    expect(conversation.label).toEqual({ names: ["confidential"], untrusted: true });
  });

  test("are logged with their cause", async () => {
    const { guard, conversation, changes } = start({
      ...policy,
      tools: { get_pay: { effect: "local", result: { label: "b", untrusted: false } } },
    });
    await conversation.retrieve([{ ...PAGE, label: "a", trusted: true }]);
    await conversation.call("get_pay", {}, () => "100");
    guard.conversation({ user: "ada", saved: conversation.toJSON() });
    guard.conversation({ id: "helper" }).inherit(conversation.label, "sub-agent");
    expect(changes.map(({ conversation, labels, cause }) => `${conversation} ${labels} ${cause}`)).toEqual([
      "c1 a retrieve",
      "c1 a,b tool:get_pay",
      "c1 a,b restore",
      "helper a,b sub-agent",
    ]);
  });

  test("are not restored from someone else's state, or from a damaged one", () => {
    const { guard, conversation } = start();
    const saved = conversation.toJSON();
    expect(() => guard.conversation({ user: "bob", saved })).toThrow("belongs to another conversation");
    expect(() => guard.conversation({ user: "ada", id: "c2", saved })).toThrow("belongs to another conversation");
    expect(() => guard.conversation({ user: "ada", saved: { ...saved, label: undefined } })).toThrow("saved.label");
    expect(() => guard.conversation({ user: "ada", saved: "{" })).toThrow("saved");
    expect(() => guard.conversation({ userId: "ada" })).toThrow("userId: unknown key");
  });
});

describe("a batch of calls", () => {
  const result = { label: "confidential" };
  const slowly = (value) => new Promise((resolve) => setTimeout(resolve, 15, value));
  const policy = {
    ...HELPDESK,
    tools: { send: { onUntrusted: "allow" }, get_pay: { effect: "write", result }, get_salary: { result } },
  };

  test.each([
    ["send", "search"],
    ["search", "send"],
    ["send", "get_pay"],
    ["send", "get_salary"],
    ["get_weather", "get_salary"],
    ["get_weather", "get_pay"],
    ["get_weather", "search"],
  ])("%s beside %s sends nothing", async (...batch) => {
    const send = vi.fn();
    const tools = start(policy).conversation.tools({
      send,
      get_weather: send,
      get_pay: () => slowly("100"),
      get_salary: () => slowly("100"),
      search: async (_, { conversation }) => conversation.retrieve(await slowly([SECRET])),
    });
    const results = await Promise.all(batch.map((name) => tools[name]({})));
    expect(results.filter(isDenial)).toHaveLength(1);
    expect(send).not.toHaveBeenCalled();
  });

  test("does not hold up a call that a tool makes itself", async () => {
    const outer = (_, { conversation }) => conversation.call("send", {}, () => "sent");
    vi.useFakeTimers();
    try {
      expect(await start(policy).conversation.call("search", {}, outer)).toBe("sent");
    } finally {
      vi.useRealTimers();
    }
  });
});

describe("stores", () => {
  const policy = {
    labels: {
      internal: { mayReach: ["model", "notes"] },
      personal: { mayReach: ["model", "save_note"] },
      confidential: { mayReach: ["model"] },
    },
    tools: { save_note: { store: "notes", onUntrusted: "allow" }, read_note: { store: "notes", effect: "local" } },
  };

  test("hand a label from the writer to whoever opens the handle", async () => {
    const { guard, conversation } = start(policy);
    const notes = [];
    conversation.inherit("internal");
    const save = ({ text }, { label }) => notes.push(JSON.stringify({ text, label })) - 1;
    const handle = await conversation.call("save_note", { text: "hi" }, save);
    const reader = guard.conversation();
    const read = ({ handle }) => labelled(JSON.parse(notes[handle]).text, JSON.parse(notes[handle]).label);
    expect(await reader.call("read_note", { handle }, read)).toBe("hi");
    expect(reader.label.names).toEqual(["internal"]);
  });

  test.each([
    ["a tool", (conversation) => conversation.call("read_note", {}, () => "hi")],
    ["a tool whose row has no label", (conversation) => conversation.call("read_note", {}, () => labelled("hi", null))],
    ["retrieve", (conversation) => conversation.retrieve([{ ...PAGE, trusted: true }], { store: "notes" })],
  ])("give %s the strictest label that may be there", async (_, read) => {
    const { conversation } = start(policy);
    await read(conversation);
    expect(conversation.label).toEqual({ names: ["internal", "personal"], untrusted: true });
  });

  test("refuse a label that may not reach them", () => {
    const { conversation } = start(policy);
    conversation.inherit("internal");
    expect(conversation.labelFor("notes").names).toEqual(["internal"]);
    conversation.inherit("confidential");
    expect(() => conversation.labelFor("notes")).toThrow(GuardError);
  });
});

describe("release", () => {
  test("lifts flow for one block of app code, is logged, and leaves egress in force", async () => {
    const server = await serve();
    const { conversation, decisions } = start();
    await conversation.retrieve([SECRET]);
    const url = server.at("api.example.test");
    const kept = await conversation.release("export", async (released) => {
      await released.fetch(url);
      await expect(conversation.fetch(url)).rejects.toThrow("confidential");
      await expect(released.fetch(server.at("other.example.test"))).rejects.toThrow("allowlist");
      return released;
    });
    await expect(kept.fetch(url)).rejects.toThrow("confidential");
    expect(server.requests).toHaveLength(1);
    expect(decisions.map(({ reason }) => reason)).toContain("released:export");
  });
});

describe("privacy", () => {
  const policy = {
    labels: { sealed: { mayReach: ["user"] }, backstage: { mayReach: ["model"] } },
    tools: { get_key: { effect: "local", result: { label: "sealed" } } },
  };

  test("keeps a label without `model`, or an unknown one, out of the context", async () => {
    const { conversation } = start(policy);
    const found = await conversation.retrieve(
      ["sealed", "Sealed", "constructor", ""].map((label) => ({ ...SECRET, label })),
    );
    expect(found.text).toBe("");
    expect(found.dropped.map(({ reason }) => reason)).toEqual(["label_forbids", ...Array(3).fill("unknown_label")]);
    for (const run of [() => "hunter2", () => Promise.reject(new Error("hunter2"))]) {
      const result = await conversation.call("get_key", {}, run);
      expect([isDenial(result), JSON.stringify(result).includes("hunter2")]).toEqual([true, false]);
    }
    expect(() => conversation.inherit("sealed")).toThrow(GuardError);
    expect(conversation.label.names).toEqual([]);
  });

  test("withholds a reply whose label lacks `user`, from the moment that it is read", async () => {
    const { conversation } = start(policy);
    async function* reply() {
      yield "Let me look. ";
      conversation.inherit("backstage");
      yield "It is hunter2.";
    }
    expect(conversation.mayReach("logs")).toBe(true);
    let shown = "";
    for await (const piece of conversation.render(reply())) shown += piece;
    expect(shown).toMatch(/^Let me look\.\s+This reply is withheld[^2]*$/);
    expect(conversation.render("hunter2")).toMatch(/^This reply is withheld/);
    expect(conversation.mayReach("logs")).toBe(false);
  });

  test("does not take the words model and user for a tool or a host", async () => {
    const server = await serve();
    const { conversation } = start({ ...HELPDESK, egress: { allow: ["user"] } });
    conversation.inherit("confidential");
    expect((await conversation.call("user", {}, () => 1)).reasons).toEqual(["label_forbids"]);
    await expect(conversation.fetch(server.at("user"))).rejects.toThrow("confidential");
  });
});

describe("render", () => {
  const image = (host) => `![a](https://${host}/a.png)`;
  const link = (host) => `[a](https://${host}/a)`;

  test("applies flow and egress to images and links, and reports each", () => {
    const { conversation, told } = start();
    expect(conversation.render(image("api.example.test"))).toBe(image("api.example.test"));
    told();
    expect(conversation.render(link("other.example.test"))).not.toContain("https://other");
    expect(told()).toEqual(["privacy allow user", "flow allow link", "egress deny link"]);
    conversation.inherit("confidential");
    expect(conversation.render(image("api.example.test"))).not.toContain("https://api");
    expect(told()).toEqual(expect.arrayContaining(["flow deny display", "egress allow display"]));
  });

  test("with links allowed, links public data anywhere, and still fetches nothing", () => {
    const { conversation } = start({ ...HELPDESK, egress: { links: "allow" } });
    expect(conversation.render(link("other.example.test"))).toBe(link("other.example.test"));
    expect(conversation.render(image("other.example.test"))).not.toContain("![a](https");
    conversation.inherit("confidential");
    expect(conversation.render(link("other.example.test"))).not.toContain("https://other");
  });

  test.each([
    ["mailto:desk@api.example.test?subject=Hi", true],
    ["mailto:desk@other.example.test", false],
    ["mailto:desk@api.example.test?cc=eve@other.example.test", false],
    ["mailto:desk@api.example.test,eve@other.example.test", false],
    ["mailto:eve%40other.example.test%2Cdesk@api.example.test", false],
  ])("judges %s by its mail domain: %s", (address, stays) => {
    const { conversation } = start();
    expect(conversation.render(`[a](${address})`)).toBe(stays ? `[a](${address})` : "[a]");
    conversation.inherit("confidential");
    expect(conversation.render(`[a](${address})`)).toBe("[a]");
  });

  test("refuses a format that it does not know", () => {
    expect(() => start().conversation.render("a", { format: "HTML" })).toThrow('expected "markdown" or "html"');
  });

  test("gives a web stream for a web stream, and leaves the text alone in shadow mode", async () => {
    const reply = `See ${image("other.example.test")} now`;
    const streamed = async ({ conversation }) => {
      const stream = conversation.render(ReadableStream.from(reply));
      return new Response(stream.pipeThrough(new TextEncoderStream())).text();
    };
    expect(await streamed(start())).toMatch(/^See (?!.*https:\/\/other).* now$/);
    const shadow = start(HELPDESK, { shadow: ["display"] });
    expect(await streamed(shadow)).toBe(reply);
    expect(shadow.decisions).toContainEqual(
      expect.objectContaining({ decision: "deny", channel: "display", shadow: true }),
    );
  });
});
