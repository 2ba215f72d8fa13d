import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { writeLicences } from "./licences.mjs";

// Google's clients are CommonJS and expect these three names.
const commonJsNames = `import{createRequire as __cr}from"node:module";\
const require=__cr(import.meta.url),__filename=import.meta.filename,__dirname=import.meta.dirname;`;

// A CommonJS package that becomes a chunk of its own has only a default export. This gives it its names back,
// even those that a spread would miss, such as Firestore's `v1`.
const namedLazyImports = {
  name: "named-lazy-imports",
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: "ts",
      contents: readFileSync(path, "utf8").replace(
        /await import\("[^.][^"]*"\)/g,
        "$&.then((chunk) => Object.create(chunk.default ?? null, Object.getOwnPropertyDescriptors(chunk)))",
      ),
    }));
  },
};

/** Writes a self-contained file per image, the CLI in chunks so that a command loads only what it uses, and the console. */
export async function bundle(root) {
  const shared = {
    absWorkingDir: root,
    bundle: true,
    platform: "node",
    format: "esm",
    target: "node20",
    outExtension: { ".js": ".mjs" },
    banner: { js: commonJsNames },
    // Node keeps the source in memory. Names stay, for stack traces.
    minifyWhitespace: true,
    lineLimit: 200,
    metafile: true,
    // The HCL parser names this for versions of Node that lack the global.
    external: ["performance"],
    logLevel: "error",
  };
  const services = readdirSync(join(root, "services"))
    .map((name) => ({ in: `services/${name}/src/main.ts`, out: name }))
    .filter((entry) => existsSync(join(root, entry.in)));
  const images = [...services, { in: "packages/cli/src/job-main.ts", out: "jobs" }];
  // The emulator's copies of the services share the CLI's chunks, so the package holds each library once.
  const localServices = services.map((entry) => ({ ...entry, out: `services/${entry.out}` }));
  rmSync(join(root, "dist"), { recursive: true, force: true });
  // `bqbm emulator` creates its views from the files that Terraform uses.
  cpSync(join(root, "terraform/monitoring"), join(root, "dist/monitoring"), { recursive: true });
  // The HCL parser reads this from the folder above its code.
  cpSync(join(root, "packages/cli/node_modules/@cdktn/hcl2json/main.wasm.gz"), join(root, "dist/main.wasm.gz"));
  const builds = await Promise.all([
    build({ ...shared, entryPoints: images, outdir: "dist/services" }),
    build({
      ...shared,
      entryPoints: [{ in: "packages/cli/src/main.ts", out: "bqbm" }, ...localServices],
      outdir: "dist/cli",
      splitting: true,
      plugins: [namedLazyImports],
    }),
    build({
      absWorkingDir: root,
      entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map(
        (file) => `packages/console/src/page/${file}`,
      ),
      loader: { ".html": "copy", ".svg": "copy" },
      outdir: "dist/console",
      bundle: true,
      minify: true,
      format: "esm",
      target: "es2022",
      metafile: true,
      logLevel: "error",
    }),
  ]);
  writeLicences(root, builds);
  chmodSync(join(root, "dist/cli/bqbm.mjs"), 0o755);
}
