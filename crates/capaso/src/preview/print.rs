//! A preview for a terminal, and for a pull request.

use std::collections::BTreeSet;

use super::{Action, Impact, Level, Note, Other, Preview, Resource};
use crate::terminal::{Palette, Tone, count, one_line};

/// How much is shown.
#[derive(Clone, Copy, Default)]
pub struct Detail {
    /// Leaves out the fields of new resources, and the resources that do not change.
    pub brief: bool,
    pub writes: bool,
}

impl Action {
    pub fn words(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::CreateUnlessItExists => "create, unless it exists",
            Self::Update => "update",
            Self::Replace => "delete, then create",
            Self::Delete => "delete",
            Self::Leave => "leave in Azure",
            Self::Read => "read",
            Self::Unchanged => "unchanged",
        }
    }

    fn mark(self) -> (char, Tone) {
        match self {
            Self::Create | Self::CreateUnlessItExists => ('+', Tone::Good),
            Self::Update => ('~', Tone::Busy),
            Self::Replace | Self::Delete => ('-', Tone::Bad),
            Self::Leave | Self::Read => ('=', Tone::Strong),
            Self::Unchanged => (' ', Tone::Faint),
        }
    }
}

impl Level {
    fn words(self) -> (&'static str, Tone) {
        match self {
            Self::Refused => ("refused", Tone::Bad),
            Self::Warning => ("warning", Tone::Busy),
            Self::Info => ("note", Tone::Faint),
        }
    }
}

impl Note {
    pub fn words(&self) -> String {
        let parts = [&self.object, &self.reason, &self.message].map(String::as_str);
        parts.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>().join(": ")
    }
}

impl Resource {
    /// Such as `ManagedCluster hello: update`.
    pub fn headline(&self) -> String {
        let remark = self.remark.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        format!("{} {}: {}{remark}", self.kind, self.name, self.action.words())
    }

    fn shows_fields(&self, detail: Detail) -> bool {
        !self.fields.is_empty() && (!detail.brief || self.action == Action::Update)
    }
}

impl Other {
    pub fn headline(&self) -> String {
        format!("{} {}: {} in Kubernetes", self.kind, self.name, self.action.words())
    }
}

/// One cluster's share of a preview.
struct Section<'a> {
    cluster: &'a str,
    resources: Vec<&'a Resource>,
    objects: Vec<&'a Other>,
    notes: Vec<&'a Note>,
}

/// What belongs to no cluster comes last.
fn sections(preview: &Preview, detail: Detail) -> Vec<Section<'_>> {
    let mut sections = std::collections::BTreeMap::new();
    let clusters = preview
        .resources
        .iter()
        .map(|it| &it.cluster)
        .chain(preview.objects.iter().map(|it| &it.cluster))
        .chain(preview.notes.iter().map(|it| &it.cluster));
    for cluster in clusters.collect::<BTreeSet<_>>() {
        sections.insert(
            cluster,
            Section { cluster, resources: Vec::new(), objects: Vec::new(), notes: Vec::new() },
        );
    }
    for resource in
        preview.resources.iter().filter(|it| !detail.brief || it.action != Action::Unchanged)
    {
        sections.entry(&resource.cluster).and_modify(|it| it.resources.push(resource));
    }
    for object in &preview.objects {
        sections.entry(&object.cluster).and_modify(|it| it.objects.push(object));
    }
    for note in &preview.notes {
        sections.entry(&note.cluster).and_modify(|it| it.notes.push(note));
    }
    let mut sections: Vec<Section> = sections.into_values().collect();
    sections.retain(|it| it.resources.len() + it.objects.len() + it.notes.len() > 0);
    sections.sort_by_key(|it| it.cluster.is_empty());
    sections
}

/// Such as `1 to update, 4 unchanged. 1 restarts nodes.`
pub fn summary(preview: &Preview) -> String {
    let tally =
        |test: &dyn Fn(&Resource) -> bool| preview.resources.iter().filter(|it| test(it)).count();
    let actions: [(&[Action], &str); 6] = [
        (&[Action::Create, Action::CreateUnlessItExists, Action::Replace], "to create"),
        (&[Action::Update], "to update"),
        (&[Action::Delete, Action::Replace], "to delete"),
        (&[Action::Leave], "to leave"),
        (&[Action::Read], "to read"),
        (&[Action::Unchanged], "unchanged"),
    ];
    let join = |parts: &[(usize, &str)]| {
        let parts: Vec<String> = parts
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(number, words)| format!("{number} {words}"))
            .collect();
        (!parts.is_empty()).then(|| parts.join(", ") + ".")
    };
    let actions = actions.map(|(these, words)| (tally(&|it| these.contains(&it.action)), words));
    let impacts = [
        (
            tally(&|it| it.impacts.iter().any(|it| matches!(it, Impact::Destructive(_)))),
            "destructive",
        ),
        (
            tally(&|it| it.impacts.iter().any(|it| matches!(it, Impact::RestartsNodes(_)))),
            "restarting nodes",
        ),
        (preview.refusals(), "refused"),
    ];
    let sentences = [
        join(&actions).or_else(|| Some("no Azure resource.".to_owned())),
        join(&impacts),
        (!preview.objects.is_empty())
            .then(|| format!("{} in Kubernetes.", count(preview.objects.len(), "change"))),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

pub fn text(preview: &Preview, detail: Detail, palette: Palette) -> String {
    let mut lines = Vec::new();
    for section in sections(preview, detail) {
        if !section.cluster.is_empty() {
            lines.push(palette.paint(Tone::Strong, &format!("Cluster {}", section.cluster)));
        }
        for resource in section.resources {
            let (mark, tone) = resource.action.mark();
            let is_bare = |it: &&Impact| it.why().is_empty();
            let labels: String =
                resource.impacts.iter().filter(is_bare).map(|it| format!(", {it}")).collect();
            lines.push(palette.paint(tone, &format!("{mark} {}{labels}", resource.headline())));
            for field in resource.fields.iter().filter(|_| resource.shows_fields(detail)) {
                let sign = if resource.action == Action::Update {
                    format!("{} ", field.sign())
                } else {
                    String::new()
                };
                lines.push(one_line(&format!("    {sign}{field}")));
            }
            for impact in resource.impacts.iter().filter(|it| !is_bare(it)) {
                lines.push(palette.paint(Tone::Bad, &format!("    ! {impact}")));
            }
        }
        for object in section.objects {
            lines.push(
                palette.paint(
                    Tone::Faint,
                    &format!("{} {}", object.action.mark().0, object.headline()),
                ),
            );
        }
        for note in section.notes {
            let (level, tone) = note.level.words();
            lines.push(format!(
                "{} {}",
                palette.paint(tone, &format!("{level}:")),
                one_line(&note.words())
            ));
        }
        lines.push(String::new());
    }
    if detail.writes && !preview.writes.is_empty() {
        lines.push(palette.paint(Tone::Strong, "The controller's writes"));
        lines.extend(preview.writes.iter().map(|write| one_line(&format!("  {write}"))));
        lines.push(String::new());
    }
    lines.push(format!("{} {}\n", palette.paint(Tone::Strong, "Plan:"), summary(preview)));
    lines.join("\n")
}

pub fn markdown(preview: &Preview, detail: Detail) -> String {
    let mut blocks = vec![format!("**Plan:** {}", summary(preview))];
    for section in sections(preview, detail) {
        if !section.cluster.is_empty() {
            blocks.push(format!("### Cluster {}", escape(section.cluster)));
        }
        let note = |it: &&Note| format!("- **{}:** {}", it.level.words().0, escape(&it.words()));
        blocks.push(section.notes.iter().map(note).collect::<Vec<_>>().join("\n"));

        let (same, changed): (Vec<&Resource>, Vec<&Resource>) =
            section.resources.iter().partition(|it| it.action == Action::Unchanged);
        let row = |it: &&Resource| {
            let impacts =
                it.impacts.iter().map(|it| format!("**{}** {}", it.label(), escape(it.why())));
            let remarks: Vec<String> = impacts
                .chain(it.remark.as_deref().map(escape))
                .map(|it| it.trim_end().to_owned())
                .collect();
            format!(
                "| {} | {} | {} | {} |\n",
                it.action.words(),
                escape(&it.kind),
                escape(&it.name),
                remarks.join("; ")
            )
        };
        let other = |it: &&Other| {
            format!(
                "| {} | {} | {} | in Kubernetes |\n",
                it.action.words(),
                escape(&it.kind),
                escape(&it.name)
            )
        };
        let rows: String =
            changed.iter().map(row).chain(section.objects.iter().map(other)).collect();
        if !rows.is_empty() {
            blocks.push(format!(
                "| Action | Kind | Name | |\n|---|---|---|---|\n{}",
                rows.trim_end()
            ));
        }
        for resource in changed.iter().filter(|it| it.shows_fields(detail)) {
            let line = |it: &crate::diff::Field| {
                format!("{} {it}", if it.sign() == '~' { '!' } else { it.sign() })
            };
            let title = format!("{} {}", resource.kind, resource.name);
            blocks.push(fold(
                &title,
                resource.action == Action::Update,
                resource.fields.iter().map(line),
            ));
        }
        if !same.is_empty() {
            blocks.push(fold(
                &format!("{} unchanged", same.len()),
                false,
                same.iter().map(|it| format!("  {}", it.headline())),
            ));
        }
    }
    if detail.writes && !preview.writes.is_empty() {
        blocks.push(fold(
            "The controller's writes",
            false,
            preview.writes.iter().map(|it| format!("  {it}")),
        ));
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// No line of it can close the fence, since each starts with a sign or a name.
fn fold(title: &str, is_open: bool, lines: impl Iterator<Item = String>) -> String {
    let body: Vec<String> = lines.map(|line| one_line(&line)).collect();
    let open = if is_open { " open" } else { "" };
    format!(
        "<details{open}><summary>{}</summary>\n\n```diff\n{}\n```\n\n</details>",
        escape(title),
        body.join("\n")
    )
}

/// Entities work in Markdown and in HTML alike.
fn escape(text: &str) -> String {
    let letter = |it: char| {
        if "\\`*_[]<>|&@#~$".contains(it) {
            format!("&#{};", u32::from(it))
        } else {
            it.to_string()
        }
    };
    one_line(text).chars().map(letter).collect()
}
