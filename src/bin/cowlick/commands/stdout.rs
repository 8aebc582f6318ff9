//! Standard output, for results.

use std::fmt::Display;
use std::io::{self, Write};

/// Unlike `print!`, this returns an error instead of panicking if standard output is closed or full.
pub fn write_stdout(text: impl Display) -> io::Result<()> {
    write!(io::stdout(), "{text}")
}
