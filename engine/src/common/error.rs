//! The engine's error type.

use std::ops::Range;

pub(crate) use gigaplate_language::syntax::suggestion;

use crate::common::size::Size;

/// A result whose error is the engine's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, a world that does not fit, or a failure of the GPU.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mistake in a scenario, a genome or an argument, or a damaged file.
    #[error("{}{cause}{excerpt}", place.as_ref().map_or(String::new(), |place| format!("{place}: ")))]
    #[non_exhaustive]
    Input {
        /// The file, line and key, where there are any.
        place: Option<String>,
        /// What is wrong.
        cause: String,
        /// The bytes of a scenario's text that are at fault, if the mistake is in one.
        span: Option<Range<usize>>,
        /// For a mistake in the model language, a line break and then its line, underlined.
        excerpt: String,
    },
    /// The world exceeds a limit of the engine, of the device or of memory.
    #[error("a {size} world is too large: {cause}; {}", match largest {
        Some(largest) => format!("the largest of that shape that fits is {largest}"),
        None => "no smaller one fits either".to_owned(),
    })]
    #[non_exhaustive]
    TooLarge {
        /// The size asked for.
        size: Size,
        /// The limit that it exceeds.
        cause: String,
        /// The largest size of the same shape that fits.
        largest: Option<Size>,
    },
    /// The species table cannot grow any further. The world goes no further, since it would have to
    /// drop a mutation.
    #[error(
        "the world has more species at once than the {most} that this backend can hold; use a smaller world or a lower mutation.scale"
    )]
    #[non_exhaustive]
    TooManySpecies {
        /// The longest table.
        most: u32,
    },
    /// A replay found a hash that is not the recorded one.
    #[error("the replay differs from the recording at tick {tick}: {cause}")]
    #[non_exhaustive]
    Diverged {
        /// The first checked tick that differs.
        tick: u64,
        /// What was found there, and what was recorded.
        cause: String,
    },
    /// A GPU has failed [`Backend::self_test`](crate::Backend::self_test).
    #[error("{adapter} failed its self-test: {cause}")]
    #[non_exhaustive]
    SelfTest {
        /// Its name.
        adapter: String,
        /// What went wrong.
        cause: String,
    },
    /// A snapshot or a recording could not be written.
    #[error("{0}")]
    Write(String),
    /// The system would not start a thread.
    #[error("the system refuses to start a thread: {0}; use fewer threads")]
    Thread(String),
    /// Another process that holds a part of the world failed.
    #[error("rank {rank}: {cause}")]
    #[non_exhaustive]
    Rank {
        /// Its number in the job.
        rank: usize,
        /// Its own message.
        cause: String,
    },
    /// The GPU failed.
    #[error(transparent)]
    Gpu(#[from] gigaplate_runtime::Error),
}

impl Error {
    pub(crate) fn input(cause: impl Into<String>) -> Self {
        Self::Input { place: None, cause: cause.into(), span: None, excerpt: String::new() }
    }

    /// Names the file that bad input came from, unless the error already has a place.
    pub(crate) fn in_file(self, name: &str) -> Self {
        match self {
            Self::Input { place: None, cause, span, excerpt } => {
                Self::Input { place: Some(name.to_owned()), cause, span, excerpt }
            }
            other => other,
        }
    }
}

/// Fails unless `holds`. It is for a file whose checksums are right, but whose `part` no world
/// could have.
pub(crate) fn ensure_valid(holds: bool, part: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(format!("the file is not valid in {part}"))) }
}

/// Reports an error of the kernel library as a GPU failure, since the engine passes it only valid
/// shapes.
pub(crate) fn from_kernels(error: gigaplate_kernels::Error) -> Error {
    Error::Gpu(match error {
        gigaplate_kernels::Error::Gpu(error) => error,
        other => {
            gigaplate_runtime::Error::Invalid { label: "a kernel", message: other.to_string() }
        }
    })
}
