//! The hook events that inctx listens to, and how each must be registered.

/// One hook that inctx needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    pub event: &'static str,
    /// The tools for which it runs, or `None` for all.
    pub matcher: Option<&'static str>,
    /// The client does not wait for it (`"async": true`), so it may walk the tree and tokenize.
    pub background: bool,
    /// The arguments after the program.
    pub args: &'static [&'static str],
}

/// A hook stuck on a dead network drive would otherwise hold up the conversation for ten minutes.
const TIMEOUT_SECONDS: u32 = 10;

impl Registration {
    /// The `timeout` to register, which only a hook that the client waits for needs. `SessionEnd`
    /// keeps the client's own 1.5 s, which a `timeout` would raise.
    pub fn timeout_seconds(&self) -> Option<u32> {
        (!self.background && self.event != "SessionEnd").then_some(TIMEOUT_SECONDS)
    }
}

/// A hook that the client does not wait for.
const fn background(event: &'static str) -> Registration {
    Registration { event, matcher: None, background: true, args: &["hook"] }
}

/// A hook that the client waits for.
const fn blocking(event: &'static str) -> Registration {
    Registration { background: false, ..background(event) }
}

/// A hook whose answer the client reads.
const fn guard(event: &'static str, matcher: Option<&'static str>) -> Registration {
    Registration { matcher, args: &["hook", "--guard"], ..blocking(event) }
}

/// The hooks to register, with the guard or without it.
pub fn registrations(with_guard: bool) -> Vec<Registration> {
    let mut hooks = vec![
        background("SessionStart"),
        background("InstructionsLoaded"),
        background("Stop"),
        background("SubagentStop"),
        blocking("SessionEnd"),
        Registration {
            matcher: Some("Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit"),
            ..background("PostToolUse")
        },
    ];
    if with_guard {
        hooks.extend([
            // The guard must know of a compaction before the next prompt. Client 2.1.358 adds a line
            // to the context for any hook on this event, so without the guard `SessionStart` serves.
            blocking("PostCompact"),
            guard("UserPromptSubmit", None),
            guard("PreToolUse", Some("Edit|Write|MultiEdit|NotebookEdit")),
            guard("PostToolBatch", None),
        ]);
    } else {
        hooks.push(blocking("UserPromptSubmit"));
    }
    hooks
}
