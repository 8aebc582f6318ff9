//! Formats long lists in parallel. Converting numbers to text takes far longer than writing the text.

use std::io::{self, Write};

use rayon::prelude::*;

const ITEMS_PER_TASK: usize = 4096;

/// Calls `format_item` for each index in `0..count`, and writes the results in index order.
pub(super) fn format_in_parallel(
    file: &mut impl Write,
    count: usize,
    format_item: impl Fn(&mut Vec<u8>, usize) -> io::Result<()> + Sync,
) -> io::Result<()> {
    let starts: Vec<usize> = (0..count).step_by(ITEMS_PER_TASK).collect();
    let format_chunk = |&start: &usize| {
        let mut text = Vec::new();
        (start..count.min(start + ITEMS_PER_TASK)).try_for_each(|index| format_item(&mut text, index)).map(|()| text)
    };
    for batch in starts.chunks(8 * rayon::current_num_threads()) {
        let chunks: Vec<_> = batch.par_iter().map(format_chunk).collect::<io::Result<_>>()?;
        chunks.iter().try_for_each(|text| file.write_all(text))?;
    }
    Ok(())
}
