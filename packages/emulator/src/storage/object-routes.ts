import type { Context } from "../context.ts";
import { invalid } from "../host/errors.ts";
import { parseJson, type RestRequest } from "../host/rest.ts";
import { validate } from "../host/validate.ts";
import { objectPath } from "../iam/names.ts";
import { download } from "./download.ts";
import { checkObject, objectSettings, type StoredObject } from "./model.ts";
import { integer, preconditions, refuseParameters, selectFields } from "./query.ts";
import { objectResource } from "./resources.ts";
import { checksums, type Storage } from "./storage.ts";
import { serveUploads, type Upload } from "./upload.ts";

type Request = RestRequest<"bucket" | "object">;

const OBJECT = "/storage/v1/b/:bucket/o/:object";
const SET_RETENTION = "storage.objects.setRetention";
/** A rewrite to another location or class copies this much in one call. */
const REWRITE_BYTES = 1024 * 1024;
const resource = ({ params }: Request): string => `${params.bucket}/${params.object}`;

export function serveObjects(context: Context): void {
  const { rest, storage, iam } = context;
  const described = (object: StoredObject): object => objectResource(object, storage.getBucket(object.bucket));
  const listed = (object: StoredObject): object =>
    object.kmsKeyName ? { ...described(object), crc32c: undefined, md5Hash: undefined } : described(object);

  const get = {
    method: "storage.objects.get",
    resource,
    handle: (request: Request) => {
      const object = current(storage, request);
      if (request.query.alt === "media") return download(object, request.headers);
      return selectFields(request.query, described(object));
    },
  };
  rest.route("GET", OBJECT, get);
  rest.route("GET", `/download${OBJECT}`, get);
  rest.route("PATCH", OBJECT, {
    method: "storage.objects.patch",
    resource,
    handle: (request) => {
      const { bucket, name, generation } = current(storage, request);
      const patch = parseJson(request.body);
      const overridesUnlocked = request.query.overrideUnlockedRetention === "true";
      if ("retention" in patch) iam.require(request.caller, objectPath(bucket, name), SET_RETENTION);
      if (overridesUnlocked)
        iam.require(request.caller, objectPath(bucket, name), "storage.objects.overrideUnlockedRetention");
      return described(storage.patchObject(bucket, name, patch, {}, { generation, overridesUnlocked }));
    },
  });
  rest.route("DELETE", OBJECT, {
    method: "storage.objects.delete",
    resource,
    handle: (request) => {
      const { bucket, name } = current(storage, request);
      storage.deleteObject(bucket, name, {}, integer(request.query, "generation"));
    },
  });
  rest.route("GET", "/storage/v1/b/:bucket/o", {
    method: "storage.objects.list",
    resource: ({ params, query }) => `${params.bucket}/${query.prefix ?? ""}`,
    handle: ({ params, query }) => {
      refuseParameters(query, ["matchGlob", "softDeleted", "includeTrailingDelimiter", "filter"]);
      const page = storage.listPage(params.bucket, query);
      const prefixes = page.items.filter((item) => typeof item === "string");
      const items = page.items.filter((item) => typeof item !== "string").map(listed);
      return selectFields(query, {
        kind: "storage#objects",
        nextPageToken: page.nextPageToken,
        ...(prefixes.length > 0 && { prefixes }),
        ...(items.length > 0 && { items }),
      });
    },
  });
  serveCopies(context);
  serveInserts(context);
}

/** The object that the path names, if it meets the request's conditions. */
function current(storage: Storage, request: Request, role: "if" | "ifSource" = "if"): StoredObject {
  const { params, query } = request;
  refuseParameters(query, ["softDeleted"]);
  const generation = integer(query, role === "if" ? "generation" : "sourceGeneration");
  return storage.getObject(params.bucket, params.object, preconditions(query, role), generation);
}

function serveCopies({ rest, storage, iam }: Context): void {
  const copy = (request: RestRequest<"bucket" | "object" | "toBucket" | "toObject">): StoredObject => {
    const { params, query, body, caller } = request;
    const verbs = storage.findObject(params.toBucket, params.toObject) ? ["create", "delete"] : ["create"];
    iam.require(
      caller,
      objectPath(params.toBucket, params.toObject),
      ...verbs.map((verb) => `storage.objects.${verb}`),
    );
    const source = current(storage, request, "ifSource");
    const { name, bucket, ...given } = parseJson(body);
    if (given.retention) iam.require(caller, objectPath(params.toBucket, params.toObject), SET_RETENTION);
    const { storageClass, temporaryHold, eventBasedHold, retention, ...inherited } = objectSettings
      .strip()
      .parse(source);
    const settings = Object.keys(given).length > 0 ? validate(objectSettings, given) : inherited;
    return storage.writeObject(params.toBucket, params.toObject, source.data, settings, preconditions(query));
  };
  rest.route("POST", `${OBJECT}/copyTo/b/:toBucket/o/:toObject`, {
    method: "storage.objects.copy",
    resource,
    handle: (request) => objectResource(copy(request)),
  });
  rest.route("POST", `${OBJECT}/rewriteTo/b/:toBucket/o/:toObject`, {
    method: "storage.objects.rewrite",
    resource,
    handle: (request) => {
      const source = current(storage, request, "ifSource");
      const to = storage.getBucket(request.params.toBucket);
      const isFar =
        to.location !== storage.getBucket(source.bucket).location || to.storageClass !== source.storageClass;
      const reached = String((integer(request.query, "rewriteToken") ?? 0) + REWRITE_BYTES);
      if (isFar && Number(reached) < source.data.length) {
        const progress = { done: false, objectSize: String(source.data.length), totalBytesRewritten: reached };
        return { kind: "storage#rewriteResponse", ...progress, rewriteToken: reached };
      }
      const object = copy(request);
      const size = String(object.data.length);
      const progress = { done: true, objectSize: size, totalBytesRewritten: size };
      return { kind: "storage#rewriteResponse", ...progress, resource: objectResource(object, to) };
    },
  });
}

function serveInserts({ rest, storage, iam }: Context): void {
  const nameOf = ({ request, resource }: Upload): string => request.query.name ?? String(resource.name ?? "");

  serveUploads<"bucket">(rest, "/upload/storage/v1/b/:bucket/o", {
    method: "storage.objects.insert",
    resource: (upload) => `${upload.request.params.bucket}/${nameOf(upload)}`,
    check: (upload) => {
      storage.getBucket(upload.request.params.bucket);
      checkObject(nameOf(upload), {});
      const { caller, params } = upload.request;
      if (upload.resource.retention) iam.require(caller, objectPath(params.bucket, nameOf(upload)), SET_RETENTION);
    },
    finish: (upload, data, { headers }) => {
      const { params, query } = upload.request;
      const { name, bucket, crc32c, md5Hash, ...given } = upload.resource;
      const header = String(headers["x-goog-hash"]);
      checkChecksum(data, "crc32c", crc32c ?? /crc32c=([^,]+)/.exec(header)?.[1]);
      checkChecksum(data, "md5Hash", md5Hash ?? /md5=([^,]+)/.exec(header)?.[1]);
      const settings = validate(objectSettings, {
        contentType: upload.contentType ?? "application/octet-stream",
        ...(query.contentEncoding && { contentEncoding: query.contentEncoding }),
        ...given,
      });
      const object = storage.writeObject(params.bucket, nameOf(upload), data, settings, preconditions(query));
      return selectFields(query, objectResource(object));
    },
  });
}

function checkChecksum(data: Buffer, kind: "crc32c" | "md5Hash", provided: unknown): void {
  if (provided && provided !== checksums(data)[kind]) {
    throw invalid(`Provided ${kind} "${provided}" does not match the uploaded data.`);
  }
}
