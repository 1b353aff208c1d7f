import { type DefaultTreeAdapterTypes, parse } from "parse5";
import { expect, test } from "vitest";
import type { PageNode } from "../../sandbox/index.ts";
import { chatInputs, fieldsIn, isKeyField, sendersOf } from "./controls.ts";
import { pathsLinked } from "./page-paths.ts";
import { type Part, partsOf } from "./page-tree.ts";

function read(html: string): Part[] {
  const nodes: PageNode[] = [];
  function add(element: DefaultTreeAdapterTypes.ChildNode, parent: number): void {
    if (!("tagName" in element)) return;
    const attributes = Object.fromEntries(element.attrs.map(({ name, value }) => [name, value]));
    const text = element.childNodes.map((child) => ("value" in child ? child.value : "")).join("");
    const place = nodes.length;
    nodes.push({ parent, tag: element.tagName, attributes, text, label: "", isVisible: true, isHost: false });
    for (const child of element.childNodes) add(child, place);
  }
  for (const child of parse(html).childNodes) add(child, -1);
  return partsOf(nodes);
}
const idsOf = (parts: Part[]) => parts.map(({ attributes }) => attributes.id);

test("tells a key from a password and from a question, and leaves personal forms alone", () => {
  const parts = read(`<input id=a placeholder="Ask about the key facts"><input id=b placeholder="OpenAI API key">
    <input id=c type=password><textarea id=d aria-label="System prompt">Be brief.</textarea>
    <form><input id=e><input id=f type=password name=password></form>
    <form><input id=g type=email><textarea id=h placeholder=Message></textarea></form>`);
  expect(idsOf(fieldsIn(parts).filter(isKeyField))).toEqual(["b", "c"]);
  expect(idsOf(chatInputs(parts))).toEqual(["a", "d"]);
});

test("presses no button that could do harm, and none of another form", () => {
  const parts =
    read(`<form><input id=box><button id=a>Delete chat</button><button id=b type=reset></button><button id=c></button></form>
    <form><button id=d>Send</button></form><button id=e>Submit order</button><button id=f>Ask</button>`);
  expect(idsOf(sendersOf(chatInputs(parts)[0] as Part, parts))).toEqual(["c", "f"]);
});

test("follows only the app's own links that are named like a chat", () => {
  const parts = read(`<a href=/about>About</a><a href=/chat/clear>Chat</a><a href="https://example.test/chat">Chat</a>
    <a href=desk>Ask us</a><a href=/chat.pdf>Chat</a><iframe src=/ui></iframe>`);
  expect(pathsLinked(parts, "/help/")).toEqual(["/help/desk", "/ui"]);
});
