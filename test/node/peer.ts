// The benchmark's TypeScript peer: the least that a server on the official SDK must do to list the
// same tools and relay the same answers. It has no signature check, validation, rate limit or telemetry.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { type CallToolResult, createMcpHandler, Server, type Tool } from "@modelcontextprotocol/server";

const { BENCH_TOOLS_FILE, MCP_HTTP_PORT, MCP_TRANSPORT, SCALEPAD_API_KEY, SCALEPAD_BASE_URL } = process.env;
if (!BENCH_TOOLS_FILE || !SCALEPAD_API_KEY || !SCALEPAD_BASE_URL) throw new Error("run this through `go run ./test/bench`");

const tools: Tool[] = JSON.parse(readFileSync(BENCH_TOOLS_FILE, "utf8"));
const headers = { "x-api-key": SCALEPAD_API_KEY, accept: "application/json" };

async function listHardware(args: Record<string, unknown> = {}): Promise<CallToolResult> {
  const query = new URLSearchParams(Object.entries(args).map(([name, value]) => [name, String(value)]));
  const response = await fetch(`${SCALEPAD_BASE_URL}/core/v1/assets/hardware?${query}`, { headers });
  // Relaying the text is cheaper than parsing it, and keeps large integers whole.
  return { content: [{ type: "text", text: await response.text() }], isError: !response.ok };
}

// The low-level Server takes ready schemas, so a request does not pay for registering hundreds of tools.
function newServer(): Server {
  const server = new Server({ name: "typescript-peer", version: "1" }, { capabilities: { tools: {} } });
  server.setRequestHandler("tools/list", () => ({ tools }));
  server.setRequestHandler("tools/call", (request) => listHardware(request.params.arguments));
  return server;
}

if (MCP_TRANSPORT === "http") {
  const { toNodeHandler } = await import("@modelcontextprotocol/node");
  createServer(toNodeHandler(createMcpHandler(newServer))).listen(Number(MCP_HTTP_PORT), "127.0.0.1");
} else {
  const { serveStdio } = await import("@modelcontextprotocol/server/stdio");
  serveStdio(newServer);
}
