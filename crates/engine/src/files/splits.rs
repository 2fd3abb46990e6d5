//! Cuts files into partitions.

use std::io::Read;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Compression;
use super::store::{Entry, Stores};
use crate::Result;
use crate::error::During;

/// The lines of a file that start within a range of bytes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Split {
    pub file: Entry,
    pub range: Range<u64>,
}

/// About `min_partitions` splits or more, none over `max_bytes`. A compressed file can be read only
/// from its start, so it is one split.
pub fn plan(files: Vec<Entry>, min_partitions: usize, max_bytes: u64) -> Result<Vec<Split>> {
    let (goal, mut splits) = (goal(&files, min_partitions, max_bytes), Vec::new());
    for file in files {
        let (len, pieces) = match Compression::of(&file.path)? {
            Some(_) => (u64::MAX, 1),
            None => (file.len, file.len.div_ceil(goal).max(1)),
        };
        let edge = |piece| (u128::from(len) * u128::from(piece) / u128::from(pieces)) as u64;
        splits.extend(
            (0..pieces).map(|piece| Split { file: file.clone(), range: edge(piece)..edge(piece + 1) }),
        );
    }
    Ok(splits)
}

/// Packs whole files, in order, into about `min_partitions` groups or more.
pub fn group(files: Vec<Entry>, min_partitions: usize, max_bytes: u64) -> Vec<Vec<Entry>> {
    let (goal, mut filled) = (goal(&files, min_partitions, max_bytes), u64::MAX);
    let mut groups = Vec::<Vec<_>>::new();
    for file in files {
        if filled >= goal {
            groups.push(Vec::new());
            filled = 0;
        }
        filled += file.len;
        groups.last_mut().into_iter().for_each(|group| group.push(file.clone()));
    }
    groups
}

fn goal(files: &[Entry], min_partitions: usize, max_bytes: u64) -> u64 {
    files
        .iter()
        .map(|file| file.len)
        .sum::<u64>()
        .div_ceil(min_partitions.max(1) as u64)
        .min(max_bytes)
        .max(1)
}

/// A file's text from `offset`, which is 0 if it is compressed.
pub fn open_text(stores: &Stores, file: &Entry, offset: u64) -> Result<Box<dyn Read>> {
    let bytes = stores.open(file, offset)?;
    match Compression::of(&file.path)?.filter(|_| file.len > 0) {
        Some(compression) => compression.decoder(bytes).on_path("read", &file.path),
        None => Ok(bytes),
    }
}
