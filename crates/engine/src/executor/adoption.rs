//! Takes over the shuffle output of a peer that is leaving.

use std::sync::Arc;

use super::Executor;
use crate::Result;
use crate::rpc::messages::{Adopted, ExecutorInfo, Fetch, Handover, Update};
use crate::runtime::RUNTIME;

impl Executor {
    /// Copies it in the background, and tells the driver however that ends.
    pub(super) fn adopt(self: Arc<Self>, handover: Handover, from: ExecutorInfo) {
        RUNTIME.spawn_blocking(move || {
            let outcome = self.copy_outputs(&handover, &from);
            if let Err(error) = &outcome {
                tracing::warn!(
                    "cannot take over shuffle {} from executor {}: {error}",
                    handover.shuffle,
                    from.id
                );
            }
            self.transport.report(Update::Adopted(Adopted {
                executor: self.id,
                handover,
                is_whole: outcome.is_ok(),
            }));
        });
    }

    fn copy_outputs(&self, Handover { shuffle, maps, .. }: &Handover, from: &ExecutorInfo) -> Result<()> {
        let fetch =
            Fetch { shuffle: *shuffle, maps: maps.clone(), reduces: 0..usize::MAX, wants_records: true };
        let mut segments = self.transport.fetch(from, fetch)?.peekable();
        for map in maps {
            let mut writer = self.map_outputs.writer();
            while let Some(segment) =
                segments.next_if(|next| next.as_ref().map_or(true, |next| next.map == *map)).transpose()?
            {
                writer.append(segment.reduce, segment.batch)?;
            }
            writer.commit(*shuffle, *map);
        }
        Ok(())
    }
}
