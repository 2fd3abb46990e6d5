use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub u64);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}

ids!(RddId, ShuffleId, JobId, StageId, TaskId, ExecutorId);

impl RddId {
    /// For a dataset that is never cached and has no children.
    pub const UNNUMBERED: Self = Self(u64::MAX >> 11);
}

impl ExecutorId {
    /// The executor inside the driver.
    pub const DRIVER: Self = Self(0);
}

/// Rises whenever shuffle output is lost or moved. What was learned in an earlier epoch may be stale.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Epoch(pub u64);

/// One partition of one RDD.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BlockId {
    pub rdd: RddId,
    pub partition: usize,
}
