import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";
import noImportCycle from "./no-import-cycle.js";

export default [
  { ignores: ["**/pkg", "**/site", "**/wasm"] },
  js.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: globals.browser } },
  { plugins: { local: { rules: { "no-import-cycle": noImportCycle } } }, rules: { "local/no-import-cycle": "error" } },
];
