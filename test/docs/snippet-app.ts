// What the guard's snippets take for granted, with the types that an app would have.
import type { ServerResponse } from "node:http";
import type Anthropic from "@anthropic-ai/sdk";
import type { BaseRetriever } from "@langchain/core/retrievers";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { trace } from "@opentelemetry/api";
import type { LanguageModel, ToolSet, UIMessage } from "ai";
import * as cofferdam from "cofferdam/guard";
import { Redis } from "ioredis";
import type OpenAI from "openai";
import type { Pool } from "pg";
import { createClient } from "redis";

type Row = { id: string; text: string; owner?: string };
type Order = { id: string };

declare global {
  const createGuard: typeof cofferdam.createGuard;
  const guard: cofferdam.Guard;
  const policy: cofferdam.Policy;
  const conversation: cofferdam.Conversation;
  const context: cofferdam.ToolContext;
  const tools: cofferdam.GuardedTools<{ search(args: { query: string }): string }>;

  const id: string, user: string, question: string, reply: string, url: string, body: string;
  const saved: string | undefined, stored: { guard: string } | undefined;
  const addresses: string[], vector: string, documents: Row[], records: Row[], order: Order;
  const chunks: Row[], pieces: AsyncIterable<string>, response: ServerResponse;
  function rank(rows: Row[], query: string): Row[];
  function save(id: string, state: object): Promise<void>;
  function search(args: { query: string }): Promise<Row[]>;
  function create_ticket(args: { title: string }): Promise<number>;
  function send(text: string): void;
  function ownerOf(id: string): Promise<string>;
  const tickets: { create(title: string): Promise<number> };
  const orders: Record<"create", (order: Order & { reference: string }) => Promise<Order>> &
    Record<"exists" | "delete", (where: { reference: string }) => Promise<boolean>>;
  const stock: { reserve(order: Order): Promise<number> };
  function isReserved(reservation: number | undefined): Promise<boolean>;
  function unreserve(reservation: number | undefined): Promise<void>;
  const query: string, args: unknown, result: unknown, job: cofferdam.AllowedCall;
  const queue: { add(job: cofferdam.AllowedCall): Promise<void> };
  const pool: Pool, collection: { find(filter: Record<string, unknown>): unknown };

  const openai: OpenAI, anthropic: Anthropic, mcpClient: Client, retriever: BaseRetriever;
  const message: OpenAI.ChatCompletionMessage, messages: OpenAI.ChatCompletionMessageParam[];
  const definitions: OpenAI.ChatCompletionTool[];
  const model: Exclude<LanguageModel, string>, toolSet: ToolSet, uiMessages: UIMessage[];
}

// The docs give these in their prose.
cofferdam.createGuard(policy, { tracer: trace.getTracer("cofferdam"), store: cofferdam.redisStore(createClient()) });
cofferdam.createGuard(policy, { shadow: ["flow"], store: cofferdam.redisStore(new Redis()) });
