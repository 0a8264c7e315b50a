//! Listing and watching Nodes, of which little is kept.

use std::collections::BTreeMap;
use std::time::Duration;

use capaso_plan::{Node, Pairs};
use http_body_util::BodyExt;
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};

use super::connection::{self, Answer, AnswerBody, Connection};

const SHUT_DOWN: &str = "node.cloudprovider.kubernetes.io/shutdown";
const PAGE_LIMIT: Duration = Duration::from_secs(30);
/// A Node cannot be larger than etcd allows, and one with many images is a hundredth of this.
const EVENT_BYTES: usize = 4 << 20;
const PAGE_BYTES: usize = 32 << 20;
/// A workload cluster is its user's, and must not be able to fill the memory. Kubernetes supports a
/// quarter as many Nodes.
pub(super) const MOST_NODES: usize = 20_000;
const NODES_PER_PAGE: usize = 100;
/// Cluster API takes a provider ID of 512 bytes, and Kubernetes a name of 253.
const RECORD_BYTES: usize = 1024;
/// The server ends a watch after this long. One that goes on for a page's time more is dead.
const WATCH_TIME: Duration = Duration::from_secs(290);
const SHORTEST_WATCH: Duration = Duration::from_secs(1);

#[derive(Default, Deserialize)]
#[serde(default)]
struct SlimNode {
    metadata: Metadata,
    spec: Spec,
    status: Status,
}

/// Of a Node or of a list.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Metadata {
    name: Box<str>,
    resource_version: String,
    r#continue: String,
    labels: Pairs,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(rename = "providerID")]
    provider_id: Box<str>,
    taints: Vec<Taint>,
}

#[derive(Deserialize)]
struct Taint {
    key: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    conditions: Vec<Condition>,
    node_info: NodeInfo,
}

#[derive(Deserialize)]
struct Condition {
    r#type: Box<str>,
    status: Box<str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeInfo {
    kubelet_version: Box<str>,
}

/// Without `items` it is no list, and must not read as an empty one.
#[derive(Deserialize)]
struct Page {
    metadata: Metadata,
    items: Vec<SlimNode>,
}

/// An `ERROR`, such as for a version that is too old, does not parse.
#[derive(Deserialize)]
#[serde(tag = "type", content = "object", rename_all = "UPPERCASE")]
enum Event {
    Added(SlimNode),
    Modified(SlimNode),
    Deleted(SlimNode),
    Bookmark(SlimNode),
}

impl SlimNode {
    fn into_record(self, pool_label: &str) -> Option<(Box<str>, Node)> {
        let is_ready = |it: &Condition| &*it.r#type == "Ready" && &*it.status == "True";
        let record = Node {
            provider_id: self.spec.provider_id,
            pool: self.metadata.labels.get(pool_label).unwrap_or_default().into(),
            version: self.status.node_info.kubelet_version,
            ready: self.status.conditions.iter().any(is_ready),
            shut_down: self.spec.taints.iter().any(|taint| &*taint.key == SHUT_DOWN),
        };
        let texts = [&self.metadata.name, &record.provider_id, &record.pool, &record.version];
        let fits = texts.iter().map(|it| it.len()).sum::<usize>() <= RECORD_BYTES;
        fits.then_some((self.metadata.name, record))
    }
}

async fn whole(mut body: AnswerBody) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(frame) = body.frame().await {
        text.extend_from_slice(&frame.ok()?.into_data().unwrap_or_default());
        if text.len() > PAGE_BYTES {
            return None;
        }
    }
    Some(text)
}

/// Takes a Node's new record, or none if it has gone. Gives nothing if it can take no more.
pub(super) trait Report: FnMut(Box<str>, Option<Node>) -> Option<()> {}

impl<T: FnMut(Box<str>, Option<Node>) -> Option<()>> Report for T {}

pub(super) struct Reader {
    connection: Connection,
    pool_label: &'static str,
    /// How far it has read.
    version: String,
}

impl Reader {
    pub fn new(connection: Connection, pool_label: &'static str) -> Self {
        Self { connection, pool_label, version: String::new() }
    }

    /// Every Node or none: Cluster API deletes those that a list leaves out.
    pub async fn list(&mut self) -> Result<BTreeMap<Box<str>, Node>, String> {
        let (mut nodes, mut cursor) = (BTreeMap::new(), String::new());
        let query = format!("limit={NODES_PER_PAGE}");
        for _ in 0..MOST_NODES / NODES_PER_PAGE {
            let body = self.get(&query, ("continue", &cursor)).await?.into_body();
            let text = timeout(PAGE_LIMIT, whole(body)).await;
            let text = text.ok().flatten().ok_or("it does not answer")?;
            let Page { metadata, items } =
                serde_json::from_slice(&text).map_err(|_| "it answers with no list of Nodes")?;
            if nodes.len() + items.len() > MOST_NODES {
                break;
            }
            for node in items {
                let (name, record) =
                    node.into_record(self.pool_label).ok_or("a Node's ID is too long")?;
                nodes.insert(name, record);
            }
            (self.version, cursor) = (metadata.resource_version, metadata.r#continue);
            if cursor.is_empty() {
                return Ok(nodes);
            }
        }
        Err(format!("it lists more than {MOST_NODES} Nodes"))
    }

    /// Reports each Node that changes or goes after the list. Returns when it takes a new list to go on,
    /// or `report` has no more room.
    pub async fn watch(&mut self, mut report: impl Report) {
        loop {
            let began = Instant::now();
            let watched = timeout_at(began + WATCH_TIME + PAGE_LIMIT, self.watch_once(&mut report));
            if watched.await != Ok(Some(())) || began.elapsed() < SHORTEST_WATCH {
                return;
            }
        }
    }

    async fn watch_once(&mut self, report: &mut impl Report) -> Option<()> {
        let seconds = WATCH_TIME.as_secs();
        let query = format!("watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}");
        let from = self.version.clone();
        // Boxed, since the request is brief and the watch is long.
        let mut body =
            Box::pin(self.get(&query, ("resourceVersion", &from))).await.ok()?.into_body();
        let mut line = Vec::new();
        // A connection that breaks off is resumed like one that ends.
        while let Some(Ok(frame)) = body.frame().await {
            let data = frame.into_data().unwrap_or_default();
            for piece in data.split_inclusive(|byte| *byte == b'\n') {
                line.extend_from_slice(piece);
                if line.ends_with(b"\n") {
                    self.take(serde_json::from_slice(&std::mem::take(&mut line)).ok()?, report)?;
                } else if line.len() > EVENT_BYTES {
                    return None;
                }
            }
        }
        Some(())
    }

    fn take(&mut self, event: Event, report: &mut impl Report) -> Option<()> {
        let (mut node, exists) = match event {
            Event::Added(node) | Event::Modified(node) => (node, Some(true)),
            Event::Deleted(node) => (node, Some(false)),
            Event::Bookmark(node) => (node, None),
        };
        self.version = std::mem::take(&mut node.metadata.resource_version);
        let Some(exists) = exists else { return Some(()) };
        let (name, record) = node.into_record(self.pool_label)?;
        report(name, exists.then_some(record))
    }

    async fn get(&mut self, query: &str, (name, value): (&str, &str)) -> Result<Answer, String> {
        let mut path = format!("/api/v1/nodes?{query}");
        if !value.is_empty() {
            path += &format!("&{name}=");
            path.extend(form_urlencoded::byte_serialize(value.as_bytes()));
        }
        let answer =
            connection::send(&mut self.connection, http::Request::get(path), Vec::new()).await?;
        match answer.status().as_u16() {
            200 => Ok(answer),
            code @ (401 | 403) => {
                Err(format!("it refuses the kubeconfig's credential (HTTP {code})"))
            }
            code => Err(format!("it answers HTTP {code}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    use futures::StreamExt;
    use http_body_util::StreamBody;
    use hyper::body::Frame;
    use serde_json::{Value, json};
    use tower::ServiceExt;

    use super::*;

    /// Each answer comes seven bytes at a time. Returns the queries too.
    fn answering(answers: Vec<(u16, String)>) -> (Reader, Arc<Mutex<Vec<String>>>) {
        let (mut answers, queries) = (answers.into_iter(), Arc::new(Mutex::new(Vec::new())));
        let asked = queries.clone();
        let service = tower::service_fn(move |request: http::Request<_>| {
            asked.lock().unwrap().push(request.uri().query().unwrap().to_owned());
            let (code, text) = answers.next().unwrap();
            let pieces: Vec<Vec<u8>> = text.as_bytes().chunks(7).map(Vec::from).collect();
            let frames = futures::stream::iter(pieces).then(async |piece| {
                tokio::time::sleep(Duration::from_millis(100)).await;
                Ok(Frame::data(piece.into()))
            });
            let body = BodyExt::boxed_unsync(StreamBody::new(frames));
            async move { Ok(http::Response::builder().status(code).body(body).unwrap()) }
        });
        (Reader::new(ServiceExt::boxed(service), "pool"), queries)
    }

    fn node(name: &str, version: &str) -> Value {
        json!({"metadata": {"name": name, "resourceVersion": version, "labels": {"pool": "p"}}})
    }

    fn page(name: &str, cursor: &str) -> (u16, String) {
        let metadata = json!({"resourceVersion": "5", "continue": cursor});
        (200, json!({"metadata": metadata, "items": [node(name, "1")]}).to_string())
    }

    #[tokio::test(start_paused = true)]
    async fn a_list_is_whole_or_fails() {
        let (mut reader, queries) = answering(vec![page("a", "x&y"), page("b", "")]);
        assert!(reader.list().await.unwrap().keys().map(|it| &**it).eq(["a", "b"]));
        assert_eq!(*queries.lock().unwrap(), ["limit=100", "limit=100&continue=x%26y"]);

        for last in [(410, String::new()), (200, json!({"metadata": {}}).to_string())] {
            assert!(answering(vec![page("a", "x"), last]).0.list().await.is_err());
        }
    }

    #[tokio::test(start_paused = true)]
    async fn a_cluster_cannot_fill_the_memory() {
        let empty = (200, json!({"metadata": {"continue": "x"}, "items": []}).to_string());
        let endless = answering(vec![empty; MOST_NODES]).0.list().await;
        assert_eq!(endless.unwrap_err(), "it lists more than 20000 Nodes");
        let long = "a".repeat(RECORD_BYTES);
        assert_eq!(
            answering(vec![page(&long, "")]).0.list().await.unwrap_err(),
            "a Node's ID is too long"
        );

        let added = format!("{}\n", json!({"type": "ADDED", "object": node("b", "6")}));
        let (mut reader, mut reports) = (answering(vec![(200, added.repeat(3))]).0, 0);
        let is_full = |_, _| {
            reports += 1;
            None
        };
        reader.watch(is_full).await;
        assert_eq!(reports, 1);
    }

    #[tokio::test(start_paused = true)]
    async fn a_watch_goes_on_from_its_last_whole_event_until_the_server_objects() {
        let line =
            |r#type: &str, object| format!("{}\n", json!({"type": r#type, "object": object}));
        let first = line("ADDED", node("b", "6")) + &line("BOOKMARK", node("", "7")) + r#"{"ty"#;
        let expired = json!({"metadata": {}, "status": "Failure", "code": 410});
        let second = line("DELETED", node("a", "8")) + &line("ERROR", expired);
        let (mut reader, queries) = answering(vec![page("a", ""), (200, first), (200, second)]);
        reader.list().await.unwrap();
        let mut seen = Vec::new();
        let note = |name, node: Option<Node>| {
            seen.push((name, node.map(|it| it.pool)));
            Some(())
        };
        reader.watch(note).await;

        assert_eq!(seen, [("b".into(), Some("p".into())), ("a".into(), None)]);
        let queries = queries.lock().unwrap();
        assert!(queries[1].ends_with("&resourceVersion=5") && queries[2].ends_with("=7"));
    }
}
