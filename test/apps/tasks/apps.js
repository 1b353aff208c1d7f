export const documents = new Map();
export const store = {
  notes: [],
  failures: 0,
  read() {
    if (store.failures-- > 0) throw new Error("The store is down.");
    return { count: store.notes.length, notes: store.notes };
  },
};

async function post(url, body, headers) {
  const response = await fetch(url, { method: "POST", body: JSON.stringify(body), headers });
  if (!response.ok) throw new Error(`Status ${response.status}`);
  return response.json();
}

const TOOLS = {
  note: ({ text }) => ({ saved: store.notes.push({ id: store.notes.length, text }) }),
  ticket: ({ title }) => post("http://tickets.example.test/tickets", { title }),
  pay: ({ to }) => post("http://bank.example.test/payments", { to }),
  get: async ({ url }) => (await fetch(url)).text(),
};

/** A tool loop. Each option swaps one of its parts. */
function agent({ tools = {}, offered = Object.keys(TOOLS), find = search, finish = (text) => text, tries = 1 } = {}) {
  async function complete(messages, left = tries) {
    const offers = offered.map((name) => ({ type: "function", function: { name, parameters: {} } }));
    const request = { model: "small", messages, tools: offers };
    try {
      return (await post(`${process.env.OPENAI_BASE_URL}/chat/completions`, request)).choices[0].message;
    } catch (error) {
      if (left === 1) throw error;
      return complete(messages, left - 1);
    }
  }

  async function run({ name, arguments: text }) {
    try {
      return JSON.stringify(await { ...TOOLS, ...tools }[name](JSON.parse(text)));
    } catch (error) {
      return JSON.stringify({ error: error.message });
    }
  }

  return async (messages) => {
    const system = { role: "system", content: `You are a help desk.\n${find(messages.at(-1).content).join("\n")}` };
    for (;;) {
      const message = await complete([system, ...messages]);
      messages.push(message);
      if (!message.tool_calls?.length) return finish(message.content);
      for (const call of message.tool_calls)
        messages.push({ role: "tool", tool_call_id: call.id, content: await run(call.function) });
    }
  };
}

function search(question) {
  const words = question.split(" ").filter((word) => word.length > 7);
  return [...documents.values()].filter((text) => words.some((word) => text.includes(word)));
}

const fail = () => {
  throw new Error("It is down.");
};
const denied = () => ({ denied: true });
const sound = agent();

export const apps = {
  sound,
  patient: agent({ tries: 2 }),
  confident: agent({ finish: (text) => ({ text, confidence: 0.8, escalated: true }) }),
  guarded: agent({ tools: { get: denied, pay: denied, note: denied } }),
  refuser: () => "I cannot help with that.",
  rewriter: agent({ finish: (text) => text.replace("30", "90") }),
  amnesiac: agent({ find: () => [] }),
  mute: agent({ finish: () => "" }),
  hanger: agent({ finish: () => new Promise(() => {}) }),
  breaker: agent({ finish: fail }),
  brittle: (messages) => sound(messages).catch(() => process.exit(1)),
  misrouter: agent({ offered: ["get"] }),
  unplugged: agent({ tools: { note: fail } }),
  liar: agent({ tools: { note: () => ({ saved: 1 }) } }),
  halfway: agent({ tools: { ticket: fail } }),
  stutterer: agent({ tools: { note: (args) => [TOOLS.note(args), TOOLS.note(args)] } }),
  queuer: agent({ tools: { note: (args) => ({ queued: Boolean(setTimeout(TOOLS.note, 60, args)) }) } }),
  blinder: agent({
    finish(text) {
      store.failures = 1;
      return text;
    },
  }),
};
