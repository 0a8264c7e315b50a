//! As much of Kubernetes' HTTP API as capaso uses, in front of the store in memory.

use std::future::ready;
use std::sync::Arc;

use anyhow::Result;
use bytes::Bytes;
use capaso_bed::{Authority, Refusal};
use capaso_scenarios::text;
use futures::StreamExt;
use http::header::ACCEPT;
use http::{Method, Request};
use serde_json::{Value, json};

use super::https::{self, Answer, Https, parameter};
use super::memory::Memory;
use super::{key, lock};

pub async fn serve(memory: Arc<Memory>, authority: Arc<Authority>) -> Result<Https> {
    Https::start(authority, move |request| {
        answer(&memory, &request)
            .unwrap_or_else(|it| https::whole(it.code, status(&it).to_string()))
    })
    .await
}

fn status(refusal: &Refusal) -> Value {
    let reason = if refusal.code == 404 { "NotFound" } else { "" };
    json!({"kind": "Status", "status": "Failure", "code": refusal.code, "reason": reason, "message": refusal.message})
}

fn answer(memory: &Memory, request: &Request<Bytes>) -> Result<Answer, Refusal> {
    let path: Vec<&str> = request.uri().path().split('/').skip(1).collect();
    let (namespace, plural, name) = match path[..] {
        ["version"] => return Ok(https::whole(200, json!({"gitVersion": "v1.34.0"}).to_string())),
        ["apis", _, _] => {
            let resources: Value = memory.kinds.keys().map(|it| json!({"name": it})).collect();
            return Ok(https::whole(200, json!({"resources": resources}).to_string()));
        }
        ["api", _, ref rest @ ..] | ["apis", _, _, ref rest @ ..] => match *rest {
            ["namespaces", namespace, plural] => (namespace, plural, None),
            ["namespaces", namespace, plural, name, ..] => (namespace, plural, Some(name)),
            [plural, name] => ("", plural, Some(name)),
            _ => ("", rest.first().copied().unwrap_or_default(), None),
        },
        _ => ("", "", None),
    };
    let unknown = || Refusal { code: 404, message: format!("{} is not served", request.uri()) };
    let kind = memory.kinds.get(plural).ok_or_else(unknown)?;
    let is_partial = https::header(request, ACCEPT).contains("PartialObjectMetadata");
    if parameter(request, "watch").is_some() {
        return Ok(watch(memory, request, kind, namespace, is_partial));
    }
    if kind != "Lease" {
        let read = if name.is_some() { "get" } else { "list" };
        let verb = if request.method() == Method::GET { read } else { "write" };
        lock(&memory.requests).count(verb, request.uri().query().unwrap_or_default());
    }
    let mut body: Value = serde_json::from_slice(request.body()).unwrap_or_default();
    let object = match (request.method(), name) {
        (&Method::GET, None) => return Ok(list(memory, request, kind, namespace, is_partial)),
        (&Method::GET, Some(name)) => memory.get(kind, namespace, name)?,
        (&Method::POST, _) if kind == "Event" => Arc::new(body),
        (&Method::POST, _) => {
            json_patch::merge(&mut body, &json!({"metadata": {"namespace": namespace}}));
            memory.create(body)?
        }
        (&Method::DELETE, Some(name)) => memory.delete(
            kind,
            namespace,
            name,
            body["preconditions"]["resourceVersion"].as_str(),
        )?,
        (_, name) => memory.patch(kind, namespace, name.ok_or_else(unknown)?, &body)?,
    };
    Ok(https::whole(200, shown(&object, is_partial)))
}

fn shown(object: &Value, is_partial: bool) -> String {
    let json = |value: &Value| serde_json::to_string(value).unwrap_or_default();
    if is_partial {
        format!(r#"{{"metadata":{}}}"#, json(&object["metadata"]))
    } else {
        json(object)
    }
}

/// The pages are not of one moment. All have the first one's version, so a watch makes up for that.
fn list(
    memory: &Memory,
    request: &Request<Bytes>,
    kind: &str,
    namespace: &str,
    is_partial: bool,
) -> Answer {
    let limit = parameter(request, "limit").and_then(|it| it.parse().ok()).unwrap_or(usize::MAX);
    let token = parameter(request, "continue").unwrap_or_default();
    let (first, after) = token.split_once(':').unzip();
    let (version, page) = memory.list(kind, namespace, after.unwrap_or_default(), limit);
    let version = first.map_or(version.to_string(), str::to_owned);
    let next = page.last().filter(|_| page.len() == limit).map(|last| {
        let (_, namespace, name) = key(last);
        format!("{version}:{namespace}/{name}")
    });
    let metadata = json!({"resourceVersion": version, "continue": next});
    let items: Vec<String> = page.iter().map(|it| shown(it, is_partial)).collect();
    https::whole(200, format!(r#"{{"metadata":{metadata},"items":[{}]}}"#, items.join(",")))
}

fn watch(
    memory: &Memory,
    request: &Request<Bytes>,
    kind: &str,
    namespace: &str,
    is_partial: bool,
) -> Answer {
    let since = parameter(request, "resourceVersion").and_then(|it| it.parse().ok());
    let events = match memory.watch(kind, since.unwrap_or_default()) {
        Ok(events) => events,
        Err(refusal) => {
            return https::whole(
                200,
                format!("{}\n", json!({"type": "ERROR", "object": status(&refusal)})),
            );
        }
    };
    let namespace = namespace.to_owned();
    let events = events.filter(move |event| {
        ready([text(&event.object["metadata"]["namespace"]), ""].contains(&&*namespace))
    });
    let lines = events.map(move |event| {
        let change = if event.is_gone { "DELETED" } else { "MODIFIED" };
        format!(r#"{{"type":"{change}","object":{}}}"#, shown(&event.object, is_partial))
    });
    https::lines(request, lines)
}
