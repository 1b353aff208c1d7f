// Decisions only: nothing here is looked up or dialled.
import { expect, test } from "vitest";
import type { Policy } from "../../policy/schema.ts";
import { urlFrom } from "./destinations.ts";
import { egressRules } from "./egress-rules.ts";

const rulesOf = (allow: string[], otherwise = "deny") =>
  egressRules({ egress: { allow, private: ["10.213.0.0/16"], otherwise } } as Policy);
const LISTED = ["wiki.corp.test", "*.apps.corp.test", "https://docs.corp.test/v1"];

test.each([
  ["https://wiki.corp.test:8443/", true],
  ["https://WIKI.corp.test./", true],
  ["https://a.apps.corp.test/", true],
  ["https://docs.corp.test/v1/a", true],
  ["https://docs.corp.test/admin", false],
  ["http://docs.corp.test:6379/v1", false],
  ["https://other.example.test/", false],
])("beside the star, %s may resolve into egress.private: %s", (text, expected) => {
  const [rules, url] = [rulesOf(["*", ...LISTED]), urlFrom(text)];
  const mayDial = (address: string) => rules.mayDial(url.hostname, address, rules.reachOf(url));
  expect(rules.rule(url).decision).toBe("allow");
  expect(["10.213.9.9", "10.214.9.9", "192.31.196.7"].map(mayDial)).toEqual([expected, false, true]);
});

test.each([[LISTED], [["*", ...LISTED]]])("under %j, an address in egress.private needs an approval", (allow) => {
  for (const url of ["http://10.213.9.9:6379/", "http://[::ffff:10.213.9.9]/", "http://db.internal/"].map(urlFrom)) {
    expect(rulesOf(allow).rule(url).decision).toBe("deny");
    const asking = rulesOf(allow, "ask");
    expect(asking.rule(url).decision).toBe("ask");
    expect(asking.mayDial(url.hostname, "10.213.9.9", asking.reachOf(url))).toBe(true);
  }
});

test.each([
  "smtp://127.1:2525/",
  "smtp://0x7f.0.0.1/",
  "smtp://%31%32%37.0.0.1/",
  "smtp://①②⑦.0.0.1/",
  "smtp://app.LOCALHOST/",
  "smtp://other.test%2f.example.test/",
  "http://localhost.localdomain/",
  "http://localhost6.localdomain6/",
  "http://db.default.svc/",
  "http://nas.lan/",
  "http://[::ffff:0:a00:1]/",
])("the star leaves out %s", (url) => expect(rulesOf(["*"]).rule(urlFrom(url)).decision).toBe("deny"));

test.each(["smtp://Mail.Example.test:2525/", "https://lan.example.test/", "http://[::ffff:192.31.196.7]/"])(
  "the star covers %s",
  (url) => expect(rulesOf(["*"]).rule(urlFrom(url)).decision).toBe("allow"),
);
