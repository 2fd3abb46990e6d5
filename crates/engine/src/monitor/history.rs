//! Serves the pages of event logs.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;
use axum::extract::Query;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use firesteel_contract::Conf;
use firesteel_telemetry::event::Header;
use firesteel_ui::History;
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::task::block_in_place;

use super::event_log::{EXTENSION, file_name};
use crate::error::During;
use crate::files::store::{Entry, Stores};
use crate::files::{listing, location};
use crate::runtime::RUNTIME;
use crate::{Error, Result};

/// Serves the web UI of the event logs in `folder`, or of the one log that it is, until the process ends.
/// `conf` tells how to reach S3.
///
/// ```no_run
/// firesteel_engine::serve_history(Default::default(), "events".as_ref(), ([127, 0, 0, 1], 18080).into())?;
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
pub fn serve_history(conf: Conf, folder: &Path, address: SocketAddr) -> Result<()> {
    conf.check()?;
    let logs = Arc::new(Logs {
        stores: Stores::new(conf),
        folder: location::resolve(folder)?,
        headers: Mutex::default(),
        last: Mutex::default(),
    });
    logs.list()?;
    let page = async move |Query(query)| {
        block_in_place(|| logs.page(&query))
            .unwrap_or_else(|error| (StatusCode::NOT_FOUND, error.to_string()).into_response())
    };
    let serve = async {
        let listener = TcpListener::bind(address).await?;
        tracing::info!("the history is at http://{}/", listener.local_addr()?);
        axum::serve(listener, Router::new().route("/", get(page))).await
    };
    RUNTIME.block_on(serve).during(|| format!("listen at {address}"))
}

struct Logs {
    stores: Stores,
    folder: PathBuf,
    /// A first line never changes.
    headers: Mutex<HashMap<PathBuf, Header>>,
    /// The log that was last shown, with its files as they were.
    last: Mutex<Option<(Vec<Entry>, Arc<History>)>>,
}

impl Logs {
    fn page(&self, query: &firesteel_ui::Query) -> Result<Response> {
        let mut logs = self.list()?;
        if query.app.is_none() && !is_log(&self.folder) {
            let describe =
                |log: &Entry| (log.name().into_owned(), self.header(log).map_err(|error| error.to_string()));
            return Ok(firesteel_ui::index(logs.iter().map(describe).collect()));
        }
        // A name is only ever compared with those in the folder, so it cannot lead out of it.
        logs.retain(|log| query.app.as_ref().is_none_or(|name| log.name() == *name));
        let log = logs.first().ok_or_else(|| Error::path(&self.folder, "it has no such event log"))?;
        Ok(firesteel_ui::page(&*self.read(log)?, query))
    }

    fn list(&self) -> Result<Vec<Entry>> {
        let folder =
            self.stores.find(&self.folder)?.ok_or_else(|| Error::path(&self.folder, "no such folder"))?;
        let mut logs =
            if is_log(&folder.path) { vec![folder] } else { listing::children(&self.stores, &folder.path)? };
        logs.retain(|log| is_log(&log.path));
        Ok(logs)
    }

    fn header(&self, log: &Entry) -> Result<Header> {
        if let Some(known) = self.headers.lock().get(&log.path) {
            return Ok(known.clone());
        }
        let header = self.replay(log, &listing::files(&self.stores, &log.path)?, 1)?.header;
        Ok(self
            .headers
            .lock()
            .entry(log.path.clone())
            .or_insert(Header { settings: Default::default(), ..header })
            .clone())
    }

    fn read(&self, log: &Entry) -> Result<Arc<History>> {
        let (files, mut last) = (listing::files(&self.stores, &log.path)?, self.last.lock());
        if let Some((_, history)) = last.as_ref().filter(|(known, _)| *known == files) {
            return Ok(history.clone());
        }
        if let Some((number, _)) =
            files.iter().enumerate().find(|(number, file)| file.name() != file_name(*number))
        {
            return Err(Error::path(&log.path, format!("it lacks {}", file_name(number))));
        }
        let history = self.replay(log, &files, usize::MAX)?;
        Ok(last.insert((files, Arc::new(history))).1.clone())
    }

    fn replay(&self, log: &Entry, files: &[Entry], most_lines: usize) -> Result<History> {
        let lines = files
            .iter()
            .map(|file| self.stores.open(file, 0).map(|file| BufReader::new(file).lines()))
            .flatten_ok()
            .map(|line| line?.on_path("read", &log.path))
            .map(|line| line.map_err(|error| error.to_string()));
        History::read(lines.take(most_lines)).map_err(|problem| Error::path(&log.path, problem))
    }
}

fn is_log(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == EXTENSION)
}
