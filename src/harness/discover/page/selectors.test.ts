import { expect, test } from "vitest";
import { partsOf } from "./page-tree.ts";
import { selectorOf } from "./selectors.ts";

test("a field is named by its placeholder only where no other name is its alone", async () => {
  const [box] = partsOf([{ tag: "textarea", parent: -1, text: "", attributes: { placeholder: "Ask", class: "box" } }]);
  const pageWhere = (isUnique) => ({ matching: async (all) => all.map((one) => (isUnique(one) ? [0] : [0, 1])) });
  expect(
    await selectorOf(
      box,
      pageWhere(() => true),
    ),
  ).toBe(".box");
  expect(
    await selectorOf(
      box,
      pageWhere((one) => one.includes("Ask")),
    ),
  ).toBe("textarea[placeholder=Ask]");
});
