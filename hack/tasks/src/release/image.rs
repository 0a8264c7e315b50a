//! An OCI image archive, which Docker, containerd, Podman and skopeo all read.
//!
//! It holds no time and nothing of the build machine, so one binary always gives one digest.

use std::collections::BTreeMap;
use std::fs;
use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_bed::Root;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::VERSION;
use crate::cargo;

const LARGEST: usize = 15 << 20;
const MEDIA: &str = "application/vnd.oci.image";

/// Writes the image and its binary to `out`, once the image has worked when unpacked in `root`.
pub fn write(binary: &Path, name: &str, out: &Path, root: &Path) -> Result<PathBuf> {
    let program = fs::read(binary).with_context(|| format!("cannot read {}", binary.display()))?;
    let architecture = architecture(&program)?;
    let archive = pack(&program, name)?;
    ensure!(archive.len() < LARGEST, "the image has {} bytes; the limit is 15 MiB", archive.len());

    let printed = cargo::output(unpack(&archive, root)?.entrypoint()?.arg("--version")).context(
        "capaso does not run in the image. It must be statically linked and built for this \
         machine, and the system must allow user namespaces",
    )?;
    ensure!(printed.contains(VERSION), "the image's capaso says that it is {printed}");

    let copy = out.join(format!("capaso-linux-{architecture}"));
    fs::write(&copy, program)?;
    fs::set_permissions(copy, fs::Permissions::from_mode(0o755))?;
    let file = out.join(format!("capaso-image-{architecture}.tar"));
    fs::write(&file, archive)?;
    Ok(file)
}

/// From the ELF header, by Go's names.
fn architecture(program: &[u8]) -> Result<&'static str> {
    match program.strip_prefix(b"\x7fELF").and_then(|header| header.get(14..16)) {
        Some([0x3e, 0]) => Ok("amd64"),
        Some([0xb7, 0]) => Ok("arm64"),
        _ => bail!("an image needs a Linux binary for x86-64 or AArch64; pass --no-image"),
    }
}

fn pack(program: &[u8], name: &str) -> Result<Vec<u8>> {
    let (full_name, tag) = qualify(name)?;
    let architecture = architecture(program)?;
    let files = tar([
        ("etc/ssl/certs/ca-certificates.crt", 0o644, root_certificates().as_bytes()),
        ("usr/local/bin/capaso", 0o755, program),
    ])?;
    let mut layer = GzEncoder::new(Vec::new(), Compression::default());
    layer.write_all(&files)?;
    let config = json!({
        "os": "linux",
        "architecture": architecture,
        "rootfs": {"type": "layers", "diff_ids": [digest(&files)]},
        "config": {
            // A number, or the kubelet could not tell that it is not root.
            "User": "65532:65532",
            "Env": ["PATH=/usr/local/bin"],
            "Entrypoint": ["capaso"],
            "Labels": {
                "org.opencontainers.image.title": "capaso",
                "org.opencontainers.image.version": VERSION,
                "org.opencontainers.image.licenses": env!("CARGO_PKG_LICENSE"),
            },
        },
    });

    let mut entries = BTreeMap::new();
    let mut add = |kind: &str, content: Vec<u8>| {
        let (media, size) = (format!("{MEDIA}.{kind}"), content.len());
        let descriptor = json!({"mediaType": media, "digest": digest(&content), "size": size});
        entries.insert(blob_path(&descriptor), content);
        descriptor
    };
    let layer = add("layer.v1.tar+gzip", layer.finish()?);
    let config = add("config.v1+json", config.to_string().into());
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": format!("{MEDIA}.manifest.v1+json"),
        "config": config,
        "layers": [layer],
    });
    let mut manifest = add("manifest.v1+json", manifest.to_string().into());
    manifest["platform"] = json!({"os": "linux", "architecture": architecture});
    manifest["annotations"] =
        json!({"org.opencontainers.image.ref.name": tag, "io.containerd.image.name": full_name});
    // Without containerd's image store, `docker load` reads only this list.
    let for_docker =
        json!([{"Config": blob_path(&config), "Layers": [blob_path(&layer)], "RepoTags": [name]}]);
    for (path, content) in [
        ("oci-layout", json!({"imageLayoutVersion": "1.0.0"})),
        ("index.json", json!({"schemaVersion": 2, "manifests": [manifest]})),
        ("manifest.json", for_docker),
    ] {
        entries.insert(path.to_owned(), content.to_string().into());
    }
    tar(entries.iter().map(|(path, content)| (path.as_str(), 0o644, content.as_slice())))
}

/// The name as the kubelet asks for it, which is the only form that clusterctl takes, and its tag.
pub fn qualify(name: &str) -> Result<(String, &str)> {
    let tag = name.rsplit('/').next().and_then(|last| last.split_once(':')).map(|(_, tag)| tag);
    let tag = tag.filter(|tag| !tag.is_empty() && !name.contains('@'));
    let tag = tag.context("--image needs a tag and no digest, as in example.com/capaso:v1")?;
    let registry = match name.split_once('/') {
        None => "docker.io/library/",
        Some((host, _)) if host.contains(['.', ':']) || host == "localhost" => "",
        Some(_) => "docker.io/",
    };
    Ok((format!("{registry}{name}"), tag))
}

/// Mozilla's, for `--entra-tokens`. The build machine's might include its employer's.
fn root_certificates() -> String {
    let pem = |certificate: &[u8]| {
        let lines: Vec<_> =
            certificate.chunks(48).map(|line| BASE64_STANDARD.encode(line)).collect();
        format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", lines.join("\n"))
    };
    webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(|certificate| pem(certificate)).collect()
}

/// Files by path, mode and content, each after its folders.
fn tar<'a>(files: impl IntoIterator<Item = (&'a str, u32, &'a [u8])>) -> Result<Vec<u8>> {
    let mut entries = BTreeMap::new();
    for (path, mode, content) in files {
        for folder in Path::new(path).ancestors().skip(1).filter(|it| *it != Path::new("")) {
            entries.insert(folder, (tar::EntryType::Directory, 0o755, &[][..]));
        }
        entries.insert(Path::new(path), (tar::EntryType::Regular, mode, content));
    }
    let mut archive = tar::Builder::new(Vec::new());
    for (path, (kind, mode, content)) in entries {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(kind);
        header.set_mode(mode);
        header.set_uid(0);
        header.set_gid(0);
        header.set_size(content.len().try_into()?);
        archive.append_data(&mut header, path, content)?;
    }
    Ok(archive.into_inner()?)
}

/// Follows the index to the layers, as a container runtime would.
fn unpack(archive: &[u8], folder: &Path) -> Result<Root> {
    let mut entries = BTreeMap::new();
    for entry in tar::Archive::new(archive).entries()? {
        let (mut entry, mut content) = (entry?, Vec::new());
        entry.read_to_end(&mut content)?;
        entries.insert(entry.path()?.display().to_string(), content);
    }
    let blob = |descriptor: &Value| {
        let content = entries.get(&blob_path(descriptor));
        let content = content.filter(|content| descriptor["digest"] == digest(content));
        content.with_context(|| format!("the image lacks {}", descriptor["digest"]))
    };
    let index: Value = serde_json::from_slice(entries.get("index.json").context("no index")?)?;
    let manifest: Value = serde_json::from_slice(blob(&index["manifests"][0])?)?;
    let config: Value = serde_json::from_slice(blob(&manifest["config"])?)?;
    fs::create_dir_all(folder)?;
    for layer in manifest["layers"].as_array().into_iter().flatten() {
        tar::Archive::new(GzDecoder::new(blob(layer)?.as_slice())).unpack(folder.join("rootfs"))?;
    }
    fs::write(folder.join("config.json"), config["config"].to_string())?;
    Root::at(folder)
}

fn blob_path(descriptor: &Value) -> String {
    format!("blobs/{}", descriptor["digest"].as_str().unwrap_or_default().replace(':', "/"))
}

fn digest(content: &[u8]) -> String {
    format!("sha256:{:x}", Sha256::digest(content))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_completed_as_the_kubelet_completes_it() {
        for (name, full) in [
            ("capaso:v1", "docker.io/library/capaso:v1"),
            ("team/capaso:v1", "docker.io/team/capaso:v1"),
            ("localhost/capaso:v1", "localhost/capaso:v1"),
            ("registry:5000/team/capaso:v1", "registry:5000/team/capaso:v1"),
        ] {
            assert_eq!(qualify(name).unwrap(), (full.to_owned(), "v1"));
        }
        for name in ["capaso", "capaso:", "registry:5000/capaso", "capaso@sha256:00"] {
            assert!(qualify(name).unwrap_err().to_string().contains("needs a tag"), "{name}");
        }
    }

    #[test]
    fn a_binary_that_needs_the_systems_libraries_gives_no_image() {
        let folder = tempfile::tempdir().unwrap();
        let (out, root) = (folder.path(), folder.path().join("image"));
        let error = write(Path::new("/bin/sh"), "capaso:v1", out, &root).unwrap_err();
        assert!(error.to_string().contains("statically linked"), "{error:#}");
        let unpacked = fs::read(root.join("rootfs/usr/local/bin/capaso")).unwrap();
        assert_eq!(unpacked, fs::read("/bin/sh").unwrap());
        assert_eq!(fs::read_dir(out).unwrap().count(), 1, "only the unpacked root is there");
    }
}
