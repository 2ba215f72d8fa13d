import type { Host } from "../context.ts";
import { ApiError, invalid } from "../host/errors.ts";
import type { IamPolicy } from "../host/iam.ts";

export interface Container {
  /** "folders/NUMBER" or "projects/NUMBER". */
  name: string;
  parent: string;
  displayName: string;
  state: "ACTIVE" | "DELETE_REQUESTED";
  projectId?: string;
}

const ORGANIZATION = "organizations/1";
const MAX_DEPTH = 10;
const MAX_CHILD_FOLDERS = 300;

// Google does not reveal whether a resource exists.
const denied = (name: string): ApiError =>
  new ApiError(403, "accessDenied", `Permission denied on resource '${name}' (or it may not exist).`);

/** Folders, projects and their IAM policies, without the wire. */
export class ResourceManager {
  #state = {
    containers: new Map<string, Container>(),
    projectNames: new Map<string, string>(),
    policies: new Map<string, IamPolicy>(),
    lastNumber: 100_000_000_000,
  };
  readonly #changed: () => void;

  constructor({ persistence }: Host) {
    this.#changed = persistence.register("resourceManager", {
      save: () => this.#state,
      load: (saved) => {
        this.#state = saved;
      },
    });
  }

  createFolder(folder: { id?: string | number; parent?: string; displayName?: string } = {}): Container {
    const { id = ++this.#state.lastNumber, parent = ORGANIZATION, displayName = `folder-${id}` } = folder;
    const name = `folders/${id}`;
    if (!/^folders\/\d+$/.test(name)) throw invalid(`A folder id is a number, not "${id}".`);
    if (this.#state.containers.has(name)) throw new ApiError(409, "duplicate", `${name} already exists.`);
    if (this.children("folders", parent).length >= MAX_CHILD_FOLDERS || this.#lineage(parent).length > MAX_DEPTH) {
      throw new ApiError(
        400,
        "failedPrecondition",
        `Folders nest ${MAX_DEPTH} deep, ${MAX_CHILD_FOLDERS} to a parent.`,
      );
    }
    return this.#put({ name, parent, displayName, state: "ACTIVE" });
  }

  getFolder(name: string): Container {
    if (!/^folders\/\d+$/.test(name)) throw invalid(`Expected folders/NUMBER, not "${name}".`);
    return this.#get(name);
  }

  /** By id or number, with or without "projects/". An id never seen before is a new project under the organization. */
  getProject(idOrName: string): Container {
    const projectId = idOrName.replace(/^projects\//, "");
    if (/^\d+$/.test(projectId)) return this.#get(`projects/${projectId}`);
    if (!/^[\w.:-]+$/.test(projectId)) throw invalid(`Invalid project id: "${projectId}".`);
    const known = this.#state.projectNames.get(projectId);
    if (known) return this.#get(known);
    const name = `projects/${++this.#state.lastNumber}`;
    this.#state.projectNames.set(projectId, name);
    return this.#put({ name, projectId, parent: ORGANIZATION, displayName: projectId, state: "ACTIVE" });
  }

  /** Puts the project under "folders/NUMBER" or "organizations/NUMBER". */
  placeProject(projectId: string, parent = ORGANIZATION): Container {
    this.#checkParent(parent);
    return this.#put({ ...this.getProject(projectId), parent });
  }

  /** Takes "folders/NUMBER" or "projects/ID", as do the IAM methods. */
  requestDeletion(name: string): void {
    this.#put({ ...this.#get(this.#canonical(name)), state: "DELETE_REQUESTED" });
  }

  /** Direct children only. */
  children(kind: "folders" | "projects", parent: string, showDeleted = false): Container[] {
    this.#checkParent(parent);
    return [...this.#state.containers.values()].filter(
      (child) => child.parent === parent && child.name.startsWith(kind) && (showDeleted || child.state === "ACTIVE"),
    );
  }

  getIamPolicy(name: string): IamPolicy {
    return this.#state.policies.get(this.#canonical(name)) ?? {};
  }

  setIamPolicy(name: string, policy: IamPolicy): void {
    this.#state.policies.set(this.#canonical(name), policy);
    this.#changed();
  }

  #lineage(name: string): string[] {
    const parent = this.#state.containers.get(name)?.parent;
    return parent ? [name, ...this.#lineage(parent)] : [name];
  }

  #canonical(name: string): string {
    if (name.startsWith("projects/")) return this.getProject(name).name;
    this.#checkParent(name);
    return name;
  }

  #checkParent(name: string): void {
    if (!/^organizations\/\d+$/.test(name)) this.getFolder(name);
  }

  #get(name: string): Container {
    const container = this.#state.containers.get(name);
    if (!container) throw denied(name);
    return container;
  }

  #put(container: Container): Container {
    this.#state.containers.set(container.name, container);
    this.#changed();
    return container;
  }
}
