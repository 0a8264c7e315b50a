//! Reads manifests as `kubectl apply -f` does.

mod placeholder;
mod text;

use std::{
    fmt, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;

/// Far above an export of 10,000 clusters, and small enough to stop at an endless stream.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// One Kubernetes object, which has an `apiVersion` and a `kind`.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The path as it was given, or `<stdin>`.
    pub file: String,
    /// Where the object starts, from 1. The items of a list share its line.
    pub line: usize,
    pub object: Value,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file}:{line}: {problem}")]
    Malformed { file: String, line: usize, problem: String },
}

/// Prints `file:line`.
impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Reads files, the YAML and JSON files directly in folders, and standard input for `-`.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    let mut documents = Vec::new();
    for path in paths {
        if path.as_os_str() == "-" {
            documents.extend(read_from("<stdin>", io::stdin().lock())?);
            continue;
        }
        for path in files(path).map_err(unreadable(path.display()))? {
            let file = fs::File::open(&path).map_err(unreadable(path.display()))?;
            documents.extend(read_from(&path.display().to_string(), file)?);
        }
    }
    Ok(documents)
}

/// Reads one stream. `file` is its name in errors.
pub fn read_from(file: &str, stream: impl Read) -> Result<Vec<Document>, Error> {
    let text = text::read(stream, MAX_FILE_BYTES).map_err(unreadable(file))?;
    let malformed = |(line, problem)| Error::Malformed { file: file.into(), line, problem };
    let mut documents = Vec::new();
    for (line, mut value) in text::parse(&text).map_err(malformed)? {
        normalize(&mut value);
        let mut objects = Vec::new();
        unpack(value, &mut objects).map_err(|problem| malformed((line, problem)))?;
        documents.extend(objects.into_iter().map(|object| Document {
            file: file.into(),
            line,
            object,
        }));
    }
    Ok(documents)
}

fn unreadable(file: impl ToString) -> impl FnOnce(io::Error) -> Error {
    move |cause| Error::Unreadable { file: file.to_string(), cause }
}

fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let file = entry?.path();
        let extension = file.extension().and_then(|extension| extension.to_str());
        if matches!(extension, Some("yaml" | "yml" | "json")) && file.is_file() {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(io::Error::other("the folder holds no .yaml, .yml or .json file"));
    }
    files.sort();
    Ok(files)
}

/// Does what happens on the way to the API server's store: a null field is dropped, and `3.0`
/// becomes `3`.
fn normalize(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(normalize);
        }
        Value::Array(items) => items.iter_mut().for_each(normalize),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 1e15) {
                *value = Value::from(whole as i64);
            }
        }
        _ => {}
    }
}

fn unpack(mut value: Value, objects: &mut Vec<Value>) -> Result<(), String> {
    if value.is_null() || value.as_object().is_some_and(|fields| fields.is_empty()) {
        return Ok(());
    }
    let text = |field| {
        let text = value.get(field).and_then(Value::as_str).filter(|text| !text.is_empty());
        text.ok_or_else(|| format!("this is not a Kubernetes object: it has no {field}"))
    };
    let (kind, _) = (text("kind")?, text("apiVersion")?);
    if kind == "List" || kind.ends_with("List") && value.get("items").is_some() {
        return match value.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) => {
                items.into_iter().try_for_each(|item| unpack(item, objects))
            }
            Some(_) => Err("items must be a list of objects".into()),
            None => Ok(()),
        };
    }
    placeholder::refuse(&value)?;
    objects.push(value);
    Ok(())
}

#[cfg(test)]
mod tests;
