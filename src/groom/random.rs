//! Seeded random numbers that do not depend on thread scheduling.

/// One of many independent streams of a seed (SplitMix64, Steele et al. 2014).
pub(super) struct Random(u64);

impl Random {
    pub fn new(seed: u32, stream: usize) -> Self {
        Self(Self(u64::from(seed) << 32 | stream as u64).next_u64())
    }

    fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// Uniform in [0, 1).
    pub fn next_f32(&mut self) -> f32 {
        (self.next_u64() >> 40) as f32 / (1 << 24) as f32
    }
}
