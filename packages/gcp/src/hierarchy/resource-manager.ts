import type { FoldersClient, ProjectsClient } from "@google-cloud/resource-manager";
import type { Connection } from "../connection.ts";
import { initialized, Lazy } from "../lazy.ts";
import { PAGE_SIZE, type Page } from "../pages.ts";

const FOLDER_PREFIX = "folders/";

/** The tree of folders and projects. Folders are named by their bare numbers. */
export class ResourceManager {
  private readonly clients: Lazy<{ projects: ProjectsClient; folders: FoldersClient }>;

  constructor(private readonly connection: Connection) {
    this.clients = new Lazy(async () => {
      const { FoldersClient, ProjectsClient } = await import("@google-cloud/resource-manager");
      return {
        projects: await initialized(new ProjectsClient(await connection.grpcOptions())),
        folders: await initialized(new FoldersClient(await connection.grpcOptions())),
      };
    });
  }

  /** One page of a folder's direct projects. */
  listProjects(folder: string, pageToken?: string): Promise<Page<string>> {
    return this.connection.call(`list the projects of folder ${folder}`, async () => {
      const request = { parent: FOLDER_PREFIX + folder, pageSize: PAGE_SIZE, pageToken };
      const [items, , reply] = await (await this.clients.get()).projects.listProjects(
        request,
        this.connection.grpcCall,
      );
      return { items: items.map((item) => item.projectId ?? ""), nextPageToken: reply?.nextPageToken || undefined };
    });
  }

  /** One page of a folder's direct sub-folders. */
  listFolders(folder: string, pageToken?: string): Promise<Page<string>> {
    return this.connection.call(`list the sub-folders of folder ${folder}`, async () => {
      const request = { parent: FOLDER_PREFIX + folder, pageSize: PAGE_SIZE, pageToken };
      const [items, , reply] = await (await this.clients.get()).folders.listFolders(request, this.connection.grpcCall);
      const ids = items.map((item) => folderId(item.name) ?? "");
      return { items: ids, nextPageToken: reply?.nextPageToken || undefined };
    });
  }

  /** A project's folders, nearest first. @param parentOf May be a cached `parentOfFolder`. */
  async foldersOf(
    project: string,
    parentOf: (folder: string) => Promise<string | undefined> = (folder) => this.parentOfFolder(folder),
  ): Promise<string[]> {
    const folders: string[] = [];
    for (let folder = await this.folderOfProject(project); folder; folder = await parentOf(folder))
      folders.push(folder);
    return folders;
  }

  holds(project: string, permission: string): Promise<boolean> {
    return this.connection.call(`test permissions on project ${project}`, async () => {
      const request = { resource: `projects/${project}`, permissions: [permission] };
      const [reply] = await (await this.clients.get()).projects.testIamPermissions(request, this.connection.grpcCall);
      return reply.permissions?.includes(permission) === true;
    });
  }

  private folderOfProject(project: string): Promise<string | undefined> {
    return this.connection.call(`look up the folder of project ${project}`, async () => {
      const { projects } = await this.clients.get();
      const [found] = await projects.getProject({ name: `projects/${project}` }, this.connection.grpcCall);
      return folderId(found.parent);
    });
  }

  parentOfFolder(folder: string): Promise<string | undefined> {
    return this.connection.call(`look up the parent of folder ${folder}`, async () => {
      const { folders } = await this.clients.get();
      const [found] = await folders.getFolder({ name: FOLDER_PREFIX + folder }, this.connection.grpcCall);
      return folderId(found.parent);
    });
  }

  close(): Promise<void> {
    return this.clients.close(async ({ projects, folders }) => {
      await Promise.all([projects.close(), folders.close()]);
    });
  }
}

function folderId(name: string | null | undefined): string | undefined {
  return name?.startsWith(FOLDER_PREFIX) ? name.slice(FOLDER_PREFIX.length) : undefined;
}
