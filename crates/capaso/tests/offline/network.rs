//! What an AzureCluster becomes, beyond its snapshots, and what is refused.

use serde_json::{Value, json};

use crate::fixture::{AZURE_CLUSTER, Fixture};

fn with(spec: Value) -> Fixture {
    Fixture::load("network-minimal").with(AZURE_CLUSTER, spec)
}

fn network(spec: Value) -> Fixture {
    with(json!({"networkSpec": spec}))
}

fn specs(fixture: &Fixture, kind: &str) -> Vec<Value> {
    let of_kind = fixture.rendered().into_iter().filter(|it| it["kind"] == kind);
    of_kind.map(|mut it| it["spec"].take()).collect()
}

fn names(fixture: &Fixture, kind: &str) -> Vec<String> {
    specs(fixture, kind).iter().map(|it| it["azureName"].as_str().unwrap().to_owned()).collect()
}

fn rule(name: &str, priority: u32, port: &str) -> Value {
    json!({
        "name": name, "description": name, "priority": priority, "direction": "Inbound",
        "protocol": "Tcp", "source": "*", "sourcePorts": "*", "destination": "*",
        "destinationPorts": port,
    })
}

fn guarded(name: &str, role: &str, rules: &[Value]) -> Value {
    json!({"name": name, "role": role, "securityGroup": {"name": "guard", "securityRules": rules}})
}

#[test]
fn what_azure_would_refuse_is_refused_at_its_field_and_renders_nothing() {
    let node = |name: &str, cidr: &str| json!({"name": name, "role": "node", "cidrBlocks": [cidr]});
    let internal =
        |ip: &str| json!({"type": "Internal", "frontendIPs": [{"name": "in", "privateIP": ip}]});
    let endpoint = |ip: &str| json!([{"name": "web", "role": "node", "privateEndpoints": [{"name": "db", "privateIPAddresses": [ip]}]}]);
    let port = |name: &str, port: u32| json!({"additionalAPIServerLBPorts": [{"name": name, "port": port}]});
    let cases = [
        (
            json!({"subnets": [node("one", "10.4.0.0/16"), node("two", "10.4.8.0/24")]}),
            "subnets[1].cidrBlocks: 10.4.8.0/24 overlaps 10.4.0.0/16 of subnet one",
        ),
        (
            json!({"subnets": [node("one", "10.0.8.0/24")]}),
            "subnets[0].cidrBlocks: 10.0.8.0/24 overlaps the default range 10.0.0.0/16",
        ),
        (
            json!({"vnet": {"name": "net", "cidrBlocks": ["10.0.0.0/8", "10.3.0.0/16"]}}),
            "vnet.cidrBlocks[1]: 10.3.0.0/16 overlaps 10.0.0.0/8",
        ),
        (
            json!({"subnets": [node("one", "192.168.0.0/24")]}),
            "subnets[0].cidrBlocks: 192.168.0.0/24 of subnet one is outside the virtual network's",
        ),
        (
            json!({"apiServerLB": internal("10.1.0.7")}),
            "apiServerLB.frontendIPs[0].privateIP: 10.1.0.7 is outside the default range 10.0.0.0/16",
        ),
        (
            json!({"subnets": endpoint("10.2.0.7")}),
            "subnets[0].privateEndpoints[0].privateIPAddresses: 10.2.0.7 is outside",
        ),
        (
            json!({"subnets": [guarded("web", "node", &[rule("one", 300, "80"), rule("two", 300, "81")])]}),
            "subnets[0].securityGroup.securityRules[1].priority: rule one is Inbound at 300 too",
        ),
        (
            json!({"subnets": [
                guarded("web", "node", &[rule("one", 300, "80")]),
                guarded("api", "node", &[rule("two", 300, "81")]),
            ]}),
            "subnets[1].securityGroup.securityRules[0].priority: rule one is Inbound at 300 too",
        ),
        (
            json!({"subnets": [
                guarded("web", "node", &[rule("one", 300, "80")]),
                guarded("api", "node", &[rule("ONE", 301, "81")]),
            ]}),
            "subnets[1].securityGroup.securityRules[0].name: guard has another rule of this name",
        ),
        (
            json!({"subnets": [guarded("api", "control-plane", &[rule("etcd", 2201, "2379")])]}),
            "subnets[0].securityGroup.securityRules[0].priority: the default rule allow_apiserver",
        ),
        (
            json!({"subnets": [node("web", "10.4.0.0/16"), node("WEB", "10.5.0.0/16")]}),
            "subnets[1].name: another subnet is named WEB",
        ),
        (
            json!({"subnets": [{"name": "web", "role": "node", "routeTable": {"name": "a/../b"}}]}),
            "subnets[0].routeTable.name: \"a/../b\" is not an Azure name",
        ),
        (port("again", 6443), "additionalAPIServerLBPorts[0].port: rule LBRuleHTTPS has this port"),
        (port("lbrulehttps", 80), "additionalAPIServerLBPorts[0].name: another rule"),
        (
            json!({"vnet": {"name": "net", "peerings": [
                {"remoteVnetName": "hub", "resourceGroup": "east"},
                {"remoteVnetName": "hub", "resourceGroup": "west"},
            ]}}),
            "vnet.peerings[1].remoteVnetName: an earlier peering has this too",
        ),
        (json!({"nodeOutboundLB": {"frontendIPsCount": -1}}), "nodeOutboundLB.frontendIPsCount: "),
        (json!({"controlPlaneOutboundLB": {}}), "controlPlaneOutboundLB: a public API"),
    ];
    for (spec, words) in cases {
        let rendering = network(spec).render();
        let errors: Vec<_> = rendering.remarks.iter().filter(|it| it.is_error).collect();
        let errors: Vec<_> = errors.into_iter().map(|it| it.text.as_str()).collect();
        let expected = format!("spec.networkSpec.{words}");
        assert!(matches!(errors[..], [only] if only.contains(&expected)), "{words}: {errors:?}");
        assert_eq!(rendering.objects, [] as [Value; 0], "{words}");
    }
}

#[test]
fn an_empty_location_is_refused() {
    let remarks = with(json!({"location": ""})).render().remarks;
    assert!(remarks.iter().any(|it| it.is_error && it.text.contains("spec.location: is empty")));
}

#[test]
fn a_default_range_is_only_doubted_in_a_network_that_may_exist() {
    let subnets = json!([
        {"name": "api", "role": "control-plane", "cidrBlocks": ["10.1.0.0/24"]},
        {"name": "web", "role": "node"},
    ]);
    let remarks = network(json!({"vnet": {"name": "theirs"}, "subnets": subnets})).render().remarks;
    let [remark] = &remarks[..] else { panic!("{} remarks", remarks.len()) };
    assert!(!remark.is_error && remark.text.contains("unless the network exists"), "{remark}");
}

#[test]
fn a_default_rule_gives_way_to_one_of_its_port_or_name() {
    let rules = |rules: &[Value]| {
        let fixture = network(json!({"subnets": [guarded("api", "control-plane", rules)]}));
        names(&fixture, "NetworkSecurityGroupsSecurityRule")
    };
    assert_eq!(rules(&[]), ["allow_ssh", "allow_apiserver"]);
    assert_eq!(rules(&[rule("vpn", 2200, "22")]), ["vpn", "allow_apiserver"]);
    assert_eq!(rules(&[rule("allow_ssh", 300, "2222")]), ["allow_ssh", "allow_apiserver"]);
}

#[test]
fn the_two_directions_have_their_own_priorities() {
    let mut outbound = rule("out", 300, "80");
    outbound["direction"] = "Outbound".into();
    let fixture =
        network(json!({"subnets": [guarded("web", "node", &[rule("in", 300, "80"), outbound])]}));
    assert_eq!(names(&fixture, "NetworkSecurityGroupsSecurityRule")[..2], ["in", "out"]);
}

#[test]
fn the_clusters_port_reaches_the_rule_the_probe_and_the_security_group() {
    let fixture =
        with(json!({})).with("Cluster", json!({"clusterNetwork": {"apiServerPort": 8443}}));
    let balancer = &specs(&fixture, "LoadBalancer")[0];
    let rule = &balancer["loadBalancingRules"][0];
    assert_eq!(
        [&rule["frontendPort"], &rule["backendPort"], &balancer["probes"][0]["port"]],
        [8443; 3]
    );
    let rules = specs(&fixture, "NetworkSecurityGroupsSecurityRule");
    assert_eq!(rules[1]["destinationPortRange"], "8443");
}

#[test]
fn nodes_with_ipv6_go_out_by_a_load_balancer_instead_of_a_nat_gateway() {
    let fixture = network(json!({
        "vnet": {"name": "both", "cidrBlocks": ["10.0.0.0/8", "fd00::/48"]},
        "subnets": [{"name": "web", "role": "node", "cidrBlocks": ["10.1.0.0/16", "fd00::/64"]}],
    }));
    assert_eq!(names(&fixture, "LoadBalancer"), ["infra-public-lb", "infra"]);
    assert_eq!(names(&fixture, "NatGateway"), [""; 0]);
}

#[test]
fn a_cluster_without_a_control_plane_has_only_what_nodes_need() {
    let fixture = with(json!({"controlPlaneEnabled": false}));
    assert_eq!(names(&fixture, "VirtualNetworksSubnet"), ["infra-node-subnet"]);
    assert_eq!(names(&fixture, "PublicIPAddress"), ["pip-infra-node-natgw"]);
    for kind in ["LoadBalancer", "NetworkSecurityGroupsSecurityRule"] {
        assert_eq!(names(&fixture, kind), [""; 0]);
    }
}

#[test]
fn the_gate_adds_an_internal_load_balancer() {
    let gates = "APIServerILB=true".parse().unwrap();
    let objects = capaso::offline::render(&with(json!({})).documents, gates).objects;
    let internal = objects.iter().find(|it| it["spec"]["azureName"] == "infra-public-lb-internal");
    assert_eq!(
        internal.unwrap()["spec"]["frontendIPConfigurations"][0]["privateIPAddress"],
        "10.0.0.100"
    );
}

#[test]
fn an_unknown_region_has_the_zones_of_the_spec_or_a_warning() {
    let fixture = with(json!({"location": "atlantis", "failureDomains": {"1": {}, "4": {}}}));
    assert_eq!(specs(&fixture, "PublicIPAddress")[0]["zones"], json!(["1", "4"]));

    let rendering = with(json!({"location": "atlantis"})).render();
    assert!(rendering.objects.iter().all(|it| it["spec"]["zones"].is_null()));
    let [remark] = &rendering.remarks[..] else { panic!("{} remarks", rendering.remarks.len()) };
    assert!(
        !remark.is_error && remark.text.contains("atlantis is not in the catalogue"),
        "{remark}"
    );
}

#[test]
fn an_externally_managed_cluster_gives_nothing() {
    let annotations = json!({"metadata": {"annotations": {"cluster.x-k8s.io/managed-by": ""}}});
    assert_eq!(with(json!({})).patched(AZURE_CLUSTER, annotations).rendered(), [] as [Value; 0]);
}
