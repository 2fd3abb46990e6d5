//! A DataFrame as text.

use std::io::Write;

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::DataFrame;
use crate::formats::write::Writing;
use crate::values::text::{self, Style};
use crate::{Error, Result};

const SHOWN_CHARACTERS: usize = 20;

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
    /// Its first rows, as Spark's `show` prints them.
    pub fn show(&self, rows: usize) -> Result<String> {
        let mut cells = Self { text: self.text.clone(), ..self.limit(rows.saturating_add(1)) }.cells()?;
        let has_more = cells.len() - 1 > rows;
        cells.truncate(rows.saturating_add(1));
        for cell in cells[1..].iter_mut().flatten().filter(|cell| cell.chars().count() > SHOWN_CHARACTERS) {
            *cell = String::from_iter(cell.chars().take(SHOWN_CHARACTERS - 3)) + "...";
        }
        let note = format!("only showing top {rows} {}\n", if rows == 1 { "row" } else { "rows" });
        Ok(table(&cells, true) + if has_more { &note } else { "" })
    }

    /// Prints all its rows. With no columns, as after a statement that is no query, it prints nothing.
    pub fn print(&self, layout: Layout, out: &mut dyn Write) -> Result<()> {
        let (format, options): (_, &[(&str, &str)]) = match layout {
            _ if self.schema().is_empty() => return Ok(()),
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
            // A plan is one value of many lines, which are worth seeing as lines.
            match (&fields[..], &columns[..]) {
                ([field], [values]) if field.name == "plan" => {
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
