//! What a page is made of. The template escapes every text.

use askama::Template;

use crate::graph::Graph;
use crate::timeline::Timeline;

#[derive(Template)]
#[template(path = "page.html")]
pub struct Page {
    pub application: String,
    pub state: &'static str,
    pub title: String,
    /// The one that is open has the style `open`.
    pub tabs: Vec<Cell>,
    pub refreshes: bool,
    pub sections: Vec<Section>,
}

pub enum Section {
    Facts(Vec<(&'static str, String)>),
    Findings(Vec<Finding>),
    Table(Table),
    Graph(Graph),
    Timeline(Timeline),
    Links(Vec<Cell>),
}

pub struct Finding {
    pub is_error: bool,
    pub subject: Cell,
    pub text: String,
}

pub struct Table {
    pub title: &'static str,
    pub headings: Vec<Cell>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Default)]
pub struct Cell {
    pub text: String,
    pub link: Option<String>,
    /// Classes of the style sheet.
    pub style: String,
    /// The percentages that are done and that are running.
    pub bar: Option<(usize, usize)>,
}

/// A heading, and what a row has under it.
pub type Column<'a, T> = (&'static str, &'a dyn Fn(&T) -> Cell);

/// A column that is empty in every row is left out.
pub fn table<T>(title: &'static str, items: impl IntoIterator<Item = T>, columns: &[Column<T>]) -> Section {
    let items = Vec::from_iter(items);
    let mut table = Table { title, headings: Vec::new(), rows: items.iter().map(|_| Vec::new()).collect() };
    for (heading, cell) in columns {
        let cells = Vec::from_iter(items.iter().map(cell));
        if let Some(filled) = cells.iter().find(|cell| !cell.text.is_empty()) {
            table.headings.push(if filled.style == "number" { number(heading) } else { text(heading) });
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
    }
    Section::Table(table)
}

pub fn text(text: impl ToString) -> Cell {
    Cell { text: text.to_string(), ..Cell::default() }
}

pub fn styled(content: impl ToString, style: impl ToString) -> Cell {
    Cell { style: style.to_string(), ..text(content) }
}

pub fn number(content: impl ToString) -> Cell {
    styled(content, "number")
}

pub fn state(word: &str) -> Cell {
    styled(word, format!("state {word}"))
}

pub fn link(content: impl ToString, link: String) -> Cell {
    Cell { link: Some(link), ..text(content) }
}

pub fn bar(done: usize, running: usize, all: usize) -> Cell {
    let (done_part, all_or_one) = ((100 * done / all.max(1)).min(100), all.max(1));
    let parts = (done_part, (100 * running).div_ceil(all_or_one).min(100 - done_part));
    Cell {
        bar: Some(parts),
        ..text(format!("{} / {}", crate::format::count(done), crate::format::count(all)))
    }
}
