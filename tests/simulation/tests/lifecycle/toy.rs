//! A provider with one resource of each sort: three anchors, and leaves that come and go.

use capaso_aso::ArmId;
use capaso_aso::kind::{PRIVATE_ENDPOINT, RESOURCE_GROUP, SUBNET, VIRTUAL_NETWORK};
use capaso_plan::{
    Claim, Content, Entry, Intent, Key, Kind, Observed, Plan, Problem, Provider, Secret,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub const KIND: Kind = Kind::of("infrastructure.cluster.x-k8s.io", "Toy");
pub const TAG: &str = "cluster_toy";
pub const LEAVES: usize = 3;
const CREDENTIAL: &str = "toy-aso-secret";
const CONDITION: &str = "ResourcesReady";

static CHILD_KINDS: [Kind; 4] = [
    Kind::aso(RESOURCE_GROUP),
    Kind::aso(VIRTUAL_NETWORK),
    Kind::aso(SUBNET),
    Kind::aso(PRIVATE_ENDPOINT),
];
static HELD_KINDS: [Kind; 1] = [Kind::SECRET];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spec {
    /// Goes into every resource but the last leaf, which is created once and then frozen.
    pub size: u8,
    pub leaves: [bool; LEAVES],
    /// Picks the name of the network.
    pub network: u8,
    /// Makes the translation fail.
    pub broken: bool,
    /// Has the leaves held, as if an input of theirs were missing.
    pub waiting: bool,
}

pub fn group() -> ArmId {
    ArmId::group("s", "group")
}

pub fn vnet(network: u8) -> ArmId {
    group().resource("Microsoft.Network/virtualNetworks", &format!("vnet{network}"))
}

pub fn subnet(network: u8) -> ArmId {
    vnet(network).nested("subnets", &format!("subnet{network}"))
}

pub fn leaf(index: usize) -> ArmId {
    group().resource("Microsoft.Network/privateEndpoints", &format!("leaf{index}"))
}

pub fn is_leaf(id: &str) -> bool {
    id.contains("/privateEndpoints/")
}

pub struct Toy;

impl Provider for Toy {
    fn kind(&self) -> Kind {
        KIND
    }

    fn child_kinds(&self) -> &[Kind] {
        &CHILD_KINDS
    }

    fn finalizer(&self) -> Option<&'static str> {
        Some("toy.infrastructure.cluster.x-k8s.io")
    }

    fn hold(&self, _owner: &Key) -> Option<(String, &[Kind])> {
        Some(("toy.infrastructure.cluster.x-k8s.io/hold".to_owned(), &HELD_KINDS))
    }

    fn translate(&self, seen: &Observed) -> Result<Plan, Problem> {
        let spec: Spec = seen.owner.spec()?;
        if spec.broken {
            return Err(Problem::invalid("spec.broken", "is set; unset it"));
        }
        let mut plan = Plan::default();
        plan.entries = entries(&spec);
        plan.conditions.push((CONDITION, Ok(())));
        let data = [("AZURE_CLIENT_ID".to_owned(), b"client".to_vec())];
        plan.secrets.push(Secret::new(CREDENTIAL.to_owned(), "Opaque", Content::Data(data.into())));
        Ok(plan)
    }
}

pub fn entries(spec: &Spec) -> Vec<Entry> {
    let (vnet, subnet) = (vnet(spec.network), subnet(spec.network));
    let entry = |kind, id: &ArmId, size: u8| {
        let owner = id.parent().map(|parent| json!({"name": parent.name()}));
        let tags = (kind != SUBNET).then(|| json!({TAG: "owned"}));
        let body = json!({"owner": owner, "tags": tags, "size": size});
        Entry {
            claim: if tags.is_some() { Claim::Tag(TAG.to_owned()) } else { Claim::Parent },
            prerequisites: id.parent().into_iter().collect(),
            credential: CREDENTIAL.to_owned(),
            condition: CONDITION,
            ..Entry::new(kind, id.name().to_owned(), id.clone(), body)
        }
    };
    let anchors = [(RESOURCE_GROUP, &group()), (VIRTUAL_NETWORK, &vnet), (SUBNET, &subnet)]
        .map(|(kind, id)| Entry { anchor: Some("spec.network"), ..entry(kind, id, spec.size) });
    let leaves = (0..LEAVES).filter(|index| spec.leaves[*index]).map(|index| {
        let (intent, size) =
            if index == LEAVES - 1 { (Intent::Once, 0) } else { (Intent::Want, spec.size) };
        let intent = if spec.waiting {
            Intent::Hold(Problem::waiting("Waiting", "for an input"))
        } else {
            intent
        };
        let mut leaf = Entry { intent, ..entry(PRIVATE_ENDPOINT, &leaf(index), size) };
        leaf.spec["subnet"] = subnet.as_str().into();
        leaf.prerequisites.push(subnet.clone());
        leaf
    });
    anchors.into_iter().chain(leaves).collect()
}
