name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-24.04
    # Without the cache, ASO is compiled first.
    timeout-minutes: 120
    steps:
    - uses: actions/checkout@v5
      with:
        persist-credentials: false
    - uses: actions/setup-go@v6
      with:
        go-version-file: hack/tools/aso/go.mod
        cache: false
    - name: Install the oldest supported Rust
      run: |
        version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
        rustup toolchain install "$version" --profile default
        rustup default "$version"
    - name: Keep the test bed's programs
      uses: actions/cache@v4
      with:
        path: ~/.cache/capaso
        key: bed-${{ runner.arch }}-${{ hashFiles('hack/tools/*/go.mod', 'tests/bed/src/tools/*.rs') }}
        restore-keys: bed-${{ runner.arch }}-
    - name: Allow the tests a network namespace
      run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
    - run: .ci/run
    - name: Keep the logs of a failure
      if: failure()
      uses: actions/upload-artifact@v4
      with:
        name: bed-logs
        path: target/bed/**/*.log
