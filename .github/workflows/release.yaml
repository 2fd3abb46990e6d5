# On a version's tag: builds the binaries, the crates, the chart and the images, and attaches them to a draft release.
name: release
on:
  push:
    tags: ["v[0-9]*"]
permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version of the crates and of the chart
        run: |
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          helm show chart charts/firesteel | grep -Fx "appVersion: ${GITHUB_REF_NAME#v}"
      - name: Licences and advisories
        run: cargo install --locked cargo-deny && cargo deny --locked check
      - name: Crates and chart
        run: |
          cargo package --locked --workspace
          helm package charts/firesteel --destination dist
          cp target/package/*.crate dist
      - uses: actions/upload-artifact@v4
        with: {name: packages, path: dist}

  build:
    needs: check
    strategy:
      matrix:
        include:
          - {runner: ubuntu-24.04, arch: amd64}
          - {runner: ubuntu-24.04-arm, arch: arm64}
    runs-on: ${{ matrix.runner }}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
      - name: Static binaries and images
        run: |
          docker build --target binaries --output binaries .
          mkdir dist
          tar -czf "dist/firesteel-linux-$ARCH.tar.gz" -C binaries .
          for image in operator engine r; do
            name=firesteel/$image:${GITHUB_REF_NAME#v}
            docker build --target "$image" --build-context binaries=binaries --tag "$name" .
            docker save "$name" | gzip >"dist/image-$image-$ARCH.tar.gz"
          done
          docker run --rm "firesteel/engine:${GITHUB_REF_NAME#v}" sql -e 'SELECT 6 * 7' | grep 42
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.arch }}
          path: dist

  draft:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: {path: dist, merge-multiple: true}
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum -- * | tee ../SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/* SHA256SUMS
