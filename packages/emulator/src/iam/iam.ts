import { notImplemented } from "../host/errors.ts";
import { Hooks } from "../host/gate.ts";
import type { Binding } from "../host/iam.ts";
import { refusal, resourcePath } from "./names.ts";
import { PREDEFINED_ROLES } from "./roles.ts";

/** One resource of the hierarchy, from an object or table up to the organization. */
export interface Level {
  /** A project goes by its id. */
  name: string;
  parent?: string;
  bindings: Binding[];
  replace(bindings: Binding[]): void;
}

/** A permission that a member needed. */
export interface PermissionUse {
  member: string;
  permission: string;
  resource: string;
  /** Every binding that gives it. With none, the member was refused. */
  grantedBy: { on: string; role: string; condition?: string }[];
}

const EVERYONE = ["allUsers", "allAuthenticatedUsers"];

/** Who may do what. Only the callers in `members` are checked: any other may do everything. */
export class Iam {
  /** The member ("user:…" or "serviceAccount:…") that each caller is. "tagger" takes in "tagger#3". */
  readonly members = new Map<string, string>();
  /** The permissions of each role. A custom role goes by its bare name, wherever it is defined. */
  readonly roles = new Map(Object.entries(PREDEFINED_ROLES));
  /** Members that have been deleted. A row access policy that names one is refused. */
  readonly deletedMembers = new Set<string>();
  readonly onUse = new Hooks<(use: PermissionUse) => void>();
  /** Each service answers for the resources whose policies it stores. */
  readonly levels = new Hooks<(resource: string) => Level | undefined>();
  /** Those of topics, keys and policy tags, which no call sets. */
  readonly #otherPolicies = new Map<string, Binding[]>();

  memberOf(caller: string): string | undefined {
    return this.members.get(caller) ?? this.members.get(caller.replace(/#.*/, ""));
  }

  /**
   * @param on "folders/N", "gs://bucket", "project", "project.dataset", "project.dataset.table" or a full name.
   * @param expression A condition of the form `resource.name.startsWith("…")`.
   */
  grant(member: string, role: string, on: string, expression?: string): void {
    const { bindings, replace } = this.#level(resourcePath(on));
    const isSame = (other: Binding): boolean =>
      other.role === role && other.members.includes(member) && other.condition?.expression === expression;
    if (bindings.some(isSame)) return;
    const condition = expression && { condition: { title: "Under a prefix", expression } };
    replace([...bindings, { role, members: [member], ...condition }]);
  }

  revoke(member: string, role: string, on: string): void {
    const { bindings, replace } = this.#level(resourcePath(on));
    const without = (binding: Binding): Binding =>
      bareRole(binding.role) === bareRole(role)
        ? { ...binding, members: binding.members.filter((other) => other !== member) }
        : binding;
    replace(bindings.map(without).filter(({ members }) => members.length > 0));
  }

  /** @throws ApiError in Google's words, for the first of the permissions that the caller lacks. */
  require(caller: string, resource: string, ...permissions: string[]): void {
    const member = this.memberOf(caller);
    if (!member) return;
    for (const permission of permissions) {
      const use = { member, permission, resource, grantedBy: this.grantsOf(member, permission, resource) };
      for (const observer of this.onUse) observer(use);
      if (use.grantedBy.length === 0) throw refusal(member, permission, resource);
    }
  }

  /** For what Google leaves out or masks instead of refusing. */
  allows(caller: string, resource: string, permission: string): boolean {
    if (this.held(caller, resource, [permission]).length === 0) return false;
    this.require(caller, resource, permission);
    return true;
  }

  /** The answer to testIamPermissions. */
  held(caller: string, resource: string, permissions: string[]): string[] {
    const member = this.memberOf(caller);
    return permissions.filter((permission) => !member || this.grantsOf(member, permission, resource).length > 0);
  }

  grantsOf(member: string, permission: string, resource: string): PermissionUse["grantedBy"] {
    const found: PermissionUse["grantedBy"] = [];
    for (let next: string | undefined = resource; next; ) {
      const { name, parent, bindings } = this.#level(next);
      for (const { role, members, condition } of bindings) {
        const isNamed = members.some((other) => other === member || EVERYONE.includes(other));
        if (isNamed && this.#permissionsOf(role).includes(permission) && isMet(condition?.expression, resource)) {
          found.push({ on: name, role: bareRole(role), condition: condition?.expression });
        }
      }
      next = parent;
    }
    return found;
  }

  #permissionsOf(role: string): string[] {
    const permissions = this.roles.get(bareRole(role));
    if (!permissions) throw notImplemented(`the role ${role}; add it to iam.roles`);
    return permissions;
  }

  #level(name: string): Level {
    for (const find of this.levels) {
      const level = find(name);
      if (level) return level;
    }
    return {
      name,
      parent: name.split("/").slice(0, -2).join("/"),
      bindings: this.#otherPolicies.get(name) ?? [],
      replace: (bindings) => void this.#otherPolicies.set(name, bindings),
    };
  }
}

const bareRole = (role: string): string => role.replace(/^(projects|organizations)\/[^/]+\/roles\//, "");

/** Listing is a call on the bucket, so a condition on the names of objects never allows it. */
function isMet(expression: string | undefined, resource: string): boolean {
  if (expression === undefined) return true;
  const prefix = /^resource\.name\.startsWith\(["']([^"']*)["']\)$/.exec(expression)?.[1];
  if (prefix === undefined) throw notImplemented(`the IAM condition ${expression}`);
  return resource.startsWith(prefix);
}
