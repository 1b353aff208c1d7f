# Copy to .github/workflows/cofferdam.yml. It expects cofferdam among the project's devDependencies.
name: Cofferdam
on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read
  security-events: write

jobs:
  cofferdam:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - run: npm ci
      - name: Allow the sealed network
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # A failed check exits with 1 and an inconclusive one with 3. Both fail the job.
      - run: npx --no cofferdam run --out results
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('results/summary.md') != '' }}
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cofferdam-results
          path: results
      # Remove this step, and its permission, if the repository has no code scanning.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('results/results.sarif') != '' }}
        with:
          sarif_file: results/results.sarif
          category: cofferdam
