//! Buffer device addresses.

use bytemuck::{Pod, Zeroable};

/// A buffer device address. The default is null.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
pub struct Address(pub u64);

impl Address {
    /// This address plus `bytes`.
    pub fn offset(self, bytes: u64) -> Self {
        Self(self.0 + bytes)
    }
}
