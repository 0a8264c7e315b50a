//! Keeps a snapshot current.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use capaso_plan::Key;
use futures::StreamExt;
use futures::stream::{self, LocalBoxStream, SelectAll};
use kube::core::WatchEvent;
use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::api::JSON;
use super::reader::{Scope, is_metadata_only};
use super::{Reader, Want};
use crate::manifest::text;

/// Changes come in bursts, and one picture of a burst is enough.
const GATHERING: Duration = Duration::from_millis(250);
const PAUSE_BEFORE_LISTING: Duration = Duration::from_secs(2);
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1";

/// `None` tells that the scope's watch has ended.
type Event = (Scope, Option<WatchEvent<Value>>);

#[derive(Default)]
pub(super) struct Watches {
    events: SelectAll<LocalBoxStream<'static, Event>>,
    open: BTreeSet<Scope>,
}

impl Reader {
    /// Waits until something that was listed changes, and brings the snapshot up to date.
    pub async fn follow(&mut self) -> Result<()> {
        if self.open_watches().await.is_err() {
            return self.list_again().await;
        }
        let mut next = self.watches.events.next().await;
        let end = Instant::now() + GATHERING;
        loop {
            match next {
                Some((
                    (kind, _),
                    Some(WatchEvent::Added(object) | WatchEvent::Modified(object)),
                )) => {
                    let metadata = &object["metadata"];
                    self.forget(&kind.key(text(&metadata["namespace"]), text(&metadata["name"])));
                    self.keep(&kind, object);
                }
                Some(((kind, _), Some(WatchEvent::Deleted(object)))) => {
                    let metadata = &object["metadata"];
                    self.forget(&kind.key(text(&metadata["namespace"]), text(&metadata["name"])));
                }
                Some((_, Some(WatchEvent::Bookmark(_)))) => {}
                _ => return self.list_again().await,
            }
            match timeout_at(end, self.watches.events.next()).await {
                Ok(event) => next = event,
                Err(_) => return Ok(()),
            }
        }
    }

    async fn open_watches(&mut self) -> Result<()> {
        for (scope, version) in &self.listed {
            let (Some(version), Some(path)) = (version, self.path(scope)) else { continue };
            if self.watches.open.insert(scope.clone()) {
                let accept = if is_metadata_only(&scope.0) { METADATA } else { JSON };
                let path = format!("{path}watch=true&resourceVersion={version}");
                let events = self.api.watch(&path, accept).await?.chain(stream::iter([None]));
                let scope = scope.clone();
                self.watches
                    .events
                    .push(events.map(move |event| (scope.clone(), event)).boxed_local());
            }
        }
        Ok(())
    }

    fn forget(&mut self, key: &Key) {
        self.snapshot.remove(key);
        self.asked.retain(|want| !matches!(want, Want::Whole(asked, _) if asked == key));
    }

    /// Servers end watches from time to time, and one may have missed changes by then.
    async fn list_again(&mut self) -> Result<()> {
        tokio::time::sleep(PAUSE_BEFORE_LISTING).await;
        self.watches = Watches::default();
        let (listed, snapshot) = (std::mem::take(&mut self.listed), self.snapshot.clone());
        snapshot.iter().for_each(|(key, _)| self.snapshot.remove(key));
        let granted = listed.iter().filter(|(_, version)| version.is_some());
        let result = self.list_scopes(granted.map(|(scope, _)| scope.clone()).collect()).await;
        if result.is_ok() {
            self.asked.clear();
            self.listed.extend(listed.into_iter().filter(|(_, version)| version.is_none()));
        } else {
            // Half a snapshot would read as if objects had gone.
            (self.listed, self.snapshot) = (listed, snapshot);
        }
        result
    }
}
