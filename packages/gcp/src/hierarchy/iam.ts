import type { FoldersClient, OrganizationsClient, ProjectsClient } from "@google-cloud/resource-manager";
import type { Connection } from "../connection.ts";
import { initialized, Lazy } from "../lazy.ts";

export interface Binding {
  role: string;
  members: string[];
  condition?: { expression: string; title?: string; description?: string } | null;
}

/** Earlier versions hide conditions. */
export const POLICY_VERSION = 3;

interface Clients {
  projects: ProjectsClient;
  folders: FoldersClient;
  organizations: OrganizationsClient;
}

/** Who holds which role on "projects/ID", "folders/NUMBER" and "organizations/NUMBER", and which inherits from which. */
export class IamReader {
  private readonly clients: Lazy<Clients>;

  constructor(private readonly connection: Connection) {
    this.clients = new Lazy(async () => {
      const { FoldersClient, OrganizationsClient, ProjectsClient } = await import("@google-cloud/resource-manager");
      return {
        projects: await initialized(new ProjectsClient(await connection.grpcOptions())),
        folders: await initialized(new FoldersClient(await connection.grpcOptions())),
        organizations: await initialized(new OrganizationsClient(await connection.grpcOptions())),
      };
    });
  }

  bindingsOn(resource: string): Promise<Binding[]> {
    return this.connection.call(`read the IAM policy of ${resource}`, async () => {
      const client = (await this.clients.get())[resource.split("/")[0] as keyof Clients];
      const request = { resource, options: { requestedPolicyVersion: POLICY_VERSION } };
      const [policy] = await client.getIamPolicy(request, this.connection.grpcCall);
      return (policy.bindings ?? []) as Binding[];
    });
  }

  /** Those of the permissions that the caller holds on a project or folder. */
  heldOn(resource: string, permissions: string[]): Promise<string[]> {
    return this.connection.call(`test your permissions on ${resource}`, async () => {
      const client = (await this.clients.get())[resource.split("/")[0] as keyof Clients];
      const [reply] = await client.testIamPermissions({ resource, permissions }, this.connection.grpcCall);
      return reply.permissions ?? [];
    });
  }

  async parentOf(name: string): Promise<string | undefined> {
    if (name.startsWith("organizations/")) return undefined;
    return this.connection.call(`look up ${name}`, async () => {
      const { projects, folders } = await this.clients.get();
      const { grpcCall } = this.connection;
      const [found] = await (name.startsWith("folders/")
        ? folders.getFolder({ name }, grpcCall)
        : projects.getProject({ name }, grpcCall));
      return found.parent || undefined;
    });
  }

  close(): Promise<void> {
    return this.clients.close(async (clients) => {
      await Promise.all(Object.values(clients).map((client) => client.close()));
    });
  }
}
