import { type Config, fallbackPolicies } from "@bqbm/core";
import { ApiError, type Emulator } from "@bqbm/emulator";
import { defaultAccounts, type Expected, grantsAt, hostBuckets } from "@bqbm/operations/doctor/access";
import { type Place, placesOf } from "@bqbm/operations/doctor/places";

type Policy = ReturnType<Emulator["resourceManager"]["getIamPolicy"]>;

/** Makes the grants that Terraform and the scripts would. The emulator reports them, but enforces none. */
export function grantAsDeployed({ storage, resourceManager }: Emulator, config: Config): void {
  for (const [place, bucket] of Object.entries(hostBuckets(config))) {
    storage.setIamPolicy(
      bucket,
      withGrants(storage.getBucket(bucket).iamPolicy, grantsAt(config, place, defaultAccounts(config))),
    );
  }
  const ancestorsOf = (resource: string): string[] => {
    if (resource.startsWith("organizations/")) return [];
    const isFolder = resource.startsWith("folders/");
    const { parent } = isFolder ? resourceManager.getFolder(resource) : resourceManager.getProject(resource);
    return [parent, ...ancestorsOf(parent)];
  };
  const grant = ({ resource, place }: Omit<Place, "accounts">): void => {
    const lineage = [resource, ...ancestorsOf(resource)];
    const owner = resource.startsWith("folders/") ? lineage.at(-1) : resource;
    const grants = grantsAt(config, place, defaultAccounts(config)).map(({ role, ...rest }) => ({
      ...rest,
      role: role.startsWith("roles/") ? role : `${owner}/roles/${role}`,
    }));
    resourceManager.setIamPolicy(resource, withGrants(resourceManager.getIamPolicy(resource), grants));
    const top = lineage.findLast((level) => level.startsWith("folders/"));
    if (top && place.startsWith("data")) grant({ resource: top, place: "topFolder" });
  };

  grant({ resource: `projects/${config.project}`, place: "firestore" });
  const policies = fallbackPolicies(config.fallback).map(({ policy }) => policy);
  for (const place of placesOf(config, policies)) {
    try {
      grant(place);
    } catch (error) {
      // A folder that has not been made yet.
      if (!(error instanceof ApiError)) throw error;
    }
  }
}

function withGrants({ bindings = [] }: Policy, grants: Expected[]): Policy {
  const added = grants.map(({ member, role, condition }) => ({
    role,
    members: [member],
    ...(condition && { condition: { title: "Under a prefix", expression: condition } }),
  }));
  return { bindings: [...new Map([...bindings, ...added].map((each) => [JSON.stringify(each), each])).values()] };
}
