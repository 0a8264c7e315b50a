//! Text for people: colour where it is welcome, and nothing that a terminal would obey.

use std::io::IsTerminal;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tone {
    Good,
    Busy,
    Bad,
    Strong,
    Faint,
}

/// The default has no colour.
#[derive(Clone, Copy, Default)]
pub struct Palette {
    coloured: bool,
}

impl Palette {
    pub fn of_stdout() -> Self {
        Self::new(std::io::stdout().is_terminal(), |name| std::env::var(name).ok())
    }

    fn new(is_terminal: bool, variable: impl Fn(&str) -> Option<String>) -> Self {
        let refused = variable("NO_COLOR").is_some_and(|it| !it.is_empty())
            || variable("TERM").is_some_and(|it| it == "dumb");
        Self { coloured: is_terminal && !refused }
    }

    pub fn paint(self, tone: Tone, text: &str) -> String {
        let code = match tone {
            Tone::Good => "32",
            Tone::Busy => "33",
            Tone::Bad => "31",
            Tone::Strong => "1",
            Tone::Faint => "2",
        };
        let text = one_line(text);
        if self.coloured && !text.is_empty() { format!("\x1b[{code}m{text}\x1b[0m") } else { text }
    }
}

/// Messages and names come from Azure and from other users, and may hold escape sequences.
pub fn one_line(text: &str) -> String {
    text.chars().map(|it| if it.is_control() { ' ' } else { it }).collect()
}

/// Lines up cells, each with an optional tone, in columns.
pub fn table(palette: Palette, rows: &[Vec<(String, Option<Tone>)>]) -> Vec<String> {
    let length = |text: &str| text.chars().count();
    let columns = rows.iter().map(Vec::len).max().unwrap_or_default();
    let width = |column| {
        rows.iter().filter_map(|row| row.get(column)).map(|it: &(String, _)| length(&it.0)).max()
    };
    let widths: Vec<usize> = (0..columns).filter_map(width).collect();
    let line = |row: &Vec<(String, Option<Tone>)>| {
        let cells = row.iter().zip(&widths).filter(|(_, width)| **width > 0).map(
            |((text, tone), width)| {
                let shown = tone.map_or_else(|| one_line(text), |tone| palette.paint(tone, text));
                shown + &" ".repeat(width - length(text) + 2)
            },
        );
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}

/// `1 pool` or `2 pools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colour_needs_a_terminal_and_no_objection() {
        let painted = |is_terminal, name: &str, value: &str| {
            Palette::new(is_terminal, |it| (it == name).then(|| value.to_owned()))
                .paint(Tone::Bad, "x")
        };
        assert_eq!(painted(true, "NO_COLOR", ""), "\x1b[31mx\x1b[0m");
        assert_eq!(painted(true, "NO_COLOR", "1"), "x");
        assert_eq!(painted(true, "TERM", "dumb"), "x");
        assert_eq!(painted(false, "TERM", "xterm"), "x");
    }

    #[test]
    fn foreign_text_cannot_steer_the_terminal() {
        assert_eq!(Palette::default().paint(Tone::Bad, "a\x1b[2J\nb"), "a [2J b");
    }
}
