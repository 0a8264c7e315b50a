//! What Cluster API's topology controller makes of a Cluster and its ClusterClass.
//!
//! Only what bears on Azure is made. Bootstrap and kubeadm templates are neither needed nor patched.

mod patch;
mod template;
mod variables;

use capaso_plan::{Key, Kind, Problem, keys};
use serde_json::{Value, json};

use self::patch::{Patches, Role};
use self::variables::Variables;
use super::Manifests;
use super::link::{self, reference_to};
use super::remark::absent;
use crate::admission;
use crate::cluster_api;
use crate::manifest::{items, text};

/// Stands for the five characters that Cluster API draws for a name.
const RANDOM: &str = "xxxxx";
const MAX_NAME: usize = 63;

/// The objects of a Cluster that has a topology, after that Cluster with its references set. Those
/// that are among the manifests already keep their names and annotations.
pub fn expand(manifests: &Manifests, cluster: &Value) -> Result<Vec<Value>, Vec<Problem>> {
    let (key, spec) = (link::key(cluster), &cluster["spec"]["topology"]);
    let class_key = class_key(cluster);
    let packed =
        manifests.packed(&class_key).ok_or_else(|| vec![absent("spec.topology", &class_key)])?;
    let class = packed.object()["spec"].take();
    let patches = Patches::of(&class, &class_key, &packed.place).map_err(|it| vec![it])?;
    let variables = Variables::of(cluster, &class, &class_key)?;
    let topology =
        Topology { manifests, cluster, key, spec, class: &class, class_key, patches, variables };

    let mut parts = vec![topology.infrastructure(), topology.control_plane()];
    for workers in [DEPLOYMENTS, POOLS] {
        let all = items(&spec["workers"][workers.field]).iter().enumerate();
        parts.extend(all.map(|(index, worker)| topology.worker(&workers, index, worker)));
    }
    let mut cluster = cluster.clone();
    for (field, part) in ["infrastructureRef", "controlPlaneRef"].into_iter().zip(&parts) {
        if let Ok([object, ..]) = part.as_deref() {
            link::set(&mut cluster, &["spec", field], reference_to(object));
        }
    }
    let mut problems: Vec<Problem> =
        parts.iter().filter_map(|it| it.as_ref().err()).flatten().cloned().collect();
    problems.dedup();
    let objects = parts.into_iter().flatten().flatten().map(|object| topology.as_owned(object));
    if problems.is_empty() {
        Ok([cluster].into_iter().chain(objects).collect())
    } else {
        Err(problems)
    }
}

pub fn class_key(cluster: &Value) -> Key {
    let topology = &cluster["spec"]["topology"];
    let name = topology["classRef"]["name"].as_str().or(topology["class"].as_str());
    let namespace =
        topology["classRef"]["namespace"].as_str().or(topology["classNamespace"].as_str());
    let own = link::key(cluster).namespace;
    cluster_api::CLUSTER_CLASS
        .key(namespace.filter(|it| !it.is_empty()).unwrap_or(&own), name.unwrap_or_default())
}

/// What tells deployments from pools.
struct Workers {
    kind: Kind,
    /// Their list, in the class and in the topology.
    field: &'static str,
    /// Their key among the built-in variables.
    builtin: &'static str,
    label: &'static str,
    zones: &'static str,
}

const DEPLOYMENTS: Workers = Workers {
    kind: cluster_api::MACHINE_DEPLOYMENT,
    field: "machineDeployments",
    builtin: "machineDeployment",
    label: cluster_api::TOPOLOGY_DEPLOYMENT,
    zones: "failureDomain",
};

const POOLS: Workers = Workers {
    kind: Kind::MACHINE_POOL,
    field: "machinePools",
    builtin: "machinePool",
    label: cluster_api::TOPOLOGY_POOL,
    zones: "failureDomains",
};

struct Topology<'a> {
    manifests: &'a Manifests,
    cluster: &'a Value,
    key: Key,
    /// The Cluster's `spec.topology`.
    spec: &'a Value,
    /// The ClusterClass's spec, in v1beta2 or v1beta1.
    class: &'a Value,
    class_key: Key,
    patches: Patches<'a>,
    variables: Variables<'a>,
}

type Part = Result<Vec<Value>, Vec<Problem>>;

impl Topology<'_> {
    fn infrastructure(&self) -> Part {
        let part = &self.class["infrastructure"];
        let naming = first([&part["naming"], &self.class["infrastructureNamingStrategy"]]);
        let name = self.name(&self.cluster["spec"]["infrastructureRef"]["name"], naming, None)?;
        let Some(template) = self.template(part, Role::Infrastructure, self.variables.all())?
        else {
            return Ok(Vec::new());
        };
        Ok(vec![link::clone_of(&template, &self.key.namespace, &name, &Value::Null)])
    }

    fn control_plane(&self) -> Part {
        let (part, spec) = (&self.class["controlPlane"], &self.spec["controlPlane"]);
        let reference = &self.cluster["spec"]["controlPlaneRef"];
        let name =
            self.name(&reference["name"], first([&part["naming"], &part["namingStrategy"]]), None)?;
        let old =
            link::referred(reference, &self.key.namespace).and_then(|it| self.manifests.get(&it));
        let old = &old.unwrap_or_default()["spec"]["machineTemplate"];
        let old_name =
            &first([&old["spec"]["infrastructureRef"], &old["infrastructureRef"]])["name"];
        let machines_name = self.name(old_name, &Value::Null, None)?;

        let metadata = link::merged(&[&part["metadata"], &spec["metadata"]]);
        let mut builtin = json!({
            "name": name,
            "metadata": metadata,
            "version": self.spec["version"],
            "replicas": spec["replicas"],
        });
        if !part["machineInfrastructure"].is_null() {
            builtin["machineTemplate"] = json!({"infrastructureRef": {"name": machines_name}});
        }
        let variables =
            self.variables.within("spec.topology.controlPlane", spec, "controlPlane", builtin)?;
        let Some(template) = self.template(part, Role::ControlPlane, &variables)? else {
            return Ok(Vec::new());
        };
        let mut object = link::clone_of(&template, &self.key.namespace, &name, &metadata);
        object["spec"]["version"] = self.spec["version"].clone();
        object["spec"]["replicas"] = spec["replicas"].clone();
        let machines =
            self.template(&part["machineInfrastructure"], Role::ControlPlane, &variables)?;
        let machines = machines.map(|template| self.renamed(template, &machines_name));
        if let Some(machines) = &machines {
            let inner = json!({"infrastructureRef": reference_to(machines)});
            object["spec"]["machineTemplate"] = json!({"metadata": metadata, "spec": inner});
        }
        Ok([object].into_iter().chain(machines).collect())
    }

    fn worker(&self, workers: &Workers, index: usize, spec: &Value) -> Part {
        let field = format!("spec.topology.workers.{}[{index}]", workers.field);
        let (member, class_name) = (text(&spec["name"]), text(&spec["class"]));
        let classes = items(&self.class["workers"][workers.field]);
        let class = classes.iter().find(|it| it["class"] == class_name).ok_or_else(|| {
            let known = classes.iter().map(|it| text(&it["class"]));
            vec![self.variables.unknown(&format!("{field}.class"), class_name, known)]
        })?;
        // v1beta1 has one level more.
        let templates = first([&class["template"], class]);
        let old = self.manifests.member(&workers.kind, &self.key, member).unwrap_or_default();
        let naming = first([&class["naming"], &class["namingStrategy"]]);
        let within = Some((workers.builtin, member));
        let name = self.name(&old["metadata"]["name"], naming, within)?;
        let old_name = &old["spec"]["template"]["spec"]["infrastructureRef"]["name"];
        let inner_name = self.name(old_name, &Value::Null, within)?;

        let own = json!({"labels": {workers.label: member}});
        let metadata = link::merged(&[&templates["metadata"], &spec["metadata"], &own]);
        let builtin = json!({
            "name": name,
            "metadata": metadata,
            "class": class_name,
            "topologyName": member,
            "version": self.spec["version"],
            "replicas": spec["replicas"],
            "infrastructureRef": {"name": inner_name},
            "bootstrap": {"configRef": {"name": inner_name}},
        });
        let variables = self.variables.within(&field, spec, workers.builtin, builtin)?;
        let role = Role::Worker { builtin: workers.builtin, class: class_name };
        let Some(template) = self.template(&templates["infrastructure"], role, &variables)? else {
            return Ok(Vec::new());
        };

        let is_pool = workers.kind == Kind::MACHINE_POOL;
        let inner = match is_pool {
            true => link::clone_of(&template, &self.key.namespace, &inner_name, &own),
            false => self.renamed(template, &inner_name),
        };
        let machine = json!({
            "clusterName": self.key.name,
            "version": self.spec["version"],
            "infrastructureRef": reference_to(&inner),
        });
        let mut object = json!({
            "apiVersion": cluster_api::API_VERSION,
            "kind": workers.kind.name,
            "metadata": metadata,
            "spec": {
                "clusterName": self.key.name,
                "replicas": first([&spec["replicas"], &old["spec"]["replicas"]]),
                "template": {"metadata": metadata, "spec": machine},
            },
        });
        object["metadata"]["name"] = name.into();
        let holder =
            if is_pool { &mut object["spec"] } else { &mut object["spec"]["template"]["spec"] };
        holder[workers.zones] = first([&spec[workers.zones], &class[workers.zones]]).clone();
        Ok(vec![object, inner])
    }

    /// The patched template that a part of the class names. Another project's is left empty.
    fn template(
        &self,
        part: &Value,
        role: Role,
        variables: &Value,
    ) -> Result<Option<Value>, Vec<Problem>> {
        let reference = first([&part["templateRef"], &part["ref"]]);
        let Some(key) = link::referred(reference, &self.class_key.namespace) else {
            return Ok(None);
        };
        if key.kind.group != capaso_api::GROUP || !key.kind.name.starts_with("Azure") {
            let (api_version, metadata) = (&reference["apiVersion"], json!({"name": key.name}));
            return Ok(Some(
                json!({"apiVersion": api_version, "kind": key.kind.name, "metadata": metadata}),
            ));
        }
        let template =
            self.manifests.get(&key).ok_or_else(|| vec![absent("spec.topology", &key)])?;
        let mut template = admission::with_defaults(&template);
        template["apiVersion"] = reference["apiVersion"].clone();
        self.patches.apply(&mut template, role, variables).map_err(|it| vec![it])?;
        Ok(Some(template))
    }

    /// The name that an object has, or else the one that it would get.
    fn name(
        &self,
        old: &Value,
        naming: &Value,
        within: Option<(&str, &str)>,
    ) -> Result<String, Vec<Problem>> {
        let mut data = json!({"cluster": {"name": self.key.name}, "random": RANDOM});
        within.inspect(|(builtin, member)| data[builtin] = json!({"topologyName": member}));
        let name = match (old.as_str(), naming["template"].as_str(), within) {
            (Some(old), ..) => return Ok(old.to_owned()),
            (_, Some(pattern), _) => template::render(pattern, &data).map_err(|why| {
                vec![why.about(&format!("a naming template of {}", self.class_key))]
            })?,
            (.., Some((_, member))) => format!("{}-{member}-{RANDOM}", self.key.name),
            _ => format!("{}-{RANDOM}", self.key.name),
        };
        Ok(match name.len() > MAX_NAME {
            true => format!("{name:.0$}{RANDOM}", MAX_NAME - RANDOM.len()),
            false => name,
        })
    }

    /// The cluster's own copy of a machine template.
    fn renamed(&self, template: Value, name: &str) -> Value {
        let mut metadata = link::merged(&[&template["metadata"]]);
        metadata["name"] = name.into();
        let [api_version, kind, spec] = ["apiVersion", "kind", "spec"].map(|it| &template[it]);
        json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec})
    }

    fn as_owned(&self, mut object: Value) -> Value {
        object["metadata"]["namespace"] = json!(self.key.namespace);
        let old = self.manifests.get(&link::key(&object)).unwrap_or_default();
        let own =
            json!({"labels": {keys::CLUSTER_NAME: self.key.name, cluster_api::TOPOLOGY_OWNED: ""}});
        let metadata = link::merged(&[&old["metadata"], &object["metadata"], &own]);
        json_patch::merge(&mut object["metadata"], &metadata);
        link::without_nulls(object)
    }
}

/// The first that is set, of the places that a field has in different versions.
fn first<const N: usize>(values: [&Value; N]) -> &Value {
    values.into_iter().find(|value| !value.is_null()).unwrap_or(&Value::Null)
}
