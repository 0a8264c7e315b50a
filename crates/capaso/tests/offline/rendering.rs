//! What the fixtures become.

use std::collections::BTreeSet;

use capaso::admission;
use serde_json::{Value, json};

use crate::fixture::{CLUSTERS, CONTROL_PLANE, Fixture, POOL};

fn yaml(objects: &[Value]) -> String {
    let documents: Vec<_> = objects.iter().map(|it| serde_saphyr::to_string(it).unwrap()).collect();
    documents.join("---\n")
}

#[test]
fn each_fixture_renders_as_its_snapshot() {
    for name in CLUSTERS.into_iter().filter(|name| *name != "helm") {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, yaml(&Fixture::load(name).rendered()));
        });
    }
}

#[test]
fn each_fixture_is_admitted() {
    for name in CLUSTERS.into_iter().chain(["identities"]) {
        for document in Fixture::load(name).documents {
            assert_eq!(admission::check(&document.object, None), [], "{document}");
        }
    }
}

#[test]
fn every_kind_is_emitted_and_passes_asos_schema() {
    let mut kinds = BTreeSet::new();
    for mut object in CLUSTERS.into_iter().flat_map(|name| Fixture::load(name).rendered()) {
        assert_eq!(admission::check_aso(&object), [], "{object}");
        // A kind or version that has no schema would pass too.
        object["spec"]["unheardOf"] = true.into();
        assert_eq!(
            admission::check_aso(&object).len(),
            1,
            "{} has no schema",
            object["apiVersion"]
        );
        kinds.insert(object["kind"].as_str().unwrap().to_owned());
    }
    // Only a machine that CAPZ made has one, which no manifest can say.
    assert!(kinds.insert(capaso_aso::kind::DISK.name.to_owned()));
    assert_eq!(kinds, capaso_aso::kind::ALL.iter().map(|kind| kind.name.to_owned()).collect());
}

#[test]
fn what_helm_leaves_for_unset_values_changes_nothing() {
    assert_eq!(yaml(&Fixture::load("helm").rendered()), yaml(&Fixture::load("minimal").rendered()));
}

#[test]
fn spelling_out_a_default_that_capzs_webhook_would_fill_changes_nothing() {
    let minimal = Fixture::load("minimal");
    let defaults = [
        (CONTROL_PLANE, json!({"resourceGroupName": "shop"})),
        (CONTROL_PLANE, json!({"nodeResourceGroupName": "MC_shop_shop_westeurope"})),
        (CONTROL_PLANE, json!({"dnsPrefix": "shop"})),
        (CONTROL_PLANE, json!({"version": "1.33.2"})),
        (CONTROL_PLANE, json!({"azureEnvironment": "AzurePublicCloud"})),
        (CONTROL_PLANE, json!({"identityRef": {"namespace": "team"}})),
        (CONTROL_PLANE, json!({"sku": {"tier": "Free"}})),
        (CONTROL_PLANE, json!({"identity": {"type": "SystemAssigned"}})),
        (CONTROL_PLANE, json!({"oidcIssuerProfile": {"enabled": false}})),
        (CONTROL_PLANE, json!({"virtualNetwork": {"name": "shop", "resourceGroup": "shop"}})),
        (CONTROL_PLANE, json!({"virtualNetwork": {"cidrBlock": "10.0.0.0/8"}})),
        (CONTROL_PLANE, json!({"virtualNetwork": {"subnet": {"name": "shop"}}})),
        (CONTROL_PLANE, json!({"virtualNetwork": {"subnet": {"cidrBlock": "10.240.0.0/16"}}})),
        (POOL, json!({"name": "system"})),
        (POOL, json!({"subnetName": "shop"})),
        ("MachinePool", json!({"replicas": 1})),
    ];
    for (kind, spec) in defaults {
        assert_eq!(minimal.with(kind, spec.clone()).rendered(), minimal.rendered(), "{spec}");
    }
}

#[test]
fn the_order_of_the_documents_changes_nothing() {
    for fixture in CLUSTERS.map(Fixture::load) {
        let mut reversed = fixture.clone();
        reversed.documents.reverse();
        assert_eq!(reversed.rendered(), fixture.rendered(), "{}", fixture.name);
    }
}

#[test]
fn colliding_names_give_each_cluster_its_own_objects_and_owners() {
    let objects = Fixture::load("collisions").rendered();
    let cluster = |it: &Value| it["metadata"]["labels"]["cluster.x-k8s.io/cluster-name"].clone();
    let named = |kind: &Value, name: &Value| -> Vec<Value> {
        let found =
            objects.iter().filter(|it| it["kind"] == *kind && it["metadata"]["name"] == *name);
        found.map(cluster).collect()
    };
    assert_eq!(objects.len(), 12);
    for object in &objects {
        assert_eq!(named(&object["kind"], &object["metadata"]["name"]), [cluster(object)]);
        let parent = match object["kind"].as_str().unwrap() {
            "VirtualNetwork" | "ManagedCluster" => "ResourceGroup",
            "VirtualNetworksSubnet" => "VirtualNetwork",
            "ManagedClustersAgentPool" => "ManagedCluster",
            _ => continue,
        };
        assert_eq!(named(&json!(parent), &object["spec"]["owner"]["name"]), [cluster(object)]);
    }
}

#[test]
fn a_patch_cannot_change_which_resource_it_is_or_whose() {
    let minimal = Fixture::load("minimal");
    let patch = json!({"metadata": {"name": "other", "labels": {"cluster.x-k8s.io/cluster-name": "other"}},
        "spec": {"azureName": "other", "owner": {"name": "other"},
            "tags": {"sigs.k8s.io_cluster-api-provider-azure_cluster_shop": null}}});
    let patched =
        minimal.with(CONTROL_PLANE, json!({"asoManagedClusterPatches": [patch.to_string()]}));
    assert_eq!(patched.rendered(), minimal.rendered());
}

#[test]
fn what_asos_schema_would_drop_or_refuse_is_a_warning() {
    let cases = [
        (
            json!({"asoManagedClusterPatches": ["spec: {suportPlan: AKSLongTermSupport}"]}),
            "spec.suportPlan: is not a known field",
        ),
        (
            json!({"asoManagedClusterPatches": ["spec: {supportPlan: Forever}"]}),
            "spec.supportPlan: must be one of",
        ),
    ];
    for (spec, words) in cases {
        let remarks = Fixture::load("minimal").with(CONTROL_PLANE, spec).render().remarks;
        let remarks: Vec<_> = remarks.iter().map(ToString::to_string).collect();
        let file = crate::fixture::path("minimal").display().to_string();
        let object = format!("{file}:22: {CONTROL_PLANE} shop");
        let start = format!("warning: {object}: in its ManagedCluster shop, {words}");
        assert!(matches!(&remarks[..], [only] if only.starts_with(&start)), "{remarks:?}");
    }
}

#[test]
fn what_translation_refuses_is_an_error_that_names_the_field() {
    let extension = |name: &str| json!({"name": name, "extensionType": "microsoft.flux"});
    let refusals = [
        (CONTROL_PLANE, json!({"resourceGroupName": "a/b"}), "spec.resourceGroupName: "),
        (CONTROL_PLANE, json!({"sshPublicKey": "bm8ga2V5"}), "spec.sshPublicKey: "),
        (CONTROL_PLANE, json!({"dnsServiceIP": "10.0.0.10"}), "spec.dnsServiceIP: "),
        (CONTROL_PLANE, json!({"asoManagedClusterPatches": ["{}", "[1]"]}), "Patches[1]: "),
        (CONTROL_PLANE, json!({"extensions": [extension("a"), extension("A")]}), "are named A"),
        (CONTROL_PLANE, json!({"identityRef": {"name": ""}}), "spec.identityRef.name: "),
        (CONTROL_PLANE, json!({"azureEnvironment": "AzureChinaClod"}), "spec.azureEnvironment: "),
        (CONTROL_PLANE, json!({"location": ""}), "spec.location: "),
        ("AzureClusterIdentity", json!({"clientID": ""}), "spec.clientID of "),
        (POOL, json!({"sku": ""}), "spec.sku: "),
        (POOL, json!({"scaling": {"minSize": 3}}), "spec.scaling.maxSize: "),
        (POOL, json!({"name": "System-1"}), "spec.name: AKS would refuse"),
        (POOL, json!({"subnetName": "../other"}), "spec.subnetName: "),
        (POOL, json!({"spotMaxPrice": "1Gi"}), "spec.spotMaxPrice: "),
        (POOL, json!({"mode": "User"}), "AKS needs a system pool"),
        (POOL, json!({"osDiskSizeGB": 5000}), "spec.osDiskSizeGB: must be from 0 to 2048"),
        (
            CONTROL_PLANE,
            json!({"kubeletUserAssignedIdentity": "kubelet"}),
            "spec.kubeletUserAssignedIdentity: must be an Azure ID",
        ),
        (
            CONTROL_PLANE,
            json!({"loadBalancerProfile": {"outboundIPs": ["192.0.2.1"]}}),
            "spec.loadBalancerProfile.outboundIPs[0]: ",
        ),
        (
            CONTROL_PLANE,
            json!({"resourceGroupName": "a".repeat(91)}),
            "spec.resourceGroupName: is too long",
        ),
        (
            CONTROL_PLANE,
            json!({"fleetsMember": {"group": "Blue", "managerName": "a", "managerResourceGroup": "b"}}),
            "spec.fleetsMember.group: ",
        ),
        (
            CONTROL_PLANE,
            json!({"extensions": [{"name": "a", "extensionType": "b", "plan": {"publisher": "c"}}]}),
            "spec.extensions[].plan.product: ",
        ),
        (
            "Cluster",
            json!({"clusterNetwork": {"pods": {"cidrBlocks": ["fd00::/64"]}}}),
            "spec.clusterNetwork.pods of the Cluster: ",
        ),
        (
            "Cluster",
            json!({"clusterNetwork": {"pods": {"cidrBlocks": ["10.1.0.0/16", "10.2.0.0/16"]}}}),
            "spec.clusterNetwork.pods.cidrBlocks of the Cluster: ",
        ),
        (
            "MachinePool",
            json!({"template": {"spec": {"version": "v1.34.0"}}}),
            "v1.34.0 is newer than the control plane's v1.33.2",
        ),
    ];
    for (kind, spec, words) in refusals {
        let remarks = Fixture::load("minimal").with(kind, spec.clone()).render().remarks;
        let errors: Vec<_> = remarks.iter().filter(|it| it.is_error).map(|it| &it.text).collect();
        assert!(errors.iter().any(|text| text.contains(words)), "{spec}: {errors:?}");
    }
}
