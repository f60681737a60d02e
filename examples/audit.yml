# Copy this file to .github/workflows/, and name your copy of inctx in its last step.
name: Instructions

# Every pull request is audited, since deleting any file can make an instruction untrue.
on: pull_request

permissions:
  contents: read

jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          # The history holds the base, and shows what was deleted or renamed.
          fetch-depth: 0
          persist-credentials: false
      - uses: OWNER/inctx@main # better a commit or a tag
        with:
          fail-on: warning
