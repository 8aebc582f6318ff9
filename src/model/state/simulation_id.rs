//! Identifies a simulated frame, so that stale results can be detected.

use std::sync::atomic::{AtomicU64, Ordering};

/// Identifies one simulated frame of one instance. The default belongs to an instance that was never simulated.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct SimulationId(u64);

impl SimulationId {
    /// Returns an ID that is unique within the process.
    pub fn generate() -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        Self(NEXT_ID.fetch_add(1, Ordering::Relaxed))
    }
}
