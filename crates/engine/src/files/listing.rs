//! Finds what a path names, as Hadoop does.

use std::path::Path;

use firesteel_contract::s3_object;
use globset::Glob;

use super::location;
use super::staging::{PENDING, unfinished};
use super::store::{Entry, Kind, Stores};
use crate::error::During;
use crate::{Error, Result};

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

/// The files that `input` names, with those that lie directly in the folders that it names.
pub fn files(stores: &Stores, input: &Path) -> Result<Vec<Entry>> {
    let mut files = Vec::new();
    for entry in expand(stores, input)? {
        if entry.kind == Kind::Folder {
            files.extend(children(stores, &entry.path)?.into_iter().filter(is_visible));
        } else {
            files.push(entry);
        }
    }
    match files.iter().find(|entry| entry.kind != Kind::File) {
        Some(other) => Err(Error::path(
            &other.path,
            "this is not a regular file; to read nested folders, end the path with /*",
        )),
        None => Ok(files),
    }
}

/// What `input` names: a file, a folder, a glob, or several of them joined by commas.
pub fn expand(stores: &Stores, input: &Path) -> Result<Vec<Entry>> {
    let (text, mut depth, mut entries) = (input.to_string_lossy(), 0, Vec::new());
    // A name that has a comma is found whole. As a list it would be no valid key.
    if text.contains(',')
        && let Ok(Some(entry)) = stores.find(&location::resolve(input)?)
    {
        return Ok(vec![entry]);
    }
    let is_separator = |letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ',' && depth == 0
    };
    for pattern in text.split(is_separator) {
        let pattern = location::resolve(Path::new(pattern))?;
        let found = matches(stores, &pattern)?;
        if found.is_empty() {
            return Err(Error::NotFound(pattern));
        }
        entries.extend(found);
    }
    Ok(entries)
}

/// All that lies in a folder, by name.
pub fn children(stores: &Stores, folder: &Path) -> Result<Vec<Entry>> {
    let mut entries = stores.of(folder)?.list(folder).on_path("list", folder)?;
    if entries.iter().any(|entry| entry.name() == PENDING) {
        return Err(unfinished(folder));
    }
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(entries)
}

/// A name that exists is taken as it is, whatever its characters.
fn matches(stores: &Stores, pattern: &Path) -> Result<Vec<Entry>> {
    if let Some(entry) = stores.find(pattern)? {
        return Ok(vec![entry]);
    }
    let is_bucket = pattern.to_str().and_then(s3_object).is_some_and(|(_, key)| key.is_empty());
    let (Some(parent), Some(name)) = (pattern.parent(), pattern.file_name()) else { return Ok(Vec::new()) };
    if is_bucket || !pattern.to_string_lossy().contains(WILDCARDS) {
        return Ok(Vec::new());
    }
    let name = name.to_string_lossy();
    let glob =
        Glob::new(&name).map_err(|error| Error::path(pattern, error.kind().to_string()))?.compile_matcher();
    let folders = matches(stores, parent)?.into_iter().filter(|entry| entry.kind == Kind::Folder);
    let mut found = Vec::new();
    for folder in folders {
        let is_match =
            |entry: &Entry| entry.name() == name || is_visible(entry) && glob.is_match(&*entry.name());
        found.extend(children(stores, &folder.path)?.into_iter().filter(is_match));
    }
    Ok(found)
}

/// This is how `_SUCCESS` stays out of the next job's input.
fn is_visible(entry: &Entry) -> bool {
    !entry.name().starts_with(['_', '.'])
}
