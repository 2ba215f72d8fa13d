import { FoldersClient, ProjectsClient } from "@google-cloud/resource-manager";
import { expect, test } from "vitest";
import { closing, grpcOptions, http, start } from "./platform.ts";

async function setUp() {
  const emulator = await start({ pageSize: 2 });
  await http(emulator, "POST", "/v3/folders", { name: "folders/10", displayName: "Shop" });
  await http(emulator, "POST", "/v3/folders", { name: "folders/11", parent: "folders/10" });
  await http(emulator, "POST", "/v3/projects", { projectId: "nested", parent: "folders/11" });
  const [projects, folders] = [ProjectsClient, FoldersClient].map((Client) =>
    closing(new Client(grpcOptions(emulator))),
  );
  return { emulator, manager: emulator.resourceManager, projects, folders };
}

test("lists give direct, living children across pages", async () => {
  const { manager, projects, folders } = await setUp();
  for (const id of ["one", "two", "gone", "three"]) manager.placeProject(id, "folders/10");
  manager.requestDeletion("projects/gone");

  const [living] = await projects.listProjects({ parent: "folders/10" });
  expect(living.map(({ projectId }) => projectId)).toEqual(["one", "two", "three"]);
  const [all] = await projects.listProjects({ parent: "folders/10", showDeleted: true });
  expect(all.map(({ state }) => state)).toEqual(["ACTIVE", "ACTIVE", "DELETE_REQUESTED", "ACTIVE"]);
  expect((await folders.listFolders({ parent: "folders/10" }))[0]).toMatchObject([{ name: "folders/11" }]);
  await expect(folders.listFolders({ parent: "folders/99" })).rejects.toMatchObject({ code: 7 });
});

test("a project leads up to the organization, and exists once it is named", async () => {
  const { projects, folders } = await setUp();
  const [project] = await projects.getProject({ name: "projects/nested" });
  expect(project).toMatchObject({ name: expect.stringMatching(/^projects\/\d+$/), parent: "folders/11" });
  expect((await projects.getProject({ name: project.name }))[0].projectId).toBe("nested");
  expect((await folders.getFolder({ name: "folders/11" }))[0].parent).toBe("folders/10");
  expect((await projects.getProject({ name: "projects/new" }))[0].parent).toBe("organizations/1");
});

test("folders nest ten deep", async () => {
  const { resourceManager } = await start();
  let parent = "organizations/1";
  for (let depth = 1; depth <= 10; depth++) parent = resourceManager.createFolder({ parent }).name;
  expect(() => resourceManager.createFolder({ parent })).toThrow("10 deep");
});

test("permissions come from the stored policies, inherited ones included", async () => {
  const { emulator, manager, projects, folders } = await setUp();
  const bindings = [{ role: "roles/reader", members: ["user:a@example.com"] }];
  manager.setIamPolicy("folders/10", { bindings });
  emulator.iam.roles.set("roles/reader", [
    "x.read",
    "resourcemanager.folders.getIamPolicy",
    "resourcemanager.projects.getIamPolicy",
  ]);
  emulator.iam.members.set("test", "user:a@example.com");
  const held = async (resource) =>
    (await projects.testIamPermissions({ resource, permissions: ["x.read", "x.write"] }))[0].permissions;

  expect([await held("projects/nested"), await held("projects/outside")]).toEqual([["x.read"], []]);
  expect((await folders.getIamPolicy({ resource: "folders/10" }))[0].bindings).toMatchObject(bindings);
  expect((await projects.getIamPolicy({ resource: "projects/nested" }))[0].bindings).toEqual([]);
});
