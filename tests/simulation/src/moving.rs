//! `clusterctl move` of every namespace, to a new management cluster.

use std::collections::BTreeMap;

use capaso_plan::{Key, Kind};
use serde_json::{Value, json};

use crate::controller::Controller;
use crate::kubernetes::{
    BLOCK_MOVE, DELETE_FOR_MOVE, Server, annotation, is_deleting, key_of, owners, text,
};
use crate::safety::Verdict;
use crate::world::World;

/// How many rounds clusterctl waits for `block-move` to go.
const PATIENCE: usize = 30;

impl World {
    /// The source's controllers get a turn after every `pace` requests of the deletion there.
    pub(crate) fn move_everything(&mut self, pace: u8) -> Verdict {
        let is_fit = |it| self.is_provisioned(it) && !it.is_leaving && !self.is_paused(it);
        if !self.users.iter().all(is_fit) || self.server.iter().any(|(_, it)| is_deleting(it)) {
            return Ok(());
        }
        let everybody = 0..self.users.len();
        everybody.clone().for_each(|at| self.set_paused(at, true));
        if self.wait_until_unblocked()? {
            self.tally.moves += 1;
            let order = owners_first(&self.server);
            let (target, aso) = (copy(&self.server, &order), self.aso.successor());
            self.clear_source(&order, pace)?;
            self.note(|| "  the target takes over".to_owned());
            let (sabotage, passes) = (self.controller.sabotage, self.controller.passes);
            (self.server, self.aso, self.controller) = (target, aso, Controller::default());
            (self.controller.sabotage, self.controller.passes) = (sabotage, passes);
            self.look_at_nodes();
            (0..pace % 3).try_for_each(|_| self.round().map(drop))?;
        }
        everybody.for_each(|at| self.set_paused(at, false));
        Ok(())
    }

    fn wait_until_unblocked(&mut self) -> Result<bool, crate::Violation> {
        for _ in 0..PATIENCE {
            let blocks = |it: &Value| annotation(it, BLOCK_MOVE).is_some();
            if !self.server.iter().any(|(_, it)| blocks(it) || is_deleting(it)) {
                return Ok(true);
            }
            self.round()?;
        }
        Ok(false)
    }

    /// Children first: all annotations are erased, the object is deleted, and its finalizers go.
    fn clear_source(&mut self, order: &[Key], pace: u8) -> Verdict {
        // Nothing may be deleted in Azure meanwhile, and the users have turned to the target.
        let mut kept = Vec::new();
        for user in &mut self.users {
            kept.push(std::mem::take(&mut user.released));
            user.is_leaving = true;
        }
        let requests: [fn(&mut Server, &Key); 3] = [
            |server, key| {
                let mark = json!({DELETE_FOR_MOVE: ""});
                server.update(key, |it| it["metadata"]["annotations"] = mark);
            },
            Server::delete,
            |server, key| server.merge(key, json!({"metadata": {"finalizers": null}})),
        ];
        let order = order.iter().rev().filter(|key| key.kind != Kind::NAMESPACE);
        let frozen = self.safety.frozen.clone();
        for (count, (key, request)) in
            order.flat_map(|key| requests.map(|it| (key, it))).enumerate()
        {
            request(&mut self.server, key);
            if count % usize::from(pace) == 0 {
                self.round()?;
            }
        }
        self.round()?;
        self.safety.frozen = frozen;
        for (user, released) in self.users.iter_mut().zip(kept) {
            (user.released, user.is_leaving) = (released, false);
        }
        Ok(())
    }
}

fn owners_first(server: &Server) -> Vec<Key> {
    let mut left: Vec<_> = server.iter().collect();
    let mut order = Vec::new();
    while !left.is_empty() {
        let waiting: Vec<&Value> = left.iter().map(|(_, it)| &it["metadata"]["uid"]).collect();
        let is_next =
            |object: &Value| owners(object).iter().all(|it| !waiting.contains(&&it["uid"]));
        order.extend(left.extract_if(.., |(_, it)| is_next(it)).map(|(key, _)| key.clone()));
    }
    order
}

/// A server with the same objects, but with new UIDs and without any status.
fn copy(source: &Server, order: &[Key]) -> Server {
    let (mut target, mut uids) = (Server::after(source), BTreeMap::new());
    for mut object in order.iter().filter_map(|key| source.object(key).cloned()) {
        let (key, old) = (key_of(&object), text(&object["metadata"]["uid"]).to_owned());
        json_patch::merge(&mut object, &json!({"status": null}));
        if let Some(Value::Array(links)) = object["metadata"].get_mut("ownerReferences") {
            links.retain(|link| uids.contains_key(text(&link["uid"])));
            links.iter_mut().for_each(|link| link["uid"] = Value::clone(&uids[text(&link["uid"])]));
        }
        target.create(object);
        uids.extend(target.object(&key).map(|it| (old, it["metadata"]["uid"].clone())));
    }
    target
}
