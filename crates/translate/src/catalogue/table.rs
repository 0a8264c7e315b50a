//! Text in columns. It stays text, and a row is read when somebody asks for it.
//!
//! ```text
//! # The first row names the columns. `-` leaves a cell unsaid.
//! name                 zones  faultDomains
//! eastus,northeurope   1,2,3  3
//! westus               none   -
//! ```

use std::borrow::Cow;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::Range;

const UNSAID: &str = "-";

/// What a row describes.
pub(super) trait Record: Default {
    /// The columns besides `name`.
    const COLUMNS: &[&str];

    /// Takes a cell, or says what it should have been.
    fn set(&mut self, column: &str, cell: &str) -> Result<(), &'static str>;
}

#[derive(Debug, Default)]
pub(super) struct Table<R> {
    text: Cow<'static, str>,
    columns: Vec<&'static str>,
    /// Where each name is in the text, in the order of the names.
    names: Box<[Range<u32>]>,
    record: PhantomData<R>,
}

/// What the tables say together, each overriding those before it.
pub(super) fn look_up<'a, R: Record + 'a>(
    tables: impl IntoIterator<Item = &'a Table<R>>,
    name: &str,
) -> Option<R> {
    let mut record = None;
    for table in tables {
        if let Some(cells) = table.cells(name) {
            fill(record.get_or_insert_default(), &table.columns, cells).ok()?;
        }
    }
    record
}

impl<R: Record> Table<R> {
    pub fn parse(text: Cow<'static, str>) -> Result<Self, String> {
        let (mut columns, mut names, mut offset) = (None, Vec::new(), 0);
        for (number, line) in (1..).zip(text.split_inclusive('\n')) {
            let at_line = |why| format!("line {number} of the table: {why}");
            let mut start = offset + line.len() - line.trim_start().len();
            offset += line.len();
            let mut cells = cells(line);
            let Some(first) = cells.next() else { continue };
            let Some(columns) = &columns else {
                columns = Some(header::<R>(first, cells).map_err(at_line)?);
                continue;
            };
            let (found, wanted) = (cells.clone().count() + 1, columns.len() + 1);
            if found != wanted {
                let why =
                    format!("it has {found} cells for {wanted} columns; write - for no value");
                return Err(at_line(why));
            }
            fill(&mut R::default(), columns, cells).map_err(at_line)?;
            for name in first.split(',') {
                let end = u32::try_from(start + name.len()).ok().filter(|_| !name.is_empty());
                names.push(start as u32..end.ok_or_else(|| at_line("a name is missing".into()))?);
                start += name.len() + 1;
            }
        }
        names.sort_by(|a, b| compare(name(&text, a), name(&text, b)));
        for (a, b) in names.iter().zip(names.iter().skip(1)) {
            if name(&text, a).eq_ignore_ascii_case(name(&text, b)) {
                return Err(format!("{} is in the table twice; keep one row", name(&text, b)));
            }
        }
        let columns = columns.unwrap_or_default();
        Ok(Self { text, columns, names: names.into(), record: PhantomData })
    }

    fn cells(&self, wanted: &str) -> Option<impl Iterator<Item = &str>> {
        let index = self.names.binary_search_by(|it| compare(name(&self.text, it), wanted)).ok()?;
        let row = self.text.get(self.names[index].start as usize..)?.lines().next()?;
        Some(cells(row).skip(1))
    }
}

fn cells(line: &str) -> impl Iterator<Item = &str> + Clone {
    line.split('#').next().unwrap_or_default().split_whitespace()
}

fn header<'a, R: Record>(
    first: &str,
    rest: impl Iterator<Item = &'a str>,
) -> Result<Vec<&'static str>, String> {
    let known = || R::COLUMNS.join(", ");
    if first != "name" {
        return Err(format!("the first row must name the columns: name, then any of {}", known()));
    }
    let mut columns = Vec::new();
    for cell in rest {
        match R::COLUMNS.iter().find(|column| column.eq_ignore_ascii_case(cell)) {
            Some(column) if columns.contains(column) => {
                return Err(format!("the column {cell} stands twice; keep one"));
            }
            Some(column) => columns.push(*column),
            None => return Err(format!("{cell} is not a known column; there are {}", known())),
        }
    }
    Ok(columns)
}

fn fill<'a, R: Record>(
    record: &mut R,
    columns: &[&str],
    cells: impl Iterator<Item = &'a str>,
) -> Result<(), String> {
    for (column, cell) in columns.iter().zip(cells).filter(|(_, cell)| *cell != UNSAID) {
        record
            .set(column, cell)
            .map_err(|wanted| format!("{column} must be {wanted}, not {cell}"))?;
    }
    Ok(())
}

fn name<'a>(text: &'a str, range: &Range<u32>) -> &'a str {
    text.get(range.start as usize..range.end as usize).unwrap_or_default()
}

fn compare(a: &str, b: &str) -> Ordering {
    a.bytes().map(|it| it.to_ascii_lowercase()).cmp(b.bytes().map(|it| it.to_ascii_lowercase()))
}
