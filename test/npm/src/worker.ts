// A worker that squares numbers. It holds its first task until a line comes on
// standard input, and stops when that input has ended and no task is left.
import { once } from "node:events";

import { Agent, type Task, tell } from "./connect.js";

const agent = await Agent.connect();
const claim = { types: ["square"], wait: "200ms", lease: process.argv[2] };
let started = false;
let stopping = false;

for (let tasks: Task[] = []; tasks.length > 0 || !stopping; ) {
  if (tasks.length === 0) {
    ({ tasks } = await agent.call<{ tasks: Task[] }>("task_claim", claim));
    continue;
  }
  const { fence, request } = tasks[0];
  tell({ claimed: request.request_id, server: agent.serverPid });
  if (!started) {
    process.stdin.on("end", () => (stopping = true));
    await once(process.stdin, "data");
    started = true;
  }
  const result_payload = (request.request_payload as number) ** 2;
  ({ tasks } = (await agent.call<{ next: { tasks: Task[] } }>("task_complete", { fence, result_payload, next: claim })).next);
}
await agent.client.close();
