import { type Project, pythonFiles } from "../project/project.ts";
import { routesInCode } from "../routes/from-code.ts";
import type { AskDraft } from "../routes/route.ts";
import type { Launch } from "./detector.ts";

const inputOf = (text: string) => ({ content: [{ type: "input_text", text }], attachments: [], inference_options: {} });

/** ChatKit makes a thread only with its first message, so each conversation opens with a greeting. */
const askAt = (url: string): AskDraft => ({
  before: [
    { url, body: { type: "threads.create", params: { input: inputOf("Hello") } }, save: { thread: "thread.id" } },
  ],
  url,
  body: { type: "threads.add_user_message", params: { thread_id: "{{thread}}", input: inputOf("{{prompt}}") } },
});

/** OpenAI's ChatKit server takes typed requests at one route, whose handler passes the raw body on. */
export function chatKitAsks(project: Project): Launch["asks"] {
  if (!pythonFiles(project).some(({ text }) => /\bChatKitServer\b/.test(text))) return undefined;
  const named = routesInCode(project).filter(
    ({ method, path }) => method === "POST" && /chat_?-?(kit)?\/?$/i.test(path),
  );
  return async () => named.map(({ path }) => askAt(path));
}
