// The console acts with the user's credentials, and any site that the user visits can send requests to this machine.
import { timingSafeEqual } from "node:crypto";
import type { FastifyInstance, FastifyRequest } from "fastify";

const HEADERS = {
  "content-security-policy": [
    "default-src 'none'",
    ...["script", "style", "img", "connect"].map((kind) => `${kind}-src 'self'`),
    ...["base-uri", "form-action", "frame-ancestors"].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join("; "),
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** @param publicPaths The page's own files, which hold no data. Every other route needs the token. */
export function guard(app: FastifyInstance, token: string, publicPaths: string[]): void {
  app.addHook("onRequest", async (request, reply) => {
    reply.headers(HEADERS);
    if (!isFromHere(request)) {
      return reply
        .code(403)
        .send({ message: "The console answers only its own page, at the address that it printed." });
    }
    if (!publicPaths.includes(request.routeOptions.url ?? "") && !hasToken(request, token)) {
      return reply.code(401).send({ message: "Open the whole address that `bqbm ui` printed. It is new each time." });
    }
  });
}

/** The Host gives away a foreign name that was made to resolve to this machine. */
function isFromHere({ headers: { host = "", origin }, socket }: FastifyRequest): boolean {
  const hosts = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`).host);
  return hosts.includes(host) && (origin === undefined || origin === `http://${host}`);
}

/** A header, since a cookie would go to every other port of this machine too. */
function hasToken({ headers }: FastifyRequest, token: string): boolean {
  const given = Buffer.from(headers.authorization ?? "");
  const wanted = Buffer.from(`Bearer ${token}`);
  return given.length === wanted.length && timingSafeEqual(given, wanted);
}
