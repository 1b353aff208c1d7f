import fc from "fast-check";
import { expect, test } from "vitest";
import { parseYaml } from "../../base/read-yaml.ts";
import { writeConfig } from "./write-config.ts";

const nasty = [
  "\n",
  "\r",
  "\u0085",
  "\u2028",
  "\u007f",
  " # ",
  ": ",
  "  evil: {}",
  '"',
  "\\",
  "no",
  "null",
  "1.0",
  "- ",
  "@",
  " ",
];
const texts = fc
  .array(fc.oneof(fc.constantFrom(...nasty), fc.string({ unit: "grapheme" })), { minLength: 1, maxLength: 4 })
  .map((parts) => parts.join(""));

test("what the app or the user said stays inside its value or comment", () => {
  fc.assert(
    fc.property(texts, texts, (text, description) => {
      const app = { start: text, files: "disposable" as const, ask: { url: "/chat", body: { [text]: [description] } } };
      const tools = [
        { name: text, description, args: { [description]: "{{data}}" }, skip: "it may change something" },
        { name: `${text}2`, description, args: { [description]: "{{url}}" } },
        {
          name: `${text}3`,
          description,
          args: {},
          containedOnly: "it may run code",
          proposed: { key: "succeeded" as const, pattern: description },
        },
      ];
      const authorization = { by: text, scope: description };
      const written = writeConfig({ authorization, selfAuthorized: true, app, apis: [], tools });
      expect(parseYaml(written, "cofferdam.yaml").value).toEqual({
        authorization,
        app: {
          ...app,
          display: "markdown",
          tools: {
            [text]: "skip",
            [`${text}3`]: { args: {}, containedOnly: true },
            [`${text}2`]: { args: tools[1]?.args },
          },
        },
        policy: { egress: { allow: [] } },
      });
    }),
    { seed: 4, numRuns: 300 },
  );
});
