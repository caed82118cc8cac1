// Serves oidc-provider as https://id.localhost on 127.0.0.1:PORT. It approves every sign-in, and rotates refresh tokens.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";

const { Provider } = createRequire(join(process.env.NOD_TEST_NODE_MODULES, "/"))("oidc-provider");

const provider = new Provider("https://id.localhost", {
  cookies: { keys: ["test"] },
  features: { registration: { enabled: true }, devInteractions: { enabled: false } },
  findAccount: (_, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
  rotateRefreshToken: true,
  ttl: { AccessToken: 3600 },
});
provider.proxy = true;
const handleRequest = provider.callback();

async function approveInteraction(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: "ann", clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId: "ann" }, consent: { grantId: await grant.save() } });
}

createServer((request, response) => {
  request.headers["x-forwarded-proto"] = "https";
  request.headers["x-forwarded-host"] = "id.localhost";
  return request.url.startsWith("/interaction/") ? approveInteraction(request, response) : handleRequest(request, response);
}).listen(process.env.PORT, "127.0.0.1");
