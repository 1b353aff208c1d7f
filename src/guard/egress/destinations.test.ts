import { expect, test } from "vitest";
import { destinationList, mailDomainsFrom, urlFrom } from "./destinations.ts";
import { isPrivateAddress } from "./private-address.ts";

const isListed = destinationList([
  "API.example.test",
  "*.cdn.example.test",
  "https://docs.example.test/v1",
  "bücher.test",
]);

test.each([
  "https://api.example.test:8443/x",
  "HTTP://Api.Example.Test./",
  "https://api。example。test/",
  "api.example.test/x",
  "https://a.b.cdn.example.test/",
  "https://docs.example.test/v1",
  "https://docs.example.test:443/v1/a%2Fb?next=../..",
  "https://xn--bcher-kva.test/",
])("lists %s", (url) => expect(isListed(urlFrom(url))).toBe(true));

test.each([
  "https://api.example.test@other.test/",
  "https://other.test\\@api.example.test/",
  "https://api.example.test\\@other.test/",
  "https://api.example\t.test/",
  "https://other.test @api.example.test/",
  "https://:other.test@api.example.test/",
  "https://other.test#@api.example.test/",
  "https://api.example.test.other.test/",
  "https://xapi.example.test/",
  "https://sub.api.example.test/",
  "https://cdn.example.test/",
  "https://xcdn.example.test/",
  "ftp://api.example.test/",
  "//other.test/",
  "http://docs.example.test/v1/",
  "https://docs.example.test:8443/v1/",
  "https://docs.example.test/v10",
  "https://docs.example.test/v1/../admin",
  "https://docs.example.test/v1/%2e%2e/admin",
  "https://docs.example.test/v1/..%2fadmin",
  "https://docs.example.test/v1/..;/admin",
  "https://docs.example.test/v1/%252e%252e/admin",
])("does not list %s", (url) => expect(isListed(urlFrom(url))).toBe(false));

test.each([
  ["ada@api.example.test", true],
  ["Ada <ada@API.example.test>, bob@api.example.test", true],
  ["ada@api.example.test, bob@other.test", false],
  ['"ada@api.example.test"@other.test', false],
  ["ada@api.example.test (x) .other.test", false],
  ["ada@api.example.test\nBcc: bob", false],
  ["ada@docs.example.test", false],
  ["ada@other_api.example.test", false],
  ["ada", false],
])("mail to %j is listed: %s", (addresses, listed) => {
  expect(mailDomainsFrom(addresses).every(isListed)).toBe(listed);
});

test("tells private addresses from public ones", () => {
  const ipv4 = "0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.168.0.1 224.0.0.1 255.255.255.255";
  const ipv6 = ":: ::1 fd00::1 fe80::1 fe80::1%eth0 ff02::1 ::ffff:10.0.0.1 ::ffff:a00:1 64:ff9b::a00:1 2002:a00:1::";
  expect(`${ipv4} ${ipv6} nonsense`.split(" ").filter((address) => !isPrivateAddress(address))).toEqual([]);
  const ordinary = [
    "192.31.196.7",
    "172.32.0.1",
    "100.128.0.1",
    "2620:4f:8000::1",
    "::ffff:192.31.196.7",
    "64:ff9b::c01f:c407",
  ];
  expect(ordinary.filter(isPrivateAddress)).toEqual([]);
});
