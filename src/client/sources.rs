//! The client's `--setting-sources` flag, with which a user leaves a repository's files out.
//!
//! Client 2.1.358 tells its hooks nothing of the flag, so it is read from the client's command line.

use super::settings::SettingsScope;

const FLAG: &str = "--setting-sources";

/// The scopes whose settings and instruction files the client loads.
#[derive(Debug, PartialEq, Eq)]
pub enum SettingSources {
    /// The client was started without the flag.
    All,
    /// The flag names these. Managed files load whatever it says.
    Only(Vec<SettingsScope>),
}

impl SettingSources {
    /// Those of the client that runs this hook. `None` where its command line cannot be read.
    pub fn of_running_client() -> Option<Self> {
        let pid: u32 = std::env::var("CLAUDE_PID").ok()?.parse().ok()?;
        let args = arguments_of(pid)?;
        // A process that has set its own title has overwritten its arguments.
        if args.len() < 2 {
            return None;
        }
        Some(Self::from_arguments(&args))
    }

    /// Whether the client loads the files of this scope.
    pub fn include(&self, scope: SettingsScope) -> bool {
        match self {
            Self::All => true,
            Self::Only(scopes) => scope == SettingsScope::Managed || scopes.contains(&scope),
        }
    }

    /// The last flag wins, as in the client.
    fn from_arguments(args: &[String]) -> Self {
        let mut sources = Self::All;
        let mut args = args.iter().take_while(|arg| *arg != "--");
        while let Some(arg) = args.next() {
            let list = match arg.strip_prefix(FLAG) {
                Some("") => args.next().map(String::as_str),
                Some(joined) => joined.strip_prefix('='),
                None => None,
            };
            if let Some(list) = list {
                let mut scopes = SettingsScope::ALL.to_vec();
                scopes.retain(|scope| list.split(',').any(|name| name.trim() == scope.name()));
                sources = Self::Only(scopes);
            }
        }
        sources
    }
}

#[cfg(target_os = "linux")]
fn arguments_of(pid: u32) -> Option<Vec<String>> {
    let bytes = std::fs::read(format!("/proc/{pid}/cmdline")).ok()?;
    let line = String::from_utf8_lossy(&bytes);
    let mut args: Vec<_> = line.split_terminator('\0').map(str::to_owned).collect();
    // The rest of an overwritten command line is empty, but so is the list of `--setting-sources ""`.
    if args.iter().skip(1).all(String::is_empty) {
        args.truncate(1);
    }
    Some(args)
}

/// `ps` joins the arguments with spaces, which loses nothing of a list of scopes.
#[cfg(all(unix, not(target_os = "linux")))]
fn arguments_of(pid: u32) -> Option<Vec<String>> {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.args(["-ww", "-o", "args=", "-p", &pid.to_string()]);
    let line = crate::sys::probe::first_line(ps).ok()?;
    Some(line.split(' ').filter(|word| *word != "--").map(str::to_owned).collect())
}

#[cfg(not(unix))]
fn arguments_of(_: u32) -> Option<Vec<String>> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_flag_is_read_in_each_spelling() {
        let read = |args: &[&str]| {
            let args: Vec<_> = args.iter().map(|arg| arg.to_string()).collect();
            SettingSources::from_arguments(&args)
        };
        let only = |scopes: &[SettingsScope]| SettingSources::Only(scopes.to_vec());
        assert_eq!(read(&["claude", "-p", "say --setting-sources user"]), SettingSources::All);
        assert_eq!(read(&["claude", "--", FLAG, "user"]), SettingSources::All);
        assert_eq!(read(&["claude", FLAG, "user", "-p"]), only(&[SettingsScope::User]));
        assert_eq!(read(&["claude", FLAG, ""]), only(&[]));
        assert_eq!(
            read(&["claude", FLAG, "project", "--setting-sources=local, user"]),
            only(&[SettingsScope::User, SettingsScope::Local])
        );
    }
}
