//! End-to-end tests of the viewer: an X11 window, synthesised input events and the Vulkan validation layer.

mod editing;
mod fixture;
#[cfg(feature = "hot-reload")]
mod hot_reload;
mod interaction;
mod x11_harness;
