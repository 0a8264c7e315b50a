//! Reads manifests as `kubectl apply -f` does.
//!
//! ```text
//!  bytes ──> text ──> envsubst ──> yaml | json ──> tree ──> one Document at a time
//! ```

mod envsubst;
mod json;
mod lines;
mod placeholder;
mod scalar;
mod text;
mod tree;
mod yaml;

use std::{
    fmt, fs,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde_json::Value;

pub(crate) use self::lines::Lines;
pub(crate) use self::placeholder::unfilled;
use self::tree::{Budget, Found, Mistake, Tree};

/// Far above an export of 10,000 clusters, and small enough to stop at an endless stream.
const MAX_FILE_BYTES: u64 = 256 << 20;

/// One Kubernetes object, which has an `apiVersion` and a `kind`.
#[derive(Clone, Debug, PartialEq)]
pub struct Document {
    /// The path as it was given, or `<stdin>`.
    pub file: String,
    /// Where the object starts, from 1.
    pub line: usize,
    pub object: Value,
    pub(crate) lines: Lines,
}

impl Document {
    pub fn new(file: impl Into<String>, line: usize, object: Value) -> Self {
        Self { file: file.into(), line, object, lines: Lines::default() }
    }

    /// The line of a field such as `spec.taints[0].effect`, or else of the nearest one around it.
    pub fn line_of(&self, path: &str) -> usize {
        self.lines.find(path).unwrap_or(self.line)
    }
}

/// Prints `file:line`.
impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read {file}: {cause}")]
    Unreadable { file: String, cause: io::Error },
    #[error("{file}:{line}: {problem}")]
    Malformed { file: String, line: usize, problem: String },
    #[error("{}", .0.iter().map(Error::to_string).collect::<Vec<_>>().join("\nerror: "))]
    Several(Vec<Error>),
}

/// The flags that say how `-f` is read.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[group(id = "reading")]
pub struct Options {
    /// Read the folders within a folder too.
    #[arg(short = 'R', long)]
    pub recursive: bool,
    /// Fill ${VAR} and ${VAR:=default} from the environment, as clusterctl does.
    #[arg(long)]
    pub envsubst: bool,
}

impl Options {
    /// Reads files, the YAML and JSON files in folders, and standard input for `-`.
    pub fn read(self, paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        self.read_each(paths, &mut |document| documents.push(document)).map(|()| documents)
    }

    /// The same without keeping the objects, which take ten times the memory of their text. It goes
    /// on after a mistake, so that the error has them all.
    pub fn read_each(self, paths: &[PathBuf], take: &mut dyn FnMut(Document)) -> Result<(), Error> {
        let mut reader = Reader::new(self, take);
        for path in paths {
            if path.as_os_str() == "-" {
                reader.stream("<stdin>", Ok(io::stdin().lock()));
                continue;
            }
            match self.files(path) {
                Ok(files) => {
                    files.iter().for_each(|it| reader.stream(it.display(), fs::File::open(it)))
                }
                Err(cause) => reader.stream(path.display(), Err::<fs::File, _>(cause)),
            }
        }
        reader.finish()
    }

    /// Reads one stream. `file` is its name in errors.
    pub fn read_from(self, file: &str, stream: impl Read) -> Result<Vec<Document>, Error> {
        let mut documents = Vec::new();
        let mut take = |document| documents.push(document);
        let mut reader = Reader::new(self, &mut take);
        reader.stream(file, Ok(stream));
        reader.finish().map(|()| documents)
    }

    fn files(self, path: &Path) -> io::Result<Vec<PathBuf>> {
        if !path.is_dir() {
            return Ok(vec![path.into()]);
        }
        let (mut files, mut folders) = (Vec::new(), vec![path.to_owned()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let path = entry.path();
                let extension = path.extension().and_then(|extension| extension.to_str());
                // A link to a folder is not followed, since it could lead in a circle.
                if self.recursive && entry.file_type()?.is_dir() {
                    folders.push(path);
                } else if matches!(extension, Some("yaml" | "yml" | "json")) && path.is_file() {
                    files.push(path);
                }
            }
        }
        if files.is_empty() {
            let hint = if self.recursive { "" } else { "; -R reads the folders within it" };
            let message = format!("the folder holds no .yaml, .yml or .json file{hint}");
            return Err(io::Error::other(message));
        }
        files.sort();
        Ok(files)
    }
}

/// Reads files, the YAML and JSON files directly in folders, and standard input for `-`.
pub fn read(paths: &[PathBuf]) -> Result<Vec<Document>, Error> {
    Options::default().read(paths)
}

/// As [`Options::read_from`], with no variables filled.
pub fn read_from(file: &str, stream: impl Read) -> Result<Vec<Document>, Error> {
    Options::default().read_from(file, stream)
}

/// Reads a piece of YAML that need not be an object.
pub(crate) fn value(text: &str) -> Result<Value, String> {
    let mut budget = Budget::default();
    let root = yaml::parse(text, 1, Tree::new(&mut budget, None)).map_err(|it| it.problem)?;
    let mut value = root.map(|root| root.value).unwrap_or_default();
    normalize(&mut value);
    Ok(value)
}

/// The text of a file that is not made of manifests, or of standard input for `-`.
pub(crate) fn text(path: &Path) -> io::Result<String> {
    match path.as_os_str() == "-" {
        true => text::read(io::stdin().lock(), MAX_FILE_BYTES),
        false => text::read(fs::File::open(path)?, MAX_FILE_BYTES),
    }
}

struct Reader<'a> {
    options: Options,
    take: &'a mut dyn FnMut(Document),
    budget: Budget,
    errors: Vec<Error>,
}

impl<'a> Reader<'a> {
    fn new(options: Options, take: &'a mut dyn FnMut(Document)) -> Self {
        Self { options, take, budget: Budget::default(), errors: Vec::new() }
    }

    fn stream(&mut self, file: impl ToString, stream: io::Result<impl Read>) {
        let file = file.to_string();
        if self.budget.is_spent() {
            return;
        }
        match stream.and_then(|stream| text::read(stream, MAX_FILE_BYTES)) {
            Ok(text) => {
                let mut mistakes = self.text(&file, text);
                mistakes.sort_by_key(|mistake| mistake.line);
                self.errors.extend(mistakes.into_iter().map(|Mistake { line, problem }| {
                    Error::Malformed { file: file.clone(), line, problem }
                }));
            }
            Err(cause) => self.errors.push(Error::Unreadable { file, cause }),
        }
    }

    fn text(&mut self, file: &str, mut text: String) -> Vec<Mistake> {
        if self.options.envsubst {
            match envsubst::fill(&text, &|name| std::env::var(name).ok()) {
                Ok(filled) => text = filled,
                Err(mistakes) => return mistakes,
            }
        }
        self.budget.allow_for(&text);
        let (mut mistakes, filled) = (Vec::new(), self.options.envsubst);
        let mut accept = |found: Found| {
            let Found { line, mut value, lines } = found;
            normalize(&mut value);
            let document = Document { file: file.into(), line, object: value, lines };
            unpack(document, &mut |document| match document {
                // What `$${VAR}` left behind is meant as it stands.
                Ok(document) => match unfilled(&document.object).filter(|_| !filled) {
                    Some((path, why)) => mistakes.push(Mistake::at(document.line_of(&path), why)),
                    None => (self.take)(document),
                },
                Err(mistake) => mistakes.push(mistake),
            });
        };
        let malformed = if json::is_json(&text) {
            json::parse(&text, &mut self.budget, &mut accept).err().into_iter().collect()
        } else {
            yaml::parse_all(&text, &mut self.budget, &mut accept)
        };
        mistakes.extend::<Vec<_>>(malformed);
        mistakes
    }

    fn finish(mut self) -> Result<(), Error> {
        match self.errors.len() {
            0 => Ok(()),
            1 => Err(self.errors.remove(0)),
            _ => Err(Error::Several(self.errors)),
        }
    }
}

/// Does what happens on the way to the API server's store: a null field is dropped, and `3.0`
/// becomes `3`.
pub(crate) fn normalize(value: &mut Value) {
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

/// Hands on an object, or the items of a list that the tree has not handed on already.
fn unpack(mut document: Document, take: &mut dyn FnMut(Result<Document, Mistake>)) {
    let object = &document.object;
    if object.is_null() || object.as_object().is_some_and(|fields| fields.is_empty()) {
        return;
    }
    let [kind, api_version] =
        ["kind", "apiVersion"].map(|it| object[it].as_str().unwrap_or_default());
    if kind.is_empty() || api_version.is_empty() {
        let field = if kind.is_empty() { "kind" } else { "apiVersion" };
        let problem = format!("this is not a Kubernetes object: it has no {field}");
        return take(Err(Mistake::at(document.line, problem)));
    }
    let is_list = kind == "List" || object.get("items").is_some();
    let Some(item_kind) = kind.strip_suffix("List").filter(|_| is_list) else {
        return take(Ok(document));
    };
    let implied = [("kind", item_kind.to_owned()), ("apiVersion", api_version.to_owned())];
    match document.object["items"].take() {
        Value::Array(items) => {
            for mut item in items {
                // The API server leaves both out of the items of its own kinds' lists.
                if let Some(fields) = item.as_object_mut().filter(|it| !it.contains_key("kind")) {
                    fields.extend(implied.clone().map(|(name, text)| (name.into(), text.into())));
                }
                unpack(Document::new(&document.file, document.line_of("items"), item), take);
            }
        }
        Value::Null => {}
        _ => take(Err(Mistake::at(document.line_of("items"), "items must be a list of objects"))),
    }
}

#[cfg(test)]
mod tests;
