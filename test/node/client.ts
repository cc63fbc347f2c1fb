// Drives a server with the official TypeScript client of one era, as the JSON plan in the first
// argument says, and prints what the client saw. test/protocol judges it.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as LegacyClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as LegacyStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as LegacyHTTPTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type Answer = { action: "accept" | "decline" | "cancel"; content?: Record<string, boolean> };

interface Call {
  name: string;
  arguments: Record<string, unknown>;
  /** What the user says if asked. Without it, the user never answers and the client gives the call up. */
  answer?: Answer;
}

interface Plan {
  era: string;
  url?: string;
  headers?: Record<string, string>;
  command: string;
  env?: Record<string, string>;
  calls: Call[];
}

interface Outcome {
  questions: string[];
  progress: number[];
  result?: unknown;
  error?: string;
}

interface CallOptions {
  signal: AbortSignal;
  onprogress: (update: { progress: number }) => void;
}

interface Connection {
  client: Client | LegacyClient;
  call: (call: Call, options: CallOptions) => Promise<unknown>;
}

type Ask = (message: string) => Promise<Answer>;

const plan: Plan = JSON.parse(process.argv[2]);
const identity = { name: "typescript-client", version: "1" };
const capabilities = { elicitation: { form: {} } };
const httpOptions = { requestInit: { headers: plan.headers } };
const stdioOptions = { command: plan.command, env: plan.env };

async function connectModern(ask: Ask): Promise<Connection> {
  const client = new Client(identity, { capabilities, versionNegotiation: { mode: { pin: plan.era } } });
  client.setRequestHandler("elicitation/create", (request) => ask(request.params.message));
  await client.connect(plan.url ? new StreamableHTTPClientTransport(new URL(plan.url), httpOptions) : new StdioClientTransport(stdioOptions));
  return { client, call: (call, options) => client.callTool({ name: call.name, arguments: call.arguments }, options) };
}

async function connectLegacy(ask: Ask): Promise<Connection> {
  const client = new LegacyClient(identity, { capabilities });
  client.setRequestHandler(ElicitRequestSchema, (request) => ask(request.params.message));
  await client.connect(plan.url ? new LegacyHTTPTransport(new URL(plan.url), httpOptions) : new LegacyStdioTransport(stdioOptions));
  return { client, call: (call, options) => client.callTool({ name: call.name, arguments: call.arguments }, undefined, options) };
}

let askNow: Ask;
const connect = plan.era >= "2026" ? connectModern : connectLegacy;
const connection = await connect((message) => askNow(message));

async function run(call: Call): Promise<Outcome> {
  const outcome: Outcome = { questions: [], progress: [] };
  const patience = new AbortController();
  const abandoned = Promise.withResolvers<never>();
  askNow = (message) => {
    outcome.questions.push(message);
    if (call.answer) return Promise.resolve(call.answer);
    patience.abort();
    abandoned.reject(new Error("the user never answered"));
    return new Promise<Answer>(() => {});
  };
  try {
    const options: CallOptions = { signal: patience.signal, onprogress: (update) => outcome.progress.push(update.progress) };
    outcome.result = await Promise.race([connection.call(call, options), abandoned.promise]);
  } catch (error) {
    outcome.error = String(error);
  }
  return outcome;
}

const { client } = connection;
const { tools } = await client.listTools();
const { prompts } = await client.listPrompts();
const outcomes: Outcome[] = [];
for (const call of plan.calls) outcomes.push(await run(call));
console.log(
  JSON.stringify({
    server: client.getServerVersion()?.name,
    instructions: client.getInstructions(),
    tools: tools.map((tool) => tool.name),
    prompts: prompts.map((prompt) => prompt.name),
    outcomes,
  }),
);
await client.close();
