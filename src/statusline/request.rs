//! The arguments of `inctx statusline`, read by hand: a parser would cost more than the redraw.

use std::ffi::OsString;

use super::names::Name;

/// What the command line asks of one redraw.
#[derive(Debug, Default, PartialEq)]
pub struct RedrawArgs {
    pub segments: Option<Vec<Name>>,
    pub wrap: Option<OsString>,
    /// Without `wrap`, wrap the statusline that the settings of a wider scope name.
    pub inherit: bool,
    /// Answer the plugin's mod, which draws the line above the prompt.
    pub band: bool,
    /// What was not understood. The rest still counts.
    pub problems: Vec<String>,
}

impl RedrawArgs {
    /// Reads the arguments. It never fails, since a redraw must print something.
    pub fn parse(args: &[OsString]) -> Self {
        let mut request = Self::default();
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let arg = arg.to_string_lossy();
            if arg == "--inherit" {
                request.inherit = true;
                continue;
            }
            if arg == "--band" {
                request.band = true;
                continue;
            }
            let (flag, attached) =
                arg.split_once('=').map_or((&*arg, None), |(flag, value)| (flag, Some(value)));
            if !matches!(flag, "--segments" | "--wrap") {
                request.problems.push(format!("unknown argument `{flag}`"));
                continue;
            }
            match attached.map(OsString::from).or_else(|| args.next().cloned()) {
                None => request.problems.push(format!("`{flag}` needs a value")),
                Some(command) if flag == "--wrap" => request.wrap = Some(command),
                Some(names) => request.add_segments(&names.to_string_lossy()),
            }
        }
        request
    }

    fn add_segments(&mut self, names: &str) {
        let segments = self.segments.get_or_insert_default();
        for name in names.split(',').map(str::trim).filter(|name| !name.is_empty()) {
            match Name::try_from(name.to_owned()) {
                Ok(name) => segments.push(name),
                Err(problem) => self.problems.push(problem),
            }
        }
    }
}
