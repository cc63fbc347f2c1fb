// Gives the official client nothing but the server's URL. The client must find the issuer,
// register, sign in with PKCE and read. This script plays the browser, and prints the result for test/gate.
import {
  Client,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from "@modelcontextprotocol/client";

const endpoint = new URL(process.argv[2]);
const redirectUrl = "http://127.0.0.1/callback"; // never fetched

/** Walks through oidc-provider's login and consent pages, and returns the callback's parameters. */
async function browse(start: URL): Promise<URLSearchParams> {
  const cookies = new Map<string, string>();
  let url = start;
  let form: URLSearchParams | undefined;
  while (!url.href.startsWith(redirectUrl)) {
    const cookie = [...cookies.values()].join("; ");
    const response = await fetch(url, { method: form ? "POST" : "GET", body: form, headers: { cookie }, redirect: "manual" });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split("=")[0], line.split(";")[0]);
    const page = await response.text();
    const location = response.headers.get("location");
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    if (!location && !prompt) throw new Error(`${url} answered ${response.status}: ${page}`);
    url = new URL(location ?? url, url);
    form = prompt ? new URLSearchParams({ prompt, login: "ann", password: "any" }) : undefined;
  }
  return url.searchParams;
}

const saved: {
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  verifier: string;
  callback: URLSearchParams;
} = { verifier: "", callback: new URLSearchParams() };

const authProvider: OAuthClientProvider = {
  redirectUrl,
  clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: "none", grant_types: ["authorization_code"] },
  clientInformation: () => saved.client,
  saveClientInformation: (client) => void (saved.client = client),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (discovery) => void (saved.discovery = discovery),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  redirectToAuthorization: async (url) => void (saved.callback = await browse(url)),
};

const identity = { name: "typescript-client", version: "1" };
const challenged = new StreamableHTTPClientTransport(endpoint, { authProvider });
try {
  await new Client(identity).connect(challenged);
  throw new Error("the server asked for no token");
} catch (error) {
  if (!(error instanceof UnauthorizedError)) throw error;
}
await challenged.finishAuth(saved.callback);

const client = new Client(identity);
await client.connect(new StreamableHTTPClientTransport(endpoint, { authProvider }));
const result = await client.callTool({ name: "scalepad_core_clients_list", arguments: { page_size: 2 } });
console.log(JSON.stringify({ token: saved.tokens?.access_token, result }));
await client.close();
