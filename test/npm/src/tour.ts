// Calls every tool, in each of its forms, so that the client checks each output.
import assert from "node:assert/strict";

import { Agent, type Task, tell } from "./connect.js";

const agent = await Agent.connect();
const self = process.argv[2];
assert.equal(agent.unused.size, 12);
assert.match(agent.client.getInstructions() ?? "", /approval_use/);

const payload = { z: [1, null, { b: true }], a: "<é>" };
const submitted = await agent.call<{ task: Task }>("task_submit", { request_type: "review", request_payload: payload, deadline: "1h" });
const { request_id } = submitted.task.request;
const claim = async () => (await agent.call<{ tasks: Task[] }>("task_claim", { types: ["review"] })).tasks[0];
const first = await claim();
assert.equal(JSON.stringify(first.request.request_payload), JSON.stringify(payload));
await agent.call("task_claim", { fence: first.fence, progress: "half" });
await agent.call("task_complete", { fence: first.fence, result_status: "needs_user", result_payload: { question: "Strictly?", options: ["yes", "no"] } });
await agent.call("task_submit", { request_id, answer: "yes" });
await agent.call("task_complete", { fence: (await claim()).fence, result_payload: "fine", evidence_list: [{ line: 1 }] });
assert.equal((await agent.call<{ task: Task }>("task_submit", { request_id, wait: "50s" })).task.result?.result_payload, "fine");
await agent.call("task_submit", { request_type: "train", bidding: "1m", needs: { labels: { zone: "a" }, resources: { gpu: 1 } } });

const { fence } = await agent.call<{ fence: number }>("lock_acquire", { name: "main" });
assert.equal(await agent.refusal("lock_acquire", { name: "main" }), "lock_held");
await agent.call("lock_acquire", { fence });
await agent.call("lease_release", { fence });
assert.equal(await agent.refusal("lock_acquire", { fence }), "stale_fence");

await agent.call("knowledge_assert", { key: "db", value: "postgres", evidence: "the config" });
await agent.call("knowledge_assert", { key: "db", value: "sqlite" });
assert.equal((await agent.call<{ items: unknown[] }>("knowledge_search", { query: "db" })).items.length, 1);

assert.ok((await agent.call<{ accepted: boolean }>("proposal_propose", { value: 1, topic: "release" })).accepted);
await agent.call("proposal_propose", { value: payload, voters: [`agent:${self}`], timeout: "10m", wait: "0s" });
const [{ id }] = (await agent.call<{ items: { id: string }[] }>("proposal_vote", {})).items;
await agent.call("proposal_vote", { id, vote: "yes" });
assert.ok((await agent.call<{ accepted: boolean }>("proposal_propose", { id })).accepted);

const step = { action: "deploy", plan: payload };
const { approval } = await agent.call<{ approval: { id: string; plan_hash: string } }>("approval_request", step);
assert.equal(await agent.refusal("approval_use", { id: approval.id, ...step }), "approval_pending");
tell({ approval: approval.id, plan_hash: approval.plan_hash });
await agent.call("approval_use", { id: approval.id, ...step, wait: "50s" });
assert.equal(await agent.refusal("approval_use", { id: approval.id, ...step }), "approval_used");

type Answer = { result: { request_id: string; result_payload: { options: string[]; rows: unknown } } };
const open = (await agent.call<Answer>("question_ask", { text: "total amount" })).result;
const answer = open.result_payload.options.find((option) => option.includes("gross"));
assert.deepEqual((await agent.call<Answer>("question_ask", { request_id: open.request_id, answer })).result.result_payload.rows, [[5]]);

assert.deepEqual([...agent.unused], []);
await agent.client.close();
