//! Feeds a [`Tree`] from JSON values that follow each other.

use std::cell::Cell;
use std::{fmt, io};

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Deserializer, Map, Value};

use super::tree::{Budget, Found, Mistake, Tree};

/// YAML can start with a brace too, and explains a mistake just as well.
pub(super) fn is_json(text: &str) -> bool {
    text.trim_start().starts_with('{')
        && Deserializer::from_str(text).into_iter::<IgnoredAny>().all(|value| value.is_ok())
}

pub(super) fn parse(
    text: &str,
    budget: &mut Budget,
    take: &mut dyn FnMut(Found),
) -> Result<(), Mistake> {
    let line = Cell::new(1);
    let mut json =
        Deserializer::from_reader(Counted { rest: text.as_bytes(), line: &line, ended: false });
    while json.end().is_err() {
        let mut tree = Tree::new(budget, Some(take));
        Feed { tree: &mut tree, line: &line }.deserialize(&mut json).map_err(|error| {
            let message = error.to_string();
            Mistake::at(line.get(), message.split(" at line ").next().unwrap_or_default())
        })?;
        tree.finish().into_iter().for_each(&mut *take);
    }
    Ok(())
}

/// Tells on which line the last byte was that the parser has read.
struct Counted<'a> {
    rest: &'a [u8],
    line: &'a Cell<usize>,
    ended: bool,
}

impl io::Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (Some(slot), [byte, rest @ ..]) = (buffer.first_mut(), self.rest) else { return Ok(0) };
        self.line.set(self.line.get() + usize::from(self.ended));
        (*slot, self.rest, self.ended) = (*byte, rest, *byte == b'\n');
        Ok(1)
    }
}

struct Feed<'a, 'b> {
    tree: &'a mut Tree<'b>,
    line: &'a Cell<usize>,
}

impl<'b> Feed<'_, 'b> {
    fn inner(&mut self) -> Feed<'_, 'b> {
        Feed { tree: self.tree, line: self.line }
    }

    fn scalar<E: de::Error>(self, value: impl Into<Value>) -> Result<(), E> {
        self.tree.scalar(value.into(), false, self.line.get()).map_err(E::custom)
    }
}

impl<'de> DeserializeSeed<'de> for Feed<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Feed<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E: de::Error>(self) -> Result<(), E> {
        self.scalar(())
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<(), E> {
        self.scalar(value)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.tree
            .open(Value::Array(Vec::new()), false, self.line.get())
            .map_err(de::Error::custom)?;
        while items.next_element_seed(self.inner())?.is_some() {}
        self.tree.close().map_err(de::Error::custom)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.tree.open(Map::new().into(), false, self.line.get()).map_err(de::Error::custom)?;
        while fields.next_key_seed(self.inner())?.is_some() {
            fields.next_value_seed(self.inner())?;
        }
        self.tree.close().map_err(de::Error::custom)
    }
}
