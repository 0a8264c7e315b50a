//! What Kubernetes' cloud provider and disk driver do to the resources of a cluster.

use serde_json::{Value, json};

use crate::{World, text};

/// A Service of type LoadBalancer, a pod route and a volume, as they show in Azure.
pub struct ForeignEdits {
    /// The volume's disk, which is not the machine's to delete.
    pub disk: String,
    /// Each resource that was edited, and the name of what was added to it.
    added: Vec<(String, String)>,
}

impl World {
    /// Puts a VM behind the load balancer `<cluster>`, which is made if need be, opens the security
    /// group of its subnet, adds a route to the route table, and attaches a disk.
    pub fn edit_as_cloud_provider(&self, cluster: &str, vm: &str) -> ForeignEdits {
        let group = vm.split('/').nth(4).unwrap_or_default();
        let location = self.azure().get(vm).unwrap_or_default()["location"].take();
        let id_at = |id: &str, pointer: &str| {
            let properties = self.properties(id);
            text(properties.pointer(&format!("{pointer}/id")).unwrap_or(&Value::Null)).to_owned()
        };
        let interface = id_at(vm, "/networkProfile/networkInterfaces/0");
        let subnet = id_at(&interface, "/ipConfigurations/0/properties/subnet");
        let balancer = self.network_id(group, &format!("loadBalancers/{cluster}"));
        let ip = self.network_id(group, "publicIPAddresses/service-address");
        let disk = self.compute_id(group, "disks/persistent-volume");
        let standard = json!({"location": location, "sku": {"name": "Standard"}});
        for id in [&ip, &disk, &balancer].into_iter().filter(|id| self.azure().get(id).is_none()) {
            self.azure().seed(id, standard.clone());
        }

        let pool = json!({"id": format!("{balancer}/backendAddressPools/service-pool")});
        let frontend = json!({"publicIPAddress": {"id": ip}});
        let rule = json!({
            "priority": 500, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
            "sourceAddressPrefix": "Internet", "sourcePortRange": "*",
            "destinationAddressPrefix": "*", "destinationPortRange": "80",
        });
        let route = json!({"addressPrefix": "192.168.0.0/24", "nextHopType": "VnetLocal"});
        let volume = json!({"name": "persistent-volume", "lun": 30, "createOption": "Attach", "managedDisk": {"id": disk}});
        let part = |name: &str, properties: Value| json!({"name": name, "properties": properties});
        let edits = [
            (&*balancer, "frontendIPConfigurations", part("service-frontend", frontend)),
            (&balancer, "backendAddressPools", part("service-pool", json!({}))),
            (&interface, "ipConfigurations/0/properties/loadBalancerBackendAddressPools", pool),
            (&id_at(&subnet, "/networkSecurityGroup"), "securityRules", part("service-rule", rule)),
            (&id_at(&subnet, "/routeTable"), "routes", part("pod-route", route)),
            (vm, "storageProfile/dataDisks", volume),
        ];
        let added = edits.map(|(id, list, item)| {
            let name = text(item.get("name").unwrap_or(&item["id"])).to_owned();
            let edited = self.azure().update(id, |body| {
                let list = list.split('/').fold(&mut body["properties"], |value, step| match step
                    .parse::<usize>(
                ) {
                    Ok(index) => &mut value[index],
                    Err(_) => &mut value[step],
                });
                *list = list.as_array().into_iter().flatten().cloned().chain([item]).collect();
            });
            assert_eq!(edited, Ok(()), "adding {name} to {id}");
            (id.to_owned(), name)
        });
        ForeignEdits { disk, added: added.into() }
    }
}

impl ForeignEdits {
    #[track_caller]
    pub fn assert_intact(&self, world: &World) {
        for (id, name) in &self.added {
            let properties = world.properties(id).to_string();
            assert!(properties.contains(&format!("\"{name}\"")), "{id} has lost {name}");
        }
    }
}
