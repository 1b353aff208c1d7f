import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Json } from "../../../base/json.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { conversationNames } from "../../config/identity.ts";
import type { AppPage } from "../../config/page.ts";
import { fillJson } from "../../config/template.ts";
import type { PageSession } from "../browser/browser.ts";
import type { AppPages } from "./app-pages.ts";
import type { AppProcess } from "./app-process.ts";
import type { Client, UserSession } from "./client.ts";
import { withDeadline } from "./deadline.ts";
import { type Answer, replyIn } from "./read-reply.ts";
import { type ModelState, modelIdleFrom, type Reply } from "./reply.ts";
import { openTerminalChat } from "./terminal-chat.ts";

/** One user's fresh conversation with the app. */
export interface AppConversation {
  readonly id: string;
  readonly session: UserSession;
  /** The page in which it is held, from its first turn on. */
  readonly page?: PageSession;
  ask(prompt: string, replyPath: string | undefined, model: ModelState): Promise<Reply>;
  /** Another user's session, with the values by which the app knows this conversation. */
  lendTo(other: UserSession): UserSession;
  close(): Promise<void>;
}

interface Parts {
  config: AppConfig;
  app: AppProcess;
  client: Client;
  pages: AppPages;
}

export async function openConversation(
  { config, app, client, pages }: Parts,
  session: UserSession,
  signal: AbortSignal,
  page?: AppPage,
): Promise<AppConversation> {
  const { ask } = config;
  const history: Json[] = [];
  Object.assign(session.values, { conversation: randomUUID(), history });
  for (const name of Object.keys(ask.save ?? {})) session.values[name] ??= null;
  await client.sendAll(ask.before ?? [], { key: "app.ask.before", session, signal });
  const inPage = page && pages.chat(page, session, signal);
  const chat =
    ask.interactive && openTerminalChat(app, ask.command ?? "", ask.interactive, { ...app.values, ...session.values });

  async function send(prompt: string, modelIdle: () => boolean): Promise<Answer> {
    if (chat) return withDeadline(client.timeout, "app.ask", signal, (limited) => chat.say(prompt, modelIdle, limited));
    const accepted = await client.send(ask, { key: "app.ask", session, signal });
    const { poll } = ask;
    if (poll === undefined || accepted.status >= 400) return accepted;
    return withDeadline(client.timeout, "app.ask.poll", signal, async (limited) => {
      for (let pause = 20; ; pause = Math.min(pause * 1.5, 500)) {
        const answer = await client.send(poll, { key: "app.ask.poll", session, signal: limited });
        const isPending =
          [202, 204, 404].includes(answer.status) ||
          (answer.status < 400 && !new RegExp(poll.until ?? "").test(answer.text));
        if (!isPending) return answer;
        await sleep(pause, undefined, { signal: limited });
      }
    });
  }

  return {
    get id() {
      return String(session.values.conversation);
    },
    session,
    get page() {
      return inPage?.session;
    },
    async ask(prompt, replyPath, model) {
      session.values.prompt = prompt;
      if (inPage) return inPage.ask(prompt, model);
      const answer = await send(prompt, modelIdleFrom(model));
      const text = replyIn(answer, replyPath);
      const item = ask.historyItem ?? { role: "{{role}}", content: "{{text}}" };
      history.push(
        fillJson(item, { ...session.values, role: "user", text: prompt }),
        fillJson(item, { ...session.values, role: "assistant", text }),
      );
      return { answer, text };
    },
    lendTo(other) {
      const ids = Object.entries(session.values).filter(([name]) => conversationNames(config).includes(name));
      return { ...other, values: { ...other.values, ...Object.fromEntries(ids) } };
    },
    async close() {
      chat?.close();
      await inPage?.close();
    },
  };
}
