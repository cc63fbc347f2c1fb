// Prints how a desktop client would start an unpacked bundle, given the user's answers as JSON.
// Usage: node bundle.ts FOLDER ANSWERS
import { readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";

const [folder, answers]: string[] = process.argv.slice(2);

const launch = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")),
  extensionPath: folder,
  systemDirs: {},
  userConfig: JSON.parse(answers),
  pathSeparator: sep,
});
console.log(JSON.stringify(launch));
