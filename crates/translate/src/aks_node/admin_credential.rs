//! Keeping the cluster's admin credential out of bootstrap data. From there it would reach every
//! node, and an ASO object that is no Secret.

use std::io::Read;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use capaso_plan::Problem;
use flate2::read::GzDecoder;
use percent_encoding::percent_decode;
use serde_json::Value;

use super::user_data::refusal;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);
/// A file in base64, of a kubeconfig, whose key is in base64 again.
const DEEPEST: u8 = 2;
/// For all that one piece of data holds. With the next two, it bounds the time that a search takes.
const MOST_UNPACKED: u64 = 1 << 20;
const MOST_CREDENTIALS: usize = 8;
/// Of a longer one, the end is enough.
const LONGEST: usize = 128;
/// Anything shorter could be there by chance.
const SHORTEST: usize = 12;
const GZIP: [u8; 2] = [0x1f, 0x8b];
const AKS_USERS: [&str; 2] = ["clusterAdmin_", "clusterUser_"];

pub(super) fn check_absent(kubeconfigs: &[&[u8]], data: &[u8]) -> Result<(), Problem> {
    let credentials: Vec<Vec<u8>> = kubeconfigs.iter().flat_map(|it| credentials(it)).collect();
    let mut allowance = MOST_UNPACKED;
    if holds(data, &credentials, DEEPEST, &mut allowance) {
        return Err(refusal(
            "holds the cluster's admin credential. Remove the kubeconfig file, the discovery block \
             and the commands that use them from the KubeadmConfig: a node needs none of them",
        ));
    }
    if allowance == 0 {
        return Err(refusal(
            "unpacks to 1 MiB or more, too much to search for credentials; shorten its files",
        ));
    }
    Ok(())
}

/// The tokens and keys of a kubeconfig. A key counts in base64, and by a line of its PEM form.
/// AKS's name for the user counts too: it gives away a copy whose token has since been renewed,
/// and is still valid.
fn credentials(kubeconfig: &[u8]) -> Vec<Vec<u8>> {
    let config: Value = serde_saphyr::from_slice(kubeconfig).unwrap_or_default();
    let users = config["users"].as_array().into_iter().flatten();
    let found = users.flat_map(|named| {
        let is_akss = |name: &&str| AKS_USERS.iter().any(|it| name.starts_with(it));
        let (name, user) = (named["name"].as_str().filter(is_akss), &named["user"]);
        let [token, key] =
            ["token", "client-key-data"].map(|name| user[name].as_str().unwrap_or_default());
        let pem = BASE64.decode(key).unwrap_or_default();
        // The first line of the body is much the same in all keys.
        let line = pem.split(|it| *it == b'\n').filter(|it| !it.starts_with(b"-----")).nth(1);
        let texts = [token, key, name.unwrap_or_default()].map(str::as_bytes);
        texts
            .into_iter()
            .chain(line)
            .filter_map(|it| it.rchunks(LONGEST).next())
            .map(Vec::from)
            .collect::<Vec<_>>()
    });
    found.filter(|it| it.len() >= SHORTEST).take(MOST_CREDENTIALS).collect()
}

/// Looks through the encodings that cloud-init and Ignition have for a file.
fn holds(data: &[u8], credentials: &[Vec<u8>], depth: u8, allowance: &mut u64) -> bool {
    let mut unpacked = Vec::new();
    if data.starts_with(&GZIP) {
        let _ = GzDecoder::new(data).take(*allowance).read_to_end(&mut unpacked);
    }
    *allowance = allowance.saturating_sub(unpacked.len() as u64);
    let text: Vec<u8> =
        percent_decode(if unpacked.is_empty() { data } else { &unpacked }).collect();
    let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    // A long value may be folded, so lines that hold nothing else are joined.
    let lines = text.split(|it| *it == b'\n').map(<[u8]>::trim_ascii);
    let joined: Vec<u8> = lines
        .flat_map(|line| {
            let is_part = line.iter().all(|it| is_base64(it) || *it == b'=');
            line.iter().copied().chain((!is_part).then_some(b'\n'))
        })
        .collect();
    credentials.iter().any(|it| joined.windows(it.len()).any(|window| window == it))
        || (depth > 0
            && joined.split(|it| !is_base64(it)).filter(|run| run.len() >= SHORTEST).any(|run| {
                BASE64
                    .decode(run)
                    .is_ok_and(|inner| holds(&inner, credentials, depth - 1, allowance))
            }))
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn is_in(data: &[u8], credentials: &[Vec<u8>]) -> bool {
        holds(data, credentials, DEEPEST, &mut { MOST_UNPACKED })
    }

    #[test]
    fn many_packed_files_share_one_allowance() {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packed.write_all(&vec![b' '; MOST_UNPACKED as usize / 2]).unwrap();
        let file = format!("content: {}\n", BASE64.encode(packed.finish().unwrap()));
        for (files, left) in [(1, MOST_UNPACKED / 2), (500, 0)] {
            let mut allowance = MOST_UNPACKED;
            assert!(!holds(file.repeat(files).as_bytes(), &[], DEEPEST, &mut allowance));
            assert_eq!(allowance, left);
        }
    }

    #[test]
    fn a_copy_is_still_found_once_the_token_has_been_renewed() {
        let kubeconfig =
            |name, token| format!("users:\n- name: {name}\n  user: {{token: {token}}}\n");
        for (name, is_found) in [("clusterUser_group_aks", true), ("kubernetes-admin", false)] {
            let renewed = credentials(kubeconfig(name, "the-second-token").as_bytes());
            let copy = BASE64.encode(kubeconfig(name, "the-first-token"));
            assert_eq!(is_in(copy.as_bytes(), &renewed), is_found, "{name}");
        }
    }

    #[test]
    fn a_long_token_is_found_however_it_is_folded() {
        let token: String = (0..700).map(|it| format!("t{it}")).collect();
        let kubeconfig = format!("users:\n- user:\n    token: {token}\n");
        let credentials = credentials(kubeconfig.as_bytes());
        for (text, width) in [(token, 64), (BASE64.encode(&kubeconfig), 76)] {
            let lines: Vec<&[u8]> = text.as_bytes().chunks(width).collect();
            let data = [b"content: |\n  ", &*lines.join(&b"\r\n  "[..])].concat();
            assert!(is_in(&data, &credentials));
            assert!(!is_in(&data[..data.len() / 2], &credentials));
        }
    }

    #[test]
    fn a_kubeconfig_is_found_in_each_encoding_of_a_file() {
        let pem =
            "-----BEGIN KEY-----\nfirstLineOfEveryKey\nsecondLineOfThisKey\n-----END KEY-----\n";
        let kubeconfig = format!("users:\n- user:\n    client-key-data: {}\n", BASE64.encode(pem));
        let credentials = credentials(kubeconfig.as_bytes());
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
        packed.write_all(kubeconfig.as_bytes()).unwrap();
        let encoded = BASE64.encode(&kubeconfig);
        let escaped =
            percent_encoding::utf8_percent_encode(&kubeconfig, percent_encoding::NON_ALPHANUMERIC);
        for content in [
            kubeconfig.clone(),
            pem.to_owned(),
            format!("{}\n      {}", &encoded[..76], &encoded[76..]),
            BASE64.encode(packed.finish().unwrap()),
            format!("data:,{escaped}"),
        ] {
            let data = format!("write_files:\n  - content: |\n      {content}\n  - path: /x\n");
            assert!(is_in(data.as_bytes(), &credentials), "{content}");
        }
        assert!(!is_in(b"key: |\n  firstLineOfEveryKey\n  secondLineOfAnother\n", &credentials));
    }
}
