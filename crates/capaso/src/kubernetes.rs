//! Kubernetes' own kinds that the commands read, and its version numbers.

use capaso_plan::Kind;

pub const OLDEST_VERSION: (u32, u32) = (1, 31);

const ADMISSION: &str = "admissionregistration.k8s.io";
pub const RBAC: &str = "rbac.authorization.k8s.io";

pub const CRD: Kind = Kind::of("apiextensions.k8s.io", "CustomResourceDefinition");
pub const DEPLOYMENT: Kind = Kind::of("apps", "Deployment");
pub const POD: Kind = Kind::of("", "Pod");
pub const EVENT: Kind = Kind::of("", "Event");
pub const CLUSTER_ROLE: Kind = Kind::of(RBAC, "ClusterRole");
pub const CLUSTER_ROLE_BINDING: Kind = Kind::of(RBAC, "ClusterRoleBinding");
pub const POLICY: Kind = Kind::of(ADMISSION, "ValidatingAdmissionPolicy");
pub const POLICY_BINDING: Kind = Kind::of(ADMISSION, "ValidatingAdmissionPolicyBinding");
pub const MUTATING: Kind = Kind::of(ADMISSION, "MutatingWebhookConfiguration");
pub const VALIDATING: Kind = Kind::of(ADMISSION, "ValidatingWebhookConfiguration");
pub const WEBHOOKS: [Kind; 2] = [MUTATING, VALIDATING];

/// The major and minor number of a version such as `v1.34.3-eks`.
pub fn version_numbers(version: &str) -> Option<(u32, u32)> {
    let mut parts = version.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
    Some((parts.next()?.ok()?, parts.next()?.ok()?))
}

/// Checks a namespace's name, or another that must be a DNS label.
pub fn dns_label(text: &str) -> Result<String, &'static str> {
    let allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
    let is_label = (1..=63).contains(&text.len()) && text.trim_matches('-') == text;
    match is_label && text.chars().all(allowed) {
        true => Ok(text.to_owned()),
        false => Err("use up to 63 lowercase letters and digits, with hyphens only between them"),
    }
}
