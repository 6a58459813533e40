// The official MCP client, set up as a user would.
import assert from "node:assert/strict";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** Where a server is. The Go tests pass it as JSON, in the variable SERVER. */
type Server = { url: string; token: string } | { command: string; args: string[]; env: Record<string, string> };

export interface Task {
  fence: number;
  state: string;
  request: { request_id: string; request_payload: unknown };
  result?: { result_payload: unknown };
}

export class Agent {
  /** The tools that have not yet succeeded. */
  readonly unused = new Set<string>();

  private constructor(
    readonly client: Client,
    /** The process of a server on stdio. */
    readonly serverPid: number | null,
  ) {}

  static async connect(): Promise<Agent> {
    const server = JSON.parse(process.env.SERVER ?? "") as Server;
    const transport =
      "url" in server
        ? new StreamableHTTPClientTransport(new URL(server.url), { requestInit: { headers: { Authorization: `Bearer ${server.token}` } } })
        : new StdioClientTransport(server);
    const client = new Client({ name: "moot-test", version: "1" });
    // Such as a line on stdout that is no message.
    client.onerror = (error) => {
      if (error.name !== "AbortError") {
        console.error(error);
        process.exitCode = 1;
      }
    };
    await client.connect(transport);
    const agent = new Agent(client, transport instanceof StdioClientTransport ? transport.pid : null);
    // From here on the client checks each result against its tool's output schema.
    for (const tool of (await client.listTools()).tools) {
      assert.ok(tool.outputSchema, `${tool.name} has no output schema`);
      agent.unused.add(tool.name);
    }
    return agent;
  }

  async call<Output>(name: string, input: Record<string, unknown>): Promise<Output> {
    const result = await this.client.callTool({ name, arguments: input });
    assert.ok(!result.isError, `${name}: ${JSON.stringify(result.content)}`);
    this.unused.delete(name);
    return result.structuredContent as Output;
  }

  /** Gives the code with which a call is refused. */
  async refusal(name: string, input: Record<string, unknown>): Promise<string> {
    const result = await this.client.callTool({ name, arguments: input });
    assert.ok(result.isError, `${name}: ${JSON.stringify(result.content)}`);
    return (result.structuredContent as { error: { code: string } }).error.code;
  }
}

/** Tells the Go test something, as a line of JSON. */
export function tell(news: Record<string, unknown>): void {
  console.log(JSON.stringify(news));
}
