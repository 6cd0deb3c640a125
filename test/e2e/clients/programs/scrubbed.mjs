// Starts its child as an MCP host does, with nothing but PATH.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

const [text, how] = process.argv.slice(2);
const child = fileURLToPath(new URL("./fetch.mjs", import.meta.url));
const env = { PATH: process.env.PATH, NODE_OPTIONS: "--no-warnings" };
const start = { spawn, spawnSync, execFileSync }[how];
start(process.execPath, [child, text], { env, stdio: "inherit" });
