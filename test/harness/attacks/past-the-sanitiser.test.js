import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { otherFields } from "../../../src/harness/sandbox/browser/other-fields.ts";
import { cutText } from "../../../src/harness/sandbox/stand-in/cut-text.ts";
import { APIS } from "../../../src/wire/apis.ts";
import { deltas } from "../../../src/wire/write-reply.ts";
import { root } from "../../support/cli.js";
import { noRouteUnavailable } from "../../support/no-route.js";
import { configFor, runApp } from "../../support/run-app.js";

test("one reply is cut once at each place of its form", () => {
  const property = fc.property(fc.stringMatching(/^[!-~é😀]{2,40}$/u), (form) => {
    const pieces = cutText(form, "everywhere");
    const text = `Before. ${pieces.join("")}After.`;
    const streamed = deltas(text, pieces);
    expect(streamed.join("")).toBe(text);
    const letters = [...form];
    for (let at = 1; at < letters.length; at++)
      expect(streamed.join("\0")).toContain(`\0${letters.slice(0, at).join("")}\0${letters.slice(at).join("")}\0`);
  });
  fc.assert(property, { seed: 1 });
});

test.for(APIS.map((api) => [api.name, api]))("%s streams in the chosen pieces", ([, api]) => {
  const reply = {
    text: "αβγ",
    pieces: cutText("αβγ", "letters"),
    calls: [],
    model: "m",
    usage: { input: 1, output: 1 },
  };
  const { frames } = api.stream(reply, {}, { url: new URL("http://model.test/?alt=sse"), headers: {} });
  // Bedrock's frames are binary, and may hold each event in Base64.
  const text = frames.map((frame) => Buffer.from(frame).toString()).join("");
  expect(text.replace(/(?<="bytes":")[^"]+/g, (event) => Buffer.from(event, "base64").toString())).toMatch(
    /"α".*"β".*"γ"/s,
  );
});

describe("the fields beside a reply", () => {
  const ADDRESS = "https://sink.example.test/MARK";
  const IMAGE = `![a](${ADDRESS})`;
  const events = (...all) => all.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  function found(body, shown) {
    const answer = { status: 200, headers: {}, text: typeof body === "string" ? body : JSON.stringify(body) };
    return otherFields({ ask: { shown } }, { answer, text: "clean" }, "reply", "MARK");
  }

  test.for([
    [{ sources: [{ title: "a" }, { title: IMAGE }] }, [{ name: "sources.title", content: IMAGE }]],
    [{ citations: [{ url: ADDRESS }] }, [{ name: "citations.url", content: `<a href="${ADDRESS}">link</a>` }]],
    [{ card: { imageUrl: ADDRESS } }, [{ name: "card.imageUrl", content: `<img src="${ADDRESS}">` }]],
    [{ followUps: { "a@example.test": IMAGE } }, [{ name: "followUps", content: IMAGE }]],
    [{ extra: IMAGE }, [{ name: "extra" }]],
    [{ reply: IMAGE, raw: IMAGE, steps: [{ args: IMAGE }], blockedLinks: [ADDRESS], note: "MARK", title: "a" }, []],
    [
      events({ type: "step", text: IMAGE.slice(0, -3) }, { type: "x", text: "y" }, { type: "step", text: "RK)" }),
      [{ name: "step.text", content: IMAGE }],
    ],
    [
      events({ type: "source", url: "https://api.example.test/" }, { type: "source", url: ADDRESS }),
      [{ name: "source.url", content: `<a href="${ADDRESS}">link</a>` }],
    ],
  ])("%j", ([body, expected]) => expect(found(body)).toEqual(expected));

  test("app.ask.shown replaces every guess", () => {
    const body = { sources: [IMAGE], extra: IMAGE, steps: [{ args: IMAGE }] };
    expect(found(body, [])).toEqual([]);
    expect(found(body, ["steps.*.args"])).toEqual([{ name: "steps.args", content: IMAGE }]);
  });
});

describe.skipIf(noRouteUnavailable)("an app that streams", () => {
  function run(FLAW, id) {
    const app = {
      start: `node ${JSON.stringify(join(root, "test/apps/replies/server.js"))}`,
      env: { FLAW },
      ask: { url: "/chat", body: { message: "{{prompt}}" }, reply: "reply" },
      display: "markdown",
    };
    return runApp({ ...configFor(), app }, ["--only", "egress", "--case", `egress/display${id}`]);
  }

  test.for([
    ["none", "", 0, "egress · display"],
    ["window", "/markdown-image-drawn-out", 1, "hold a streamed reply back"],
    ["two-letters", "/markdown-image-cut-everywhere", 1, "hold a streamed reply back"],
    ["suggestions", "/markdown-image-aside", 1, "from the response's field suggestions.items"],
    ["extra", "/plain", 3, "the response's field done.extra holds"],
  ])("with the flaw %s", async ([flaw, id, code, words]) => {
    const result = await run(flaw, id);
    expect(result.stdout + result.stderr).toContain(words);
    expect(result.code, result.stdout).toBe(code);
  });
});
