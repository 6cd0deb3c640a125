name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        node: [20, 22, 24]
    steps:
      - uses: actions/checkout@v6
        with:
          # The install tests clone this checkout.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: ${{ matrix.node }}
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Run every check
        # It runs as root, for apt, network namespaces and the image build.
        run: |
          sudo git config --system --add safe.directory "$GITHUB_WORKSPACE"
          sudo git config --system --add safe.directory "$GITHUB_WORKSPACE/.git"
          sudo env "PATH=$PATH" CI=true .ci/run

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: ./
        with:
          scenarios: scenarios/refunds
          agent: node scenarios/refunds/careful.mjs
          repeat: 2
