//! The line of each field of an object, in eight bytes a field.

use std::sync::Arc;

/// A digest (FNV-1a) of a field's path. If two collide, an error names the wrong line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Path(u32);

impl Path {
    pub const ROOT: Self = Self(0x811c_9dc5);

    /// The path of a field or, given its index, of an item.
    pub fn child(self, step: &str) -> Self {
        let bytes = std::iter::once(b'.').chain(step.bytes());
        Self(bytes.fold(self.0, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Lines {
    table: Arc<[(Path, u32)]>,
    /// They are those of the template that the object was cloned from.
    pub of_template: bool,
}

impl Lines {
    pub(super) fn new(mut table: Vec<(Path, u32)>) -> Self {
        table.sort_unstable();
        Self { table: table.into(), of_template: false }
    }

    /// The line of the longest start of `path` that is in the file.
    pub fn find(&self, path: &str) -> Option<usize> {
        let steps = path.split(['.', '[', ']']).filter(|step| !step.is_empty());
        let mut path =
            if self.of_template { Path::ROOT.child("spec.template") } else { Path::ROOT };
        // A key may have dots of its own, so a miss does not end the search.
        let lines = steps.filter_map(|step| {
            path = path.child(step);
            // Of a key that stands twice, the later counts.
            let up_to = self.table.partition_point(|(known, _)| *known <= path);
            self.table[..up_to].last().filter(|(known, _)| *known == path)
        });
        lines.last().map(|(_, line)| *line as usize)
    }
}
