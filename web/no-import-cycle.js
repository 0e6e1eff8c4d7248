// An ESLint rule against import cycles. Unlike `no-cycle` of eslint-plugin-import, it counts imports of types too.

import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import typescript from "typescript";

/** The source files that `file` imports by relative path. TypeScript imports `a.ts` as `a.js`. */
function importsOf(file) {
  return typescript
    .preProcessFile(readFileSync(file, "utf8"))
    .importedFiles.filter(({ fileName }) => fileName.startsWith("."))
    .map(({ fileName }) => resolve(dirname(file), fileName))
    .flatMap((path) => [path.replace(/\.js$/, ".ts"), path].find(existsSync) ?? []);
}

/** A chain of imports from `file` to `target`, if there is one. */
function findChain(file, target, visited = new Set()) {
  for (const next of importsOf(file)) {
    if (next === target) return [file, next];
    if (visited.has(next)) continue;
    const rest = findChain(next, target, visited.add(next));
    if (rest) return [file, ...rest];
  }
}

export default {
  create: (context) => ({
    Program(node) {
      const cycle = findChain(context.filename, context.filename);
      if (cycle) context.report({ node, message: `Import cycle: ${cycle.map((file) => basename(file)).join(" → ")}` });
    },
  }),
};
