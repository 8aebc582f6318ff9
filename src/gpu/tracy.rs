//! Tracy zones for passes. They are sent only while the host runs a Tracy client and a profiler is attached.

pub(super) use zones::{GpuZones, begin_cpu_zone};

#[cfg(feature = "tracy")]
mod zones {
    use ash::{ext::calibrated_timestamps, vk};
    use tracy_client::{Client, GpuContext, GpuContextType, Span};

    use crate::gpu::HostDevice;

    pub fn begin_cpu_zone(name: &str) -> Option<Span> {
        let client = Client::running().filter(|_| Client::is_connected())?;
        Some(client.span_alloc(Some(name), "record", file!(), line!(), 0))
    }

    pub struct GpuZones {
        clock: Option<calibrated_timestamps::Device>,
        nanoseconds_per_tick: f32,
        context: Option<GpuContext>,
    }

    impl GpuZones {
        pub fn new(host: &HostDevice) -> Self {
            Self {
                clock: host
                    .support
                    .calibrated_timestamps
                    .then(|| calibrated_timestamps::Device::new(host.instance, host.device)),
                nanoseconds_per_tick: host.support.limits.timestamp_period,
                context: None,
            }
        }

        /// Sends complete zones only, so a profiler that attaches mid-frame never receives an unmatched end.
        pub fn emit(&mut self, spans: impl Iterator<Item = (&'static str, [u64; 2])> + Clone) {
            let Some(client) = Client::running().filter(|_| Client::is_connected()) else { return };
            if self.context.is_none() {
                // Without a calibrated clock, the end of the latest finished pass approximates the current time.
                let now = self.read_gpu_clock().or(spans.clone().last().map(|(_, [_, end])| end)).unwrap_or_default();
                let context_type = GpuContextType::Vulkan;
                self.context =
                    client.new_gpu_context(Some("cowlick"), context_type, now as i64, self.nanoseconds_per_tick).ok();
            }
            let Some(context) = &self.context else { return };
            for (name, [start, end]) in spans {
                let Ok(mut span) = context.span_alloc(name, "pass", file!(), line!()) else { return };
                span.end_zone();
                span.upload_timestamp_start(start as i64);
                span.upload_timestamp_end(end as i64);
            }
        }

        fn read_gpu_clock(&self) -> Option<u64> {
            let domain = [vk::CalibratedTimestampInfoEXT::default().time_domain(vk::TimeDomainEXT::DEVICE)];
            // SAFETY: `clock` exists only if the device was created with `VK_EXT_calibrated_timestamps`.
            let (ticks, _) = unsafe { self.clock.as_ref()?.get_calibrated_timestamps(&domain) }.ok()?;
            ticks.first().copied()
        }
    }
}

#[cfg(not(feature = "tracy"))]
mod zones {
    pub fn begin_cpu_zone(_: &str) -> Option<()> {
        None
    }

    pub struct GpuZones;

    impl GpuZones {
        pub fn new(_: &crate::gpu::HostDevice) -> Self {
            Self
        }

        pub fn emit(&mut self, _: impl Iterator<Item = (&'static str, [u64; 2])>) {}
    }
}
