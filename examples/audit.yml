# The action is not published, so it runs from your own copy of inctx:
# 1. Push inctx to a repository of yours. If that is private, let your other repositories use it
#    under Settings, Actions, General, Access.
# 2. Copy this file to .github/workflows/, and put that repository in place of OWNER/inctx.
# The first run builds inctx, which takes a few minutes, unless it is on the PATH. The build is cached.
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
      - uses: OWNER/inctx@main # A commit or a tag is safer than a branch.
        with:
          fail-on: warning
