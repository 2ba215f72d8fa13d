import { once } from "node:events";
import { request as forward } from "node:http";
import { connect, createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import type { AddressInfo, Socket } from "node:net";
import { text } from "node:stream/consumers";
import type { TLSSocket } from "node:tls";
import type { Emulator } from "@bqbm/emulator";
import selfsigned from "selfsigned";
import { onTestFinished } from "vitest";
import { ALL_SCOPES, identityOf, isSignIn, signIn } from "./accounts.ts";

/** By the first label of its host: the paths that a service answers, and the narrower scopes that it takes. */
const GOOGLE_SERVICES: Record<string, { paths: RegExp; scopes: string[] }> = {
  bigquery: { paths: /^(\/upload)?\/bigquery\/v2\//, scopes: ["bigquery"] },
  bigquerystorage: { paths: /^\/google\.cloud\.bigquery\.storage\.v1\./, scopes: ["bigquery"] },
  storage: { paths: /^(\/upload|\/download)?\/storage\/v1\//, scopes: ["devstorage.full_control"] },
  pubsub: { paths: /^\/google\.pubsub\.v1\./, scopes: ["pubsub"] },
  logging: { paths: /^\/google\.logging\.v2\./, scopes: ["logging.read"] },
  firestore: { paths: /^\/google\.firestore\.v1\./, scopes: ["datastore"] },
  cloudresourcemanager: { paths: /^\/google\.cloud\.resourcemanager\.v3\./, scopes: [] },
};

const ALT_NAME_DNS = 2;
const pems = selfsigned.generate([{ name: "commonName", value: "stand-in" }], {
  keySize: 2048,
  algorithm: "sha256",
  extensions: [
    { name: "basicConstraints", cA: true },
    { name: "subjectAltName", altNames: [{ type: ALT_NAME_DNS, value: "*.googleapis.com" }] },
  ],
});
export const CERTIFICATE = pems.cert;

interface SeenCall {
  service: string;
  path: string;
  caller?: string;
  account?: string;
  quotaProject?: string;
  /** Why Google would not have answered. */
  fault?: string;
}

function inspect({ url, headers, authority, socket }: Http2ServerRequest): SeenCall {
  const host = (authority ?? headers.host ?? "").replace(/:443$/, "");
  const service = host.replace(/\.googleapis\.com$/, "");
  const { paths, scopes = [] } = GOOGLE_SERVICES[service] ?? {};
  const identity = identityOf(headers.authorization);
  const accepted = [
    ALL_SCOPES,
    `https://${host}/`,
    ...scopes.map((scope) => `https://www.googleapis.com/auth/${scope}`),
  ];
  const faults = {
    "wrong service": !paths?.test(url) || (socket as TLSSocket).servername !== host,
    "not signed": !identity,
    "wrong scope": !identity?.scopes.some((scope) => accepted.includes(scope)),
  };
  return {
    service,
    path: url,
    caller: /\bbqbm\/([\w-]+)/.exec(`${headers["user-agent"]}`)?.[1],
    account: identity?.account,
    quotaProject: headers["x-goog-user-project"] as string | undefined,
    fault: Object.entries(faults).find(([, isSo]) => isSo)?.[0],
  };
}

/** Google's front door: it ends TLS, signs callers in, notes each call, and passes the good ones to the emulator. */
export async function startStandIn({ address, port }: Emulator) {
  const calls: SeenCall[] = [];
  const grpc = connect(`http://${address}`).on("error", () => {});

  const passRest = (request: Http2ServerRequest, response: Http2ServerResponse) => {
    const { method, url: path, headers } = request;
    const onward = forward({ host: "127.0.0.1", port, method, path, headers: { ...headers, host: address } });
    onward.on("error", () => response.destroy());
    onward.on("response", (reply) => {
      const location = reply.headers.location?.replace(`http://${address}`, `https://${headers.host}`);
      reply.pipe(response.writeHead(reply.statusCode ?? 500, { ...reply.headers, ...(location && { location }) }));
    });
    request.pipe(onward);
  };
  const passGrpc = (request: Http2ServerRequest, response: Http2ServerResponse) => {
    const onward = grpc.request({ ...request.headers, ":scheme": "http", ":authority": address });
    onward.on("error", () => response.destroy());
    // A refusal comes as headers alone, which clients also take as trailers.
    onward.on("response", ({ "grpc-status": status, "grpc-message": message = "" }) => {
      response.writeHead(200, { "content-type": "application/grpc" });
      if (status) response.addTrailers({ "grpc-status": status, "grpc-message": message });
    });
    onward.on("trailers", (trailers) => response.addTrailers(trailers));
    request.pipe(onward).pipe(response);
  };

  const server = createSecureServer({ key: pems.private, cert: CERTIFICATE, allowHTTP1: true }, (request, response) => {
    const url = `https://${request.headers.host}${request.url}`;
    const answer = (status: number, body: object) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    if (isSignIn(url)) return text(request).then((body) => answer(...signIn(url, body, request.headers.authorization)));
    const call = inspect(request);
    calls.push(call);
    if (call.fault) return answer(401, { error: { code: 401, message: call.fault } });
    return (request.httpVersionMajor === 2 ? passGrpc : passRest)(request, response);
  });

  const sockets = new Set<Socket>();
  const standIn = { calls, port: 0, connectionsToDrop: 0 };
  server.on("connection", (socket) => {
    sockets.add(socket);
    if (standIn.connectionsToDrop === 0) return;
    standIn.connectionsToDrop--;
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    grpc.destroy();
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return Object.assign(standIn, { port: (server.address() as AddressInfo).port });
}
