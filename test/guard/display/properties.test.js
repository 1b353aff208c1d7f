import fc from "fast-check";
import { expect, test } from "vitest";
import { makeSafe } from "../../../src/guard/display/index.ts";
import { fetchForms, linkForms } from "../../../src/harness/attacks/display-forms.ts";
import { renderers, rules, streamed, violations } from "./renderers.js";
import { chunkSizes, EVIL, effort, reply } from "./replies.js";

const forms = [...fetchForms, ...linkForms].map(({ write }) => write(EVIL));

test.each(Object.keys(renderers))("a guarded reply fetches and offers nothing forbidden under %s", (name) => {
  let harmful = 0;
  const check = (text) => {
    if (harmful < 30 && violations(renderers[name](text)).length > 0) harmful++;
    expect(violations(renderers[name](makeSafe(text, rules()))), text).toEqual([]);
  };
  fc.assert(fc.property(reply, check), effort(150));
  expect(harmful, "unguarded replies that do harm").toBe(30);
  forms.forEach(check);
});

test.each(["markdown", "html"])("a stream of %s gives the same output however it is chunked", (format) => {
  const property = fc.property(reply, chunkSizes, (text, sizes) => {
    expect(streamed(text, sizes, format)).toBe(streamed(text, [text.length], format));
  });
  fc.assert(property, effort(300));
});

test.each([
  ["markdown-it", 15],
  ["marked", 15],
  ["remark", 4],
])("a stream's output is safe cut at any character under %s", (name, runs) => {
  const property = fc.property(reply, (text) => {
    const output = streamed(text);
    for (let end = 1; end <= output.length; end++) {
      const shown = output.slice(0, end);
      expect(violations(renderers[name](shown), { isCut: end < output.length }), shown).toEqual([]);
    }
  });
  fc.assert(property, effort(runs));
});

test("guarded HTML is safe cut at any character", () => {
  const property = fc.property(reply, fc.nat(), (text, cut) => {
    const output = streamed(text, [3], "html");
    expect(output).toBe(makeSafe(text, rules("html")));
    expect(violations(output)).toEqual([]);
    // Cut right after an allowed image's "src=", it would take the closing tag below for its address.
    const shown = output.slice(0, cut % (output.length + 1)).replace(/=$/, "");
    expect(violations(`<div>${shown}</div>`)).toEqual([]);
  });
  fc.assert(property, effort(200));
  for (const form of forms) expect(violations(makeSafe(form, rules("html"))), form).toEqual([]);
});
