//! What Azure says of a resource: its spec, and enough of its own that the status is as long as a
//! real one.

use serde_json::{Value, json};

use super::items;

const GUID: &str = "44444444-4444-4444-8444-444444444444";

pub fn update(status: &mut Value, kind: &str, id: &str, spec: &Value) {
    let name = id.rsplit('/').next().unwrap_or_default();
    let common = json!({
        "id": id, "name": name, "etag": format!("W/\"{GUID}\""), "provisioningState": "Succeeded",
        "azureName": null, "operatorSpec": null, "owner": null,
    });
    let own = match kind {
        "ManagedCluster" => managed_cluster(id, name, spec),
        "ManagedClustersAgentPool" => agent_pool(spec),
        "PublicIPAddress" => json!({"ipAddress": "192.0.2.1"}),
        "NetworkInterface" => {
            json!({"ipConfigurations": [{"name": "pipConfig", "privateIPAddress": "10.1.0.4"}]})
        }
        _ => json!({"resourceGuid": GUID}),
    };
    for part in [spec, &common, &own] {
        json_patch::merge(status, part);
    }
}

fn managed_cluster(id: &str, name: &str, spec: &Value) -> Value {
    let group = id.split("/providers/").next().unwrap_or_default();
    let in_node_group = |path: &str| format!("{group}_{name}_westus2/providers/{path}");
    let on = json!({"enabled": true});
    let mut status = json!({
        "currentKubernetesVersion": spec["kubernetesVersion"],
        "powerState": {"code": "Running"},
        "fqdn": format!("{name}-0a1b2c3d.hcp.westus2.azmk8s.io"),
        "azurePortalFQDN": format!("{name}-0a1b2c3d.portal.hcp.westus2.azmk8s.io"),
        "identity": {"principalId": GUID, "tenantId": GUID},
        "identityProfile": {"kubeletidentity": {
            "clientId": GUID, "objectId": GUID,
            "resourceId": in_node_group("Microsoft.ManagedIdentity/userAssignedIdentities/agentpool"),
        }},
        "networkProfile": {
            "dnsServiceIP": "10.0.0.10", "serviceCidr": "10.0.0.0/16", "serviceCidrs": ["10.0.0.0/16"],
            "ipFamilies": ["IPv4"], "networkDataplane": "azure", "outboundType": "loadBalancer",
            "loadBalancerProfile": {
                "backendPoolType": "nodeIPConfiguration", "managedOutboundIPs": {"count": 1},
                "effectiveOutboundIPs": [{"id": in_node_group(&format!("Microsoft.Network/publicIPAddresses/{GUID}"))}],
            },
        },
        "autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage"},
        "bootstrapProfile": {"artifactSource": "Direct"},
        "maxAgentPools": 100,
        "metricsProfile": {"costAnalysis": {"enabled": false}},
        "nodeProvisioningProfile": {"defaultNodePools": "Auto", "mode": "Manual"},
        "oidcIssuerProfile": {"enabled": false},
        "resourceUID": GUID,
        "storageProfile": {"diskCSIDriver": on, "fileCSIDriver": on, "snapshotController": on},
        "supportPlan": "KubernetesOfficial",
        "type": "Microsoft.ContainerService/ManagedClusters",
        "windowsProfile": {"adminUsername": "azureuser", "enableCSIProxy": true},
    });
    for pool in items(&spec["agentPoolProfiles"]) {
        let mut profile = pool.clone();
        json_patch::merge(&mut profile, &agent_pool(pool));
        status["agentPoolProfiles"] =
            items(&status["agentPoolProfiles"]).iter().cloned().chain([profile]).collect();
    }
    status
}

fn agent_pool(spec: &Value) -> Value {
    json!({
        "currentOrchestratorVersion": spec["orchestratorVersion"],
        "provisioningState": "Succeeded",
        "powerState": {"code": "Running"},
        "vnetSubnetID": spec["vnetSubnetReference"]["armId"],
        "vnetSubnetReference": null,
        "enableFIPS": false, "kubeletDiskType": "OS", "maxPods": 30,
        "nodeImageVersion": "AKSUbuntu-2204gen2containerd-202510.03.0",
        "osDiskSizeGB": 128, "osDiskType": "Managed", "osSKU": "Ubuntu", "scaleDownMode": "Delete",
        "securityProfile": {"enableSecureBoot": false, "enableVTPM": false},
        "upgradeSettings": {"maxSurge": "10%", "maxUnavailable": "0"},
    })
}
