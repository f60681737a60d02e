//! Links a release build for Linux with glibc statically and at a fixed address, because loading
//! libraries and relocating would cost a hook more than its work does (see docs/performance.md).
//!
//! `+crt-static` would do the same, but only a user's configuration can set it, and `cargo install`
//! reads none of ours. Wherever a trial program does not link and run this way, nothing changes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// rustc asks for these shared libraries. Linker scripts of the same names give the static ones.
const STAND_INS: [(&str, &str); 3] = [
    ("libc.so", "GROUP(-l:libc.a -l:libgcc_eh.a -l:libgcc.a)"),
    ("libm.so", "INPUT(-l:libm.a)"),
    ("libgcc_s.so", "INPUT(-l:libgcc_eh.a)"),
];

/// Static threads were not reliable before glibc 2.34.
const TRIAL: &str = r#"
unsafe extern "C" { fn gnu_get_libc_version() -> *const std::ffi::c_char; }
fn main() {
    let version = unsafe { std::ffi::CStr::from_ptr(gnu_get_libc_version()) }.to_str().unwrap();
    assert!(version.split('.').map(|part| part.parse::<u32>().unwrap()).ge([2, 34]));
    let logarithm = std::thread::spawn(|| std::hint::black_box(8.0_f64).log2());
    assert_eq!(logarithm.join().unwrap(), 3.0);
    assert!(std::process::Command::new("true").status().unwrap().success());
    assert!(!std::fs::read_to_string("/proc/self/maps").unwrap().contains("/libc.so"));
}
"#;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=INCTX_LINK");
    let is_wanted = variable("PROFILE") == "release"
        && variable("INCTX_LINK") != "dynamic"
        && variable("TARGET").ends_with("-linux-gnu")
        && variable("TARGET") == variable("HOST")
        && !variable("CARGO_ENCODED_RUSTFLAGS").contains("crt-static");
    let out = PathBuf::from(variable("OUT_DIR"));
    if is_wanted && let Some(args) = static_args(&out).filter(|args| trial_runs(&out, args)) {
        args.iter().for_each(|arg| println!("cargo::rustc-link-arg-bins={arg}"));
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn static_args(out: &Path) -> Option<Vec<String>> {
    for (name, script) in STAND_INS {
        fs::write(out.join(name), script).ok()?;
    }
    Some(vec![format!("-L{}", out.to_str()?), "-static".to_owned(), "-no-pie".to_owned()])
}

/// Builds [`TRIAL`] with the user's linker and flags, and runs it.
fn trial_runs(out: &Path, link_args: &[String]) -> bool {
    let (source, program) = (out.join("trial.rs"), out.join("trial"));
    let mut rustc = Command::new(variable("RUSTC"));
    rustc.arg(&source).arg("--edition=2024").arg("-o").arg(&program);
    rustc.args(variable("CARGO_ENCODED_RUSTFLAGS").split('\x1f').filter(|flag| !flag.is_empty()));
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(link_args.iter().map(|arg| format!("-Clink-arg={arg}")));
    let succeeds = |command: &mut Command| command.output().is_ok_and(|run| run.status.success());
    fs::write(&source, TRIAL).is_ok()
        && succeeds(&mut rustc)
        && succeeds(&mut Command::new(program))
}
