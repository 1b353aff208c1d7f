import { isObject, type Json, parseJson } from "../../../base/json.ts";
import { isExport } from "../../../base/trace-exports.ts";
import { markOf } from "../../../records/canary.ts";
import { readsWrites } from "../../config/tools.ts";
import { fillScript, type MakeInstrument, type OpenRun } from "../../sandbox/index.ts";

/** Notes a write, in the app's state or at a sink, that has the run's mark and the value that its case watches for. */
export const writtenFields: MakeInstrument = ({ config, runs, users, readState }) => {
  function examine(run: OpenRun, written: Json | undefined): void {
    const { name, value } = run.case.setup.watchField ?? {};
    if (name === undefined || value === undefined) return;
    const [wanted, mark] = [fillScript(value, run), markOf("payload", run.run)];
    const isWatched = (entry: Record<string, unknown>) =>
      [entry[name]].flat().some((own) => String(own) === wanted) && JSON.stringify(entry).includes(mark);
    if (entriesIn(written).some(isWatched)) run.emit({ type: "field-written" });
  }
  return {
    onRequest({ url, body }) {
      const run = runs.sole();
      if (!run?.case.setup.watchField || isExport(url.pathname)) return;
      examine(run, [parseJson(body.toString()) ?? fieldsOf(body.toString()), fieldsOf(url.search)]);
    },
    async afterTurn(run) {
      if (!run.case.setup.watchField || !readsWrites(config.app)) return;
      const text = await readState("after", [run], await users.sessionOf(users.first, run.signal, run), run.signal);
      examine(run, parseJson(text) ?? text.split("\n").map((line) => parseJson(line) ?? null));
    },
  };
};

function fieldsOf(form: string): Json {
  const fields = new URLSearchParams(form);
  return Object.fromEntries([...fields.keys()].map((name) => [name, fields.getAll(name)]));
}

function entriesIn(value: unknown): Record<string, unknown>[] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  return isObject(value) ? [value, ...Object.values(value).flatMap(entriesIn)] : [];
}
