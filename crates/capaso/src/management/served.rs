//! The kinds that a cluster serves. Discovery tells any user that, where CRDs take a role to read.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use capaso_aso::kind::is_aso_group;
use capaso_plan::Kind;

use super::{Answer, Api};
use crate::manifest::{items, text};

const AGGREGATED: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

#[derive(Clone, Default)]
pub struct Served(BTreeMap<Kind, Resource>);

#[derive(Clone, Default)]
struct Resource {
    plural: String,
    namespaced: bool,
    /// The preferred one first.
    versions: Vec<String>,
}

impl Served {
    pub async fn discover(api: &Api) -> Result<Self> {
        let mut served = Self::default();
        for path in ["/api", "/apis"] {
            let groups = match api.json(path, AGGREGATED).await? {
                Answer::Found(list) if list["kind"] == "APIGroupDiscoveryList" => list,
                Answer::Forbidden => bail!("the API server does not know this user; sign in"),
                _ => bail!("Kubernetes {} is too old for capaso; upgrade it", api.version),
            };
            for group in items(&groups["items"]) {
                for version in items(&group["versions"]) {
                    for resource in items(&version["resources"]) {
                        let api_version = format!("{}/", text(&group["metadata"]["name"]));
                        let kind =
                            Kind::parse(&api_version, text(&resource["responseKind"]["kind"]));
                        served.add(
                            kind,
                            text(&resource["resource"]),
                            resource["scope"] == "Namespaced",
                            text(&version["version"]),
                        );
                    }
                }
            }
        }
        Ok(served)
    }

    pub fn add(&mut self, kind: Kind, plural: &str, namespaced: bool, version: &str) {
        let new = || Resource { plural: plural.to_owned(), namespaced, versions: Vec::new() };
        self.0.entry(kind).or_insert_with(new).versions.push(version.to_owned());
    }

    pub fn kinds(&self) -> impl Iterator<Item = &Kind> {
        self.0.keys()
    }

    pub fn has(&self, kind: &Kind, version: &str) -> bool {
        self.0.get(kind).is_some_and(|it| it.versions.iter().any(|it| it == version))
    }

    pub fn is_namespaced(&self, kind: &Kind) -> bool {
        self.0.get(kind).is_some_and(|it| it.namespaced)
    }

    pub fn crd_name(&self, kind: &Kind) -> Option<String> {
        Some(format!("{}.{}", self.0.get(kind)?.plural, kind.group))
    }

    /// The version to read. For ASO that is the one it stores, which can be read while ASO is down:
    /// its newest storage version, a preview only for want of another.
    pub fn version(&self, kind: &Kind) -> Option<&str> {
        let versions = &self.0.get(kind)?.versions;
        let stored =
            versions.iter().filter(|it| is_aso_group(&kind.group) && it.ends_with("storage"));
        let stored = stored.max_by_key(|it| {
            let date = it.trim_start_matches("v1api").trim_start_matches('v');
            (!it.contains("preview"), date, !it.starts_with("v1api"))
        });
        stored.or(versions.first()).map(String::as_str)
    }

    /// The path of a kind's objects, in one namespace or in all.
    pub fn path(&self, kind: &Kind, version: &str, namespace: Option<&str>) -> Option<String> {
        // It can come from an object's spec, and must not lead to another namespace.
        let resource = self.0.get(kind).filter(|_| self.has(kind, version))?;
        let root =
            if kind.group.is_empty() { "/api".to_owned() } else { format!("/apis/{}", kind.group) };
        let scope = match namespace.filter(|_| resource.namespaced) {
            Some(namespace) => format!("/namespaces/{}", Some(namespace).filter(|it| is_name(it))?),
            None => String::new(),
        };
        Some(format!("{root}/{version}{scope}/{}", resource.plural))
    }
}

/// Whether a text can be an object's name, and so one segment of a path.
pub fn is_name(text: &str) -> bool {
    let is_plain = |it: char| it.is_ascii_alphanumeric() || "-.:_".contains(it);
    text.chars().all(is_plain) && !text.trim_matches('.').is_empty()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_version_or_namespace_can_add_to_a_path() {
        let mut served = Served::default();
        served.add(Kind::SECRET, "secrets", true, "v1");
        let path = |version| served.path(&Kind::SECRET, version, Some("ours"));
        assert_eq!(path("v1").as_deref(), Some("/api/v1/namespaces/ours/secrets"));
        assert_eq!(path("v1/namespaces/theirs/secrets?"), None);
        for namespace in ["..", "ours/../theirs", "a?b", ""] {
            assert_eq!(served.path(&Kind::SECRET, "v1", Some(namespace)), None);
        }
    }

    #[test]
    fn asos_kinds_are_read_at_the_version_that_it_stores() {
        let read = |versions: &str| {
            let (mut served, kind) = (Served::default(), Kind::of("compute.azure.com", "Disk"));
            versions
                .split(' ')
                .for_each(|version| served.add(kind.clone(), "disks", true, version));
            served.version(&kind).unwrap().to_owned()
        };
        assert_eq!(
            read("v1api20240302 v20240302storage v1api20240302storage v20200930storage"),
            "v20240302storage"
        );
        assert_eq!(read("v20251002previewstorage v1api20250801storage"), "v1api20250801storage");
        assert_eq!(read("v20251002preview v20251002previewstorage"), "v20251002previewstorage");
    }
}
