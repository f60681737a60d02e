name: inctx audit
description: Checks CLAUDE.md files, rules, skills and agents, and fails on the faults that a pull request brings.
branding:
  icon: file-text
  color: gray-dark

inputs:
  directory:
    description: The folder in which Claude Code is started.
    default: .
  base:
    description: The revision to compare with. If it is empty, every finding counts.
    default: ${{ github.event.pull_request.base.sha }}
  fail-on:
    description: The least severity that fails the job (error, warning, info or never).
    default: warning
  sarif:
    description: A path at which to write the findings as SARIF too.
    default: ""

outputs:
  summary:
    description: The path of the report in Markdown, which can be posted as a comment.
    value: ${{ steps.audit.outputs.summary }}

runs:
  using: composite
  steps:
    - id: find
      name: Look for inctx
      shell: bash
      run: |
        if ! command -v inctx >/dev/null; then
          # The build depends on nothing but these files, so their hash names it in the cache.
          cd "$GITHUB_ACTION_PATH"
          sources=$(find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | git hash-object --stdin-paths --no-filters | git hash-object --stdin)
          echo "key=inctx-$RUNNER_OS-$RUNNER_ARCH-$sources" >>"$GITHUB_OUTPUT"
          echo "$RUNNER_TEMP/inctx/bin" >>"$GITHUB_PATH"
        fi
    - id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/inctx
        key: ${{ steps.find.outputs.key }}
    - name: Build inctx
      if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      # In the action's own folder, so that the audited repository cannot configure the build.
      run: |
        cd "$GITHUB_ACTION_PATH"
        rustup toolchain install 1.95 --profile minimal
        cargo +1.95 install --locked --path . --root "$RUNNER_TEMP/inctx"
    # The build is saved now, since a job that fails saves no cache at its end.
    - if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/inctx
        key: ${{ steps.find.outputs.key }}
    - id: audit
      name: Audit
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF: ${{ inputs.sarif }}
      run: |
        audit() { inctx audit ${BASE:+"--base=$BASE"} "$@" -- "$DIRECTORY"; }
        summary=$RUNNER_TEMP/inctx-audit.md
        audit --format markdown --fail-on never >"$summary"
        cat "$summary" >>"$GITHUB_STEP_SUMMARY"
        echo "summary=$summary" >>"$GITHUB_OUTPUT"
        if [ -n "$SARIF" ]; then
          audit --format sarif --fail-on never >"$SARIF"
        fi
        audit --format github --fail-on "$FAIL_ON"
