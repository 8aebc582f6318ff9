//! Pipelines, which are compiled on first use and share one layout.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ash::vk::{self, Handle};
use parking_lot::{Mutex, RwLock};

use super::Shader;
use super::image_info::get_sample_count;
use crate::Result;

pub(super) const MAX_PUSH_CONSTANT_BYTES: usize = 128;
/// Bindings below this are combined image samplers, and the rest are storage images.
pub(super) const SAMPLED_BINDING_COUNT: u32 = 12;
pub(super) const BINDING_COUNT: u32 = 16;
const MAX_SPECIALISATION_CONSTANTS: usize = 8;

/// The filter and address mode of a sampled image.
#[derive(Clone, Copy, Debug)]
pub enum Filter {
    /// The nearest texel, clamped to the edge.
    Nearest,
    /// Bilinear, clamped to the edge.
    Linear,
    /// Bilinear, repeating.
    LinearRepeat,
}

/// The state of a graphics pipeline. The topology is a triangle list, and there is no vertex input.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Graphics {
    /// The stages in use, in order: task and mesh shaders or a vertex shader, then the fragment shader.
    pub shaders: [Option<&'static Shader>; 3],
    /// The format of the colour attachment, if there is one.
    pub colour: Option<vk::Format>,
    /// The depth test against a `D32_SFLOAT` attachment, if there is one. Fragments that pass write their depth.
    pub depth: Option<vk::CompareOp>,
    /// The faces to cull. Front faces are anticlockwise.
    pub cull: vk::CullModeFlags,
    /// Whether the attachments have four samples per pixel, as from `Gpu::multisampled_image`.
    pub multisampled: bool,
    /// Whether to blend premultiplied colour over the attachment, keeping its alpha, instead of overwriting it.
    pub blend: bool,
}

/// The description of a pipeline, except for its specialisation constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum PipelineDesc {
    Compute(&'static Shader),
    Graphics(Graphics),
}

impl PipelineDesc {
    fn shaders(self) -> impl Iterator<Item = &'static Shader> {
        let shaders = match self {
            Self::Compute(shader) => [Some(shader), None, None],
            Self::Graphics(graphics) => graphics.shaders,
        };
        shaders.into_iter().flatten()
    }
}

/// A description and its specialisation constants, padded with zeros.
type PipelineKey = (PipelineDesc, [u32; MAX_SPECIALISATION_CONSTANTS]);

/// SPIR-V to use instead of the embedded code, by shader name.
type SpirvOverrides = BTreeMap<&'static str, Vec<u8>>;

struct PipelineEntry {
    desc: PipelineDesc,
    /// `constants[n]` specialises `constant_id = n`.
    constants: Vec<u32>,
    /// Null until compiled. Each entry has its own lock, so that different pipelines can compile in parallel.
    handle: Mutex<vk::Pipeline>,
}

pub(super) struct Pipelines {
    pub layout: vk::PipelineLayout,
    device: ash::Device,
    cache: vk::PipelineCache,
    set_layout: vk::DescriptorSetLayout,
    /// Indexed by [`Filter`].
    samplers: Vec<vk::Sampler>,
    entries: Mutex<HashMap<PipelineKey, Arc<PipelineEntry>>>,
    /// Written by hot reload. Compilation takes the read lock before the entry's, so no reload misses a pipeline.
    overrides: RwLock<SpirvOverrides>,
}

impl Pipelines {
    pub fn new(device: &ash::Device, cache: vk::PipelineCache) -> Result<Self> {
        // Created with null handles first, so that `drop` cleans up after a failure.
        let mut pipelines = Self {
            layout: vk::PipelineLayout::null(),
            device: device.clone(),
            cache,
            set_layout: vk::DescriptorSetLayout::null(),
            samplers: Vec::new(),
            entries: Mutex::default(),
            overrides: RwLock::default(),
        };
        let bindings: Vec<_> = (0..BINDING_COUNT)
            .map(|binding| {
                let descriptor_type = match binding {
                    ..SAMPLED_BINDING_COUNT => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
                    _ => vk::DescriptorType::STORAGE_IMAGE,
                };
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding)
                    .descriptor_type(descriptor_type)
                    .descriptor_count(1)
                    .stage_flags(vk::ShaderStageFlags::ALL)
            })
            .collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR)
            .bindings(&bindings);
        // SAFETY: the device has `VK_KHR_push_descriptor`, which guarantees at least 32 push descriptors.
        pipelines.set_layout = unsafe { device.create_descriptor_set_layout(&info, None)? };

        let set_layouts = [pipelines.set_layout];
        let push_ranges = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(MAX_PUSH_CONSTANT_BYTES as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&push_ranges);
        // SAFETY: the set layout is this device's, and Vulkan guarantees 128 bytes of push constants.
        pipelines.layout = unsafe { device.create_pipeline_layout(&info, None)? };

        // In the order of `Filter`.
        for (filter, address_mode) in [
            (vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE),
            (vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE),
            (vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT),
        ] {
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(filter)
                .min_filter(filter)
                .address_mode_u(address_mode)
                .address_mode_v(address_mode);
            // SAFETY: `info` uses no optional feature.
            pipelines.samplers.push(unsafe { device.create_sampler(&info, None)? });
        }
        Ok(pipelines)
    }

    pub fn get_sampler(&self, filter: Filter) -> vk::Sampler {
        self.samplers[filter as usize]
    }

    pub fn count(&self) -> usize {
        self.entries.lock().len()
    }

    /// `constants[n]` specialises `constant_id = n`.
    pub fn get_or_compile(&self, desc: PipelineDesc, constants: &[u32]) -> Result<vk::Pipeline> {
        self.ensure_compiled(&self.get_entry(desc, constants))
    }

    /// Compiles each requested pipeline that does not exist yet on a thread of its own, and waits for all of them.
    pub fn compile_in_parallel<'a>(&self, requests: impl Iterator<Item = (PipelineDesc, &'a [u32])>) -> Result<()> {
        let entries = requests.map(|(desc, constants)| self.get_entry(desc, constants));
        // A locked entry is being compiled by another thread, which may yet fail.
        let missing = entries.filter(|entry| entry.handle.try_lock().is_none_or(|handle| handle.is_null()));
        map_on_threads(missing, |entry| self.ensure_compiled(&entry).map(drop)).into_iter().collect()
    }

    fn get_entry(&self, desc: PipelineDesc, constants: &[u32]) -> Arc<PipelineEntry> {
        let mut padded_constants = [0; MAX_SPECIALISATION_CONSTANTS];
        padded_constants[..constants.len()].copy_from_slice(constants);
        let create_entry = || Arc::new(PipelineEntry { desc, constants: constants.into(), handle: Mutex::default() });
        self.entries.lock().entry((desc, padded_constants)).or_insert_with(create_entry).clone()
    }

    fn ensure_compiled(&self, entry: &PipelineEntry) -> Result<vk::Pipeline> {
        let overrides = self.overrides.read();
        let mut handle = entry.handle.lock();
        if handle.is_null() {
            *handle = self.create_pipeline(entry, &overrides)?;
        }
        Ok(*handle)
    }

    fn create_pipeline(&self, entry: &PipelineEntry, overrides: &SpirvOverrides) -> Result<vk::Pipeline, vk::Result> {
        let map_entries: Vec<_> = (0..entry.constants.len() as u32)
            .map(|constant_id| vk::SpecializationMapEntry { constant_id, offset: 4 * constant_id, size: 4 })
            .collect();
        let specialisation =
            vk::SpecializationInfo::default().map_entries(&map_entries).data(bytemuck::cast_slice(&entry.constants));
        let mut stages = Vec::new();
        let pipeline = (|| {
            for shader in entry.desc.shaders() {
                let spirv = overrides.get(shader.name).map_or(shader.spirv, Vec::as_slice);
                let words: Vec<u32> = bytemuck::pod_collect_to_vec(spirv);
                let info = vk::ShaderModuleCreateInfo::default().code(&words);
                // SAFETY: the SPIR-V is valid by the contract of `Shader::new` or `ShaderReloader::new`.
                let module = unsafe { self.device.create_shader_module(&info, None)? };
                let stage = vk::PipelineShaderStageCreateInfo::default().stage(shader.stage).module(module);
                stages.push(stage.name(c"main").specialization_info(&specialisation));
            }
            let created = match entry.desc {
                PipelineDesc::Compute(_) => {
                    let info = vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(self.layout);
                    // SAFETY: the shader fits the layout by its contract, and the cache is internally synchronised.
                    unsafe { self.device.create_compute_pipelines(self.cache, &[info], None) }
                }
                PipelineDesc::Graphics(graphics) => self.create_graphics_pipeline(&graphics, &stages),
            };
            created.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
        })();
        for stage in stages {
            // SAFETY: a module is not needed once pipeline creation has returned.
            unsafe { self.device.destroy_shader_module(stage.module, None) };
        }
        pipeline
    }

    fn create_graphics_pipeline(
        &self,
        graphics: &Graphics,
        stages: &[vk::PipelineShaderStageCreateInfo],
    ) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)> {
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let input_assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterisation =
            vk::PipelineRasterizationStateCreateInfo::default().cull_mode(graphics.cull).line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(get_sample_count(graphics.multisampled));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(graphics.depth.is_some())
            .depth_write_enable(graphics.depth.is_some())
            .depth_compare_op(graphics.depth.unwrap_or_default());
        let blend_attachment = graphics.colour.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .color_write_mask(vk::ColorComponentFlags::RGBA)
                .blend_enable(graphics.blend)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE)
        });
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(blend_attachment.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(graphics.colour.as_slice())
            .depth_attachment_format(graphics.depth.map_or(vk::Format::UNDEFINED, |_| vk::Format::D32_SFLOAT));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&input_assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterisation)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: the stages fit each other and the layout by contract, and the cache is internally synchronised.
        unsafe { self.device.create_graphics_pipelines(self.cache, &[info], None) }
    }
}

#[cfg(feature = "hot-reload")]
impl Pipelines {
    /// Whether pipelines of the shader `name`, which embeds `embedded_spirv`, are now compiled from `spirv`.
    pub fn is_current_spirv(&self, name: &str, embedded_spirv: &[u8], spirv: &[u8]) -> bool {
        self.overrides.read().get(name).map_or(embedded_spirv, Vec::as_slice) == spirv
    }

    /// Overrides the SPIR-V of the `changed` shaders and recompiles their pipelines. On an error nothing changes.
    ///
    /// Returns the replaced pipelines, for the caller to destroy once no frame in flight uses them.
    pub fn replace_shaders(&self, changed: SpirvOverrides) -> Result<Vec<vk::Pipeline>> {
        let mut overrides = self.overrides.write();
        let is_stale = |entry: &&Arc<PipelineEntry>| {
            entry.desc.shaders().any(|shader| changed.contains_key(shader.name)) && !entry.handle.lock().is_null()
        };
        let stale_entries: Vec<_> = self.entries.lock().values().filter(is_stale).cloned().collect();
        let mut new_overrides = overrides.clone();
        new_overrides.extend(changed);
        let results = map_on_threads(stale_entries.iter(), |entry| self.create_pipeline(entry, &new_overrides));
        if let Some(error) = results.iter().find_map(|result| result.err()) {
            for pipeline in results.into_iter().flatten() {
                // SAFETY: the pipeline was created above and never bound.
                unsafe { self.device.destroy_pipeline(pipeline, None) };
            }
            return Err(error.into());
        }
        *overrides = new_overrides;
        let replacements = stale_entries.iter().zip(results.into_iter().flatten());
        Ok(replacements.map(|(entry, pipeline)| std::mem::replace(&mut *entry.handle.lock(), pipeline)).collect())
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        // SAFETY: by the contract of `Gpu::new` the device has finished all recorded work. Null handles are ignored.
        unsafe {
            self.entries.get_mut().values().for_each(|entry| self.device.destroy_pipeline(*entry.handle.lock(), None));
            self.samplers.iter().for_each(|sampler| self.device.destroy_sampler(*sampler, None));
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

/// Applies `function` to each item on a thread of its own. Compilation blocks on locks, so it stays off rayon's pool.
fn map_on_threads<T: Send, R: Send>(items: impl Iterator<Item = T>, function: impl Fn(T) -> R + Sync) -> Vec<R> {
    std::thread::scope(|scope| {
        let threads: Vec<_> = items.map(|item| scope.spawn(|| function(item))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    })
}
