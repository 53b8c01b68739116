name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: The README's test command, lint, olsgrade validate and the wheel
        run: bash .ci/run

  container:
    runs-on: ${{ matrix.machine }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        machine: [ubuntu-24.04, ubuntu-24.04-arm]
        engine: [docker, podman]
    steps:
      - uses: actions/checkout@v7
      - name: Install Podman where the runner lacks it
        if: matrix.engine == 'podman'
        run: command -v podman || (sudo apt-get update && sudo apt-get install -y podman)
      - name: Build the image, grade with and without Landlock, and open the marking page
        run: python3 .ci/container ${{ matrix.engine }}
