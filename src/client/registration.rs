//! The hook events that inctx listens to, and how each must be registered.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registration {
    pub event: &'static str,
    pub matcher: Option<&'static str>,
    /// The client does not wait for it (`"async": true`), so it may walk the tree and tokenize.
    pub background: bool,
    /// The arguments after the program.
    pub args: &'static [&'static str],
}

/// A hook stuck on a dead network drive would otherwise hold up the conversation for ten minutes.
const TIMEOUT_SECONDS: u32 = 10;

impl Registration {
    /// `SessionEnd` keeps the client's own 1.5 s, which a `timeout` would raise.
    pub fn timeout_seconds(&self) -> Option<u32> {
        (!self.background && self.event != "SessionEnd").then_some(TIMEOUT_SECONDS)
    }
}

const fn hook(event: &'static str, background: bool) -> Registration {
    Registration { event, matcher: None, background, args: &["hook"] }
}

const fn guard(event: &'static str, matcher: Option<&'static str>) -> Registration {
    Registration { event, matcher, background: false, args: &["hook", "--guard"] }
}

/// The hooks to register, with the guard or without it.
pub fn registrations(with_guard: bool) -> Vec<Registration> {
    let mut hooks = vec![
        hook("SessionStart", true),
        hook("InstructionsLoaded", true),
        hook("Stop", true),
        hook("SubagentStop", true),
        hook("SessionEnd", false),
        Registration {
            matcher: Some("Bash|PowerShell|Edit|Write|MultiEdit|NotebookEdit"),
            ..hook("PostToolUse", true)
        },
    ];
    if with_guard {
        hooks.extend([
            // The guard must know of a compaction before the next prompt. Client 2.1.358 adds a line
            // to the context for any hook on this event, so without the guard `SessionStart` serves.
            hook("PostCompact", false),
            guard("UserPromptSubmit", None),
            guard("PreToolUse", Some("Edit|Write|MultiEdit|NotebookEdit")),
            guard("PostToolBatch", None),
        ]);
    } else {
        hooks.push(hook("UserPromptSubmit", false));
    }
    hooks
}
