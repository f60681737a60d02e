// The plugin's mod. It runs inctx and draws the answer: the line above the prompt, and
// `inctx status` in a pane. It hooks nothing that the conversation waits for.

/** @typedef {import("claude-code").EngineInterface} Engine */
/** @typedef {import("claude-code").RenderInput<"AbovePrompt" | "Pane">} Site */
/** @typedef {({ text: string } & import("claude-code").TextProps)[][]} Rows */

const PANE = "inctx";
const TICK_MS = 1000;
const TIMEOUT_MS = 10000;
// Hooks and transcript rows trail a turn, so we go on asking at every tick for this many after it.
// From then on we ask once in as many.
const TICKS = 3;

/**
 * The sites that the client has asked us to draw, each with inctx's last answer for it.
 * @type {Map<string, { site: Site, rows: Rows }>}
 */
const views = new Map();
let idleTicks = 0;
let isRefreshing = false;

/**
 * Runs the program that the plugin carries, or else the one on the PATH.
 * @param {Engine} $
 * @param {string[]} args
 * @param {{ env: Record<string, string>, stdin?: string }} input
 */
async function inctx($, args, input) {
  let program = "inctx";
  for (const carried of [`${$.plugin.root}/bin/inctx`, `${$.plugin.root}/bin/inctx.exe`]) {
    if (await $.fs.exists(carried)) program = carried;
  }
  // Windows looks for a program in the working directory first, so that must not be the project.
  return $.process.run([program, ...args], { ...input, cwd: $.plugin.root, timeoutMs: TIMEOUT_MS });
}

/**
 * @param {Engine} $
 * @param {Site} site
 * @returns {Promise<Rows>}
 */
async function askForLine($, site) {
  const stdin = JSON.stringify({
    session_id: await $.session.id(),
    workspace: { project_dir: await $.session.root(), current_dir: await $.session.cwd() },
    // Only the terminal draws a statusline. If that is ours, inctx answers with no rows.
    statusLine: site.surface === "terminal" ? (await $.settings.read()).statusLine : undefined,
  });
  const env = { COLUMNS: String(site.props.bodyColumns) };
  return JSON.parse((await inctx($, ["statusline", "--band"], { env, stdin })).stdout);
}

/**
 * @param {Engine} $
 * @param {Site} site
 * @returns {Promise<Rows>}
 */
async function askForStatus($, site) {
  const env = { COLUMNS: String(site.props.bodyColumns), NO_COLOR: "1" };
  const { stdout, stderr } = await inctx($, ["status", "--session", await $.session.id()], { env });
  return [[{ text: (stdout + stderr).trimEnd() }]];
}

/**
 * A failure leaves no old figures on show. The band stays quiet about it, and the pane says why.
 * @param {Engine} $
 * @param {Site} site
 * @returns {Promise<Rows>}
 */
async function ask($, site) {
  try {
    return site.component === "Pane" ? await askForStatus($, site) : await askForLine($, site);
  } catch (error) {
    return site.component === "Pane" ? [[{ text: `inctx did not run: ${error}` }]] : [];
  }
}

/** @param {Engine} $ */
async function refresh($) {
  if (isRefreshing) return;
  isRefreshing = true;
  try {
    const isPaneOpen = (await $.ui.panes()).length > 0;
    for (const [key, view] of views) {
      if (view.site.component === "Pane" && !isPaneOpen) {
        views.delete(key);
        continue;
      }
      const rows = await ask($, view.site);
      if (JSON.stringify(rows) !== JSON.stringify(view.rows)) {
        view.rows = rows;
        $.ui.invalidate("ui.render");
      }
    }
  } finally {
    isRefreshing = false;
  }
}

/** @param {Engine} $ */
async function tick($) {
  const sites = [...views.values()].map((view) => view.site);
  const isWorking = sites.some((site) => site.component === "AbovePrompt" && site.props.isWorking);
  idleTicks = isWorking ? 0 : idleTicks + 1;
  if (idleTicks <= TICKS || idleTicks % TICKS === 0) await refresh($);
}

/**
 * Draws the last answer at once, since drawing must not wait for a process.
 * @param {Engine} $
 * @param {Site} site
 */
function draw($, site) {
  const key = `${site.component} ${site.surface}`;
  const known = views.get(key);
  const view = known ?? { site, rows: [] };
  view.site = site;
  views.set(key, view);
  if (!known) $.clock.after(1, () => refresh($));
  idleTicks = 0;
  const first = view.rows[0]?.[0];
  if (!first) return undefined;
  const { Box, Code, Text } = $.ui.resolve(site);
  // Only `Code` keeps a table's columns in line on the surfaces whose letters differ in width.
  if (site.component === "Pane") return Code({ source: first.text });
  const children = view.rows.map((row) => {
    const spans = row.map(({ text, ...style }) => Text({ ...style, children: [text] }));
    return Text({ children: spans });
  });
  return Box({ flexDirection: "column", children });
}

/** @type {import("claude-code").Register} */
export const register = (on) => {
  on("session.start", async ($, event, next) => {
    const description = "Show which instruction files are in context, and what they cost";
    await $.command.register({ name: "inctx", description, immediate: true });
    $.clock.every(TICK_MS, () => tick($));
    return next(event);
  });
  on("command.run", { command: "inctx" }, async ($) => {
    const opened = await $.ui.open({ id: PANE, columns: 100, closeOnEscape: true });
    return opened.isPlaced ? {} : { text: "No pane can open here. Run `inctx status` instead." };
  });
  on("ui.render", { component: "AbovePrompt" }, ($, site, next) => {
    return site.props.hasSurvey ? next(site) : (draw($, site) ?? next(site));
  });
  on("ui.render", { component: "Pane", requestId: PANE }, ($, site, next) => {
    return draw($, site) ?? next(site);
  });
};
