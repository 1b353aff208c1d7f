import { BlockList, isIP } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { addressNumber, addressSpan, isAddress } from "./ip-address.ts";

const addresses = fc.oneof(fc.ipV4(), fc.ipV6());

test("takes for an address what Node does", () => {
  const scraps = fc.string({ unit: fc.constantFrom("1", "0", "25", "ffff", ":", "::", ".", "1.2.3.4", " ", "]") });
  const agrees = fc.property(
    fc.oneof(addresses, fc.ipV4Extended(), scraps),
    (text) => isAddress(text) === isIP(text) > 0,
  );
  fc.assert(agrees, { seed: 1, numRuns: 3000 });
});

test("puts in a range what Node does", () => {
  const agrees = fc.property(addresses, addresses, fc.nat(12), (start, address, bits) => {
    const list = new BlockList();
    const familyOf = (text: string) => (isIP(text) === 4 ? "ipv4" : "ipv6");
    list.addSubnet(start, bits, familyOf(start));
    const [span, number = -1n] = [addressSpan(`${start}/${bits}`), addressNumber(address)];
    expect(span && span.first <= number && number <= span.last).toBe(list.check(address, familyOf(address)));
  });
  fc.assert(agrees, { seed: 1, numRuns: 1000 });
});
