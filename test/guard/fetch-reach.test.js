import { expect, test, vi } from "vitest";
import { createGuard } from "../../src/guard/index.ts";

// A pool that looks the name up as a socket would, and dials nothing.
vi.mock("../../src/guard/egress/agent.ts", () => ({
  Agent: class {
    constructor({ connect }) {
      this.lookup = connect.lookup;
    }
    dispatch({ origin }, handler) {
      this.lookup(new URL(origin).hostname, {}, (error) => handler.onError(error ?? new Error("would dial")));
      return true;
    }
  },
}));

test("the star does not borrow a listed destination's private address", async () => {
  const egress = { allow: ["*", "https://wiki.example.test/v1"], private: ["10.213.0.0/16"] };
  const { fetch } = createGuard({ egress }, { resolve: () => ["10.213.9.9"] }).conversation();
  await expect(fetch("https://wiki.example.test/v1")).rejects.toMatchObject({ cause: { message: "would dial" } });
  for (const url of ["https://wiki.example.test/admin", "https://other.example.test/"])
    await expect(fetch(url)).rejects.toMatchObject({ name: "GuardError" });
});

test.each([
  ..."192.0.2.1 192.88.99.2 198.51.100.1 203.0.113.1 ::ffff:192.0.2.1 64:ff9b::c633:6401 2002:cb00:7101::".split(" "),
  ..."100:0:0:1::1 2001:2::1 2001:10::1 2001:db8::1 3fff::1 5f00::1 4000::1 64:ff9b:2::1".split(" "),
])("the star does not reach a name that resolves to %s", async (address) => {
  const { fetch } = createGuard({ egress: { allow: ["*"] } }, { resolve: () => [address] }).conversation();
  await expect(fetch("https://other.example.test/")).rejects.toMatchObject({
    denial: { reasons: ["private_address"] },
  });
});
