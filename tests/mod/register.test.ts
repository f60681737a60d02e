// Draws the mod on each surface, with a stand-in for the program. `.ci/run mod` runs these.

import type { On, ProcessRunInit, RenderSurface } from "claude-code";
import { type Engine, expect, mock, test } from "claude-code/testing";

type Answer = (argv: readonly string[], init?: ProcessRunInit) => string;

const STATUSLINE = { type: "command", command: "inctx statusline" };
const SCROLL = { offset: 0, bodyRows: 9 };
const BAND = {
  hasSurvey: false,
  isCollapsed: false,
  isWorking: false,
  maxRows: 9,
  bodyColumns: 80,
  scroll: SCROLL,
  view: {},
};
const PANE = {
  title: "",
  isFocused: false,
  bodyColumns: 60,
  placement: "dock",
  view: {},
  scroll: SCROLL,
} as const;

/** Starts a session in which `answer` stands in for inctx, and returns the clock. */
async function start($: Engine, on: On, answer: Answer) {
  const clock = mock.clock(on);
  on("session.start", (_, event) => ({ cwd: event.cwd }));
  on("command.register", () => ({ value: { command: "inctx" } }));
  on("session.id", () => ({ value: "s1" }));
  on("session.root", () => ({ value: "/shop" }));
  on("session.cwd", () => ({ value: "/shop" }));
  on("fs.exists", () => ({ value: false }));
  on("settings.read", () => ({ value: { statusLine: STATUSLINE } }));
  on("ui.panes", () => ({
    value: [{ id: "inctx", title: "", isShown: true, isFocused: false, isPlaced: true }],
  }));
  on("ui.render", ($, site) => $.ui.resolve(site).Box({}));
  on("process.run", (_, { argv, init }) => {
    return {
      value: {
        exitCode: 0,
        stdout: answer(argv, init),
        stderr: "",
        isStdoutTruncated: false,
        isStderrTruncated: false,
      },
    };
  });
  await $.session.start({ cwd: "/shop", surface: "terminal", isInteractive: true });
  return clock;
}

function mountBand($: Engine, surface: RenderSurface) {
  return $.ui.mount({ plugin: "inctx", surface, component: "AbovePrompt", props: BAND });
}

test("only the terminal's statusline stands in for the band", async ($, on) => {
  const clock = await start($, on, (_, init) => {
    return JSON.parse(init?.stdin ?? "").statusLine ? "[]" : '[[{"text":"1/3","color":"green"}]]';
  });
  for (const surface of ["terminal", "desktop", "vscode"] as const) {
    const band = await mountBand($, surface);
    await clock.advance(1);
    const line = await band.find({ type: "Text", text: "1/3" });
    expect(line !== undefined).toBe(surface !== "terminal");
  }
});

test("a program that stops answering leaves no old figures", async ($, on) => {
  let answer = '[[{"text":"1/3"}]]';
  const clock = await start($, on, () => answer);
  const band = await mountBand($, "desktop");
  await clock.advance(1);
  expect(await band.find({ type: "Text", text: "1/3" })).toBeDefined();
  answer = "";
  await clock.advance(1000);
  expect(await band.find({ type: "Text", text: "1/3" })).toBeUndefined();
});

test("the pane shows this session's status in VS Code", async ($, on) => {
  const clock = await start($, on, (argv, init) => `${argv.join(" ")} in ${init?.env?.COLUMNS}`);
  const site = { plugin: "inctx", requestId: "inctx", props: PANE };
  const pane = await $.ui.mount({ ...site, surface: "vscode", component: "Pane" });
  await clock.advance(1);
  const code = await pane.find({ type: "Code" });
  expect(code?.props.source).toBe("inctx status --session s1 in 60");
});
