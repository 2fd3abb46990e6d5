use std::path::{Path, PathBuf};

use super::Compression;

/// Where to save a dataset, and how. Any path is one, which never overwrites and does not compress.
///
/// ```
/// # let spark = firesteel_engine::SparkContext::local(2)?;
/// # let folder = spark.temporary_dir().join("numbers");
/// use firesteel_engine::{Compression, Output};
///
/// spark.range(0..9, 3).save_as_text_file(&folder)?;
/// spark.range(7..8, 1).save_as_text_file(Output::from(&folder).overwrite().compressed(Compression::Gzip))?;
/// assert_eq!(spark.text_file(&folder)?.collect()?, ["7"]);
/// # Ok::<(), firesteel_engine::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Output {
    pub(crate) path: PathBuf,
    pub(crate) overwrites: bool,
    pub(crate) compression: Option<Compression>,
}

impl Output {
    /// Replaces what an earlier job saved at the path. That stays whole, and readable, until every task of
    /// this job has succeeded. Other files are never replaced. [`Output`] has an example.
    pub fn overwrite(self) -> Self {
        Self { overwrites: true, ..self }
    }

    /// Compresses each text file. [`Output`] has an example.
    pub fn compressed(self, compression: Compression) -> Self {
        Self { compression: Some(compression), ..self }
    }
}

impl<P: AsRef<Path>> From<P> for Output {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().to_owned(), overwrites: false, compression: None }
    }
}
