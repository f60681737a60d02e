#!/usr/bin/env node
// What `npx inctx` runs. It starts the native program from this platform's package. Hooks never
// come this way: `inctx install` registers a copy of the native program.

const { spawn } = require("node:child_process");
const { constants } = require("node:os");
const { delimiter } = require("node:path");

const platformPackage = `inctx-${process.platform}-${process.arch}`;

/**
 * @param {string} cause
 * @param {string} wayOut
 * @returns {never}
 */
function fail(cause, wayOut) {
  console.error(`error: ${cause}\n${wayOut}`);
  // From a hook that somebody registered by hand, 2 would block the prompt.
  process.exit(["hook", "statusline"].includes(process.argv[2] ?? "hook") ? 1 : 2);
}

function findProgram() {
  const name = process.platform === "win32" ? "inctx.exe" : "inctx";
  try {
    return require.resolve(`${platformPackage}/bin/${name}`);
  } catch {
    return fail(
      `the package ${platformPackage}, which holds the inctx program, is not installed.`,
      "Install inctx again without --omit=optional. If there is no such package, build from source.",
    );
  }
}

/**
 * npx puts its own folders and the project's `node_modules/.bin` on the PATH. inctx must see the
 * PATH that Claude Code will have, and must not run a `git` that a cloned repository brings.
 */
function restorePath() {
  if (process.env.npm_command !== "exec") return;
  const folders = (process.env.PATH ?? "").split(delimiter);
  const isNpms = /node_modules[\\/]\.bin$|node-gyp-bin$/;
  process.env.PATH = folders.filter((folder) => !isNpms.test(folder)).join(delimiter);
}

restorePath();
const program = findProgram();
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => {
  fail(`cannot start ${program}: ${error.message}`, "Install inctx again, or build from source.");
});
// We outlive the program, so that it can put the terminal back before the shell's prompt returns.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => {
    // Windows gives Ctrl-C to the program itself, and `kill` there would end it at once.
    if (process.platform !== "win32") child.kill(signal);
  });
}
child.on("exit", (code, signal) => {
  process.exit(signal ? 128 + constants.signals[signal] : code);
});
