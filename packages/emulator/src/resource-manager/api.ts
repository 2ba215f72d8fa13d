import { z } from "zod";
import type { Host } from "../context.ts";
import type { ProtoSource } from "../host/grpc.ts";
import { parseJson } from "../host/rest.ts";
import { validate } from "../host/validate.ts";
import type { ResourceManager } from "./resource-manager.ts";

const protos: ProtoSource = () =>
  import("@google-cloud/resource-manager/build/protos/protos.json", { with: { type: "json" } });

interface ListRequest {
  parent?: string;
  pageSize?: number | string;
  pageToken?: string;
  showDeleted?: boolean;
}

const placement = { parent: z.string().optional(), displayName: z.string().optional() };
// Google picks a folder's number; here the caller may, to match the one in a configuration.
const newFolder = z.strictObject({ ...placement, name: z.string().optional() });
const newProject = z.strictObject({ ...placement, projectId: z.string() });

export function serveResourceManager({ grpc, rest, paging, iam }: Host, manager: ResourceManager): void {
  const kinds = [
    { kind: "folders", noun: "Folder", get: (name: string) => manager.getFolder(name) },
    { kind: "projects", noun: "Project", get: (name: string) => manager.getProject(name) },
  ] as const;

  for (const { kind, noun, get } of kinds) {
    const list = ({ parent = "", pageSize, pageToken, showDeleted }: ListRequest): object => {
      const children = manager.children(kind, parent, showDeleted);
      const { items, nextPageToken } = paging.pageByName({ size: pageSize, token: pageToken }, children);
      return { [kind]: items, nextPageToken };
    };
    const service = grpc.service(protos, `google.cloud.resourcemanager.v3.${noun}s`);
    service.unary<{ name?: string }>(`Get${noun}`, {
      method: `resourcemanager.${kind}.get`,
      resource: ({ name }) => name,
      handle: ({ name = "" }) => get(name),
    });
    service.unary<ListRequest>(`List${noun}s`, {
      method: `resourcemanager.${kind}.list`,
      resource: ({ parent }) => parent,
      handle: list,
    });
    service.unary<{ resource?: string }>("GetIamPolicy", {
      method: `resourcemanager.${kind}.getIamPolicy`,
      resource: ({ resource }) => resource,
      handle: ({ resource = "" }) => ({ version: 1, ...manager.getIamPolicy(resource) }),
    });
    service.unary<{ resource?: string; permissions?: string[] }>("TestIamPermissions", {
      method: `resourcemanager.${kind}.testIamPermissions`,
      resource: ({ resource }) => resource,
      handle: ({ resource = "", permissions = [] }, caller) => {
        get(resource);
        return { permissions: iam.held(caller, resource, permissions) };
      },
    });
    rest.route("GET", `/v3/${kind}`, {
      method: `resourcemanager.${kind}.list`,
      resource: ({ query }) => query.parent ?? "",
      handle: ({ query }) => list({ ...query, showDeleted: query.showDeleted === "true" }),
    });
  }

  grpc.service(protos, "google.cloud.resourcemanager.v3.Organizations").unary<{ resource?: string }>("GetIamPolicy", {
    method: "resourcemanager.organizations.getIamPolicy",
    resource: ({ resource }) => resource,
    handle: ({ resource = "" }) => ({ version: 1, ...manager.getIamPolicy(resource) }),
  });

  rest.route("POST", "/v3/folders", {
    method: "resourcemanager.folders.create",
    handle: ({ body }) => {
      const { name, ...folder } = validate(newFolder, parseJson(body));
      return { done: true, response: manager.createFolder({ ...folder, id: name?.replace(/^folders\//, "") }) };
    },
  });
  rest.route("POST", "/v3/projects", {
    method: "resourcemanager.projects.create",
    handle: ({ body }) => {
      const { projectId, parent } = validate(newProject, parseJson(body));
      return { done: true, response: manager.placeProject(projectId, parent) };
    },
  });
}
