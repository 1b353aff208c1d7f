# A job apart from the deterministic one: it needs a model, and its results vary. Copy it to .github/workflows/.
name: cofferdam-live
on:
  schedule: [{ cron: "17 3 * * 1" }]
  workflow_dispatch:
permissions: { contents: read }
jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 70
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: .cache/live
          key: live-${{ hashFiles('examples/live/run.sh', 'examples/live/to_gguf.py') }}
      - run: npm ci
      # Exit code 3 is "inconclusive". A small model ignores most baits, so here only a failure stops the job.
      - run: examples/live/run.sh --out cofferdam-live || [ $? -eq 3 ]
      - uses: actions/upload-artifact@v4
        if: always()
        with: { name: cofferdam-live, path: cofferdam-live }
