# The audit reads the whole folder, since deleting any file can make an instruction untrue.
- id: inctx-audit
  name: inctx audit
  description: Check CLAUDE.md files and rules. Builds inctx from source.
  entry: inctx audit
  language: rust
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
- id: inctx-audit-system
  name: inctx audit
  description: Check CLAUDE.md files and rules, with the inctx on the PATH.
  entry: inctx audit
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
