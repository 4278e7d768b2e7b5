// Runs the test in tests/languages/types, beside what `homeostat types` prints for the CRDs there.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { env } from "node:process";
import { afterAll } from "vitest";

const folder = mkdtempSync(join(tmpdir(), "homeostat-types-"));
afterAll(() => rmSync(folder, { recursive: true }));

cpSync(join(import.meta.dirname, "../../../tests/languages/types"), folder, { recursive: true });
const command = ["types", join(folder, "crds.yaml"), "--lang", "typescript"];
writeFileSync(join(folder, "crds.ts"), execFileSync(env["HOMEOSTAT_BIN"] || "homeostat", command));
await import(join(folder, "plugin.ts"));
