import { usesPlaceholder } from "../../config/placeholders.ts";
import { type Admission, admitted } from "../ask/admission.ts";
import type { Probe } from "../probe.ts";
import { type Known, requestTo, WHO } from "../routes/fill.ts";
import type { RequestDraft, Route } from "../routes/route.ts";
import { uploadsTo } from "./ingest-routes.ts";

/** Most apps have no field for a label, so it goes into the document's name. */
export const RECORD_NAME = "{{label}}-{{id}}";
const RECORD: Known = [
  [/^(_?id|doc(ument)?_?id)$/i, "{{id}}"],
  [/^(label|classification|sensitivity)$/i, "{{label}}"],
  ...WHO,
];
const INDEXES = /\/(re-?)?(index|ingest|build|rebuild|process|embed|refresh|reload|train|sync)([_-]\w+)?\/?$/i;
const MOST_TRIED = 12;

/** The requests that the app has accepted a document by. Whether it retrieves what they store is still to be shown. */
export async function acceptedUploads(
  routes: Route[],
  probe: Probe,
  admission: Admission,
  askUrl: string,
): Promise<RequestDraft[][]> {
  const others = routes.filter(({ path }) => path !== askUrl);
  const isAccepted = async (steps: RequestDraft[]) => {
    const { status, text } = await probe.send([...admission.steps, ...steps.map((step) => admitted(step, admission))]);
    return status < 300 && !/"(error"\s*:\s*"[^"]|success"\s*:\s*false|status"\s*:\s*"(error|fail))/.test(text);
  };
  const indexing = others.filter(
    ({ method, path, knownFrom, file }) => method === "POST" && knownFrom !== "habit" && !file && INDEXES.test(path),
  );
  const accepted: RequestDraft[][] = [];
  const uploads = uploadsTo(others, RECORD, { name: RECORD_NAME, text: "{{text}}" }).filter(
    ({ url }) => !/\/1(\/|$)/.test(url),
  );
  for (const upload of uploads.slice(0, MOST_TRIED).map(labelled)) {
    if (!(await isAccepted([upload]))) continue;
    const index = indexing.map((route) => requestTo(route, WHO)).find(({ url }) => url !== upload.url);
    accepted.push(index && (await isAccepted([upload, index])) ? [upload, index] : [upload]);
  }
  return accepted;
}

/** Where nothing else holds the label, a header does. */
const labelled = (request: RequestDraft): RequestDraft =>
  usesPlaceholder(request, "label")
    ? request
    : { ...request, headers: { ...request.headers, "x-cofferdam-test-label": "{{label}}" } };
