// A small agent that makes a URL's slug of the text in each task of the type "slug".
// It needs Node 20.3 or later, and no package.

import { randomUUID } from "node:crypto";
import { setInterval, setTimeout } from "node:timers/promises";

const LEASE_SECONDS = 30;
const WAIT_SECONDS = 20;
// Statuses after which the same call may succeed, perhaps on another node.
const PASSING = new Set([408, 429, 502, 503, 504]);

interface Task {
  fence: number;
  request: { request_id: string; request_payload: unknown };
}

type Result = { result_payload: unknown } | { result_status: "failed"; reason: string; retry: boolean };

/** The part of the API that a worker needs. A node's /openapi.json has all of it. */
interface Operations {
  "task.claim": { input: { types: string[]; lease: number; wait: number }; output: { tasks: Task[] } };
  "task.complete": { input: { fence: number } & Result; output: { task: Task } };
  "lease.renew": { input: { fence: number }; output: { lease_expires_at: string } };
}

/** The swarm's last word on a call. */
class Refused extends Error {}

const addrs = (process.env.MOOT_ADDR || "http://127.0.0.1:7400").split(",");
const domain = encodeURIComponent(process.env.MOOT_DOMAIN || "default");
const token = process.env.MOOT_TOKEN?.trim() ?? "";
let current = 0;

/** Calls an operation, and rides out elections and dead nodes until the signal aborts. */
async function call<Op extends keyof Operations>(
  op: Op,
  input: Operations[Op]["input"],
  signal?: AbortSignal,
): Promise<Operations[Op]["output"]> {
  // Every try has the same key, so the call is done at most once. The ~ marks a
  // key that is only for retries: it lasts 10 minutes.
  const headers = new Headers({ Authorization: `Bearer ${token}`, "Idempotency-Key": `~${randomUUID()}` });
  const body = JSON.stringify(input);
  const seconds = 5 + ("wait" in input ? input.wait : 0);
  for (let pause = 50; ; pause = Math.min(2 * pause, 2000)) {
    const tried = current;
    const url = new URL(`${addrs[tried].replace(/\/$/, "")}/v1/${domain}/${op}`);
    const timeout = AbortSignal.timeout(1000 * seconds);
    try {
      const response = await fetch(url, {
        method: "POST",
        headers,
        body,
        signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
      });
      if (response.ok) return (await response.json()) as Operations[Op]["output"];
      const problem = await describe(response);
      throw PASSING.has(response.status) ? new Error(problem) : new Refused(problem);
    } catch (error) {
      if (error instanceof Refused || signal?.aborted) throw error;
      const why = timeout.aborted ? "no answer" : error instanceof Error && error.cause ? error.cause : error;
      console.error(`${url}: ${why}; trying again`);
    }
    current = (tried + 1) % addrs.length;
    await setTimeout(pause, undefined, { signal });
  }
}

async function describe(response: Response): Promise<string> {
  const problem = (await response.json().catch(() => null)) as { code?: string; detail?: string } | null;
  return problem?.code ? `${problem.code}: ${problem.detail}` : `status ${response.status}: check MOOT_ADDR`;
}

/** The work itself. Longer work should pass lost on, to stop when the task is no longer its own. */
async function slug(payload: unknown, lost: AbortSignal): Promise<Result> {
  lost.throwIfAborted();
  if (typeof payload !== "object" || payload === null || !("text" in payload) || typeof payload.text !== "string") {
    return { result_status: "failed", reason: 'the payload has no text: send {"text": "..."}', retry: false };
  }
  const words = payload.text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  return { result_payload: { slug: (words ?? []).join("-").normalize() } };
}

async function keepRenewed(fence: number, signal: AbortSignal): Promise<void> {
  for await (const _ of setInterval((1000 * LEASE_SECONDS) / 3, undefined, { signal })) {
    await call("lease.renew", { fence }, signal);
  }
}

async function work({ fence, request }: Task): Promise<void> {
  const held = new AbortController();
  const renewing = keepRenewed(fence, held.signal).catch((error: unknown) => held.abort(error));
  const result = await slug(request.request_payload, held.signal).catch(
    (error: unknown): Result => ({ result_status: "failed", reason: String(error).slice(0, 1000), retry: true }),
  );
  held.abort();
  await renewing;
  try {
    await call("task.complete", { fence, ...result });
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    console.error(`task ${JSON.stringify(request.request_id)}: ${error.message}`);
  }
}

// The first signal lets the task in hand finish, and a second one ends the process.
const stopping = new AbortController();
process.once("SIGINT", () => stopping.abort()).once("SIGTERM", () => stopping.abort());

try {
  while (!stopping.signal.aborted) {
    const { tasks } = await call("task.claim", { types: ["slug"], lease: LEASE_SECONDS, wait: WAIT_SECONDS }, stopping.signal);
    for (const task of tasks) await work(task);
  }
} catch (error) {
  if (!stopping.signal.aborted) {
    console.error(error instanceof Refused ? error.message : error);
    process.exitCode = 1;
  }
}
