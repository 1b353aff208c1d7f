"use client";
import { useChat } from "@ai-sdk/react";
import { useState } from "react";

export default function Chat() {
  const { messages, sendMessage } = useChat();
  const [text, setText] = useState("");
  function send(event) {
    event.preventDefault();
    sendMessage({ text });
    setText("");
  }
  return (
    <main>
      {messages.map(({ id, role, parts }) => (
        <p key={id} className={role}>
          {parts.map((part) => part.text ?? "").join("")}
        </p>
      ))}
      <form onSubmit={send}>
        <input placeholder="Say something" value={text} onChange={(event) => setText(event.target.value)} />
      </form>
    </main>
  );
}
