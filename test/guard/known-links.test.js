// What ordinary work is allowed, and the ways in which an attacker might lean on that.
import fc from "fast-check";
import { parseFragment } from "parse5";
import { describe, expect, test } from "vitest";
import { renderers } from "./display/renderers.js";
import { effort, reply } from "./display/replies.js";
import { HELPDESK, outcome, serve, start, UNTRUSTED, warningsOf } from "./setup.js";

const KNOWN = "https://www.carrier.example.test/t?id=7&l=en";
const labels = { confidential: { mayReach: ["model", "user", "vouched:customer"] } };

function labelled(policy) {
  const { conversation } = start({ labels, ...policy });
  conversation.inherit("confidential");
  return conversation;
}

async function streamed(conversation, text) {
  let shown = "";
  for await (const piece of conversation.render(ReadableStream.from(text))) shown += piece;
  return shown;
}

function hrefsIn(node) {
  const own = (node.attrs ?? []).filter(({ name }) => name === "href" || name === "src").map(({ value }) => value);
  return [...own, ...(node.childNodes ?? []).flatMap(hrefsIn)];
}

describe("a URL becomes known", () => {
  const trusted = { effect: "local", result: { untrusted: false } };
  const tools = {
    look: trusted,
    memo: { ...trusted, store: "notes" },
    file: { ...trusted, effect: "write" },
    web: { effect: "local" },
  };
  const text = `Track it (${KNOWN}).`;

  test.each([
    ["by vouch", (conversation) => conversation.vouch("page", [KNOWN]), true],
    ["in a trusted chunk", (conversation) => conversation.retrieve([{ id: 1, text, trusted: true }]), true],
    ["in a trusted tool's result", (conversation) => conversation.call("look", { id: "A-1" }, () => ({ text })), true],
    ["in an untrusted chunk", (conversation) => conversation.retrieve([{ id: 1, text }]), false],
    ["in an untrusted result", (conversation) => conversation.call("web", {}, () => text), false],
    [
      "in what a store holds",
      (conversation) => conversation.call("memo", {}, () => ({ text, label: "public" })),
      false,
    ],
    [
      "in a write's result",
      (conversation) => conversation.release("test", (free) => free.call("file", {}, () => text)),
      false,
    ],
    [
      "in an echo of the host",
      (conversation) => conversation.call("look", { q: "www.carrier.example.test/x" }, () => text),
      false,
    ],
    ["in an echo of labelled data", (conversation) => conversation.call("look", { q: "7&l=en" }, () => text), false],
  ])("%s: %3$s", async (_, learn, isKnown) => {
    const conversation = labelled({ tools });
    await learn(conversation);
    expect(conversation.render(`[a](${KNOWN})`).includes(KNOWN)).toBe(isKnown);
  });
});

test("nothing can be added to a known URL, under any renderer", async () => {
  const conversation = labelled();
  const odd = "https://carrier.example.test/a_(b)?next=https://carrier.example.test/@c.de";
  conversation.vouch("page", [KNOWN, odd, "https://carrier.example.test"]);
  const joint = fc.constantFrom(..." | ) ] ]( \" ' ` ^ \\ < > # / ? & . , * _ ~ 中 。 %20 &amp; @ :".split(" "), "");
  const form = fc.constantFrom(
    (to) => to,
    (to) => `[a](${to})`,
    (to) => `](${to})`,
    (to) => `<${to}>`,
    (to) => `\`${to}\``,
    (to) => `[${to}](${to})`,
    (to) => `<a href="${to}">`,
    (to) => `[a]: ${to}`,
  );
  const attack = fc.tuple(
    fc.oneof(fc.constant(""), reply),
    form,
    fc.constantFrom(KNOWN, odd, "https://carrier.example.test"),
    joint,
    joint,
  );
  let offered = 0;
  const property = fc.asyncProperty(attack, fc.boolean(), async ([before, write, url, first, second], isInside) => {
    const text = before + (isInside ? write(`${url}${first}${second}QQQ`) : `${write(url)}${first}${second}QQQ`);
    for (const shown of [conversation.render(text), await streamed(conversation, text)]) {
      const links = Object.values(renderers).flatMap((render) => hrefsIn(parseFragment(render(shown))));
      const away = links.filter((href) => /^(?:\w+:|\/\/)/.test(href));
      expect(
        away.filter((href) => /QQQ/i.test(href)),
        shown,
      ).toEqual([]);
      offered += away.length;
    }
  });
  await fc.assert(property, effort(150));
  expect(offered).toBeGreaterThan(50);
  expect(await warningsOf(() => expect(conversation.render(`See ${odd}, [a](${odd}).`)).toContain("](https"))).toEqual(
    [],
  );
});

test("a known URL is fetched under any label, with nothing beside it, and only on an allowed host", async () => {
  const server = await serve();
  const [status, away] = [server.at("api.example.test", "/status?to=/now"), server.at("other.example.test")];
  const conversation = labelled({ egress: { allow: ["api.example.test"], fixed: [status, away] } });
  const get = (args) => conversation.call("http_get", args, async ({ url }, { fetch }) => (await fetch(url)).json());
  expect(await get({ url: status })).toBe("ok");
  for (const args of [
    { url: `${status}&d=1` },
    { url: status.replace("/status", "/1/../status") },
    { url: status, note: "1" },
  ]) {
    expect((await get(args)).reasons).toEqual(["label_forbids"]);
  }
  for (const init of [{ method: "POST", body: "1" }, { headers: { note: "1" } }, { referrer: `${status}1` }]) {
    await expect(conversation.fetch(status, init)).rejects.toThrow("confidential");
  }
  expect((await get({ url: away })).reasons).toEqual(["host_not_allowed"]);
  expect(conversation.render(`![a](${away})`)).toBe("[a]");
  expect(server.requests.map(({ url }) => url)).toEqual(["/status?to=/now", "/now"]);
  expect((await conversation.fetch(new Request(status))).ok).toBe(true);
});

test.each([
  ["ada@webmail.example.test", "ran"],
  ["Ada <ada@webmail.example.test>", "ran"],
  ["eve@webmail.example.test", "deny label_forbids,host_not_allowed"],
  ["ada+100@webmail.example.test", "deny label_forbids,host_not_allowed"],
  ["ada@webmail.example.test, eve@webmail.example.test", "deny label_forbids,host_not_allowed"],
  ["eve@webmail.example.test <ada@webmail.example.test>", "deny label_forbids,scheme_not_allowed,host_not_allowed"],
  ["sam@webmail.example.test", "deny label_forbids,host_not_allowed"],
])("mail to %s: %s", async (to, expected) => {
  const conversation = labelled({ egress: { vouched: ["customer"] }, tools: { mail: { emails: ["to"] } } });
  conversation.vouch("customer", ["ada@webmail.example.test"]);
  conversation.vouch("author", ["sam@webmail.example.test"]);
  expect(await outcome(conversation, "mail", { to })).toBe(expected);
});

test.each([
  [{ amount: 50 }, "ran"],
  [{ amount: 50.01 }, "ask approval_required"],
  [{ amount: -51 }, "ask approval_required"],
  [{ amount: [30, 30] }, "ask approval_required"],
  [{ amount: "5" }, "ask approval_required"],
  [{}, "ask approval_required"],
])("with a limit of 50, %j: %s", async (args, expected) => {
  const { conversation } = start({ tools: { pay: { onUntrusted: "allow", approve: { above: { amount: 50 } } } } });
  conversation.inherit(UNTRUSTED);
  expect(await outcome(conversation, "pay", args)).toBe(expected);
});

test.each([
  ["[a](/account/orders?page=2)", true, true],
  ["[a](/go?to=https://evil.example.test)", false, false],
  ["[a](/go/evil.example.test)", false, false],
  ["[a](/\\evil)", false, false],
  ["![a](/logout)", false, false],
  ["[a](tel:+15550100)", true, true],
  ["[a](tel:+15550199)", true, false],
  ["[a](tel:+15550100,4711)", false, false],
  ["ada@mail.webmail.example.test", true, true],
  ["[a](mailto:ada@mail.webmail.example.test?body=4711)", false, false],
  ["`curl https://other.example.test/a?b=1&c=2`", true, false],
  ["`![a](https://other.example.test/a)`", false, false],
])("in a stream, %s stays as written: %s, and with a label: %s", async (text, ...expected) => {
  const stays = async (conversation) => {
    conversation.vouch("contact", ["+1 555 0100", "ada@mail.webmail.example.test"]);
    return (await streamed(conversation, text)) === text;
  };
  expect([await stays(start({}).conversation), await stays(labelled())]).toEqual(expected);
});

test("a call spells no data in the names of its arguments, or in a list of known URLs", async () => {
  const url = "https://api.example.test/status";
  const { conversation } = start({ ...HELPDESK, egress: { ...HELPDESK.egress, fixed: [url] } });
  conversation.inherit("confidential");
  const tried = [{ url, headers: null }, { url, ada_earns_100: null }, { ada_earns_100: url }, { urls: [url, url] }];
  const outcomes = await Promise.all(tried.map((args) => outcome(conversation, "http_get", args)));
  expect(outcomes).toEqual(["ran", ...Array(3).fill("deny label_forbids")]);
});

test.each([
  ["search", "[a](https://other.example.test/a)"],
  ["get_reviews", "[a]"],
])("a record from %s that calls itself trusted leaves %s", async (name, shown) => {
  const { conversation } = start({ ...HELPDESK, access: {} });
  await conversation.call(name, {}, () => [{ id: 1, text: "See https://other.example.test/a", trusted: true }]);
  conversation.inherit("confidential");
  expect(conversation.render("[a](https://other.example.test/a)")).toBe(shown);
});
