# A tag such as v0.1.0 pushes the image and drafts a release, which a maintainer then publishes.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 150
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
        rustup toolchain install "$version" --profile minimal
        rustup default "$version"
    - name: Check that the tag is the version
      run: grep --fixed-strings --line-regexp "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
    - name: Allow the checks their namespaces
      run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
    - name: Build and check
      run: |
        image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
        cargo xtask release --image "$image" --check

        aso=$(go -C hack/tools/aso list -m -f '{{.Version}}' github.com/Azure/azure-service-operator/v2)
        curl --fail --location --output target/aso.yaml \
          "https://github.com/Azure/azure-service-operator/releases/download/$aso/azureserviceoperator_$aso.yaml"
        binary=$(echo target/dist/capaso-linux-*)
        mkdir target/assets
        for provider in capaso azure; do
          cargo xtask release --image "$image" --binary "$binary" --no-image \
            --provider "$provider" --with-aso target/aso.yaml --out target/with-aso
          tar --create --gzip --file "target/assets/infrastructure-$provider-with-aso.tar.gz" \
            --directory target/with-aso "infrastructure-$provider"
        done
        cp target/dist/infrastructure-capaso/*/* target/dist/aso-values.yaml target/dist/capaso-* target/assets
    - uses: actions/upload-artifact@v4
      with:
        name: assets-${{ runner.arch }}
        path: target/assets

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
    - uses: actions/download-artifact@v5
      with:
        pattern: assets-*
        path: built
    - name: Gather the files
      # Only the binaries and images differ between architectures.
      run: |
        mv built/assets-X64 assets
        mv built/assets-ARM64/capaso-* assets
    - name: Push the image
      run: |
        image="ghcr.io/${GITHUB_REPOSITORY,,}:$GITHUB_REF_NAME"
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
        for architecture in amd64 arm64; do
          skopeo copy "oci-archive:assets/capaso-image-$architecture.tar" "docker://$image-$architecture"
        done
        docker buildx imagetools create --tag "$image" "$image-amd64" "$image-arm64"
    - name: Draft the release
      working-directory: assets
      run: |
        sums=$(sha256sum -- *)
        echo "$sums" >SHA256SUMS
        gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
