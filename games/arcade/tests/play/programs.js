// Builds the real page and the real program, with the maze's wrong rules.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const ARCADE = join(import.meta.dirname, "../..");

export const scratch = mkdtempSync(join(tmpdir(), "playproof-arcade-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

export function run(program, words, options = {}) {
    const stdio = ["ignore", "pipe", "inherit"];
    const defaults = { cwd: ARCADE, encoding: "utf8", maxBuffer: Infinity, stdio };
    return execFileSync(program, words, { ...defaults, ...options });
}

/** Returns the path of the page. */
export function buildPage() {
    const page = join(scratch, "arcade.html");
    run("python3", ["build-web", page, "--features", "controls"]);
    return page;
}

/** Returns the path of the native program. */
export function buildProgram() {
    const words = ["build", "--features", "controls", "--message-format", "json-render-diagnostics"];
    const messages = run("cargo", words).trim().split("\n").map((line) => JSON.parse(line));
    return messages.findLast((message) => message.executable).executable;
}

/** The state in which the native program ends a replay. */
export function endOf(program, game, replay) {
    return JSON.parse(run(program, [game, "--replay", replay, "--no-window"]));
}

/** Where to keep a screenshot. Set `SCREENSHOTS` to a folder to look at them afterwards. */
export function screenshotPath(name) {
    const folder = process.env.SCREENSHOTS ?? scratch;
    mkdirSync(folder, { recursive: true });
    return join(folder, name);
}
