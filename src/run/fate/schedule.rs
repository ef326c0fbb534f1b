//! The ages at which to hash a pattern, so that any cycle shows as two equal hashes.
//!
//! The ages are cut into *spans*, each four times as long as all before it. Within a span, probes
//! are a *stride* apart, which is about the square root of its end. After that end, as many single
//! generations are probed. Whatever the period, one of those is then a period after an earlier probe.

/// Up to this age, every generation is probed.
const FIRST_END: u64 = 256;

/// In rising order, for all cycles that come round by the age `limit`. The last few lie past it.
pub(super) fn ages(limit: u64) -> impl Iterator<Item = u64> {
    let next_end = move |&end: &u64| (end < limit).then(|| end.saturating_mul(4).min(limit));
    let ends = std::iter::successors(Some(FIRST_END.min(limit)), next_end);
    let mut start = 0;
    ends.flat_map(move |end| {
        // HashLife takes a power of two in one step.
        let stride = if end <= FIRST_END { 1 } else { end.isqrt().next_power_of_two() };
        let singles = end.max(start)..end.saturating_add(stride);
        let strides = (start..end).step_by(stride as usize);
        start = singles.end.max(start);
        strides.chain(singles)
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_cycle_within_the_limit_meets_two_probes() {
        for limit in [1, 2, 255, 256, 257, 300, 1024, 1025, 1030, 1500] {
            let ages: Vec<_> = ages(limit).collect();
            assert!(ages.is_sorted_by(|a, b| a < b), "{limit}");
            for period in 1..=limit {
                let mut phases = HashSet::new();
                let mut inside = ages.iter().filter(|&&age| age >= limit - period);
                assert!(inside.any(|age| !phases.insert(age % period)), "{period} of {limit}");
            }
        }
    }

    #[test]
    fn probes_follow_the_square_root_of_the_limit() {
        assert!(ages(100_000_000).count() < 8 * 10_000);
    }
}
