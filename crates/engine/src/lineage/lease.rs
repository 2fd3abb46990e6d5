use serde::{Deserialize, Serialize};

use crate::ids::{RddId, ShuffleId};

/// Data that the driver or the executors hold for the lineage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Resource {
    Cache(RddId),
    Shuffle(ShuffleId),
    /// What the driver holds for a `parallelize` or a broadcast, and the executors' copies of a broadcast.
    Slices(RddId),
}

/// Releases a resource when dropped, so that data goes with the last RDD that could read it.
pub struct Lease {
    pub resource: Resource,
    pub release: Box<dyn Fn(Resource) + Send + Sync>,
}

impl Drop for Lease {
    fn drop(&mut self) {
        (self.release)(self.resource);
    }
}
