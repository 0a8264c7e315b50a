//! CAPZ's adopt annotation on an ASO object: the Cluster API objects around it are generated, and
//! they then take it over like any object that they declare.

use capaso_api::{API_VERSION, GROUP};
use capaso_aso::annotation;
use capaso_aso::kind::{AGENT_POOL, AsoKind, MANAGED_CLUSTER, RESOURCE_GROUP};
use capaso_plan::{Key, Kind, Object, Observed, Plan, Problem, Provider, View, keys};
use serde_json::{Value, json};

use super::machine_pool::AUTOSCALED;
use crate::control_plane::site::wants_adoption;
use crate::{fields, kinds};

const CAPI_VERSION: &str = "cluster.x-k8s.io/v1beta2";

pub(super) struct Adoption {
    kind: AsoKind,
    /// The objects to generate, once all that they are made from is there.
    around: fn(&dyn View, &Object) -> Option<Vec<Value>>,
}

pub(super) const OF_CLUSTER: Adoption = Adoption { kind: MANAGED_CLUSTER, around: around_cluster };
pub(super) const OF_POOL: Adoption = Adoption { kind: AGENT_POOL, around: around_pool };

impl Provider for Adoption {
    fn kind(&self) -> Kind {
        Kind::aso(self.kind)
    }

    fn concerns(&self, object: &Object) -> bool {
        wants_adoption(object) && object.controller().is_none() && !object.meta.deleting
    }

    fn generate(&self, view: &dyn View, object: &Object) -> Option<Vec<Value>> {
        Some((self.around)(view, object).unwrap_or_default())
    }

    fn translate(&self, _seen: &Observed) -> Result<Plan, Problem> {
        Ok(Plan::default())
    }
}

fn around_cluster(view: &dyn View, object: &Object) -> Option<Vec<Value>> {
    let mut cluster = inline(view, &object.key)?;
    fields::set(&mut cluster, "spec.agentPoolProfiles", Value::Null);
    let group = match cluster["spec"]["owner"]["name"].as_str() {
        Some(name) => {
            vec![inline(view, &Kind::aso(RESOURCE_GROUP).key(&object.key.namespace, name))?]
        }
        None => Vec::new(),
    };
    let references = json!({
        "infrastructureRef": reference(&kinds::ASO_CLUSTER, object),
        "controlPlaneRef": reference(&kinds::ASO_CONTROL_PLANE, object),
    });
    Some(vec![
        named_after(object, API_VERSION, &kinds::ASO_CLUSTER, json!({"resources": group})),
        named_after(
            object,
            API_VERSION,
            &kinds::ASO_CONTROL_PLANE,
            json!({"resources": [cluster]}),
        ),
        named_after(object, CAPI_VERSION, &Kind::CLUSTER, references),
    ])
}

fn around_pool(view: &dyn View, object: &Object) -> Option<Vec<Value>> {
    let (spec, status): (Value, Value) = (object.spec().ok()?, object.status());
    let cluster = view.get(
        &Kind::aso(MANAGED_CLUSTER).key(&object.key.namespace, spec["owner"]["name"].as_str()?),
    )?;
    cluster.controller().filter(|it| it.is(&kinds::ASO_CONTROL_PLANE))?;
    let cluster_name = cluster.meta.labels.get(keys::CLUSTER_NAME)?;

    // Without a count the MachinePool would ask for one Node, so this waits for Azure's.
    let autoscaled = spec["enableAutoScaling"] == true;
    let replicas = spec["count"].as_i64().filter(|_| !autoscaled).or(status["count"].as_i64())?;
    let mut pool = inline(view, &object.key)?;
    fields::set(&mut pool, "spec.count", Value::Null);
    let machine = json!({
        "clusterName": cluster_name,
        "bootstrap": {"dataSecretName": ""},
        "infrastructureRef": reference(&kinds::ASO_MACHINE_POOL, object),
    });
    let wish =
        json!({"clusterName": cluster_name, "replicas": replicas, "template": {"spec": machine}});
    let mut machine_pool = named_after(object, CAPI_VERSION, &Kind::MACHINE_POOL, wish);
    if autoscaled {
        machine_pool["metadata"]["annotations"] =
            json!({crate::aks::scale::MANAGED_BY: AUTOSCALED});
    }
    Some(vec![
        named_after(object, API_VERSION, &kinds::ASO_MACHINE_POOL, json!({"resources": [pool]})),
        machine_pool,
    ])
}

/// An ASO object as an item of `spec.resources`, at the version that it was written in. At any
/// other it would lose fields, and ASO would speak another API to Azure.
fn inline(view: &dyn View, key: &Key) -> Option<Value> {
    let object = view.get(key)?;
    let stored: Value = object.spec().ok()?;
    let whole = view.manifest(key, stored["originalVersion"].as_str()?)?;
    let mut metadata = json!({"name": key.name});
    for name in [annotation::CREDENTIAL, annotation::POLICY] {
        if let Some(value) = object.annotation(name) {
            metadata["annotations"][name] = value.into();
        }
    }
    Some(
        json!({"apiVersion": whole["apiVersion"], "kind": key.kind.name, "metadata": metadata, "spec": whole["spec"]}),
    )
}

fn reference(kind: &Kind, object: &Object) -> Value {
    json!({"apiGroup": GROUP, "kind": kind.name, "name": object.key.name})
}

fn named_after(object: &Object, api_version: &str, kind: &Kind, spec: Value) -> Value {
    let mut metadata = json!({"namespace": object.key.namespace, "name": object.key.name});
    if let Some(filter) = object.meta.labels.get(keys::WATCH_FILTER) {
        metadata["labels"] = json!({keys::WATCH_FILTER: filter});
    }
    json!({"apiVersion": api_version, "kind": kind.name, "metadata": metadata, "spec": spec})
}
