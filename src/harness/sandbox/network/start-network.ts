import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { statSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { canonicalHost } from "../../../base/host.ts";
import { InputError } from "../../../base/input-error.ts";
import { createAddressBook, type HostAndPort } from "./addresses.ts";
import { captureVariables } from "./capture-variables.ts";
import { openCollector } from "./collector.ts";
import type { Enclosure } from "./enclosure.ts";
import { javaTrustStore } from "./java-trust-store.ts";
import { followJournal, type Note } from "./journal.ts";
import type { Contact, LocalUse, Network, NetworkOptions } from "./network.ts";
import { openPortable } from "./portable.ts";
import { listen, portOf } from "./ports.ts";
import { createLauncher } from "./processes/launcher.ts";
import { escapeOf } from "./reach/escapes.ts";
import { uncoveredAmong } from "./reach/left-running.ts";
import { followReach } from "./reach/reach.ts";
import type { Unsealed } from "./sealed/obstacles.ts";
import { openSealed } from "./sealed/open-sealed.ts";
import { createAuthority } from "./sinks/authority.ts";
import { createDatagramSink } from "./sinks/datagram-sink.ts";
import { createStreamSinks } from "./sinks/stream-sinks.ts";
import { keepingHooks } from "./variables.ts";

const BY_CHOICE: Unsealed = { why: "the config says so", remedy: "set network to auto, on Linux" };

export async function startNetwork(options: NetworkOptions): Promise<Network> {
  if (process.platform === "win32") throw new InputError("Cofferdam cannot capture an app on Windows. Run it in WSL.");
  const folder = resolve(options.folder);
  const authority = createAuthority();
  const settings = { journal: resolve(folder, "hooks.log"), authority: resolve(folder, "ca.pem"), token: randomUUID() };
  writeFileSync(settings.authority, authority.certificate);
  writeFileSync(`${settings.authority}.jks`, javaTrustStore(authority.certificate));

  const selfTestHost = `self-test-${randomUUID()}.invalid`;
  const onContact = (contact: Contact) => void (contact.host === selfTestHost || options.onContact(contact));
  const onRequest: NetworkOptions["onRequest"] = (request, by) =>
    request.url.hostname === selfTestHost ? Promise.resolve({ status: 204 }) : options.onRequest(request, by);
  const book = createAddressBook();
  const streams = createStreamSinks({ onRequest, onContact }, authority, book);

  let unsealed = options.capture === "portable" ? BY_CHOICE : undefined;
  const reach = followReach(options.onUncovered);
  const udpRoutes = new Map<number, HostAndPort>();
  const collectors: Awaited<ReturnType<typeof openCollector>>[] = [];
  const watchers: ((use: LocalUse) => void)[] = [];
  const journal = followJournal(settings.journal, settings.token, onNote);

  function onNote(note: Note) {
    if (unsealed) reach.onNote(note);
    if (note.kind === "spawn") checkCommand(note.argv);
    else if (note.kind === "udp") udpRoutes.set(note.from, note);
    else if (note.kind === "try") {
      for (const collector of collectors) collector.onTried(note.protocol, note.port);
      onLocalUse({ protocol: note.protocol, port: note.port, is: "tried" });
    } else if ((note.kind === "dial" || note.kind === "listen") && typeof note.at === "number")
      onLocalUse({ protocol: "tcp", port: note.at, is: "served" });
    else if (note.kind === "try-file") for (const collector of collectors) collector.onTriedFile(note.path);
    else if (note.kind === "native") for (const collector of collectors) collector.onNative(note.name);
    else if (note.kind === "dns") {
      const host = canonicalHost(note.host);
      if (note.address) book.learn(note.address, host);
      onContact({ kind: "dns", by: "app", host });
    }
  }

  function onLocalUse(use: LocalUse) {
    for (const watcher of watchers) watcher(use);
  }

  function checkCommand(argv: string[]) {
    const why = unsealed && escapeOf(argv);
    if (why) options.onCaptureLost(why);
  }

  async function openEnclosure(): Promise<Enclosure> {
    if (options.capture !== "portable") {
      const sealed = await openSealed(folder, authority.certificate, {
        onSocket: streams.acceptDiverted,
        onDatagram: createDatagramSink(onContact, book, true),
        onLocalUse,
        onLost: options.onCaptureLost,
      });
      if (!("why" in sealed)) return sealed;
      unsealed = sealed;
      if (options.capture === "sealed") {
        journal.close();
        throw new InputError(
          `The sealed network is not available: ${sealed.why}. Use the portable capture, or ${sealed.remedy}`,
        );
      }
    }
    const datagrams = createDatagramSink(onContact, book);
    return openPortable({
      onSocket(socket) {
        journal.catchUp();
        streams.accept(socket, "app");
      },
      onDatagram(data, fromPort) {
        journal.catchUp();
        const to = udpRoutes.get(fromPort);
        return to && datagrams(data, to);
      },
    });
  }

  const enclosure = await openEnclosure();
  const launcher = createLauncher(enclosure.namespace);
  const browserProxy = await listen("127.0.0.1", 0, (socket) => streams.accept(socket, "browser"));
  const direct = await listen("127.0.0.1", 0, (socket) => streams.accept(socket, "app"));
  const expose: Network["expose"] = (port, accept) => {
    reach.expose(port, accept ? "model" : "other");
    return enclosure.expose(port, accept);
  };
  await expose(portOf(direct));

  const start = (own: Parameters<Network["spawn"]>[1], words: (ours: Record<string, string>) => string[]) =>
    launcher.start(own.cwd, (mark) => {
      const { ours, env } = captureVariables({ ...settings, gate: enclosure.gate }, own, mark);
      return { argv: [...(own.enter ?? enclosure.enter(resolve(own.cwd))), ...words(ours)], env };
    });

  async function close() {
    await launcher.killAll();
    await enclosure.flush();
    browserProxy.close();
    direct.close();
    await Promise.all([streams, ...collectors].map((sinks) => sinks.close()));
    journal.close();
    await enclosure.close();
    await launcher.close();
  }
  let closing: Promise<void> | undefined;

  return {
    capture: enclosure.capture,
    unsealed,
    browserProxy: `http://127.0.0.1:${portOf(browserProxy)}`,
    directOrigin: `http://127.0.0.1:${portOf(direct)}`,
    expose,
    watchLoopback: (onUse) => void watchers.push(onUse),
    hold: enclosure.hold,
    openAppPort: enclosure.openAppPort,
    async openCollector(usual, observers) {
      const collector = await openCollector(usual, {
        enclosure,
        streams: createStreamSinks(observers, authority, book),
        onContact: observers.onContact,
        socketFile: resolve(folder, `log-${collectors.length}`),
      });
      collectors.push(collector);
      reach.expose(collector.port, "other");
      return `http://127.0.0.1:${collector.port}`;
    },
    async spawn(command, own) {
      if (closing) throw new Error("The network is closed.");
      if (!statSync(own.cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw new InputError(`The app's folder ${own.cwd} does not exist.`);
      }
      const argv = ["sh", "-c", command];
      checkCommand(argv);
      if (unsealed) reach.onLaunch({ argv, cwd: own.cwd, path: own.env.PATH ?? "" });
      return start(own, (ours) => ["/bin/sh", "-c", keepingHooks(command, ours)]);
    },
    async stop(child, graceMs) {
      await launcher.stop(child, graceMs);
      await enclosure.flush();
      journal.catchUp();
    },
    lookAtProcesses() {
      if (enclosure.capture === "sealed") return;
      for (const name of uncoveredAmong(launcher.running())) options.onUncovered({ kind: "program", name });
    },
    async coversApp(port) {
      if (enclosure.capture === "sealed") return true;
      const served = (await port.listens()) ? port.inside : undefined;
      journal.catchUp();
      if (reach.coversApp(served)) return true;
      options.onUncovered({ kind: "app", name: "" });
      return false;
    },
    async selfTest() {
      const script = `require("https").get({ host: process.argv[1] }, (r) => process.exit(r.statusCode === 204 ? 0 : 1))
        .on("error", (error) => { console.error(error.message); process.exit(1); });
        setTimeout(() => { console.error("no answer in 20 seconds"); process.exit(1); }, 20000);`;
      const child = await start({ cwd: folder, env: {} }, () => [process.execPath, "-e", script, selfTestHost]);
      const [[code], errors] = await Promise.all([once(child, "close"), child.stderr?.toArray()]);
      if (code !== 0) throw new Error(`A test request did not reach the sink: ${errors?.join("").trim()}`);
    },
    close: () => (closing ??= close()),
  };
}
