//! Which files some paths mean, and which columns those have.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use arrow::array::{ArrayRef, RecordBatch};
use arrow::datatypes::DataType;
use firesteel_engine::SparkContext;
use firesteel_engine::files::{Entry, Files, Kind};
use itertools::Itertools;
use parking_lot::Mutex;

use super::infer::{Cutter, infer};
use super::{Format, Options, in_file, parquet, partition};
use crate::error::invalid;
use crate::operators::batch_of;
use crate::types::{Field, Type, same_name};
use crate::values::arrays::natives;
use crate::{Error, Result};

/// Of more files, so many are looked at to guess at a table's size.
const SAMPLED_FILES: usize = 16;
const GUESSED_ROW_BYTES: f64 = 100.0;

#[derive(Debug)]
pub struct FileTable {
    pub options: Options,
    pub paths: Vec<PathBuf>,
    pub stored: Vec<Field>,
    /// The columns that the names of folders hold.
    pub partition_by: Vec<Field>,
    listing: Mutex<Arc<Listing>>,
}

#[derive(Debug)]
pub struct Listing {
    pub files: Vec<Entry>,
    /// For each file, its partition's values and its URL.
    pub constants: RecordBatch,
    statistics: OnceLock<Arc<Statistics>>,
}

#[derive(Debug, Default)]
pub struct Statistics {
    pub rows: f64,
    /// Of each stored column that counts something, where the files tell.
    pub ranges: Vec<Option<(f64, f64)>>,
}

/// A file, and the columns and values that its folders name.
type Found = (Entry, Vec<(String, Option<String>)>);

impl FileTable {
    pub fn partition_names(&self) -> Vec<String> {
        self.partition_by.iter().map(|field| field.name.clone()).collect()
    }

    /// With no schema, it is inferred. `partition_by` names columns of the schema, for a table that may have no files yet.
    pub fn open(
        spark: &SparkContext,
        options: Options,
        paths: &[PathBuf],
        schema: Option<Vec<Field>>,
        partition_by: Option<&[String]>,
        cut: Cutter,
    ) -> Result<Arc<Self>> {
        let paths = paths.iter().map(|path| spark.files().resolve(path)).collect::<Result<Vec<_>, _>>()?;
        let found = find(&spark.files(), &paths, &options, partition_by.is_some())?;
        let in_folders =
            Vec::from_iter(found.iter().take(1).flat_map(|(_, values)| values).map(|(name, _)| name.clone()));
        let declared =
            |name: &String| schema.iter().flatten().find(|field| same_name(&field.name, name)).cloned();
        let inferred = |index: usize| {
            partition::type_of(found.iter().filter_map(|(_, values)| values.get(index)?.1.as_deref()))
        };
        let names = partition_by.filter(|names| !names.is_empty()).unwrap_or(&in_folders);
        let partition_by = Vec::from_iter(
            names
                .iter()
                .enumerate()
                .map(|(index, name)| declared(name).unwrap_or_else(|| Field::new(name, inferred(index)))),
        );
        let listing = Listing::new(found, &partition_by, &options)?;
        let mut stored = schema.map_or_else(|| infer(spark, &options, &listing.files, cut), Ok)?;
        if stored.is_empty() && listing.files.is_empty() {
            return Err(invalid!(
                UNABLE_TO_INFER_SCHEMA,
                "{} has no files to take a schema from; give one",
                paths.iter().map(|path| path.display()).join(", ")
            ));
        }
        stored.retain(|field| !partition_by.iter().any(|other| same_name(&other.name, &field.name)));
        Ok(Arc::new(Self { options, paths, stored, partition_by, listing: Mutex::new(Arc::new(listing)) }))
    }

    pub fn fields(&self) -> Vec<Field> {
        [&self.stored[..], &self.partition_by].concat()
    }

    pub fn listing(&self) -> Arc<Listing> {
        self.listing.lock().clone()
    }

    /// Lists its files again.
    pub fn refresh(&self, files: &Files) -> Result<()> {
        *self.listing.lock() = Arc::new(Listing::new(
            find(files, &self.paths, &self.options, true)?,
            &self.partition_by,
            &self.options,
        )?);
        Ok(())
    }

    /// Whether writing to this path can change it.
    pub fn overlaps(&self, path: &Path) -> bool {
        self.paths.iter().any(|own| own.starts_with(path) || path.starts_with(own))
    }

    pub fn statistics(&self, files: &Files) -> Arc<Statistics> {
        let listing = self.listing();
        let gather = || {
            let bytes =
                |files: &mut dyn Iterator<Item = &Entry>| files.map(|file| file.len as f64).sum::<f64>();
            let sample = listing
                .files
                .iter()
                .step_by(listing.files.len().div_ceil(SAMPLED_FILES).max(1))
                .filter(|_| self.options.format == Format::Parquet);
            let footers = Vec::from_iter(sample.clone().filter_map(|file| parquet::footer(files, file).ok()));
            let rows: f64 =
                footers.iter().map(|footer| footer.metadata().file_metadata().num_rows() as f64).sum();
            let range = |field: &Field| {
                let values = footers
                    .iter()
                    .filter_map(|footer| parquet::extremes(footer, field))
                    .flatten()
                    .flat_map(|values| counts(&values));
                values.minmax().into_option()
            };
            let row_bytes = if rows > 0.0 { bytes(&mut sample.clone()) / rows } else { GUESSED_ROW_BYTES };
            Arc::new(Statistics {
                rows: bytes(&mut listing.files.iter()) / row_bytes,
                ranges: self.stored.iter().map(range).collect(),
            })
        };
        listing.statistics.get_or_init(gather).clone()
    }
}

/// The values as the integers that they are stored as.
fn counts(values: &ArrayRef) -> Vec<f64> {
    let all: Vec<f64> = match values.data_type() {
        DataType::Int32 | DataType::Date32 => {
            natives::<i32>(values).iter().map(|value| f64::from(*value)).collect()
        }
        DataType::Int64 | DataType::Timestamp(..) => {
            natives::<i64>(values).iter().map(|value| *value as f64).collect()
        }
        DataType::Decimal128(..) => natives::<i128>(values).iter().map(|value| *value as f64).collect(),
        _ => Vec::new(),
    };
    all.into_iter().enumerate().filter(|(row, _)| values.is_valid(*row)).map(|(_, value)| value).collect()
}

impl fmt::Display for FileTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {}",
            self.options.format.name(),
            self.paths.iter().take(4).map(|path| path.display()).format(", ")
        )
    }
}

impl Listing {
    fn new(found: Vec<Found>, partition_by: &[Field], options: &Options) -> Result<Self> {
        let is_alike = |values: &[(String, _)]| {
            values.len() == partition_by.len()
                && values.iter().zip(partition_by).all(|((name, _), field)| same_name(name, &field.name))
        };
        if let Some((file, _)) = found.iter().find(|(_, values)| !is_alike(values)) {
            return Err(in_file(
                file,
                format!(
                    "its folders do not name the partition columns ({})",
                    partition_by.iter().map(|field| &field.name).join(", ")
                ),
            ));
        }
        let column = |(index, field): (usize, &Field)| {
            partition::column(
                found.iter().map(|(_, values)| values[index].1.as_deref()),
                &field.ty,
                &options.zone,
            )
        };
        let urls = Vec::from_iter(found.iter().map(|(file, _)| {
            format!("{}{}", if file.path.is_absolute() { "file://" } else { "" }, file.path.display())
        }));
        let urls = partition::column(urls.iter().map(|url| Some(&**url)), &Type::String, &options.zone);
        let constants = batch_of(
            partition_by.iter().enumerate().map(column).chain([urls]).collect::<Result<_>>()?,
            found.len(),
        )?;
        Ok(Self {
            files: found.into_iter().map(|(file, _)| file).collect(),
            constants,
            statistics: OnceLock::new(),
        })
    }
}

fn find(files: &Files, paths: &[PathBuf], options: &Options, may_be_absent: bool) -> Result<Vec<Found>> {
    let (given, mut open, mut found) = (&options.given, Vec::new(), Vec::new());
    let base = given.base_path.as_ref().map(|base| files.resolve(base.as_ref())).transpose()?;
    let pattern = given
        .name_pattern
        .as_ref()
        .map(|pattern| globset::Glob::new(pattern).map_err(Error::other))
        .transpose()?
        .map(|glob| glob.compile_matcher());
    for path in paths.iter().rev() {
        let is_absent = may_be_absent
            && !path.to_string_lossy().contains(['*', '?', '[', '{'])
            && files.find(path)?.is_none();
        for entry in if is_absent { Vec::new() } else { files.expand(path)? }.into_iter().rev() {
            let below_base = base.iter().flat_map(|base| entry.path.strip_prefix(base)).flat_map(Path::iter);
            let values =
                Vec::from_iter(below_base.filter_map(|folder| partition::parse(&folder.to_string_lossy())));
            open.push((entry, values));
        }
    }
    while let Some((entry, values)) = open.pop() {
        match entry.kind {
            Kind::File
                if entry.len > 0
                    && pattern.as_ref().is_none_or(|pattern| pattern.is_match(&*entry.name())) =>
            {
                found.push((entry, values))
            }
            Kind::File => {}
            Kind::Other => return Err(in_file(&entry, "this is not a regular file")),
            Kind::Folder => {
                for child in files.children(&entry.path)?.into_iter().rev() {
                    let (name, is_folder) = (child.name().into_owned(), child.kind == Kind::Folder);
                    let named = partition::parse(&name).filter(|_| is_folder && !given.is_recursive);
                    if name.starts_with('.') || name.starts_with('_') && named.is_none() {
                        continue;
                    }
                    if is_folder && named.is_none() && !given.is_recursive {
                        return Err(in_file(
                            &child,
                            "this folder is not named column=value; to read nested folders, set the option recursiveFileLookup",
                        ));
                    }
                    open.push((child, values.iter().cloned().chain(named).collect()));
                }
            }
        }
    }
    Ok(found)
}
