//! The CustomResourceDefinitions, as they are installed.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSONSchemaProps,
    JSONSchemaPropsOrArray, ValidationRule,
};
use kube::CustomResourceExt;

use crate::{
    AzureClusterIdentity, AzureManagedCluster, AzureManagedControlPlane, AzureManagedMachinePool,
    rules::{self, Scope},
};

/// The kinds that CAPZ accepts without a spec.
const SPEC_IS_OPTIONAL: [&str; 2] = ["AzureClusterIdentity", "AzureManagedCluster"];

/// The definitions of all kinds.
pub fn crds() -> Vec<CustomResourceDefinition> {
    let cluster = || column("Cluster", r".metadata.labels.cluster\.x-k8s\.io/cluster-name");
    let age = || Column { type_: "date".into(), ..column("Age", ".metadata.creationTimestamp") };
    let ready =
        |name, field| column(name, &format!(".status.conditions[?(@.type=='Ready')].{field}"));
    let with_conditions = vec![
        cluster(),
        ready("Ready", "status"),
        ready("Severity", "severity"),
        ready("Reason", "reason"),
        Column { priority: Some(1), ..ready("Message", "message") },
        age(),
    ];
    vec![
        define::<AzureClusterIdentity>(vec![column("Type", ".spec.type"), age()]),
        define::<AzureManagedCluster>(vec![cluster(), column("Ready", ".status.ready"), age()]),
        define::<AzureManagedControlPlane>(with_conditions.clone()),
        define::<AzureManagedMachinePool>(
            [with_conditions, vec![column("Mode", ".spec.mode")]].concat(),
        ),
    ]
}

fn column(name: &str, json_path: &str) -> Column {
    Column {
        name: name.into(),
        json_path: json_path.into(),
        type_: "string".into(),
        ..Column::default()
    }
}

fn define<K: CustomResourceExt>(columns: Vec<Column>) -> CustomResourceDefinition {
    let mut crd = K::crd();
    crd.metadata.labels = Some(
        [
            // The key names Cluster API's contract, and the value our version that fulfils it.
            ("cluster.x-k8s.io/v1beta2".into(), "v1beta1".into()),
            // clusterctl merges labels, so CAPZ's claim to the older contract has to be cancelled.
            ("cluster.x-k8s.io/v1beta1".into(), String::new()),
        ]
        .into(),
    );
    crd.spec.names.list_kind = Some(format!("{}List", crd.spec.names.kind));
    crd.spec.names.short_names.take_if(|names| names.is_empty());
    for version in &mut crd.spec.versions {
        version.additional_printer_columns = Some(columns.clone());
        if let Some(root) = version.schema.as_mut().and_then(|s| s.open_api_v3_schema.as_mut()) {
            tidy(root);
            root.title = None;
            root.properties.get_or_insert_default().extend(header());
            if SPEC_IS_OPTIONAL.contains(&crd.spec.names.kind.as_str()) {
                root.required = None;
            }
            if let Some(spec) = root.properties.as_mut().and_then(|fields| fields.get_mut("spec")) {
                add_rules(spec, &crd.spec.names.kind);
            }
        }
    }
    crd
}

/// The API server needs none of these, but editors that check a file against the schema do.
fn header() -> [(String, JSONSchemaProps); 3] {
    [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")].map(|(name, type_)| {
        let schema = JSONSchemaProps { type_: Some(type_.into()), ..JSONSchemaProps::default() };
        (name.into(), schema)
    })
}

/// Rules sit on `spec`, so the API server skips them when an update leaves it unchanged.
fn add_rules(spec: &mut JSONSchemaProps, kind: &str) {
    let scope = Scope { schema: spec, new: "self", old: "oldSelf" };
    let rules: Vec<_> = rules::of(kind)
        .in_schema
        .into_iter()
        .map(|rule| ValidationRule {
            rule: scope.expand(&rule.check),
            field_path: rule.path.strip_prefix("spec").map(Into::into),
            message: Some(rule.message),
            ..ValidationRule::default()
        })
        .collect();
    spec.x_kubernetes_validations = (!rules.is_empty()).then_some(rules);
}

fn tidy(schema: &mut JSONSchemaProps) {
    // The API server drops a null, such as Helm leaves, only where the field is not nullable.
    schema.nullable = None;
    if let Some(values) = &mut schema.enum_ {
        values.retain(|value| !value.0.is_null());
    }
    if let Some(text) = &mut schema.description {
        *text = text.replace('\n', " ");
    }
    schema.properties.iter_mut().flat_map(|fields| fields.values_mut()).for_each(tidy);
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        tidy(item);
    }
}
