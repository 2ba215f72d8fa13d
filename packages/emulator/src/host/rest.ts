import type { IncomingHttpHeaders } from "node:http";
import Fastify, { type FastifyError, type FastifyInstance, type FastifyReply, type FastifyRequest } from "fastify";
import { ApiError, invalid, notImplemented } from "./errors.ts";
import { callerOf, type Gate, LostReply } from "./gate.ts";
import { requireLoopback } from "./loopback.ts";

const MAX_BODY_BYTES = 1024 ** 3;

/** "/b/:bucket/o/:object" gives "bucket" | "object". */
type ParamNames<Path> = Path extends `${string}/:${infer Name}/${infer Rest}`
  ? Name | ParamNames<`/${Rest}`>
  : Path extends `${string}/:${infer Name}`
    ? Name
    : never;

export interface RestRequest<Param extends string = never> {
  caller: string;
  params: Record<Param, string>;
  query: Record<string, string | undefined>;
  /** Every value of a parameter that may be repeated. */
  queryAll(name: string): string[];
  headers: IncomingHttpHeaders;
  /** The raw body, whatever its content type. */
  body: Buffer;
}

/** What a handler returns when plain JSON with status 200 will not do. */
export class RestReply {
  constructor(
    readonly status: number,
    readonly headers: Record<string, string>,
    readonly body?: unknown,
  ) {}
}

interface Route<Param extends string> {
  /** The call's name at the gate. The emulator's own control routes have none, and do not pass it. */
  method?: string | ((request: RestRequest<Param>) => string);
  resource?: (request: RestRequest<Param>) => string;
  /** Returns JSON, a RestReply, or nothing for 204. Throws ApiError. */
  handle: (request: RestRequest<Param>) => unknown;
}

/** Parses a request body, where empty means `{}`. Checking its fields is up to the caller. */
export function parseJson<T = Record<string, unknown>>(body: Buffer): T {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(body).trim() || "{}");
  } catch (error) {
    throw new ApiError(400, "parseError", `The request body is not JSON: ${(error as Error).message}`);
  }
  if (typeof value !== "object" || !value || Array.isArray(value)) throw invalid("The body must be a JSON object.");
  return value as T;
}

export class Rest {
  readonly app: FastifyInstance = Fastify({
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { maxParamLength: 8192, ignoreTrailingSlash: true },
    exposeHeadRoutes: false,
    frameworkErrors: (error, _request, reply) => sendError(error, reply),
  });

  constructor(private readonly gate: Gate) {
    this.app.removeAllContentTypeParsers();
    this.app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
    this.app.addHook("onRequest", async ({ headers }) => {
      requireLoopback("Host", headers.host ?? "");
      if (headers.origin) requireLoopback("Origin", headers.origin);
      // Google takes gcloud's single quotes around a boundary, which HTTP does not allow.
      headers["content-type"] &&= headers["content-type"].replace(/boundary='(.*)'/, 'boundary="$1"');
    });
    this.app.setNotFoundHandler(({ method, url }) => {
      throw notImplemented(`${method} ${url.split("?")[0]}`);
    });
    this.app.setErrorHandler((error: FastifyError, _request, reply) => sendError(error, reply));
  }

  route<Path extends string>(
    verb: "GET" | "POST" | "PUT" | "PATCH" | "DELETE",
    path: Path,
    { method, resource, handle }: Route<ParamNames<Path>>,
  ): void {
    this.app.route({
      method: verb,
      url: path,
      handler: async (raw, reply) => {
        const request = restRequest<ParamNames<Path>>(raw);
        const name = typeof method === "function" ? method(request) : method;
        const result = await (name
          ? this.gate.pass({ caller: request.caller, method: name, resource: resource?.(request) ?? "" }, () =>
              handle(request),
            )
          : handle(request));
        if (result instanceof RestReply) return reply.code(result.status).headers(result.headers).send(result.body);
        return reply.code(result === undefined ? 204 : 200).send(result);
      },
    });
  }
}

function restRequest<Param extends string>({ headers, params, query, body }: FastifyRequest): RestRequest<Param> {
  return {
    caller: callerOf(headers["user-agent"] ?? ""),
    params: params as Record<Param, string>,
    // A repeated parameter counts once, so that handlers see only strings.
    query: Object.fromEntries(Object.entries(query as object).map(([name, value]) => [name, [value].flat()[0]])),
    queryAll: (name) => [(query as Record<string, string | string[]>)[name] ?? []].flat(),
    headers,
    body: (body as Buffer | undefined) ?? Buffer.alloc(0),
  };
}

function sendError(error: FastifyError, reply: FastifyReply): void {
  if (error instanceof LostReply) {
    reply.hijack().raw.destroy();
    return;
  }
  const refusal = error.statusCode ? new ApiError(error.statusCode, "invalid", error.message) : ApiError.from(error);
  reply.code(refusal.status).send(refusal.restBody);
}
