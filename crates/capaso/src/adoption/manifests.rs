//! The Cluster API objects of an adopted cluster, and its ASO-native ones.

use capaso_aso::kind::{AGENT_POOL, MANAGED_CLUSTER};
use capaso_aso::{Policy, annotation, without_empty_values};
use capaso_plan::{Key, Kind, keys};
use capaso_translate::kinds;
use serde_json::{Value, json};

use super::probe::Found;
use super::{Api, Wish, settings};
use crate::manifest::text;
use crate::native;

/// The kinds of the infrastructure cluster, the control plane and a pool.
pub(super) fn kinds_of(api: Api) -> [Kind; 3] {
    match api {
        Api::Classic => [kinds::CLUSTER, kinds::CONTROL_PLANE, kinds::MACHINE_POOL],
        Api::Aso => [kinds::ASO_CLUSTER, kinds::ASO_CONTROL_PLANE, kinds::ASO_MACHINE_POOL],
    }
}

/// The version that runs. Azure's own field may hold only a minor version.
pub(super) fn version(object: &Value) -> String {
    let status = &object["status"];
    let running =
        ["currentKubernetesVersion", "currentOrchestratorVersion"].map(|it| text(&status[it]));
    format!("v{}", running.concat())
}

/// A spec without what the Cluster API objects say.
pub(super) fn declared(object: &Value) -> Value {
    let mut spec = settings::chosen(object);
    let implied = json!({
        "kubernetesVersion": null,
        "orchestratorVersion": null,
        "count": null,
        "networkProfile": {"podCidr": null, "serviceCidr": null},
    });
    json_patch::merge(&mut spec, &implied);
    without_empty_values(spec)
}

pub(super) fn pool_name(wish: &Wish, pool: &Value) -> String {
    format!("{}-{}", wish.cluster.name, text(&pool["status"]["name"]))
}

/// The group is not declared, so that nothing can ever delete it.
pub(super) fn native(wish: &Wish, found: &Found) -> Vec<Value> {
    let declare = |kind, name: &str, object: &Value, owner: Value| {
        let mut spec = declared(object);
        let azure_name = object["status"]["name"].as_str().filter(|it| *it != name);
        json_patch::merge(&mut spec, &json!({"azureName": azure_name, "owner": owner}));
        json!([native::resource(kind, name, &wish.credential.name, spec)])
    };
    let group = json!({"armId": wish.id.parent().as_ref().map(|it| it.as_str())});
    let cluster = declare(MANAGED_CLUSTER, &wish.cluster.name, &found.cluster, group);
    let control_plane = json!({"version": version(&found.cluster), "resources": cluster});
    let pools = found.pools.iter().map(|pool| {
        let owner = json!({"name": wish.cluster.name});
        json!({"resources": declare(AGENT_POOL, &pool_name(wish, pool), pool, owner)})
    });
    around(wish, found, &wish.cluster.name, control_plane, pools.collect())
}

/// All objects, given the specs of the control plane and of each pool.
pub(super) fn around(
    wish: &Wish,
    found: &Found,
    control_plane: &str,
    spec: Value,
    pools: Vec<Value>,
) -> Vec<Value> {
    let (namespace, name) = (&*wish.cluster.namespace, &*wish.cluster.name);
    let [infrastructure, control_plane_kind, pool_kind] = kinds_of(wish.api);
    let (infrastructure, control_plane) =
        (infrastructure.key(namespace, name), control_plane_kind.key(namespace, control_plane));
    let reference =
        |key: &Key| json!({"apiGroup": key.kind.group, "kind": key.kind.name, "name": key.name});
    let owner = |key: &Key, spec: Value| {
        let mut object = native::object(key, spec);
        if wish.detach {
            object["metadata"]["annotations"][annotation::POLICY] = Policy::Detach.as_str().into();
        }
        if key.kind == kinds::CONTROL_PLANE {
            object["metadata"]["annotations"][keys::ADOPT] = "true".into();
            object["metadata"]["annotations"][capaso_translate::OWNER_TAGS] = "false".into();
        }
        object
    };

    let mut objects = vec![native::object(&infrastructure, json!({})), owner(&control_plane, spec)];
    for (pool, spec) in found.pools.iter().zip(pools) {
        let key = pool_kind.key(namespace, &pool_name(wish, pool));
        let machine = json!({
            "clusterName": name,
            "version": version(pool),
            "bootstrap": {"dataSecretName": ""},
            "infrastructureRef": reference(&key),
        });
        // An autoscaled pool's size is not Git's to say.
        let status = &pool["status"];
        let replicas = status["count"].as_i64().filter(|_| status["enableAutoScaling"] != true);
        let wanted =
            json!({"clusterName": name, "replicas": replicas, "template": {"spec": machine}});
        let machine_pool = Kind::MACHINE_POOL.key(namespace, &key.name);
        objects.extend([
            owner(&key, spec),
            native::object(&machine_pool, without_empty_values(wanted)),
        ]);
    }
    let network = &found.cluster["status"]["networkProfile"];
    let ranges = |field: &str| json!({"cidrBlocks": [network[field]]});
    let cluster = json!({
        "clusterNetwork": {"pods": ranges("podCidr"), "services": ranges("serviceCidr")},
        "controlPlaneRef": reference(&control_plane),
        "infrastructureRef": reference(&infrastructure),
    });
    objects.push(native::object(&wish.cluster, without_empty_values(cluster)));
    objects
}
