//! Runs SparkR scripts on the Firesteel engine, with the stock SparkR package and no Java.
//!
//! SparkR does its work by calling methods of JVM objects over a socket. [`run_script`] listens on
//! such a socket (`backend`), starts `Rscript` (`rscript`), and answers each call from tables of the
//! classes that SparkR knows (`classes`).
//!
//! To the engine an R dataset is an RDD of opaque blobs. SparkR's operators are R closures, which a
//! task applies by feeding its partition to an R process beside the executor (`worker`).
//!
//! A SparkDataFrame is a DataFrame of `firesteel_sql`. Its rows reach R as whole columns (`values`), for
//! which a load hook gives SparkR faster transports (`code`).
//!
//! In a pod, R runs in a sidecar container, where [`run_sidecar`] starts it on request.

mod backend;
mod classes;
mod code;
mod error;
mod rscript;
mod script;
mod secret;
mod values;
mod worker;

pub use code::{HOW_TO_INSTALL, setup_code, shell_profile};
pub use error::Error;
pub use rscript::sidecar::run_sidecar;
pub use script::{ADDRESS_VARIABLE, run_script};

use error::Result;
