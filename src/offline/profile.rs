//! Tracy CPU zones for the steps of a frame.

/// Runs `work` in a Tracy CPU zone called `name`.
///
/// The zone is emitted only with the `tracy` feature, while a client runs and a profiler is attached.
#[cfg_attr(not(feature = "tracy"), expect(unused_variables))]
pub fn run_in_zone<R>(name: &str, work: impl FnOnce() -> R) -> R {
    #[cfg(feature = "tracy")]
    let _zone = (tracy_client::Client::running().filter(|_| tracy_client::Client::is_connected()))
        .map(|client| client.span_alloc(Some(name), name, file!(), line!(), 0));
    work()
}
