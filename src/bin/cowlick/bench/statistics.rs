//! Percentiles.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct TimeStatistics {
    pub median_ms: f32,
    pub p95_ms: f32,
}

impl TimeStatistics {
    pub fn from_times(times_ms: impl IntoIterator<Item = f32>) -> Self {
        let mut times_ms: Vec<f32> = times_ms.into_iter().collect();
        Self { median_ms: compute_percentile(&mut times_ms, 50), p95_ms: compute_percentile(&mut times_ms, 95) }
    }
}

/// The nearest-rank percentile, or 0 if `values` is empty. It reorders `values`.
pub fn compute_percentile(values: &mut [f32], percent: usize) -> f32 {
    let index = (values.len() * percent).div_ceil(100).checked_sub(1);
    index.map_or(0.0, |index| *values.select_nth_unstable_by(index, f32::total_cmp).1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_use_the_nearest_rank() {
        let actual = TimeStatistics::from_times((1..=200).rev().map(|time| time as f32));
        assert_eq!(actual, TimeStatistics { median_ms: 100.0, p95_ms: 190.0 });
        assert_eq!(TimeStatistics::from_times([3.0]), TimeStatistics { median_ms: 3.0, p95_ms: 3.0 });
    }
}
