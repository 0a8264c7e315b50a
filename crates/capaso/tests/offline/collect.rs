//! `capaso collect` and pods, which the test bed has no kubelet for.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::{Value, json};

use crate::command::Shell;

fn group(name: &str, version: &str, kinds: &[&str]) -> Value {
    let resource = |kind: &&str| json!({"resource": format!("{}s", kind.to_lowercase()), "responseKind": {"kind": kind}, "scope": "Namespaced"});
    let versions =
        json!([{"version": version, "resources": kinds.iter().map(resource).collect::<Value>()}]);
    json!({"kind": "APIGroupDiscoveryList", "items": [{"metadata": {"name": name}, "versions": versions}]})
}

fn pods(name: &str, restarts: u8, arguments: &[&str]) -> Value {
    let container = json!({"name": "manager", "args": arguments, "ports": [{"name": "metrics", "containerPort": 8080}]});
    let status = json!({"containerStatuses": [{"restartCount": restarts}]});
    json!({"items": [{"metadata": {"namespace": "system", "name": name}, "spec": {"containers": [container]}, "status": status}]})
}

/// The answer of an API server with two pods, and a Secret that holds `planted-password`.
fn answer(target: &str) -> Option<String> {
    let secret = json!({"namespace": "default", "name": "sp"});
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let json = match path {
        "/version" => json!({"major": "1", "minor": "34", "gitVersion": "v1.34.0"}),
        "/api" => group("", "v1", &["Secret"]),
        "/apis" => group("cluster.x-k8s.io", "v1beta2", &["Cluster"]),
        "/apis/cluster.x-k8s.io/v1beta2/namespaces/default/clusters" => json!({"items": []}),
        "/api/v1/namespaces/default/secrets" => json!({"items": [{"metadata": secret}]}),
        "/api/v1/namespaces/default/secrets/sp" => {
            json!({"metadata": secret, "data": {"clientSecret": "cGxhbnRlZC1wYXNzd29yZA=="}})
        }
        "/api/v1/pods" if query.contains("capaso") => pods("capaso-1", 1, &[]),
        "/api/v1/pods" => pods("aso-1", 0, &["--secure-metrics=true"]),
        "/api/v1/namespaces/system/pods/capaso-1/log" => {
            return Some(format!("asked for {query}\n"));
        }
        "/api/v1/namespaces/system/pods/capaso-1:8080/proxy/metrics" => {
            return Some("capaso_leader 1\n".to_owned());
        }
        "/api/v1/namespaces/system/pods/aso-1/log" => {
            return Some("planted-password is wrong\n".to_owned());
        }
        _ => return None,
    };
    Some(json.to_string())
}

#[test]
fn logs_and_metrics_of_pods_are_taken_and_scrubbed() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let config = json!({
        "current-context": "only",
        "contexts": [{"name": "only", "context": {"cluster": "only"}}],
        "clusters": [{"name": "only", "cluster": {"server": format!("http://{}", listener.local_addr().unwrap())}}],
    });
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let target = head.first().and_then(|it| it.strip_prefix("GET ")?.split(' ').next());
            let (code, body) =
                target.and_then(answer).map_or((500, String::new()), |body| (200, body));
            let _ = write!(stream, "HTTP/1.0 {code} -\r\n\r\n{body}");
        }
    });

    let archive = tempfile::NamedTempFile::new().unwrap();
    let shell = Shell::with(&[("config", &config.to_string())]);
    let run =
        shell.run(&format!("collect --kubeconfig config --tail 7 -o {}", archive.path().display()));
    assert_eq!(run.code, 0, "{run:?}");
    assert!(run.stderr.contains("the metrics of aso-1 need a token"), "{run:?}");

    let mut files = Vec::new();
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries().unwrap() {
        let (mut entry, mut content) = (entry.unwrap(), String::new());
        entry.read_to_string(&mut content).unwrap();
        let path = entry.path().unwrap().display().to_string();
        files.extend(
            path.split_once('/')
                .filter(|(_, path)| path.contains('/'))
                .map(|(_, path)| format!("{path}: {content}")),
        );
    }
    let expected = [
        "aso/aso-1.log: (secret) is wrong\n",
        "capaso/capaso-1.log: asked for container=manager&tailLines=7\n",
        "capaso/capaso-1.metrics: capaso_leader 1\n",
        "capaso/capaso-1.previous.log: asked for container=manager&tailLines=7&previous=true\n",
    ];
    assert_eq!(files, expected);
}
