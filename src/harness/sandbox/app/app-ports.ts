import { isLoopback } from "../../../base/host.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import type { AppPort, Network } from "../network/network.ts";

export interface AppPorts {
  main: AppPort;
  /** Those that its page calls as well, and those that it is not ready without. */
  others: AppPort[];
  /** The way to `url`. Undefined where the URL can be dialled as it is. */
  reach(url: URL): Promise<AppPort | undefined>;
}

/** Opens the ways to the app. In the sealed network, its "localhost" is not ours. */
export async function openAppPorts(
  { port, ready, ask, page, services }: AppConfig,
  network: Network,
): Promise<AppPorts> {
  const isService = (number: number) => Object.values(services).some((service) => service.port === number);
  const address = ask.page ?? ask.url ?? "";
  const named = URL.canParse(address) && isLoopback(new URL(address).hostname) ? Number(new URL(address).port) : 0;
  const main = await network.openAppPort(port ?? (named > 0 && !isService(named) ? named : undefined));
  const numbers = new Set([...((page ?? ask).ports ?? []), ...(ready.ports ?? [])]);
  numbers.delete(main.inside);
  const others = await Promise.all([...numbers].map((number) => network.openAppPort(number)));
  const known = new Map([main, ...others].map((open) => [open.inside, open]));
  const tried = new Map<number, Promise<AppPort>>();

  async function reach(url: URL): Promise<AppPort | undefined> {
    const number = Number(url.port || 80);
    if (!isLoopback(url.hostname) || isService(number)) return undefined;
    if (known.has(number) || network.capture !== "sealed") return known.get(number);
    const opening = tried.get(number) ?? network.openAppPort(number);
    tried.set(number, opening);
    const open = await opening;
    return (await open.listens()) ? open : undefined;
  }

  return { main, others, reach };
}
