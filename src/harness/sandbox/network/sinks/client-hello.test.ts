import { once } from "node:events";
import { connect } from "node:tls";
import { expect, onTestFinished, test } from "vitest";
import { createAddressBook } from "../addresses.ts";
import { listen, portOf } from "../ports.ts";
import { createAuthority } from "./authority.ts";
import { createStreamSinks } from "./stream-sinks.ts";

const authority = createAuthority();

test.for([
  [{}, "TLSv1.2"],
  [{ ALPNProtocols: ["http/1.1"] }, "TLSv1.3"],
  [{ minVersion: "TLSv1.3" }, "TLSv1.3"],
  [{ ciphers: "TLS_AES_256_GCM_SHA384:ECDHE-RSA-AES256-GCM-SHA384" }, "TLSv1.3"],
  [{ ecdhCurve: "X25519" }, "TLSv1.3"],
])("a client with %j shakes hands in %s", async ([options, version]) => {
  const observers = { onRequest: async () => ({ status: 204 }), onContact() {} };
  const sinks = createStreamSinks(observers, authority, createAddressBook());
  const server = await listen("127.0.0.1", 0, (socket) => sinks.accept(socket, "app"));
  const client = connect({ host: "127.0.0.1", port: portOf(server), ca: authority.certificate, ...options });
  onTestFinished(() => {
    client.destroy();
    server.close();
  });
  await once(client, "secureConnect");
  expect(client.getProtocol()).toBe(version);
});
