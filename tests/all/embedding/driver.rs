//! Intercepts the driver's entry points, to inject failures and to count the calls that the library must not make.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use cowlick::ash::vk::Handle;
use cowlick::ash::{self, vk};

#[derive(Clone)]
struct InterceptedDevice {
    real: ash::Device,
    /// The number of allocating calls that will succeed before one fails.
    calls_to_failure: Arc<Mutex<Option<usize>>>,
    /// The cache that the last compute pipeline was created with.
    last_pipeline_cache: Arc<Mutex<vk::PipelineCache>>,
}

/// Every intercepted device, newest last, for the threads that compile pipelines.
static ALL_DEVICES: Mutex<Vec<InterceptedDevice>> = Mutex::new(Vec::new());

thread_local! {
    static CURRENT_DEVICE: RefCell<Option<InterceptedDevice>> = const { RefCell::new(None) };
    pub static IS_DEVICE_LOST: Cell<bool> = const { Cell::new(false) };
    pub static SUBMIT_AND_WAIT_COUNT: Cell<usize> = const { Cell::new(0) };
}

/// This thread's device. A thread that has none adopts the one with this `handle`.
fn find_device(handle: u64) -> InterceptedDevice {
    let find_by_handle = || {
        let devices = ALL_DEVICES.lock().unwrap();
        devices.iter().rfind(|device| device.real.handle().as_raw() == handle).unwrap().clone()
    };
    CURRENT_DEVICE.with_borrow_mut(|device| device.get_or_insert_with(find_by_handle).clone())
}

fn get_current_device() -> InterceptedDevice {
    CURRENT_DEVICE.with_borrow(|device| device.clone().unwrap())
}

pub fn get_last_pipeline_cache() -> vk::PipelineCache {
    *get_current_device().last_pipeline_cache.lock().unwrap()
}

/// Sets the number of allocating calls that will succeed before one fails, and returns the previous countdown.
pub fn fail_after(calls: Option<usize>) -> Option<usize> {
    std::mem::replace(&mut get_current_device().calls_to_failure.lock().unwrap(), calls)
}

fn inject_out_of_memory() -> Option<vk::Result> {
    let calls = get_current_device().calls_to_failure;
    let mut calls = calls.lock().unwrap();
    let remaining = (*calls)?;
    *calls = remaining.checked_sub(1);
    (remaining == 0).then_some(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY)
}

fn inject_device_lost() -> Option<vk::Result> {
    IS_DEVICE_LOST.get().then_some(vk::Result::ERROR_DEVICE_LOST)
}

fn count_submit_or_wait() -> Option<vk::Result> {
    SUBMIT_AND_WAIT_COUNT.set(SUBMIT_AND_WAIT_COUNT.get() + 1);
    None
}

macro_rules! interceptors {
    ($(
        $name:literal => $hook:ident, $table:ident.$function:ident($($argument:ident: $argument_type:ty),*)
        $(=> $observer:expr)?;
    )*) => {
        fn find_interceptor(name: &CStr) -> Option<*const c_void> {
            $(
                unsafe extern "system" fn $function($($argument: $argument_type),*) -> vk::Result {
                    let real = find_device(($($argument,)*).0.as_raw()).real.$table().$function;
                    $($observer;)?
                    // SAFETY: the caller's arguments are forwarded unchanged to the entry point that it meant to call.
                    $hook().unwrap_or_else(|| unsafe { real($($argument),*) })
                }
                if name == $name {
                    return Some($function as *const c_void);
                }
            )*
            None
        }
    };
}

type Callbacks<'a> = *const vk::AllocationCallbacks<'a>;

interceptors! {
    c"vkAllocateMemory" => inject_out_of_memory, fp_v1_0.allocate_memory(
        device: vk::Device, info: *const vk::MemoryAllocateInfo, callbacks: Callbacks, output: *mut vk::DeviceMemory);
    c"vkCreateBuffer" => inject_out_of_memory, fp_v1_0.create_buffer(
        device: vk::Device, info: *const vk::BufferCreateInfo, callbacks: Callbacks, output: *mut vk::Buffer);
    c"vkCreateImage" => inject_out_of_memory, fp_v1_0.create_image(
        device: vk::Device, info: *const vk::ImageCreateInfo, callbacks: Callbacks, output: *mut vk::Image);
    c"vkCreateImageView" => inject_out_of_memory, fp_v1_0.create_image_view(
        device: vk::Device, info: *const vk::ImageViewCreateInfo, callbacks: Callbacks, output: *mut vk::ImageView);
    c"vkCreateSampler" => inject_out_of_memory, fp_v1_0.create_sampler(
        device: vk::Device, info: *const vk::SamplerCreateInfo, callbacks: Callbacks, output: *mut vk::Sampler);
    c"vkCreateQueryPool" => inject_out_of_memory, fp_v1_0.create_query_pool(
        device: vk::Device, info: *const vk::QueryPoolCreateInfo, callbacks: Callbacks, output: *mut vk::QueryPool);
    c"vkCreateShaderModule" => inject_out_of_memory, fp_v1_0.create_shader_module(
        device: vk::Device, info: *const vk::ShaderModuleCreateInfo, callbacks: Callbacks,
        output: *mut vk::ShaderModule);
    c"vkCreateComputePipelines" => inject_out_of_memory, fp_v1_0.create_compute_pipelines(
        device: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo,
        callbacks: Callbacks, output: *mut vk::Pipeline)
        => *get_current_device().last_pipeline_cache.lock().unwrap() = cache;
    c"vkGetQueryPoolResults" => inject_device_lost, fp_v1_0.get_query_pool_results(
        device: vk::Device, pool: vk::QueryPool, first: u32, count: u32, bytes: usize, output: *mut c_void, stride: u64,
        flags: vk::QueryResultFlags);
    c"vkDeviceWaitIdle" => count_submit_or_wait, fp_v1_0.device_wait_idle(device: vk::Device);
    c"vkQueueWaitIdle" => count_submit_or_wait, fp_v1_0.queue_wait_idle(queue: vk::Queue);
    c"vkQueueSubmit" => count_submit_or_wait, fp_v1_0.queue_submit(
        queue: vk::Queue, count: u32, submits: *const vk::SubmitInfo, fence: vk::Fence);
    c"vkQueueSubmit2" => count_submit_or_wait, fp_v1_3.queue_submit2(
        queue: vk::Queue, count: u32, submits: *const vk::SubmitInfo2, fence: vk::Fence);
}

/// The same device, with its calls routed through the interceptors.
pub fn intercept_device(instance: &ash::Instance, real: &ash::Device) -> ash::Device {
    let device =
        InterceptedDevice { real: real.clone(), calls_to_failure: Arc::default(), last_pipeline_cache: Arc::default() };
    ALL_DEVICES.lock().unwrap().push(device.clone());
    CURRENT_DEVICE.set(Some(device));
    let load_function = |name: &CStr| {
        // SAFETY: `real` was created from `instance`, and `name` is null-terminated.
        let real = unsafe { instance.get_device_proc_addr(real.handle(), name.as_ptr()) };
        find_interceptor(name).or(real.map(|function| function as *const c_void)).unwrap_or_default()
    };
    // SAFETY: each pointer is the driver's entry point or an interceptor with the same signature.
    unsafe { ash::Device::load_with(load_function, real.handle()) }
}
