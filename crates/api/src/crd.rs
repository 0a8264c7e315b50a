//! The CustomResourceDefinitions, as they are installed.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceColumnDefinition as Column, CustomResourceDefinition, JSONSchemaProps,
    JSONSchemaPropsOrArray,
};
use kube::CustomResourceExt;

use crate::{
    AzureClusterIdentity, AzureManagedCluster, AzureManagedControlPlane, AzureManagedMachinePool,
};

/// The definitions of all kinds.
pub fn crds() -> Vec<CustomResourceDefinition> {
    let cluster = || {
        column(
            "Cluster",
            r".metadata.labels.cluster\.x-k8s\.io/cluster-name",
        )
    };
    let age = || Column {
        type_: "date".into(),
        ..column("Age", ".metadata.creationTimestamp")
    };
    let ready = |name, field| {
        column(
            name,
            &format!(".status.conditions[?(@.type=='Ready')].{field}"),
        )
    };
    let with_conditions = vec![
        cluster(),
        ready("Ready", "status"),
        ready("Severity", "severity"),
        ready("Reason", "reason"),
        Column {
            priority: Some(1),
            ..ready("Message", "message")
        },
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

/// The ValidatingAdmissionPolicies and their bindings.
pub fn policies() -> Vec<serde_json::Value> {
    Vec::new()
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
        if let Some(root) = version
            .schema
            .as_mut()
            .and_then(|s| s.open_api_v3_schema.as_mut())
        {
            tidy(root);
            // CAPZ accepts an object without a spec, and an AzureManagedCluster seldom has one.
            root.required = None;
            root.title = None;
        }
    }
    crd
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
    schema
        .properties
        .iter_mut()
        .flat_map(|fields| fields.values_mut())
        .for_each(tidy);
    if let Some(JSONSchemaPropsOrArray::Schema(item)) = &mut schema.items {
        tidy(item);
    }
}
