// A real authorization server on a free loopback port, for test/gate. Its access tokens
// have the format that the first argument names. It prints its URL, and serves until it is killed.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider, { type ClientMetadata, type TokenFormat } from "oidc-provider";

const format = process.argv[2] as TokenFormat;
const scope = "mcp:read mcp:write";

function program(id: string): ClientMetadata {
  return { client_id: id, client_secret: `${id}-password`, grant_types: ["client_credentials"], response_types: [], redirect_uris: [] };
}

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

const provider = new Provider(issuer, {
  clients: [program("job"), program("short-lived"), program("resource-server")],
  scopes: scope.split(" "),
  ttl: { ClientCredentials: (_context, _token, client) => (client.clientId === "short-lived" ? 1 : 600) },
  features: {
    registration: { enabled: true },
    clientCredentials: { enabled: true },
    introspection: { enabled: true, allowedPolicy: (_context, client) => client.clientId === "resource-server" },
    revocation: { enabled: true },
    resourceIndicators: {
      enabled: true,
      getResourceServerInfo: (_context, resource) => ({ scope, audience: resource, accessTokenFormat: format }),
    },
  },
});
server.on("request", provider.callback());
console.log(`issuer ${issuer}`);
