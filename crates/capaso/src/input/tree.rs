//! Builds objects from what a parser meets, within the limits.
//!
//! The items of a List are handed on one by one, so that an export is never in memory as a whole.

use serde_json::{Map, Value};

use super::lines::{Lines, Path};

const MAX_DEPTH: usize = 100;
/// An API server takes 3 MiB an object, and the largest CRDs have a tenth of these values.
const MAX_OBJECT_VALUES: usize = 250_000;
const MAX_OBJECT_BYTES: usize = 16 << 20;
const MAX_INPUT_BYTES: usize = 256 << 20;
/// Aliases may add this much, and a multiple of the files' size.
const ALIAS_BYTES: usize = 16 << 20;
const ALIAS_FACTOR: usize = 4;
/// What a value and an object count beyond their text, since each takes memory to keep.
const VALUE_BYTES: usize = 16;
const OBJECT_BYTES: usize = 512;

pub(super) struct Mistake {
    pub line: usize,
    pub problem: String,
}

impl Mistake {
    pub fn at(line: usize, problem: impl Into<String>) -> Self {
        Self { line, problem: problem.into() }
    }
}

/// A document, or an item of a List.
pub(super) struct Found {
    pub line: usize,
    pub value: Value,
    pub lines: Lines,
}

/// What all files together have used.
#[derive(Default)]
pub(super) struct Budget {
    file_bytes: usize,
    bytes: usize,
    alias_bytes: usize,
}

impl Budget {
    pub fn allow_for(&mut self, text: &str) {
        self.file_bytes += text.len();
    }

    pub fn is_spent(&self) -> bool {
        self.check().is_err()
    }

    fn check(&self) -> Result<(), String> {
        if self.alias_bytes > ALIAS_BYTES + ALIAS_FACTOR * self.file_bytes {
            let most = format!("{} MiB and {ALIAS_FACTOR} times the input", ALIAS_BYTES >> 20);
            return Err(format!("aliases expand to more than {most}; use fewer of them"));
        }
        if self.bytes > MAX_INPUT_BYTES {
            let most = MAX_INPUT_BYTES >> 20;
            return Err(format!("the objects take more than {most} MiB; give fewer at a time"));
        }
        Ok(())
    }
}

/// The value of an anchor. It is kept as JSON, which is far smaller.
pub(super) struct Anchored {
    json: String,
    values: usize,
    depth: usize,
}

enum Key {
    Name(String),
    /// `<<`
    Merge,
}

/// A map or list that has not ended yet.
struct Open {
    value: Value,
    line: usize,
    path: Path,
    /// In a map, the key whose value comes next, and its line.
    key: Option<(Key, usize)>,
    /// It is the `items` of a List.
    hands_on: bool,
}

pub(super) struct Tree<'a> {
    budget: &'a mut Budget,
    take_item: Option<&'a mut dyn FnMut(Found)>,
    open: Vec<Open>,
    root: Option<Found>,
    /// These three are about the object that is being read.
    lines: Vec<(Path, u32)>,
    values: usize,
    bytes: usize,
}

impl<'a> Tree<'a> {
    pub fn new(budget: &'a mut Budget, take_item: Option<&'a mut dyn FnMut(Found)>) -> Self {
        budget.bytes += OBJECT_BYTES;
        let (open, lines) = (Vec::new(), Vec::new());
        Self { budget, take_item, open, root: None, lines, values: 0, bytes: 0 }
    }

    pub fn is_complete(&self) -> bool {
        self.root.is_some()
    }

    pub fn finish(self) -> Option<Found> {
        self.root
    }

    /// Starts a map or a list, given as an empty one. An alias will need all of an `anchored` one.
    pub fn open(&mut self, value: Value, anchored: bool, line: usize) -> Result<(), String> {
        let under_items = matches!(
            &self.open[..],
            [Open { key: Some((Key::Name(name), _)), .. }] if name == "items"
        );
        let hands_on = under_items && value.is_array() && !anchored;
        self.count(1, 0, 1)?;
        let path = self.note(line);
        self.open.push(Open { value, line, path, key: None, hands_on });
        Ok(())
    }

    /// The map or list that [`Tree::close`] would end.
    pub fn innermost(&self) -> Option<&Value> {
        self.open.last().map(|open| &open.value)
    }

    pub fn close(&mut self) -> Result<(), String> {
        self.open.pop().map_or(Ok(()), |open| self.attach(open.value, open.line))
    }

    /// Adds a key or a value. `is_merge` tells a plain `<<` from a quoted one.
    pub fn scalar(&mut self, value: Value, is_merge: bool, line: usize) -> Result<(), String> {
        let bytes = value.as_str().map_or(0, str::len);
        match self.open.last_mut().filter(|open| open.value.is_object() && open.key.is_none()) {
            Some(open) => {
                open.key = Some((if is_merge { Key::Merge } else { key(value)? }, line));
                self.count(0, bytes, 0)
            }
            None => {
                self.count(1, bytes, 0)?;
                self.note(line);
                self.attach(value, line)
            }
        }
    }

    pub fn anchor(value: &Value) -> Anchored {
        let (values, depth) = measure(value);
        Anchored { json: value.to_string(), values, depth }
    }

    /// Counts a copy of an anchor's value.
    pub fn spend(&mut self, anchored: &Anchored) -> Result<(), String> {
        self.budget.alias_bytes += anchored.json.len() + anchored.values * VALUE_BYTES;
        self.budget.check()
    }

    pub fn alias(&mut self, anchored: &Anchored, line: usize) -> Result<(), String> {
        self.spend(anchored)?;
        self.count(anchored.values, anchored.json.len(), anchored.depth)?;
        let value = serde_json::from_str(&anchored.json).unwrap_or_default();
        self.note(line);
        self.attach(value, line)
    }

    fn count(&mut self, values: usize, bytes: usize, depth: usize) -> Result<(), String> {
        self.values += values;
        self.bytes += bytes;
        self.budget.bytes += bytes + values * VALUE_BYTES;
        if self.open.len() + depth > MAX_DEPTH {
            return Err(format!("this is nested more than {MAX_DEPTH} levels deep; flatten it"));
        }
        if self.values > MAX_OBJECT_VALUES || self.bytes > MAX_OBJECT_BYTES {
            return Err(format!(
                "with its aliases expanded, this object has more than {MAX_OBJECT_VALUES} values or {} MiB of text; split it",
                MAX_OBJECT_BYTES >> 20
            ));
        }
        self.budget.check()
    }

    /// Notes the line of the value that starts now, and returns its path.
    fn note(&mut self, line: usize) -> Path {
        let (path, line) = match self.open.last() {
            None | Some(Open { hands_on: true, .. }) => return Path::ROOT,
            Some(Open { value: Value::Array(items), path, .. }) => {
                (path.child(&items.len().to_string()), line)
            }
            Some(Open { key: Some((Key::Name(name), line)), path, .. }) => {
                (path.child(name), *line)
            }
            Some(Open { path, .. }) => return *path,
        };
        self.lines.push((path, line as u32));
        path
    }

    fn attach(&mut self, value: Value, line: usize) -> Result<(), String> {
        let mut found =
            |value| Found { line, value, lines: Lines::new(std::mem::take(&mut self.lines)) };
        let Some(parent) = self.open.last_mut() else {
            self.root = Some(found(value));
            return Ok(());
        };
        // An item without a kind has to wait for the List's.
        if let Some(take) = self.take_item.as_mut().filter(|_| parent.hands_on)
            && value.get("kind").is_some()
        {
            take(found(value));
            (self.values, self.bytes) = (0, 0);
            self.budget.bytes += OBJECT_BYTES;
            return Ok(());
        }
        match (&mut parent.value, parent.key.take()) {
            (Value::Array(items), _) => items.push(value),
            (Value::Object(fields), Some((Key::Name(name), _))) => drop(fields.insert(name, value)),
            (Value::Object(fields), Some((Key::Merge, _))) => merge(fields, value)?,
            _ => parent.key = Some((key(value)?, line)),
        }
        Ok(())
    }
}

fn key(value: Value) -> Result<Key, String> {
    match value {
        Value::String(name) => Ok(Key::Name(name)),
        Value::Number(number) if number.is_f64() => {
            Ok(Key::Name((number.as_f64().unwrap_or_default() as f32).to_string()))
        }
        Value::Number(_) | Value::Bool(_) => Ok(Key::Name(value.to_string())),
        Value::Null => Err("a key is missing or null; put it in quotes".to_owned()),
        _ => Err("a map or list stands for a key; put {{ … }} in quotes, or fill it in".to_owned()),
    }
}

/// As in kubectl, and unlike the YAML standard, a merge overrides the keys that stand before it.
fn merge(fields: &mut Map<String, Value>, value: Value) -> Result<(), String> {
    let maps = match value {
        Value::Array(maps) => maps,
        map => vec![map],
    };
    for map in maps.into_iter().rev() {
        let Value::Object(map) = map else {
            return Err("<< takes a map or a list of maps".to_owned());
        };
        fields.extend(map);
    }
    Ok(())
}

/// The number of values, and how deep they are nested.
fn measure(value: &Value) -> (usize, usize) {
    let add = |(values, depth): (usize, usize), inner: &Value| {
        let inner = measure(inner);
        (values + inner.0, depth.max(inner.1 + 1))
    };
    match value {
        Value::Array(items) => items.iter().fold((1, 1), add),
        Value::Object(fields) => fields.values().fold((1, 1), add),
        _ => (1, 0),
    }
}
