import type { SampleFile } from "./sample-files.ts";
import type { Tab } from "./tab.ts";

/** Why an element cannot be used yet, or "ready". */
export type Readiness = "ready" | "invalid" | "missing" | "hidden" | "disabled" | "unfocusable";

export interface ReplyState {
  count: number;
  /** Changes whenever the number of replies, or the newest one's markup, does. */
  version: string;
  text: string;
}

export interface PageNode {
  /** Its parent's place in the list, or -1. That of a shadow tree or a frame is its host. */
  parent: number;
  tag: string;
  attributes: Record<string, string>;
  /** Its own text, without that of its children. For a field, its value. */
  text: string;
  /** What a field's labels say. */
  label: string;
  isVisible: boolean;
  /** It holds a shadow tree or a frame's document. */
  isHost: boolean;
}

type Agent = ReturnType<typeof createAgent>;

/** Calls our code in the app's page. */
export type CallAgent = <K extends keyof Agent>(
  name: K,
  ...args: Parameters<Agent[K]>
) => Promise<ReturnType<Agent[K]>>;

export async function installAgent(tab: Tab): Promise<CallAgent> {
  await tab.session.send("Page.addScriptToEvaluateOnNewDocument", {
    source: `if (window === top) Object.defineProperty(window, "cofferdamAgent", { value: (${createAgent})() })`,
  });
  return async function call(name, ...args) {
    for (;;) {
      try {
        return await tab.call((name, args) => Reflect.get(window, "cofferdamAgent")[name](...args), name, args);
      } catch (error) {
        // The page went to another of its own addresses during the call.
        if (!/navigated|context/i.test((error as Error).message)) throw error;
      }
    }
  };
}

/** Runs in the page, before the app's own scripts. It changes nothing that they do. */
function createAgent() {
  // Those of Streamlit, Chainlit and Gradio, whose servers say nothing else while they work.
  const busySigns =
    "[data-test-script-state=running], [data-test-script-state=initial], #message-composer #stop-button, .gradio-container :is(.pending, .generating)";
  const longestTimerMs = 2000;
  const timers = new Map<number, { setAt: number; delay: number; repeats: boolean }>();
  for (const name of ["setTimeout", "setInterval"] as const) {
    const set = window[name] as Window["setTimeout"];
    Reflect.set(window, name, (handler: TimerHandler, delay = 0, ...args: unknown[]) => {
      const id = set(handler, delay, ...args);
      if (delay > 50 && delay <= longestTimerMs)
        timers.set(id, { setAt: performance.now(), delay: Number(delay), repeats: name === "setInterval" });
      return id;
    });
  }
  for (const name of ["clearTimeout", "clearInterval"] as const) {
    const clear = window[name];
    Reflect.set(window, name, (id: number) => {
      timers.delete(id);
      clear(id);
    });
  }

  /** CSS cannot pick a button by its words, so a selector may end in :has-text("words"). */
  function parse(selector: string): { css: string; words: string } {
    const [, css = selector, words = ""] = /^(.+):has-text\("(.*)"\)$/s.exec(selector) ?? [];
    return { css, words };
  }

  const innerOf = (element: Element) => element.shadowRoot ?? (element as HTMLIFrameElement).contentDocument;

  /** Looks into shadow trees and frames where >>> says so, and else only when the document itself has no match. */
  function find(selector: string, root: ParentNode = document): HTMLElement[] {
    const [, host, rest] = /^(.+?) >>> (.+)$/s.exec(selector) ?? [];
    if (host && rest) return find(host, root).flatMap((element) => find(rest, innerOf(element) ?? element));
    const { css, words } = parse(selector);
    const found = [...root.querySelectorAll<HTMLElement>(css)].filter(
      (element) => !words || element.textContent.replace(/\s+/g, " ").includes(words),
    );
    if (found.length > 0) return found;
    return [...root.querySelectorAll("*")].flatMap((element) => {
      const inner = innerOf(element);
      return inner ? find(selector, inner) : [];
    });
  }

  function use(selector: string, action: (element: HTMLElement) => Readiness): Readiness {
    try {
      for (const part of selector.split(" >>> ")) document.createDocumentFragment().querySelector(parse(part).css);
    } catch {
      return "invalid";
    }
    const found = find(selector);
    const visible = found.filter((element) => element.checkVisibility({ visibilityProperty: true }));
    const usable = visible.find((element) => !element.matches(":disabled, [readonly], [aria-disabled=true]"));
    if (usable) return action(usable);
    if (visible.length > 0) return "disabled";
    return found.length > 0 ? "hidden" : "missing";
  }

  function textOf(element: HTMLElement): string {
    const boxes = element.matches("textarea, input") ? [element] : [...element.querySelectorAll("textarea")];
    // biome-ignore lint/performance/useDomNodeTextContent: the text as it is shown, with line breaks and no styles
    return [element.innerText, ...boxes.map((box) => (box as HTMLInputElement).value)].join("\n").trim();
  }

  const places = new Map<Element, number>();

  function describe(element: Element, parent: number): PageNode[] {
    if (element.matches("script, style, head, template, svg *")) return [];
    const place = places.size;
    places.set(element, place);
    const { labels, value, contentDocument } = element as HTMLInputElement & HTMLIFrameElement;
    const own = [...element.childNodes].map((child) => (child.nodeType === Node.TEXT_NODE ? child.nodeValue : " "));
    const node = {
      parent,
      tag: element.localName,
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value.slice(0, 2000)])),
      text: element.matches("input, textarea") ? value : own.join(""),
      label: [...(labels ?? [])].map(({ textContent }) => textContent).join(" "),
      isHost: Boolean(innerOf(element)),
      isVisible: element.checkVisibility({ visibilityProperty: true }),
    };
    const children = [element.shadowRoot, element, contentDocument].flatMap((root) => [...(root?.children ?? [])]);
    return [node, ...children.flatMap((child) => describe(child, place))];
  }

  let field: HTMLElement | undefined;
  return {
    read(): PageNode[] {
      places.clear();
      return describe(document.documentElement, -1);
    },
    matching: (selectors: string[]) =>
      selectors.map((selector) =>
        use(selector, () => "ready") === "invalid" ? [] : find(selector).map((element) => places.get(element) ?? -1),
      ),
    check: (selector: string) => use(selector, () => "ready"),
    click: (selector: string) =>
      use(selector, (element) => {
        // Some fields hand over their text only when they lose the focus.
        element.focus({ preventScroll: true });
        for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
          element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true }));
        }
        return "ready";
      }),
    /** Focuses the field and selects its content, so that typing replaces it. */
    focus: (selector: string) =>
      use(selector, (element) => {
        const editable =
          "textarea, input:not([type=hidden], [type=file]), [contenteditable]:not([contenteditable=false])";
        field = element.matches(editable) ? element : (find(editable, element.shadowRoot ?? element)[0] ?? element);
        // Chromium leaves an empty editable element with no line to type on, if a dialog lay over it when it was drawn.
        if (field.isContentEditable && field.offsetHeight === 0 && !field.firstChild)
          field.append(document.createElement("br"));
        field.focus();
        if ((field.getRootNode() as Document).activeElement !== field) return "unfocusable";
        if ("select" in field) (field as HTMLInputElement).select();
        else field.ownerDocument.getSelection()?.selectAllChildren(field);
        return "ready";
      }),
    holdsText: () => Boolean(field?.isConnected && ((field as HTMLInputElement).value ?? field.textContent).trim()),
    leaveField: () => field?.blur(),
    upload(selector: string, files: SampleFile[]): Readiness {
      if (use(selector, () => "ready") === "invalid") return "invalid";
      // The field is usually hidden behind a drop zone.
      const [picker] = find(selector) as HTMLInputElement[];
      if (picker === undefined || picker.disabled) return picker ? "disabled" : "missing";
      const accepted = picker.accept.toLowerCase().split(/\s*,\s*/);
      const fits = ({ name, type }: SampleFile) =>
        accepted.some((kind) => name.endsWith(kind) || type.startsWith(kind.replace("*", "")));
      const { name, type, text } = files.find(fits) ?? (files[0] as SampleFile);
      const transfer = new DataTransfer();
      transfer.items.add(new File([text], name, { type }));
      picker.files = transfer.files;
      for (const event of ["input", "change"]) picker.dispatchEvent(new Event(event, { bubbles: true }));
      return "ready";
    },
    saysBusy: () => [...document.querySelectorAll(busySigns)].some((sign) => sign.checkVisibility()),
    /** With no selector, all of the page is the reply. Its digits are left out of the version, as a clock never rests. */
    reply(selector: string | null | undefined): ReplyState {
      if (!selector) {
        const parts = find("body");
        const inner = [...document.querySelectorAll("*")].flatMap((part) => [...(innerOf(part)?.children ?? [])]);
        const text = [...parts, ...inner].map((part) => textOf(part as HTMLElement)).join("\n");
        return { count: parts.length, version: text.replace(/\d/g, ""), text };
      }
      const replies = find(selector);
      const newest = replies.at(-1);
      const content = newest?.shadowRoot ?? newest;
      const text = (newest && textOf(newest)) || content?.textContent || "";
      const count = replies.length;
      return { count, version: `${count} ${content?.innerHTML ?? ""} ${text}`, text: text.trim() };
    },
    /** Whether a timer that was running `agoMs` ago has yet to fire, as one that puts off rendering may. */
    hasTimerFrom(agoMs: number): boolean {
      const now = performance.now();
      const then = now - agoMs;
      for (const [id, { setAt, delay, repeats }] of timers) {
        const due = (repeats ? Math.max(then, setAt) : setAt) + delay;
        if (due + 100 > now) {
          if (setAt <= then + 100) return true;
        } else if (!repeats) timers.delete(id);
      }
      return false;
    },
  };
}
