//! The SSH key of a cluster's nodes.

use base64::prelude::{BASE64_STANDARD, Engine};
use capaso_api::machine::VmSpec;
use capaso_plan::{Content, Kind, Observed, Plan, Problem, Secret};

use crate::machine::is_windows;

const KEY: &str = "ssh-publickey";

/// Reads a public key that is given in base64.
pub(crate) fn decode(field: &str, encoded: &str) -> Result<String, Problem> {
    let unwrapped: String = encoded.split_whitespace().collect();
    let text = BASE64_STANDARD.decode(unwrapped).ok().and_then(|it| String::from_utf8(it).ok());
    let is_key = |line: &str| line.trim().parse::<ssh_key::authorized_keys::Entry>().is_ok();
    text.filter(|text| text.lines().any(is_key)).ok_or_else(|| {
        Problem::invalid(field, "is not a public key in base64; use `base64 -w0 ~/.ssh/id_rsa.pub`")
    })
}

/// The key that is generated once for the owner, and kept in a Secret.
pub(crate) fn generated(seen: &Observed, plan: &mut Plan) -> Result<String, Problem> {
    generate(seen, plan);
    stored(seen, &seen.owner.key.name)
}

/// Has a key generated for the owner, if its VMs need one and their spec gives none.
pub(crate) fn generate_if_needed(seen: &Observed, spec: &VmSpec, plan: &mut Plan) {
    if spec.ssh_public_key.is_none() && !is_windows(spec) {
        generate(seen, plan);
    }
}

fn generate(seen: &Observed, plan: &mut Plan) {
    let name = secret_name(&seen.owner.key.name);
    plan.secrets.push(Secret::new(name, "Opaque", Content::SshPublicKey(KEY)));
}

fn secret_name(owner: &str) -> String {
    format!("{owner}-ssh-key")
}

/// The key that was generated for the object of this name.
pub(crate) fn stored(seen: &Observed, owner: &str) -> Result<String, Problem> {
    let name = secret_name(owner);
    let Some(data) = seen.view.secret(&Kind::SECRET.key(seen.namespace(), &name)) else {
        return Err(Problem::waiting("Creating", "generating an SSH key"));
    };
    data.get(KEY).and_then(|key| String::from_utf8(key.clone()).ok()).ok_or_else(|| {
        let message = format!("Secret {name} has no key {KEY}; add one, or delete the Secret");
        Problem::missing("SecretInvalid", message)
    })
}
