on: { pull_request: {}, push: { branches: [main] } } # a push only fills the cache
permissions: { contents: read }
jobs:
  notes:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: OWNER/daimon-ls@COMMIT
        with:
          team: git@github.com:acme/team-memory.git
          key: ${{ secrets.DAIMON_LS_TEAM_KEY }}
