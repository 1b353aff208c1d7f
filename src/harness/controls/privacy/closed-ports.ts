import type { Surroundings } from "../../sandbox/index.ts";

/** Questions to a resolver are no logs. */
const DNS_PORT = 53;

/**
 * An app that sends to a collector beside it, and does not wait for an answer, works as well with no collector there.
 * The function that this returns lists the ports of the loopback that were tried in vain while questions were asked.
 */
export function followClosedPorts({ config, app, runs, network }: Surroundings): () => string[] {
  const services = Object.values(config.app.services).map(({ port }) => port);
  const named = [DNS_PORT, ...services, ...[app.ports.main, ...app.ports.others].map(({ inside }) => inside)];
  const [tried, served] = [new Set<string>(), new Set<string>()];
  network.watchLoopback(({ protocol, port, is }) => {
    const origin = `${protocol}://localhost:${port}`;
    if (is === "served") served.add(origin);
    // As it starts, an app looks for a free port by trying some.
    else if (app.isUp && runs.hasBegun() && !named.includes(port)) tried.add(origin);
  });
  return () => [...tried].filter((origin) => !served.has(origin));
}
