//! The requests that the stand-ins make, to either kind of API server.

use std::sync::Arc;

use anyhow::Result;
use capaso_bed::{Objects, Refusal};
use futures::StreamExt;
use futures::stream::BoxStream;
use serde_json::Value;

use super::key;
use super::memory::Memory;

#[derive(Clone)]
pub enum Server {
    Real(Objects),
    Memory(Arc<Memory>),
}

/// An object as it is after a change, or as it was before it went.
#[derive(Clone)]
pub struct Event {
    pub object: Arc<Value>,
    pub is_gone: bool,
}

impl Server {
    pub async fn create(&self, object: Value) -> Result<Arc<Value>> {
        match self {
            Self::Real(objects) => Ok(Arc::new(objects.create(&object).await?)),
            Self::Memory(memory) => Ok(memory.create(object)?),
        }
    }

    /// A merge patch, or a JSON patch if it is an array. An object that has gone is no error.
    pub async fn patch(&self, object: &Value, subresource: &str, patch: Value) -> Result<()> {
        let (kind, namespace, name) = key(object);
        let outcome = match self {
            Self::Real(objects) => objects
                .patch(kind, namespace, &format!("{name}{subresource}"), &patch)
                .await
                .map(drop),
            Self::Memory(memory) => {
                memory.patch(kind, namespace, name, &patch).map(drop).map_err(Into::into)
            }
        };
        unless(404, outcome)
    }

    pub async fn delete(&self, object: &Value) -> Result<()> {
        let (kind, namespace, name) = key(object);
        match self {
            Self::Real(objects) => objects.delete(kind, namespace, name).await.map(drop),
            Self::Memory(memory) => unless(
                404,
                memory.delete(kind, namespace, name, None).map(drop).map_err(Into::into),
            ),
        }
    }

    /// Every object of a kind, and then each change. It ends when the watch does.
    pub async fn watch(&self, kind: &str) -> Result<BoxStream<'static, Event>> {
        Ok(match self {
            Self::Real(objects) => {
                let event = |(object, is_gone)| Event { object: Arc::new(object), is_gone };
                objects.watch(kind).await?.map(event).boxed()
            }
            Self::Memory(memory) => memory.watch(kind, 0)?.boxed(),
        })
    }
}

/// Takes a refusal with this code for a success.
pub fn unless(code: u16, outcome: Result<()>) -> Result<()> {
    match &outcome {
        Err(error) if error.downcast_ref().is_some_and(|it: &Refusal| it.code == code) => Ok(()),
        _ => outcome,
    }
}
