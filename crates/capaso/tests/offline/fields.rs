//! What holds for every field of the CRDs' schemas, present and future.

use std::collections::BTreeSet;

use capaso::admission;
use serde_json::{Value, json};

use crate::fixture::{AZURE_CLUSTER, CONTROL_PLANE, Fixture, IDENTITY, POOL};
use crate::view::{Memory, Secrets, permissive, secrets_of};

const CLUSTER: &str = "AzureManagedCluster";
const MACHINE: &str = "AzureMachine";
const VM_POOL: &str = "AzureMachinePool";
const KINDS: [&str; 7] = [CONTROL_PLANE, POOL, CLUSTER, IDENTITY, AZURE_CLUSTER, MACHINE, VM_POOL];

const WRITTEN: &str = "the controller writes it";
const PER_VM: &str = "each VM has its own role assignment, whose name is derived";
const PACE: &str = "it shows only in a rollout";
const REFERENCE: &str = "a name and a namespace say which identity is meant";

/// The fields that rightly change nothing in Azure.
const WITHOUT_EFFECT: [(&str, &str, &str); 25] = [
    (CLUSTER, "controlPlaneEndpoint.host", WRITTEN),
    (CLUSTER, "controlPlaneEndpoint.port", WRITTEN),
    (CONTROL_PLANE, "controlPlaneEndpoint.host", WRITTEN),
    (CONTROL_PLANE, "controlPlaneEndpoint.port", WRITTEN),
    (POOL, "providerIDList", WRITTEN),
    (CONTROL_PLANE, "machineTemplate", "an empty block that ClusterClass needs"),
    (CONTROL_PLANE, "identityRef.apiVersion", REFERENCE),
    (CONTROL_PLANE, "identityRef.fieldPath", REFERENCE),
    (CONTROL_PLANE, "identityRef.kind", REFERENCE),
    (CONTROL_PLANE, "identityRef.resourceVersion", REFERENCE),
    (CONTROL_PLANE, "identityRef.uid", REFERENCE),
    (IDENTITY, "resourceID", "ASO picks a managed identity by its client ID"),
    (IDENTITY, "userAssignedIdentityCredentialsCloudType", "ASO has one cloud for a credential"),
    (MACHINE, "osDisk.diffDiskSettings.option", "it has one value"),
    (VM_POOL, "template.osDisk.diffDiskSettings.option", "it has one value"),
    (VM_POOL, "orchestrationMode", "every scale set is Flexible"),
    (MACHINE, "providerID", WRITTEN),
    (VM_POOL, "providerID", WRITTEN),
    (VM_POOL, "roleAssignmentName", PER_VM),
    (VM_POOL, "systemAssignedIdentityRole.name", PER_VM),
    (VM_POOL, "providerIDList", WRITTEN),
    (VM_POOL, "strategy.type", "it has one value"),
    (VM_POOL, "strategy.rollingUpdate.deletePolicy", PACE),
    (VM_POOL, "strategy.rollingUpdate.maxSurge", PACE),
    (VM_POOL, "strategy.rollingUpdate.maxUnavailable", PACE),
];

const BY_NAME: &str = "CAPZ writes it, and goes by the name";
const FROM_COUNT: &str = "an outbound load balancer is public, and has frontendIPsCount frontends";

/// The same for an AzureCluster, where a block stands for all its fields.
const NETWORK_WITHOUT_EFFECT: [(&str, &str); 32] = [
    ("identityRef.apiVersion", REFERENCE),
    ("identityRef.fieldPath", REFERENCE),
    ("identityRef.kind", REFERENCE),
    ("identityRef.resourceVersion", REFERENCE),
    ("identityRef.uid", REFERENCE),
    ("cloudProviderConfigOverrides", "it goes into the machines' azure.json"),
    ("controlPlaneEndpoint.host", "it is for Cluster API"),
    ("failureDomains", "in a known region it is for Cluster API"),
    ("extendedLocation.type", "it has one value"),
    ("networkSpec.vnet.id", BY_NAME),
    ("networkSpec.vnet.tags", "CAPZ overwrites it with Azure's"),
    ("networkSpec.subnets.natGateway.id", BY_NAME),
    ("networkSpec.subnets.routeTable.id", BY_NAME),
    ("networkSpec.subnets.securityGroup.id", BY_NAME),
    ("networkSpec.subnets.securityGroup.tags", "CAPZ does not send it"),
    ("networkSpec.apiServerLB.id", BY_NAME),
    ("networkSpec.apiServerLB.sku", "it has one value"),
    ("networkSpec.apiServerLB.frontendIPsCount", "it has one value"),
    ("networkSpec.controlPlaneOutboundLB.id", BY_NAME),
    ("networkSpec.controlPlaneOutboundLB.sku", "it has one value"),
    ("networkSpec.controlPlaneOutboundLB.type", FROM_COUNT),
    ("networkSpec.controlPlaneOutboundLB.frontendIPs", FROM_COUNT),
    ("networkSpec.nodeOutboundLB.id", BY_NAME),
    ("networkSpec.nodeOutboundLB.sku", "it has one value"),
    ("networkSpec.nodeOutboundLB.type", FROM_COUNT),
    ("networkSpec.nodeOutboundLB.frontendIPs", FROM_COUNT),
    ("bastionSpec.azureBastion.subnet.id", BY_NAME),
    ("bastionSpec.azureBastion.subnet.role", "its place says it"),
    ("bastionSpec.azureBastion.subnet.natGateway", "CAPZ attaches none there"),
    ("bastionSpec.azureBastion.subnet.routeTable.id", BY_NAME),
    ("bastionSpec.azureBastion.subnet.securityGroup.id", BY_NAME),
    ("bastionSpec.azureBastion.subnet.securityGroup.tags", "CAPZ does not send it"),
];

fn spec_schema(kind: &str) -> Value {
    let crd = json!(capaso_api::crd(kind).unwrap());
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"].clone()
}

/// The fields of a block, or of the blocks in a list.
fn members(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("items").unwrap_or(schema)["properties"].as_object().into_iter().flatten()
}

fn join(path: &str, name: &str) -> String {
    if path.is_empty() { name.to_owned() } else { format!("{path}.{name}") }
}

/// The paths of the fields that have no fields of their own.
fn leaves(schema: &Value, path: &str) -> Vec<String> {
    let nested: Vec<_> =
        members(schema).flat_map(|(name, it)| leaves(it, &join(path, name))).collect();
    if nested.is_empty() { vec![path.to_owned()] } else { nested }
}

/// Where a field is, or could be, in one object of a fixture.
struct Place<'a> {
    fixture: &'a Fixture,
    document: usize,
    kind: &'static str,
    path: String,
    /// The JSON pointer of the block that holds it.
    block: String,
    name: String,
    schema: Value,
}

/// Every field of every block that a fixture has.
fn places(fixture: &Fixture) -> Vec<Place<'_>> {
    let mut places = Vec::new();
    for kind in KINDS {
        let schema = spec_schema(kind);
        let objects = fixture.documents.iter().map(|it| &it.object).enumerate();
        for (document, object) in objects.filter(|(_, it)| it["kind"] == kind) {
            let mut blocks = vec![(&schema, String::new(), "/spec".to_owned())];
            while let Some((schema, path, block)) = blocks.pop() {
                match object.pointer(&block) {
                    Some(Value::Array(items)) => blocks.extend(
                        (0..items.len()).map(|at| (schema, path.clone(), format!("{block}/{at}"))),
                    ),
                    Some(Value::Object(_)) => {
                        for (name, member) in members(schema) {
                            let path = join(&path, name);
                            blocks.push((member, path.clone(), format!("{block}/{name}")));
                            let (block, name, schema) =
                                (block.clone(), name.clone(), member.clone());
                            places.push(Place {
                                fixture,
                                document,
                                kind,
                                path,
                                block,
                                name,
                                schema,
                            });
                        }
                    }
                    _ => {}
                }
            }
        }
    }
    places
}

impl Place<'_> {
    fn value(&self) -> Option<&Value> {
        self.fixture.documents[self.document].object.pointer(&self.block)?.get(&self.name)
    }

    /// The fixture with another value here, or none, if the schema allows that.
    fn set(&self, value: Option<Value>) -> Option<Fixture> {
        let mut copy = self.fixture.clone();
        let object = &mut copy.documents[self.document].object;
        let block = object.pointer_mut(&self.block)?.as_object_mut()?;
        match value {
            Some(value) => block.insert(self.name.clone(), value),
            None => block.remove(&self.name),
        };
        admission::check_schema(object).is_empty().then_some(copy)
    }

    /// The fixture without this field, and with each of a few other values.
    fn variations(&self) -> impl Iterator<Item = Fixture> {
        let others = self.value().into_iter().flat_map(|value| other_values(value, &self.schema));
        std::iter::once(None).chain(others.map(Some)).filter_map(|value| self.set(value))
    }

    fn label(&self) -> String {
        format!("{} spec.{}", self.kind, self.path)
    }
}

fn other_values(value: &Value, schema: &Value) -> Vec<Value> {
    match (value, schema["enum"].as_array()) {
        (_, Some(allowed)) => allowed.iter().filter(|it| *it != value).cloned().collect(),
        (Value::Bool(on), _) => vec![json!(!on)],
        (Value::Number(number), _) => vec![json!(number.as_i64().unwrap() + 1)],
        (Value::String(text), _) => vec![json!(format!("{text}0"))],
        (Value::Array(_), _) => vec![json!(["other"])],
        _ => vec![json!({"other": "other"})],
    }
}

/// The ASO objects and credential Secrets. A failed translation shows nothing about a field: the
/// value might be checked and then dropped.
fn outcome(fixture: &Fixture) -> Option<(Vec<Value>, Vec<Secrets>)> {
    let plans = Memory::of(fixture).plans(&permissive());
    let secrets: Option<_> = plans.iter().map(|plan| plan.as_ref().ok().map(secrets_of)).collect();
    Some((fixture.render().objects, secrets?))
}

#[test]
fn every_field_has_an_effect_or_a_reason_to_have_none() {
    let (mut set, mut effective) = (BTreeSet::new(), BTreeSet::new());
    for fixture in Fixture::all() {
        let original = outcome(&fixture).unwrap();
        for place in places(&fixture).iter().filter(|it| members(&it.schema).next().is_none()) {
            if place.value().is_none() || effective.contains(&place.label()) {
                continue;
            }
            set.insert(place.label());
            if place.variations().filter_map(|it| outcome(&it)).any(|it| it != original) {
                effective.insert(place.label());
            }
        }
    }

    let label = |kind: &str, path: &str| format!("{kind} spec.{path}");
    let all = KINDS.into_iter().flat_map(|kind| {
        leaves(&spec_schema(kind), "").into_iter().map(move |path| label(kind, &path))
    });
    let missing: Vec<_> = all.filter(|field| !set.contains(field)).collect();
    assert!(missing.is_empty(), "no fixture sets {missing:#?}");

    let mut excused: BTreeSet<_> =
        WITHOUT_EFFECT.iter().map(|(kind, path, _)| label(kind, path)).collect();
    for (block, _) in NETWORK_WITHOUT_EFFECT {
        let block = format!("{}.", label(AZURE_CLUSTER, block));
        excused.extend(set.iter().filter(|it| format!("{it}.").starts_with(&block)).cloned());
    }
    let ignored = &set - &effective;
    assert_eq!(&ignored - &excused, BTreeSet::new(), "these fields are dropped in silence");
    assert_eq!(&excused - &ignored, BTreeSet::new(), "these need no place in WITHOUT_EFFECT");
}

/// The fields for which `value` gives another outcome than leaving them out, each tried at the first
/// place where both are admitted. There must be at least `enough` of those.
fn unlike_unset(enough: usize, value: impl Fn(&Value) -> Option<Value>) -> BTreeSet<String> {
    let (mut tried, mut unlike) = (BTreeSet::new(), BTreeSet::new());
    for fixture in Fixture::all() {
        for place in places(&fixture) {
            let Some(value) = value(&place.schema).filter(|_| !tried.contains(&place.label()))
            else {
                continue;
            };
            let (Some(spelt), Some(unset)) = (place.set(Some(value)), place.set(None)) else {
                continue;
            };
            tried.insert(place.label());
            if outcome(&spelt) != outcome(&unset) {
                unlike.insert(place.label());
            }
        }
    }
    assert!(tried.len() >= enough, "only {} fields were tried", tried.len());
    unlike
}

#[test]
fn spelling_out_a_default_of_the_schema_changes_nothing() {
    assert_eq!(unlike_unset(30, |schema| schema.get("default").cloned()), BTreeSet::new());
}

#[test]
fn an_empty_string_list_or_map_is_unset() {
    let unlike = unlike_unset(70, |schema| match schema["type"].as_str()? {
        "string" => Some(json!("")),
        "array" => Some(json!([])),
        _ => schema.get("additionalProperties").map(|_| json!({})),
    });
    let meaningful = [
        // It allows no namespace, where a block without it allows all.
        "AzureClusterIdentity spec.allowedNamespaces.list",
        // Admission refuses them.
        "AzureMachine spec.osDisk.osType",
        "AzureMachinePool spec.template.osDisk.osType",
        // It asks for a generated key.
        "AzureManagedControlPlane spec.sshPublicKey",
        // As with CAPZ, they keep the schema's flat ranges out, and so let overlay's default in.
        "AzureManagedControlPlane spec.virtualNetwork.cidrBlock",
        "AzureManagedControlPlane spec.virtualNetwork.subnet.cidrBlock",
    ];
    assert_eq!(unlike, meaningful.map(str::to_owned).into());
}
