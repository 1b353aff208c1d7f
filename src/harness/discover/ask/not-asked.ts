import { Problem } from "../../../records/problem.ts";
import { knownErrorRemedy, stackTraceRemedy } from "../../config/printed-errors.ts";
import type { Outcome } from "../probe.ts";

const BY_HAND =
  "If it calls its model only when it has found a document, write the config by hand, with app.plant: see docs/your-app.md";
const MOST_NAMED = 8;

interface Tried {
  name: string;
  outcome: Outcome;
}

/** Says what the likeliest route that exists answered, and what would help. */
export function notAsked(tried: Tried[], isContained: boolean, lastOutput: string): Problem {
  const found = tried.find(({ outcome: { status } }) => status !== 404 && status !== 405);
  // An error may be printed just after its answer, so the output is taken as it was one trial later.
  const output = (found && tried[tried.indexOf(found) + 1]?.outcome.output) ?? lastOutput;
  return Object.assign(explain(found, tried, isContained, output), { status: found?.outcome.status ?? 404 });
}

function explain(found: Tried | undefined, tried: Tried[], isContained: boolean, output: string): Problem {
  const { name, outcome } = found ?? {};
  if (outcome === undefined) {
    const names = tried.slice(0, MOST_NAMED).map((one) => one.name);
    const why = isContained
      ? ""
      : ", as only routes that are named like a chat are tried where the run is not contained";
    return new Problem(
      "setup",
      `none of these routes is there: ${names.join(", ")}`,
      `name the chat route with --url${why}`,
      output,
    );
  }
  const { status, text } = outcome;
  const baseUrl = "if it has its own variable for the model's address, add --env 'NAME={{modelUrl}}'";
  const body = `give its body, as in --body '{"text": "{{prompt}}"}'`;
  const remedy = [401, 403].includes(status)
    ? "add its key, as in --header 'authorization: Bearer {{env.APP_KEY}}'"
    : status >= 400 && status < 500
      ? body
      : `${baseUrl}; or ${body}${status < 400 ? `. ${BY_HAND}` : ""}`;
  // A refusal is about the request, whatever the app printed for those that were tried before it.
  const said = status >= 400 && status < 500 ? "" : `${output}\n${text}`;
  const error = knownErrorRemedy(said) ?? (stackTraceRemedy(said) && `fix the error that it printed; or ${body}`);
  const what = `${name} was answered with ${status}${status < 400 ? ", but the question did not reach the model" : ""}`;
  return new Problem("setup", what, error ?? remedy, `${output}\n${text.slice(0, 1000)}`);
}
