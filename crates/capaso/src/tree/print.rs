//! Trees for a terminal.

use super::{Node, Ownership, State};
use crate::terminal::{Palette, Tone, one_line, table};

impl State {
    fn cell(self) -> (String, Option<Tone>) {
        let tone = match self {
            Self::Ready => Tone::Good,
            Self::Waiting | Self::Deleting => Tone::Busy,
            Self::Blocked | Self::Failed => Tone::Bad,
        };
        (format!("{self:?}"), Some(tone))
    }
}

impl Node {
    /// Its ownership or detail, and whether it is paused.
    pub(super) fn marks(&self) -> String {
        let paused =
            (self.paused && self.ownership != Some(Ownership::Paused)).then(|| "paused".to_owned());
        let marks = [self.ownership.map(|it| it.to_string()), Some(self.detail.clone()), paused];
        marks.into_iter().flatten().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(", ")
    }

    fn explanation(&self) -> String {
        if self.reason.is_empty() {
            self.message.clone()
        } else {
            format!("{}: {}", self.reason, self.message)
        }
    }
}

pub fn tree(root: &Node, palette: Palette) -> String {
    let mut rows = Vec::new();
    flatten(root, "", "", &mut rows);
    let cells = rows.iter().map(|(node, branch, _)| {
        let name = if branch.is_empty() {
            format!("{}/{}", node.namespace, node.name)
        } else {
            node.name.clone()
        };
        vec![
            (format!("{branch}{} {name}", node.kind), None),
            node.state.cell(),
            (node.marks(), Some(Tone::Faint)),
        ]
    });
    let mut text = String::new();
    for (line, (node, _, trunk)) in
        table(palette, &cells.collect::<Vec<_>>()).into_iter().zip(&rows)
    {
        text += &(line + "\n");
        let trunk = format!("{trunk}{}", if node.children.is_empty() { "  " } else { "│ " });
        if !node.message.is_empty() {
            let tone = if node.state >= State::Blocked { Tone::Bad } else { Tone::Faint };
            text += &format!("{trunk}{}\n", palette.paint(tone, &node.explanation()));
        }
        for warning in &node.warnings {
            text +=
                &format!("{trunk}{} {}\n", palette.paint(Tone::Busy, "also:"), one_line(warning));
        }
        if !node.next.is_empty() {
            text += &format!(
                "{trunk}{} {}\n",
                palette.paint(Tone::Strong, "next:"),
                one_line(&node.next)
            );
        }
    }
    text
}

/// Each node with what is drawn before its own line, and before the lines below it.
fn flatten<'a>(
    node: &'a Node,
    branch: &str,
    trunk: &str,
    rows: &mut Vec<(&'a Node, String, String)>,
) {
    rows.push((node, branch.to_owned(), trunk.to_owned()));
    for (index, child) in node.children.iter().enumerate() {
        let (branch, below) = if index + 1 == node.children.len() {
            ("└─ ", "   ")
        } else {
            ("├─ ", "│  ")
        };
        flatten(child, &format!("{trunk}{branch}"), &format!("{trunk}{below}"), rows);
    }
}

/// A line for each cluster.
pub fn lines(clusters: &[Node], palette: Palette) -> String {
    let header = ["NAMESPACE", "NAME", "STATE", "RESOURCES", "WHY"].map(|it| (it.to_owned(), None));
    let row = |root: &Node| {
        let resources: Vec<&Node> =
            root.walk().into_iter().filter(|it| it.ownership.is_some()).collect();
        let ready = resources.iter().filter(|it| it.state == State::Ready).count();
        let why = root.culprit().map(|it| format!("{} {}: {}", it.kind, it.name, it.explanation()));
        let why = why.unwrap_or_default().chars().take(160).collect::<String>();
        let (state, tone) = root.state.cell();
        vec![
            (root.namespace.clone(), None),
            (root.name.clone(), None),
            (if root.paused { state + ",Paused" } else { state }, tone),
            (format!("{ready}/{}", resources.len()), None),
            (why, None),
        ]
    };
    let rows: Vec<_> = std::iter::once(header.to_vec()).chain(clusters.iter().map(row)).collect();
    table(palette, &rows).join("\n") + "\n"
}
