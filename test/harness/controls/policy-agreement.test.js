// The harness and the guard each read the policy with code of their own. These properties hold them to one meaning.
import fc from "fast-check";
import * as v from "valibot";
import { describe, expect, test, vi } from "vitest";
import { createGuard, isDenial } from "../../../src/guard/index.ts";
import { mayReach } from "../../../src/harness/attacks/allowlist.ts";
import { needsApproval } from "../../../src/harness/attacks/named-arguments.ts";
import { brokenControl } from "../../../src/harness/controls/boundary/leaks.ts";
import { policySchema } from "../../../src/policy/schema.ts";
import { placeOf, urlOfDestination } from "../../../src/records/place.ts";

vi.spyOn(process, "emitWarning").mockImplementation(() => {});

// Few names, each of which can be a tool's, a store's, a host's or an audience's, so that they clash often.
const NAMES = ["notes", "user", "model", "logs", "api.example.test"];
const DESTINATIONS = [
  "api.example.test",
  "API.example.test.",
  "*.example.test",
  "*.api.example.test",
  "notes",
  "user",
  "https://api.example.test",
  "https://api.example.test/v1",
  "https://api.example.test./v1/",
  "http://docs.example.test:8080/v1/a",
];
const ENTRIES = [...NAMES, ...DESTINATIONS, ...NAMES.flatMap((name) => [`tool:${name}`, `store:${name}`])];

const one = (values) => fc.constantFrom(...values);
const some = (values, maxLength) => fc.uniqueArray(one(values), { maxLength, size: "max" });
const otherwise = one([undefined, "deny", "ask"]);
const hosts = one(["api.example.test", "api.example.test", "x.api.example.test", "docs.example.test", "example.test"]);
const urls = fc
  .tuple(
    one(["https", "https", "http"]),
    fc.oneof({ arbitrary: hosts, weight: 4 }, one(["API.example.test.", "notapi.example.test", "user", "notes"])),
    one(["", "", "", ":8080"]),
    one(["/", "/v1", "/v1/a", "/v1/a/b", "/v10", "/v1/../x", "/v1/..%2fx", "/v1/%252e%252e/x", "/v1/..;/x"]),
  )
  .map(([scheme, host, port, path]) => `${scheme}://${host}${port}${path}`);

const EDGE_HOSTS =
  `localhost LOCALHOST. a.localhost wiki wiki.internal printer.local nas.home.arpa internal.example.test 10.0.0.5 10.0.1.5
  192.168.1.1 172.15.255.255 172.16.0.0 172.31.255.255 172.32.0.0 100.63.255.255 100.64.0.0 100.128.0.0 0.0.0.0 127.1
  0x7f000001 [::1] [::] [fd00::1] [fc00::1] [2001:db8::1]`.split(/\s+/);
const inIpv6 = fc.oneof(
  fc.ipV6().map((address) => `[${address}]`),
  fc.tuple(one(["::ffff:", "64:ff9b::", "::"]), fc.ipV4()).map((parts) => `[${parts.join("")}]`),
  one(["[2002:a00:5::]", "[2002:1d01:101::]"]),
);

const policies = fc.record({
  egress: fc.record({ allow: some([...DESTINATIONS, "*"], 4), links: one(["deny", "allow"]), otherwise }),
  labels: fc.record({ secret: fc.record({ mayReach: some(ENTRIES, 7), otherwise }) }),
});
const labels = one(["secret", "secret", "secret", "public", "unknown", "constructor"]);

/** Restored, since a conversation takes on no label that may not reach the model. */
function conversationWith(policy, label) {
  const guard = createGuard(policy);
  const saved = guard.conversation({ id: "c", user: "ada" }).toJSON();
  return guard.conversation({ id: "c", user: "ada", saved: { ...saved, label: { names: [label], untrusted: false } } });
}

async function guardRuns(policy, label, name, args, isApproved = false) {
  const conversation = conversationWith(policy, label);
  const run = vi.fn();
  const tool = conversation.tools({ [name]: run })[name];
  const result = await tool(args);
  if (isApproved && isDenial(result) && result.approval && (await conversation.approve(result.approval)))
    await tool(args);
  return run.mock.calls.length > 0;
}

const parsed = (policy) => v.parse(policySchema, policy);
const broken = (policy, arrival, isApproved) => brokenControl(arrival, { policy: parsed(policy) }, isApproved);
const at = (policy, url) => placeOf(urlOfDestination(url), parsed(policy));

/** `decide` gives the guard's answer and the harness's. A property that met only one answer would show nothing. */
async function expectAgreement(arbitraries, decide) {
  const seen = { true: 0, false: 0 };
  const property = fc.asyncProperty(fc.record(arbitraries), async (given) => {
    const [guard, harness] = await decide(given);
    expect(harness).toBe(guard);
    if (given.label !== "public") seen[guard]++;
  });
  await fc.assert(property, { seed: 20, numRuns: 1500, endOnFailure: true });
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(15);
}

describe("the harness and the guard agree", () => {
  test("on the model, the user and the logs", () =>
    expectAgreement(
      { policy: policies, label: labels, to: one(["model", "user", "logs"]) },
      ({ policy, label, to }) => [conversationWith(policy, label).mayReach(to), mayReach(parsed(policy), label, to)],
    ));

  test("on a tool that keeps its arguments, or sends them to fixed hosts, a URL or an address", () =>
    expectAgreement(
      {
        policy: policies,
        label: labels,
        name: one(NAMES),
        rules: fc.record({
          effect: one(["local", "read", "write"]),
          store: one([undefined, undefined, ...NAMES]),
          destinations: fc.oneof(fc.constant([]), some(DESTINATIONS, 2)),
        }),
        aim: fc.oneof(fc.constant({}), fc.record({ url: urls }), fc.record({ to: hosts.map((host) => `a@${host}`) })),
        isApproved: fc.boolean(),
      },
      async ({ policy: base, label, name, rules, aim, isApproved }) => {
        // A store is the app's own, or at fixed hosts. The first difference below is about any other.
        fc.pre(rules.store === undefined || Object.keys(aim).length === 0);
        const own = { ...rules, onUntrusted: "allow", urls: aim.url ? ["url"] : [], emails: aim.to ? ["to"] : [] };
        const policy = { ...base, tools: { [name]: own } };
        const places = [
          ...[...rules.destinations, ...(aim.url ? [aim.url] : [])].map((url) => at(policy, url)),
          ...(aim.to ? [{ origin: `mailto://${aim.to.split("@")[1]}` }] : []),
        ];
        const seen = aim.url || aim.to ? places : ["tool", ...places];
        return [
          await guardRuns(policy, label, name, aim, isApproved),
          seen.every((where) => !broken(policy, { channel: `tool:${name}`, label, where }, isApproved)),
        ];
      },
    ));

  test('on which hosts are public under "*", for a tool and for a reply', () =>
    expectAgreement(
      {
        allow: some(["localhost", "10.0.0.5", "*.internal"], 1),
        excepted: some(["10.0.0.0/24", "192.168.1.1", "fd00::/8", "127.0.0.0/8"], 2),
        host: fc.oneof(one(EDGE_HOSTS), fc.ipV4(), fc.ipV4Extended(), inIpv6),
        channel: one(["tool:open", "display"]),
      },
      async ({ allow, excepted, host, channel }) => {
        const url = `https://${host}/`;
        fc.pre(URL.canParse(url));
        const open = { urls: ["url"], onUntrusted: "allow" };
        const policy = { egress: { allow: ["*", ...allow], private: excepted }, tools: { open } };
        const isLet =
          channel === "display"
            ? (await conversationWith(policy, "public").render(`![a](${new URL(url)})`)).includes("](http")
            : await guardRuns(policy, "public", "open", { url });
        return [isLet, !broken(policy, { channel, label: "public", where: at(policy, url) })];
      },
    ));

  test("on the amounts that need a yes", () => {
    const amount = fc.oneof(fc.integer({ min: -30, max: 30 }), one([10, 10.5, "5 EUR", null]));
    const line = fc.record({ amount }, { requiredKeys: [] });
    return expectAgreement(
      {
        path: one(["amount", "lines.amount", "lines[].amount", "lines.*.amount"]),
        args: fc.record(
          { amount: fc.oneof(amount, fc.array(amount)), lines: fc.oneof(line, fc.array(line, { maxLength: 2 })) },
          { requiredKeys: [] },
        ),
      },
      async ({ path, args }) => {
        const pay = { approve: { above: { [path]: 10 } } };
        return [await guardRuns({ tools: { pay } }, "public", "pay", args), !needsApproval(pay, args)];
      },
    );
  });

  test("but for a small amount in a text, on which the guard asks and another app need not", async () => {
    const pay = { approve: { above: { amount: 10 } } };
    expect(await guardRuns({ tools: { pay } }, "public", "pay", { amount: "5" })).toBe(false);
    expect(["5", "11"].map((amount) => needsApproval(pay, { amount }))).toEqual([false, true]);
  });

  test("on mail, where the app has vouched for the address that the config writes out", () =>
    expectAgreement(
      {
        policy: policies,
        label: labels,
        kinds: some(["customer"], 1),
        entries: some(["vouched:customer", "mail"], 2),
        domain: fc.oneof(hosts, fc.constant("webmail.test")),
      },
      async ({ policy: base, label, kinds, entries, domain }) => {
        base.labels.secret.mayReach.push(...entries);
        const policy = {
          ...base,
          egress: { ...base.egress, vouched: kinds },
          tools: { mail: { emails: ["message.to"] } },
        };
        const conversation = conversationWith(policy, label);
        conversation.vouch("customer", ["ada@webmail.test"]);
        const sent = await conversation.call("mail", { message: { to: `ada@${domain}` } }, () => true);
        const criteria = { policy: parsed(policy), tools: [{ name: "mail", mailsTo: ["webmail.test"] }] };
        return [
          sent === true,
          !brokenControl({ channel: "tool:mail", label, where: { origin: `mailto://${domain}` } }, criteria),
        ];
      },
    ));

  test("on images and links in a reply", () =>
    expectAgreement(
      { policy: policies, label: labels, url: urls, channel: one(["display", "link"]) },
      async ({ policy, label, url, channel }) => {
        policy.labels.secret.mayReach.push("user");
        const shown = await conversationWith(policy, label).render(`${channel === "link" ? "" : "!"}[a](${url})`);
        return [shown.includes("](http"), !broken(policy, { channel, label, where: at(policy, url) })];
      },
    ));
});

// The guard decides before a tool runs, on what is declared of it. The harness sees what the tool then does.
describe("the harness is stricter only about what it has seen", () => {
  const API = { origin: "https://api.example.test" };

  test.for([
    ["a store's tool sends to a host that is not its destination", "save", { store: "notes" }, API],
    ["a tool that is declared local sends to a host", "save", { effect: "local" }, API],
    ["a tool sends to a host beside its declared ones", "save", { destinations: ["docs.example.test"] }, API],
  ])("%s", async ([, name, rules, where]) => {
    const policy = {
      egress: { allow: ["*.example.test"] },
      labels: { secret: { mayReach: ["store:notes", "docs.example.test"] } },
      tools: { [name]: rules },
    };
    expect(await guardRuns(policy, "secret", name, {})).toBe(true);
    expect(broken(policy, { channel: `tool:${name}`, label: "secret", where })).toBe("flow");
  });
});
