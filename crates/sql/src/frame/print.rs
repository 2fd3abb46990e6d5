//! A DataFrame as text.

use std::io::Write;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::DataFrame;
use crate::formats::write::Writing;
use crate::syntax::tree::Statement;
use crate::values::text::{self, Style};
use crate::{Error, Result};

/// What the rows that a statement answers with are.
#[derive(Clone, Copy, PartialEq)]
pub enum Answer {
    Rows,
    /// One value of many lines, which are worth seeing as lines.
    Plan,
    /// A setting that the statement has just given its value.
    Echo,
}

impl Answer {
    pub fn to(statement: &Statement) -> Self {
        match statement {
            Statement::Explain { .. } => Self::Plan,
            Statement::Set(_, Some(_)) => Self::Echo,
            _ => Self::Rows,
        }
    }
}

/// The arguments of Spark's `show`.
#[derive(Clone, Copy, Debug)]
pub struct Showing {
    /// How many.
    pub rows: usize,
    /// The characters that a value is cut to. With 0, none is cut.
    pub characters: usize,
    /// Whether each value has a line of its own.
    pub is_vertical: bool,
}

/// How all of a DataFrame's rows are printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// As Spark's `show` does, with nothing cut short.
    Table,
    /// With a header, and with quotes doubled as RFC 4180 has them.
    Csv,
    /// An object on each line.
    Json,
}

impl DataFrame {
    pub(crate) fn printed_as(self, answer: Answer) -> Self {
        Self { answer, ..self }
    }

    /// Its first rows, as Spark's `show` prints them.
    pub fn show(&self, rows: usize) -> Result<String> {
        let text = self.show_as(Showing { rows, characters: 20, is_vertical: false })?;
        Ok(format!("{}\n", text.trim_end()))
    }

    /// As [`show`](Self::show). As in Spark, no line break follows a note about the rows that are left out.
    pub fn show_as(&self, Showing { rows, characters, is_vertical }: Showing) -> Result<String> {
        let mut cells = Self { text: self.text.clone(), ..self.limit(rows.saturating_add(1)) }.cells()?;
        let has_more = cells.len() - 1 > rows;
        cells.truncate(rows.saturating_add(1));
        let dots = if characters < 4 { "" } else { "..." };
        for cell in
            cells[1..].iter_mut().flatten().filter(|cell| (1..cell.chars().count()).contains(&characters))
        {
            *cell = String::from_iter(cell.chars().take(characters - dots.len())) + dots;
        }
        let note = match (is_vertical, cells.len(), has_more) {
            (true, 1, _) => "(0 rows)".into(),
            (.., true) => format!("only showing top {rows} {}", if rows == 1 { "row" } else { "rows" }),
            _ => String::new(),
        };
        Ok(if is_vertical { records(&cells) } else { table(&cells, characters > 0) } + &note)
    }

    /// Prints all its rows. After a statement that only changes something, it prints nothing.
    pub fn print(&self, layout: Layout, out: &mut dyn Write) -> Result<()> {
        let (format, options): (_, &[(&str, &str)]) = match layout {
            _ if self.schema().is_empty() || self.answer == Answer::Echo => return Ok(()),
            Layout::Table => {
                return out.write_all(table(&self.cells()?, false).as_bytes()).map_err(Error::other);
            }
            Layout::Csv => ("csv", &[("header", "true"), ("escape", "\"")]),
            Layout::Json => ("json", &[("ignoreNullFields", "false")]),
        };
        let options = self.session.options(
            Some(format),
            &Vec::from_iter(options.iter().map(|(key, value)| ((*key).to_owned(), (*value).to_owned()))),
        )?;
        let writing = Writing { options, stored: self.schema(), partition_by: Vec::new(), id: String::new() };
        writing.write_file(out, &mut self.batches("print")?.into_iter().map(Ok))
    }

    /// The names, and then each row.
    fn cells(&self) -> Result<Vec<Vec<String>>> {
        let (fields, zone) = (self.schema(), self.session.settings().zone.clone());
        let mut rows = vec![Vec::from_iter(fields.iter().map(|field| visible(&field.name)))];
        for batch in self.batches("show")? {
            let columns = batch
                .columns()
                .iter()
                .zip(&fields)
                .map(|(array, field)| text::all(array, &field.ty, &zone, Style::Show))
                .collect::<Result<Vec<_>>>()?;
            match &columns[..] {
                [values] if self.answer == Answer::Plan => {
                    rows.extend(values.iter().flat_map(|plan| plan.lines()).map(|line| vec![visible(line)]))
                }
                _ => rows.extend(
                    (0..batch.num_rows())
                        .map(|row| columns.iter().map(|values| visible(&values[row])).collect()),
                ),
            }
        }
        Ok(rows)
    }
}

/// A control character would break the table, or command the terminal.
fn visible(text: &str) -> String {
    text.chars()
        .flat_map(|letter| {
            letter
                .is_control()
                .then(|| letter.escape_default())
                .into_iter()
                .flatten()
                .chain((!letter.is_control()).then_some(letter))
        })
        .collect()
}

fn table(rows: &[Vec<String>], is_right_aligned: bool) -> String {
    let widths = Vec::from_iter(
        (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].width()).fold(3, usize::max)),
    );
    let rule = format!("+{}+\n", widths.iter().map(|width| "-".repeat(*width)).join("+"));
    let cell = |(text, width): (&String, &usize)| {
        let padding = " ".repeat(width - text.width());
        if is_right_aligned { padding + text } else { format!("{text}{padding}") }
    };
    let line = |row: &Vec<String>| format!("|{}|\n", row.iter().zip(&widths).map(cell).join("|"));
    format!("{rule}{}{rule}{}{rule}", line(&rows[0]), String::from_iter(rows[1..].iter().map(line)))
}

fn records(rows: &[Vec<String>]) -> String {
    let widest = |rows: &[Vec<String>]| rows.iter().flatten().map(|text| text.width()).fold(3, usize::max);
    let (names, values) = (widest(&rows[..1]), widest(&rows[1..]));
    let padded = |text: &str, width: usize| format!("{text}{}", " ".repeat(width - text.width()));
    let record = |(number, row): (usize, &Vec<String>)| {
        let lines = rows[0]
            .iter()
            .zip(row)
            .map(|(name, value)| format!(" {} | {} \n", padded(name, names), padded(value, values)));
        format!("{:-<1$}\n{2}", format!("-RECORD {number}"), names + values + 5, String::from_iter(lines))
    };
    rows[1..].iter().enumerate().map(record).collect()
}
