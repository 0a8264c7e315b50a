//! What `render` and `validate` share: from `-f` to remarks.

use std::path::PathBuf;

use anyhow::{Result, bail};
use capaso_plan::Kind;
use serde_json::Value;

use crate::admission::Finding;
use crate::gates::Gates;
use crate::input::{self, Document};
use crate::offline::{self, Manifests, Remark, Rendering};
use crate::output;

#[derive(clap::Args)]
pub struct Files {
    /// A file or folder of manifests, or - for standard input. Repeat it for more.
    #[arg(short, long, required = true, value_name = "FILE")]
    filename: Vec<PathBuf>,
    /// The namespace of objects that name none. Without it: default.
    #[arg(short, long)]
    namespace: Option<String>,
    #[command(flatten)]
    reading: input::Options,
    /// CAPZ's gates, such as ASOAPI=false,MachinePool=true.
    #[arg(long, default_value = "", value_name = "GATES", hide_default_value = true)]
    feature_gates: Gates,
}

/// How many objects the files hold.
#[derive(Default)]
pub struct Count {
    pub all: usize,
    pub ours: usize,
    pub clusters: usize,
}

impl Files {
    /// Judges each object with `admit`, translates those that pass, and hands on the ASO objects.
    pub fn render(
        &self,
        admit: &dyn Fn(&Value) -> Vec<Finding>,
        take: &mut dyn FnMut(Value),
    ) -> Result<(Rendering, Count)> {
        let (mut manifests, mut remarks, mut count) =
            (Manifests::default(), Vec::new(), Count::default());
        let read = self.read(&self.filename, &mut |document| {
            let kind = offline::key(&document.object).kind;
            count.all += 1;
            count.ours += usize::from(kind.group == capaso_api::GROUP);
            count.clusters += usize::from(kind == Kind::CLUSTER);
            let findings = admit(&document.object);
            remarks.extend(findings.iter().map(|finding| Remark::error(&document, finding)));
            manifests.add(document, !findings.is_empty());
        });
        if let Err(error) = read {
            say(&remarks);
            return Err(error.into());
        }
        if count.all == 0 {
            bail!("the input holds no objects");
        }
        let mut rendering = offline::render_each(manifests, self.feature_gates, admit, take);
        rendering.remarks.splice(..0, remarks);
        Ok((rendering, count))
    }

    /// Other files, read in the same way and not judged.
    pub fn manifests(&self, paths: &[PathBuf]) -> Result<Manifests> {
        let mut manifests = Manifests::default();
        self.read(paths, &mut |document| manifests.add(document, false))?;
        Ok(manifests)
    }

    fn read(&self, paths: &[PathBuf], take: &mut dyn FnMut(Document)) -> Result<(), input::Error> {
        self.reading.read_each(paths, &mut |mut document| {
            self.namespace.iter().for_each(|it| offline::place(&mut document.object, it));
            take(document);
        })
    }
}

/// Prints the remarks, and tells whether any is an error.
pub fn say(remarks: &[Remark]) -> bool {
    remarks.iter().for_each(output::complain);
    remarks.iter().any(|remark| remark.is_error)
}
