//! A look at the columns that a filter tests, before the rest are decoded. Where very few rows pass, only those need be.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::operators::filter::{Filter, Sieve};
use crate::operators::{BATCH_ROWS, Batches};
use crate::types::Field;

/// Unless under one row in so many passes, to skip the others costs as much as to decode them.
const RARITY: usize = 256;

#[derive(Clone, Serialize, Deserialize)]
pub struct Probe {
    pub fields: Vec<Field>,
    /// Where the scan's own filter has each of them.
    pub places: Vec<usize>,
    /// A [`Filter::numbering`] of them. Key sets are large, so it borrows those of the scan's.
    pub filter: Filter,
}

/// A [`Probe`] in one task. Once it has been of no use, it looks no more.
pub struct Prober {
    fields: Vec<Field>,
    sieve: RefCell<Option<Sieve>>,
}

impl Probe {
    pub fn open(&self, whole: &Filter, partition: usize) -> Result<Prober> {
        let own = |column| self.places.iter().position(|place| place == column);
        let key_sets = whole.key_sets.iter().filter_map(|(column, set)| Some((own(column)?, set.clone())));
        let sieve = Filter { key_sets: key_sets.collect(), ..self.filter.clone() }.open(partition)?;
        Ok(Prober { fields: self.fields.clone(), sieve: Some(sieve).into() })
    }
}

impl Prober {
    pub fn fields(&self) -> Vec<Field> {
        self.fields.clone()
    }

    /// The numbers of the rows that pass, if they are few. An error is left for the whole filter to find, in which
    /// another test may guard against it.
    pub fn few_rows(&self, read: impl FnOnce() -> Batches) -> Option<Vec<usize>> {
        let (mut sieve, mut passed, mut seen) = (self.sieve.take()?, Vec::new(), 0);
        for batch in read() {
            let batch = batch.ok()?;
            passed.extend(sieve.passing(&batch).ok()?.into_iter().map(|row| seen + row));
            seen += batch.num_rows();
            if passed.len() * RARITY > seen + BATCH_ROWS {
                return None;
            }
        }
        self.sieve.replace(Some(sieve));
        Some(passed)
    }
}
