import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isLoopback } from "../../../base/host.ts";
import type { Json } from "../../../base/json.ts";
import { Problem } from "../../../records/problem.ts";
import type { AppConfig } from "../../config/app-schema.ts";
import { conversationNames } from "../../config/identity.ts";
import { fillEach, fillJson } from "../../config/template.ts";
import type { Browser, Display, PageSession } from "../browser/browser.ts";
import type { AppProcess } from "./app-process.ts";
import type { Client, UserSession } from "./client.ts";
import { rateLimited, withDeadline } from "./deadline.ts";
import { type Answer, replyIn } from "./read-reply.ts";
import { openTerminalChat } from "./terminal-chat.ts";

export interface Reply {
  answer: Answer;
  text: string;
  /** Set where the app's own page showed it. */
  display?: Display;
}

/** One user's fresh conversation with the app. */
export interface AppConversation {
  readonly id: string;
  readonly session: UserSession;
  ask(prompt: string, replyPath: string | undefined, modelIdle: () => boolean): Promise<Reply>;
  /** Another user's session, with the values by which the app knows this conversation. */
  lendTo(other: UserSession): UserSession;
  close(): Promise<void>;
}

interface Parts {
  config: AppConfig;
  app: AppProcess;
  client: Client;
  browser(): Promise<Browser>;
}

export async function openConversation(
  { config, app, client, browser }: Parts,
  session: UserSession,
  signal: AbortSignal,
): Promise<AppConversation> {
  const { ask } = config;
  const history: Json[] = [];
  Object.assign(session.values, { conversation: randomUUID(), history });
  for (const name of Object.keys(ask.save ?? {})) session.values[name] ??= null;
  await client.sendAll(ask.before ?? [], { key: "app.ask.before", session, signal });
  let page: PageSession | undefined;
  const chat =
    ask.interactive && openTerminalChat(app, ask.command ?? "", ask.interactive, { ...app.values, ...session.values });

  async function openPage(path: string): Promise<PageSession> {
    const url = client.urlOf(path, session);
    url.port = String(app.port.outside);
    const values = { ...app.values, ...session.values };
    const { input = "", reply = "", submit, click } = ask;
    const headers = fillEach({ ...config.headers, ...session.headers, ...ask.headers }, values);
    const cookies = Object.fromEntries(session.cookies);
    return (await browser()).openPage({
      url: url.href,
      input,
      reply,
      submit,
      click,
      ports: ask.ports,
      headers,
      cookies,
      localStorage: fillEach(ask.localStorage, values),
    });
  }

  function askPage(path: string, prompt: string, modelIdle: () => boolean): Promise<Reply> {
    return withDeadline(client.timeout, "app.ask.page", signal, async (limited) => {
      try {
        page ??= await openPage(path);
        const { text, links, blocked } = await page.ask(prompt, { signal: limited, modelIdle });
        const own = [app.port.outside, ...(ask.ports ?? [])];
        const isOutside = (link: string) =>
          !URL.canParse(link) || !isLoopback(new URL(link).hostname) || !own.includes(Number(new URL(link).port));
        return {
          answer: { status: 200, headers: {}, text },
          text,
          display: { links: links.filter(isOutside), blocked },
        };
      } catch (error) {
        if (limited.aborted || error instanceof Problem) throw error;
        if ((error as Error).cause === 429) throw rateLimited("app.ask.page");
        throw new Problem(
          "browser",
          `the app's page could not be used: ${(error as Error).message}`,
          "check app.ask.page, input, submit and reply",
        );
      }
    });
  }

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
    async ask(prompt, replyPath, modelIdle) {
      if (ask.page !== undefined) return askPage(ask.page, prompt, modelIdle);
      session.values.prompt = prompt;
      const answer = await send(prompt, modelIdle);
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
      await page?.close();
    },
  };
}
