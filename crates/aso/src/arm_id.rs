//! Azure Resource Manager IDs.

use std::fmt;

/// The ID of an Azure resource. It keeps its spelling but compares without case, as Azure does.
#[derive(Clone, Debug)]
pub struct ArmId {
    text: String,
    folded: String,
}

impl ArmId {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self { folded: text.to_lowercase(), text }
    }

    /// An ID that a user gave. It is pairs of names, none of which could lead elsewhere.
    pub fn parse(text: &str) -> Option<Self> {
        let names: Vec<&str> = text.strip_prefix('/')?.split('/').collect();
        let root = names.first()?.to_lowercase();
        let is_rooted = root == "subscriptions" || root == "providers";
        (is_rooted && names.len().is_multiple_of(2) && names.iter().all(|it| Self::is_name(it)))
            .then(|| Self::new(text))
    }

    /// Whether a text can be one segment of an ID, and could not add or leave one.
    pub fn is_name(text: &str) -> bool {
        let is_illegal = |it: char| "/\\?#%".contains(it) || it.is_control();
        !text.trim_matches('.').is_empty() && !text.contains(is_illegal)
    }

    pub fn group(subscription: &str, name: &str) -> Self {
        Self::new(format!("/subscriptions/{subscription}/resourceGroups/{name}"))
    }

    /// A resource of a provider's type, such as `Microsoft.Network/virtualNetworks`, in this one.
    pub fn resource(&self, provider_type: &str, name: &str) -> Self {
        Self::new(format!("{self}/providers/{provider_type}/{name}"))
    }

    /// A nested resource, such as one of this network's `subnets`.
    pub fn nested(&self, collection: &str, name: &str) -> Self {
        Self::new(format!("{self}/{collection}/{name}"))
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The lower-case form, which is the same for equal IDs.
    pub fn folded(&self) -> &str {
        &self.folded
    }

    /// The resource's own name.
    pub fn name(&self) -> &str {
        self.text.rsplit('/').next().unwrap_or_default()
    }

    pub fn subscription(&self) -> Option<&str> {
        self.text.split('/').nth(2).filter(|_| self.folded.starts_with("/subscriptions/"))
    }

    /// Whether it is in a `collection` of a resource of some type, such as a network's subnet.
    pub fn is_of(&self, parent_type: &str, collection: &str) -> bool {
        let mut types = self.text.rsplit('/').skip(1).step_by(2);
        [collection, parent_type]
            .iter()
            .all(|it| types.next().is_some_and(|name| name.eq_ignore_ascii_case(it)))
    }

    /// The resource whose deletion takes this one with it. A group has none.
    pub fn parent(&self) -> Option<Self> {
        let segments: Vec<&str> = self.text.split('/').collect();
        let parent = match segments.as_slice() {
            [rest @ .., providers, _, _, _] if providers.eq_ignore_ascii_case("providers") => rest,
            [rest @ .., _, _] => rest,
            _ => return None,
        };
        const GROUP_SEGMENTS: usize = 5;
        (parent.len() >= GROUP_SEGMENTS).then(|| Self::new(parent.join("/")))
    }

    /// This ID, then each parent up to the group.
    pub fn lineage(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    /// Whether the resource stands directly in a group, rather than being part of another.
    pub fn is_top_level(&self) -> bool {
        self.lineage().count() == 2
    }
}

impl PartialEq for ArmId {
    fn eq(&self, other: &Self) -> bool {
        self.folded == other.folded
    }
}

impl Eq for ArmId {}

impl fmt::Display for ArmId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_is_kept_but_not_compared() {
        let id = ArmId::group("s", "Étage_1");
        assert_eq!(id, ArmId::new("/subscriptions/s/resourcegroups/étage_1"));
        assert_eq!(id.name(), "Étage_1");
    }

    #[test]
    fn a_given_id_cannot_lead_elsewhere() {
        let id = ArmId::parse("/subscriptions/s/resourceGroups/g").unwrap();
        assert_eq!(id.subscription(), Some("s"));
        for text in [
            "",
            "/",
            "subscriptions/s",
            "/subscriptions/s/x",
            "/subscriptions/..",
            "/a/b",
            "/subscriptions/s?x",
        ] {
            assert_eq!(ArmId::parse(text), None, "{text}");
        }
    }

    #[test]
    fn lineage_ends_at_the_group_whatever_things_are_called() {
        for name in ["a", "providers", "subscriptions"] {
            let group = ArmId::group("s", name);
            let cluster = group.resource("Microsoft.ContainerService/managedClusters", name);
            let pool = cluster.nested("agentPools", name);
            let extension = cluster.resource("Microsoft.KubernetesConfiguration/extensions", name);
            for part in [pool, extension] {
                let parents: Vec<_> = part.lineage().skip(1).collect();
                assert_eq!(parents, [cluster.clone(), group.clone()]);
                assert!(!part.is_top_level());
            }
            assert!(cluster.is_top_level());
        }
    }
}
