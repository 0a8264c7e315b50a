//! The resources that AKS and self-managed clusters both stand in: group, virtual network, subnet
//! and private endpoint.

pub(crate) mod private_endpoint;

use capaso_api::ServiceEndpoint;
use capaso_aso::ArmId;
use capaso_aso::kind::{AsoKind, RESOURCE_GROUP, SUBNET, VIRTUAL_NETWORK};
use capaso_plan::{Claim, Entry, Observed};
use serde_json::{Value, json};

use crate::names::{self, normalize};
use crate::tags::{self, Tags};

pub(crate) const GROUP_READY: &str = "ResourceGroupReady";
pub(crate) const VNET_READY: &str = "VNetReady";
pub(crate) const SUBNETS_READY: &str = "SubnetsReady";

/// What the resources of one cluster have in common.
#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub seen: &'a Observed<'a>,
    pub location: &'a str,
    /// The user's `additionalTags`.
    pub tags: &'a Tags,
}

impl Place<'_> {
    pub fn claim(&self) -> Claim {
        Claim::Tag(tags::owned(self.seen.cluster_name()))
    }

    /// The tags of a resource, with the name and the role that CAPZ gives its kind.
    pub fn tags_of(&self, name: Option<&str>, role: Option<&str>) -> Tags {
        tags::of(self.seen.cluster_name(), name, role, self.tags)
    }

    /// A resource that stands directly in a group which has an ASO object. The spec gains its
    /// owner, and the cluster's location unless it has its own.
    pub fn in_group(
        &self,
        kind: AsoKind,
        id: &ArmId,
        condition: &'static str,
        mut spec: Value,
    ) -> Entry {
        let group = id.parent();
        spec["owner"] = json!(group.as_ref().map(|it| names::owner(self.seen, RESOURCE_GROUP, it)));
        crate::fields::fill(&mut spec, "location", self.location.into());
        Entry {
            claim: self.claim(),
            prerequisites: group.into_iter().collect(),
            condition,
            ..Entry::new(kind, normalize(id.name()), id.clone(), spec)
        }
    }

    /// A part of a resource of the kind `whole`, such as a subnet or a rule.
    pub fn part_of(
        &self,
        whole: AsoKind,
        kind: AsoKind,
        id: &ArmId,
        condition: &'static str,
        mut spec: Value,
    ) -> Entry {
        let parent = id.parent();
        spec["owner"] = json!(parent.as_ref().map(|it| names::owner(self.seen, whole, it)));
        let name = format!("{}-{}", parent.as_ref().map_or("", ArmId::name), id.name());
        Entry {
            prerequisites: parent.into_iter().collect(),
            condition,
            ..Entry::new(kind, normalize(&name), id.clone(), spec)
        }
    }

    /// The cluster's own group, and its network's if that is another. `fields` decide their IDs.
    pub fn groups(
        &self,
        own: &ArmId,
        vnet: Option<&ArmId>,
        fields: [&'static str; 2],
    ) -> Vec<Entry> {
        let other = vnet.filter(|it| *it != own);
        let other = other.map(|it| self.group(it, &normalize(it.name()), fields[1]));
        std::iter::once(self.group(own, own.name(), fields[0])).chain(other).collect()
    }

    fn group(&self, id: &ArmId, name_tag: &str, field: &'static str) -> Entry {
        let spec = json!({
            "location": self.location,
            "tags": tags::common(self.seen.cluster_name(), name_tag, self.tags),
        });
        Entry {
            claim: self.claim(),
            anchor: Some(field),
            condition: GROUP_READY,
            annotations: [(tags::LAST_APPLIED.to_owned(), json!(self.tags).to_string())].into(),
            ..Entry::new(RESOURCE_GROUP, normalize(id.name()), id.clone(), spec)
        }
    }

    pub fn vnet(&self, id: &ArmId, cidrs: &[String], field: &'static str) -> Entry {
        // Here, unlike on a group, CAPZ does not let the user's tags replace the name.
        let mut additional = self.tags.clone();
        additional.remove(tags::NAME);
        let spec = json!({
            "addressSpace": {"addressPrefixes": cidrs},
            "tags": tags::common(self.seen.cluster_name(), id.name(), &additional),
        });
        Entry { anchor: Some(field), ..self.in_group(VIRTUAL_NETWORK, id, VNET_READY, spec) }
    }

    pub fn subnet(&self, id: &ArmId, cidrs: &[String], endpoints: &[ServiceEndpoint]) -> Entry {
        let spec = json!({
            // Without this, even a list of one needs a feature of the subscription.
            "addressPrefix": cidrs.first().filter(|_| cidrs.len() == 1),
            "addressPrefixes": cidrs,
            "serviceEndpoints": endpoints,
        });
        self.part_of(VIRTUAL_NETWORK, SUBNET, id, SUBNETS_READY, spec)
    }
}

/// How a network resource names another.
pub(crate) fn link(id: &ArmId) -> Value {
    json!({"reference": {"armId": id.as_str()}})
}
