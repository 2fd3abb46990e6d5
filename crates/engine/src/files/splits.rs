//! Finds the files that a path names and cuts them into partitions.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::compression::Compression;
use super::location;
use crate::error::During;
use crate::{Error, Result};

/// The lines of a file that start within a range of bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Split {
    pub path: PathBuf,
    pub range: Range<u64>,
    pub compression: Option<Compression>,
}

/// Cuts the input into about `min_partitions` splits or more, none over `max_bytes`. A compressed file
/// can be read only from its start, so it is one split.
pub fn plan(input: &Path, min_partitions: usize, max_bytes: u64) -> Result<Vec<Split>> {
    let (files, mut splits) = (list(input)?, Vec::new());
    let total: u64 = files.iter().map(|(_, len)| len).sum();
    let goal = total.div_ceil(min_partitions.max(1) as u64).min(max_bytes).max(1);
    for (path, len) in files {
        let compression = Compression::of(&path)?.filter(|_| len > 0);
        let (len, pieces) =
            if compression.is_some() { (u64::MAX, 1) } else { (len, len.div_ceil(goal).max(1)) };
        let edge = |piece| (u128::from(len) * u128::from(piece) / u128::from(pieces)) as u64;
        splits.extend((0..pieces).map(|piece| Split {
            path: path.clone(),
            range: edge(piece)..edge(piece + 1),
            compression,
        }));
    }
    Ok(splits)
}

/// Each file with its size.
fn list(input: &Path) -> Result<Vec<(PathBuf, u64)>> {
    let mut files = Vec::new();
    for path in expand(input)? {
        for file in if path.is_dir() { children(&path)? } else { vec![path] } {
            let len = checked_len(&file)?;
            files.push((file, len));
        }
    }
    Ok(files)
}

/// What `input` names: a file, a folder, a glob, or several of them joined by commas.
pub fn expand(input: &Path) -> Result<Vec<PathBuf>> {
    let text = input.to_string_lossy();
    let is_one_name = location::resolve(input)?.exists();
    let mut paths = Vec::new();
    for pattern in if is_one_name { vec![&*text] } else { text.split(',').collect() } {
        paths.extend(matches(location::resolve(Path::new(pattern))?)?);
    }
    Ok(paths)
}

fn matches(pattern: PathBuf) -> Result<Vec<PathBuf>> {
    if pattern.try_exists().on_path("read", &pattern)? {
        return Ok(vec![pattern]);
    }
    let found = glob::glob(&pattern.to_string_lossy()).map_err(|error| Error::path(&pattern, error.msg))?;
    let mut paths = found.collect::<Result<Vec<_>, _>>().map_err(Error::application)?;
    paths.retain(|path| !is_hidden(path));
    if paths.is_empty() { Err(Error::path(pattern, "no such file or folder")) } else { Ok(paths) }
}

fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<_> = entries.on_path("list", folder)?;
    paths.retain(|path| !is_hidden(path));
    paths.sort();
    Ok(paths)
}

/// As in Hadoop, which is how `_SUCCESS` stays out of the next job's input.
fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(['_', '.']))
}

fn checked_len(file: &Path) -> Result<u64> {
    let metadata = fs::metadata(file).on_path("read", file)?;
    if !metadata.is_file() {
        return Err(Error::path(
            file,
            "this is not a regular file; to read nested folders, end the path with /*",
        ));
    }
    Ok(metadata.len())
}
