//! One function for each page, from a history to its sections.

mod jobs;
mod queries;
mod resources;
mod stage;

use askama::Template;
use axum::http::StatusCode;
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY};
use axum::response::{Html, IntoResponse, Response};
use firesteel_telemetry::event::{Header, TaskMetrics};
use serde::{Deserialize, Serialize};

use crate::view::{Cell, Column, Page, Section, link, number, table, text};
use crate::{History, format};

/// Which page is asked for.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Query {
    /// Which event log, where a server has several.
    pub app: Option<String>,
    #[serde(default)]
    page: Kind,
    id: Option<u64>,
    /// How many rows of the page's long table to pass over.
    from: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Jobs,
    Job,
    Stage,
    Queries,
    Query,
    Storage,
    Executors,
    Failures,
    Settings,
}

const TABS: [Kind; 6] =
    [Kind::Jobs, Kind::Queries, Kind::Storage, Kind::Executors, Kind::Failures, Kind::Settings];
const ROWS: usize = 100;

/// The page that `query` asks for.
pub fn page(history: &History, query: &Query) -> Response {
    let id = query.id.unwrap_or_default();
    let sections = match query.page {
        Kind::Jobs => Some(jobs::all(history, query)),
        Kind::Job => history.jobs.get(&id).map(|job| jobs::one(history, query, id, job)),
        Kind::Stage => history.stages.get(&id).map(|stage| stage::page(history, query, stage)),
        Kind::Queries => Some(queries::all(history, query)),
        Kind::Query => {
            history.queries.iter().find(|(number, _)| *number == id).map(|(_, info)| queries::one(info))
        }
        Kind::Storage => Some(resources::storage(history)),
        Kind::Executors => Some(resources::executors(history)),
        Kind::Failures => Some(resources::failures(history, query)),
        Kind::Settings => Some(resources::settings(history)),
    };
    let (tab, title) = match query.page {
        Kind::Job | Kind::Stage => (Kind::Jobs, format!("{:?} {id}", query.page)),
        Kind::Query => (Kind::Queries, format!("Query {id}")),
        page => (page, format!("{page:?}")),
    };
    let tabs =
        TABS.into_iter().filter(|page| *page != Kind::Queries || !history.queries.is_empty()).map(|page| {
            let style = if page == tab { "open" } else { "" }.into();
            Cell { style, ..link(format!("{page:?}"), query.to(page, None)) }
        });
    let (status, title) = match sections {
        Some(_) => (StatusCode::OK, title),
        None => (StatusCode::NOT_FOUND, format!("{title} does not exist, or is no longer kept")),
    };
    let page = Page {
        application: history.header.name.clone(),
        state: history.state(history.ending.as_ref()),
        title,
        tabs: tabs.chain(query.app.as_ref().map(|_| link("All applications", "?".into()))).collect(),
        refreshes: history.is_live && matches!(query.page, Kind::Jobs | Kind::Job),
        sections: sections.unwrap_or_default(),
    };
    respond(status, &page)
}

/// A list of event logs: each one's name, and its header or what is wrong with it.
pub fn index(mut logs: Vec<(String, Result<Header, String>)>) -> Response {
    logs.sort_by_key(|(_, header)| std::cmp::Reverse(header.as_ref().map_or(0, |header| header.started)));
    let to = |name: &String| Query { app: Some(name.clone()), ..Query::default() }.to(Kind::Jobs, None);
    let logs = table(
        "",
        logs,
        &[
            ("Application", &|(log, header)| {
                link(header.as_ref().map_or(log, |header| &header.name), to(log))
            }),
            ("Started", &|(_, header)| {
                text(header.as_ref().map_or_else(Clone::clone, |header| format::time(header.started)))
            }),
            ("Attempt", &|(_, header)| text(header.as_ref().map_or("", |header| &header.app_id))),
        ],
    );
    let (application, title) = ("History".into(), "Applications".into());
    respond(
        StatusCode::OK,
        &Page { application, state: "", title, tabs: Vec::new(), refreshes: false, sections: vec![logs] },
    )
}

fn respond(status: StatusCode, page: &Page) -> Response {
    let headers = [
        (CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; img-src data:"),
        (CACHE_CONTROL, "no-store"),
    ];
    let html =
        page.render().map(Html).map_err(|error| (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()));
    html.map(|html| (status, headers, html)).into_response()
}

impl Query {
    fn to(&self, page: Kind, id: Option<u64>) -> String {
        Self { app: self.app.clone(), page, id, from: None }.link()
    }

    fn link(&self) -> String {
        format!("?{}", serde_urlencoded::to_string(self).unwrap_or_default())
    }

    pub(crate) fn stage(&self, id: u64) -> String {
        self.to(Kind::Stage, Some(id))
    }

    /// The rows that are asked for, and links to those before and after.
    fn paged<T>(&self, rows: impl ExactSizeIterator<Item = T>) -> (Vec<T>, Section) {
        let from = self.from.unwrap_or(0).min(rows.len());
        let others = [
            ("Previous", from > 0, from.saturating_sub(ROWS)),
            ("Next", from + ROWS < rows.len(), from + ROWS),
        ];
        let others = others.into_iter().filter(|(_, exists, _)| *exists);
        let links = others
            .map(|(word, _, from)| link(word, Self { from: Some(from), ..self.clone() }.link()))
            .collect();
        (rows.skip(from).take(ROWS).collect(), Section::Links(links))
    }
}

type Quantity = (&'static str, fn(&TaskMetrics) -> u64);

const QUANTITIES: [Quantity; 5] = [
    ("Input", |metrics| metrics.input_bytes),
    ("Shuffle read", |metrics| metrics.shuffle_read_bytes),
    ("Shuffle write", |metrics| metrics.shuffle_write_bytes),
    ("Spilled", |metrics| metrics.spilled_bytes),
    ("Output", |metrics| metrics.output_bytes),
];

/// A table with `columns`, and then one for each quantity of bytes.
fn measured<T>(
    title: &'static str,
    rows: impl IntoIterator<Item = T>,
    columns: &[Column<T>],
    metrics: impl Fn(&T) -> TaskMetrics,
) -> Section {
    let metrics = &metrics;
    let cells = QUANTITIES
        .map(|(heading, read)| (heading, move |row: &T| number(format::bytes(read(&metrics(row))))));
    let quantities = cells.iter().map(|(heading, cell)| -> Column<T> { (heading, cell) });
    table(title, rows, &Vec::from_iter(columns.iter().copied().chain(quantities)))
}

/// Nothing for zero.
fn if_any(count: usize) -> Cell {
    number(if count == 0 { String::new() } else { format::count(count) })
}
