//! The Tracy client and frame marks. The library emits the zones.

/// Starts the Tracy client, which listens on loopback only. Nothing is recorded until a profiler attaches.
pub fn start_client() {
    #[cfg(feature = "tracy")]
    tracy_client::Client::start();
}

/// Marks the end of a frame.
pub fn mark_frame() {
    #[cfg(feature = "tracy")]
    if let Some(client) = tracy_client::Client::running() {
        client.frame_mark();
    }
}
