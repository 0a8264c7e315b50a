//! From the classic AKS API to the ASO-native one.
//!
//! The ASO objects that the classic objects have, or would have, are written out in
//! `spec.resources`. So both forms give the same resources because they give the same objects.

pub mod files;
pub mod live;

use capaso_aso::kind::{RESOURCE_GROUP, SUBNET, VIRTUAL_NETWORK};
use capaso_aso::{Policy, annotation as names, unblock_credential, without_empty_values};
use capaso_plan::{Key, Kind, Verdict, View, keys};
use capaso_translate::kinds;
use serde_json::{Value, json};

use crate::management::Snapshot;
use crate::manifest::{annotation, is_aso, key_of, owners_of, references, text, written_version};
use crate::native;

/// Each classic kind, and what takes its place.
const SUCCESSORS: [(Kind, Kind); 3] = [
    (kinds::CLUSTER, kinds::ASO_CLUSTER),
    (kinds::CONTROL_PLANE, kinds::ASO_CONTROL_PLANE),
    (kinds::MACHINE_POOL, kinds::ASO_MACHINE_POOL),
];

/// What the AKS cluster stands in, and so outlasts it.
const SURROUNDINGS: [Kind; 3] =
    [Kind::aso(RESOURCE_GROUP), Kind::aso(VIRTUAL_NETWORK), Kind::aso(SUBNET)];

/// One object of a cluster on each API. They have the same name.
#[derive(Clone)]
struct Pair {
    classic: Key,
    native: Key,
    /// The Cluster or MachinePool that refers to it.
    referrer: Key,
}

fn pairs(snapshot: &Snapshot, cluster: &Key) -> Vec<Pair> {
    let referrers =
        snapshot.members(cluster).filter(|(key, _)| key.kind.group == cluster.kind.group);
    let referred =
        referrers.flat_map(|(key, it)| references(it).into_iter().map(move |it| (key, it)));
    let pairs = referred.filter_map(|(referrer, key)| {
        let (classic, native) = SUCCESSORS
            .into_iter()
            .find(|(classic, native)| [classic, native].contains(&&key.kind))?;
        let [classic, native] = [classic, native].map(|it| it.key(&key.namespace, &key.name));
        Some(Pair { classic, native, referrer: referrer.clone() })
    });
    pairs.collect()
}

fn of_kind<'a>(pairs: &'a [Pair], classic: &Kind) -> Option<&'a Pair> {
    pairs.iter().find(|pair| pair.classic.kind == *classic)
}

/// The ASO objects that are to be a pair's, whichever API has them just now.
fn children<'a>(
    snapshot: &'a Snapshot,
    cluster: &Key,
    pairs: &[Pair],
    pair: &Pair,
) -> Vec<&'a Value> {
    let is_heir = |key: &Key, object: &Value| {
        let controller = owners_of(object).next();
        let before = pairs.iter().find(|it| Some(&it.classic) == controller.as_ref());
        let moves_out = |it: &&Pair| {
            it.classic.kind == kinds::CONTROL_PLANE && SURROUNDINGS.contains(&key.kind)
        };
        let heir = before.filter(moves_out).map_or(before, |_| of_kind(pairs, &kinds::CLUSTER));
        heir.map(|it| &it.native).or(controller.as_ref()) == Some(&pair.native)
    };
    let members = snapshot.members(cluster).filter(|(key, it)| is_aso(key) && is_heir(key, it));
    let mut children: Vec<(&Key, &Value)> = members.map(|(key, it)| (key, &**it)).collect();
    // Each after what it is in.
    children.sort_by_key(|(_, it)| {
        annotation(it, names::RESOURCE_ID).map(|id| id.matches('/').count())
    });
    children.sort_by_key(|(key, _)| key.kind.name != "ManagedCluster");
    children.into_iter().map(|(_, child)| child).collect()
}

/// The ASO-native object of a pair, while the classic one is whole.
fn successor(snapshot: &Snapshot, cluster: &Key, pairs: &[Pair], pair: &Pair) -> Option<Value> {
    let (classic, referrer) = (snapshot.stored(&pair.classic)?, snapshot.stored(&pair.referrer)?);
    let version =
        classic["spec"]["version"].as_str().map(|it| format!("v{}", it.trim_start_matches('v')));
    // The ASO-native API takes these from Cluster API's objects.
    let ranges = |name: &str| !referrer["spec"]["clusterNetwork"][name]["cidrBlocks"][0].is_null();
    let is_pool = pair.classic.kind == kinds::MACHINE_POOL;
    let implied = [
        ("/agentPoolProfiles", true),
        ("/count", is_pool),
        ("/kubernetesVersion", true),
        ("/orchestratorVersion", is_pool),
        ("/networkProfile/podCidr", ranges("pods")),
        ("/networkProfile/serviceCidr", ranges("services")),
    ];
    let resources = children(snapshot, cluster, pairs, pair).into_iter().map(|child| {
        let mut resource = declared(snapshot, child);
        for (path, _) in implied.iter().filter(|(_, is_implied)| *is_implied) {
            resource["spec"].pointer_mut(path).map(Value::take);
        }
        without_empty_values(resource)
    });
    let mut spec = json!({"resources": resources.collect::<Value>()});
    json_patch::merge(&mut spec, &json!({"version": version}));

    let mut object = native::object(&pair.native, spec);
    // The control plane's policy has reached its group and network so far.
    let ruler = of_kind(pairs, &kinds::CONTROL_PLANE).filter(|_| !is_pool).unwrap_or(pair);
    let policy = snapshot.stored(&ruler.classic).and_then(|it| annotation(it, names::POLICY));
    let mut metadata = users_metadata(classic);
    json_patch::merge(
        &mut metadata,
        &json!({"annotations": {names::POLICY: policy, keys::ADOPT: null}}),
    );
    object["metadata"] = without_empty_values(metadata);
    Some(object)
}

/// An ASO object as an item of `spec.resources`.
fn declared(snapshot: &Snapshot, child: &Value) -> Value {
    let key = key_of(child);
    let mut metadata = json!({"name": key.name});
    // Such as a patch has set.
    let added: [Vec<String>; 2] = annotation(child, keys::ADDED_KEYS)
        .and_then(|it| serde_json::from_str(it).ok())
        .unwrap_or_default();
    for (field, added) in ["labels", "annotations"].into_iter().zip(added) {
        for name in added.iter().filter(|name| is_users(name)) {
            metadata[field][name] = child["metadata"][field][name].clone();
        }
    }
    let is_owned = snapshot.get(&key).is_some_and(|it| Verdict::on(&it) == Some(Verdict::Owned));
    let asked =
        [keys::USER_POLICY, keys::ASKED_POLICY].into_iter().find_map(|it| annotation(child, it));
    let policy = if is_owned { asked } else { Some(Policy::Skip.as_str()) };
    let credential = annotation(child, names::CREDENTIAL).map(unblock_credential);
    json_patch::merge(
        &mut metadata,
        &json!({"annotations": {names::POLICY: policy, names::CREDENTIAL: credential}}),
    );

    let mut spec = snapshot.written_spec(&key);
    if spec["azureName"] == *key.name {
        spec["azureName"].take();
    }
    // Both APIs have ASO export the kubeconfigs to the same Secrets unasked.
    let exports = spec.pointer_mut("/operatorSpec/secrets").and_then(Value::as_object_mut);
    exports
        .into_iter()
        .for_each(|it| it.retain(|_, to| !text(&to["name"]).ends_with("-aso-kubeconfig")));
    let version = written_version(child);
    json!({"apiVersion": format!("{}/{version}", key.kind.group), "kind": key.kind.name, "metadata": metadata, "spec": spec})
}

/// Whether a label or annotation is a user's, and not a controller's bookkeeping.
fn is_users(name: &str) -> bool {
    let theirs = [
        keys::PREFIX,
        keys::BLOCK_MOVE,
        keys::CLUSTER_NAME,
        "azuremanagedmachinepool.",
        "cluster.x-k8s.io/cloned-from",
        "cluster.x-k8s.io/replicas-managed-by",
        "kubectl.kubernetes.io/",
        "sigs.k8s.io/cluster-api-provider-azure-",
        "topology.cluster.x-k8s.io/",
    ];
    !theirs.iter().any(|prefix| name.starts_with(prefix))
}

fn users_metadata(object: &Value) -> Value {
    let metadata = &object["metadata"];
    let users = |field: &str| -> Value {
        let pairs = metadata[field].as_object().into_iter().flatten();
        pairs
            .filter(|(name, _)| is_users(name))
            .map(|(name, value)| (name, value.clone()))
            .collect()
    };
    let (labels, annotations) = (users("labels"), users("annotations"));
    without_empty_values(
        json!({"namespace": metadata["namespace"], "name": metadata["name"], "labels": labels, "annotations": annotations}),
    )
}

/// Has a Cluster or MachinePool refer to the ASO-native kinds.
fn repoint(referrer: &mut Value) {
    let paths = [
        "/spec/controlPlaneRef",
        "/spec/infrastructureRef",
        "/spec/template/spec/infrastructureRef",
    ];
    for path in paths {
        let Some(kind) = referrer.pointer_mut(&format!("{path}/kind")) else { continue };
        if let Some((_, native)) =
            SUCCESSORS.into_iter().find(|(classic, _)| *kind == *classic.name)
        {
            *kind = native.name.into();
        }
    }
}

/// A Cluster or MachinePool as it goes into Git: repointed, and without what controllers write.
fn for_git(referrer: &Value) -> Value {
    let (api_version, kind) = (&referrer["apiVersion"], &referrer["kind"]);
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": users_metadata(referrer), "spec": referrer["spec"]});
    let written = json!({"controlPlaneEndpoint": null, "providerIDList": null, "topology": null, "paused": null});
    json_patch::merge(&mut object["spec"], &written);
    if annotation(referrer, capaso_translate::REPLICAS_MANAGED_BY).is_some() {
        json_patch::merge(&mut object["spec"], &json!({"replicas": null}));
    }
    repoint(&mut object);
    object
}

/// The credential Secrets that the classic control plane has made of its identity.
fn credentials(snapshot: &Snapshot, cluster: &Key) -> Vec<Key> {
    let children = snapshot.members(cluster).filter(|(key, _)| is_aso(key));
    let names =
        children.filter_map(|(_, it)| annotation(it, names::CREDENTIAL).map(unblock_credential));
    let mut secrets: Vec<Key> =
        names.map(|name| Kind::SECRET.key(&cluster.namespace, name)).collect();
    secrets.sort();
    secrets.dedup();
    secrets
}
