use crate::Invalid;
use crate::resource::{Language, SparkApplicationSpec};

/// What a driver runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    /// `spec.mainApplicationFile`, as written.
    File(String),
    /// `spec.source`.
    Source(String),
    /// A program inside the `firesteel` binary.
    Example(Example),
    /// A class that is already on the image's class path.
    Class,
}

/// The Rust applications that are bundled in the `firesteel` binary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Example {
    /// The most frequent words of a text.
    WordCount,
    /// The highest ranks in a graph of links, with checkpoints.
    PageRank,
    /// An estimate of pi.
    SparkPi,
}

impl std::str::FromStr for Example {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let all = [Self::WordCount, Self::PageRank, Self::SparkPi];
        let found = all.into_iter().find(|example| format!("{example:?}") == name);
        found.ok_or_else(|| format!("{name:?} is not a bundled example; they are {all:?}"))
    }
}

impl Program {
    pub(super) fn of(spec: &SparkApplicationSpec) -> Result<Self, Invalid> {
        use Language::{Java, Python, R, Rust, SQL, Scala};
        let given = |field: &Option<String>| field.clone().filter(|text| !text.trim().is_empty());
        let (file, source, class) =
            (given(&spec.main_application_file), given(&spec.source), given(&spec.main_class));
        match (spec.language, file, source, class) {
            (_, Some(_), Some(_), _) => {
                Err(Invalid::new("spec.source", "give mainApplicationFile or source, not both"))
            }
            (SQL | R | Python, _, Some(source), _) => Ok(Self::Source(source)),
            (language, _, Some(_), _) => Err(Invalid::new(
                "spec.source",
                format!("{language:?} must be compiled; give mainApplicationFile"),
            )),
            (Rust, Some(_), _, Some(_)) => Err(Invalid::new(
                "spec.mainClass",
                "for Rust this picks a bundled example, so give it or mainApplicationFile, not both",
            )),
            (Rust, _, _, Some(class)) => {
                class.parse().map(Self::Example).map_err(|problem| Invalid::new("spec.mainClass", problem))
            }
            (_, Some(file), _, _) => Ok(Self::File(file)),
            (Java | Scala, _, _, Some(_)) => Ok(Self::Class),
            _ => Err(Invalid::new(
                "spec.mainApplicationFile",
                "give the program as mainApplicationFile, source or mainClass",
            )),
        }
    }
}
