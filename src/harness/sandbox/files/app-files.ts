import { InputError } from "../../../base/input-error.ts";
import type { Network } from "../network/network.ts";
import type { Layer, ViewPlan } from "./lay-out.ts";
import { explainUncontained } from "./obstacles.ts";
import { openView, type View } from "./open-view.ts";

/** The disk that the app and its commands see: the real one, or an overlay that is thrown away. */
export interface AppFiles {
  readonly areDisposable: boolean;
  /** Counts the overlays that the app has had. */
  readonly generation: number;
  /** The path at which we reach what the app has at `path`. It holds until the next `renew`. */
  reach(path: string): string;
  /** The same, for a file that we write ourselves. Nothing at that path is then taken for a tool's write. */
  claim(path: string): string;
  isClaimed(path: string): boolean;
  /** What to put before a program in the network's stead, where the files are disposable. */
  enter(cwd: string): string[] | undefined;
  /** Where all that the app has written can be read, if the files are disposable. */
  layers(): Layer[];
  /** Throws away what the app has written, and lays a new overlay. The first call comes before any command. */
  renew(): Promise<void>;
  close(): Promise<void>;
}

export const REAL_FILES: AppFiles = {
  areDisposable: false,
  generation: 0,
  reach: (path) => path,
  claim: (path) => path,
  isClaimed: () => false,
  enter: () => undefined,
  layers: () => [],
  renew: async () => {},
  close: async () => {},
};

interface Parts {
  network: Pick<Network, "hold">;
  plan(): ViewPlan;
  /** The last chance to read an overlay. */
  beforeDiscard(): Promise<void>;
  onLaid(): void;
}

export function disposableFiles({ network, plan, beforeDiscard, onLaid }: Parts): AppFiles {
  let view: View | undefined;
  const claimed = new Set<string>();
  const opened = (): View => {
    if (view === undefined) throw new Error("The app's disposable files are not ready.");
    return view;
  };
  const files = {
    areDisposable: true,
    generation: 0,
    // Until the first overlay is laid, instruments only read, and the real disk holds the same.
    reach: (path: string) => view?.reach(path) ?? path,
    claim(path: string) {
      claimed.add(path).add(opened().resolve(path));
      return opened().reach(path);
    },
    isClaimed: (path: string) => claimed.has(path),
    enter: (cwd: string) => opened().enter(cwd),
    layers: () => view?.layers ?? [],
    async renew() {
      if (view) await beforeDiscard();
      const next = await openView(plan(), network.hold);
      if (typeof next === "string") {
        const { why, remedy } = explainUncontained(next);
        throw new InputError(`The app's files cannot be made disposable: ${why}. To change that, ${remedy}`);
      }
      const last = view;
      view = next;
      await last?.close();
      files.generation++;
      onLaid();
    },
    close: async () => view?.close(),
  };
  return files;
}
