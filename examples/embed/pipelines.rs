//! The engine's own pipelines: one for the depth pre-pass, one for colour.

use ash::vk;

use super::Result;

pub const COLOUR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
pub const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

const SHADERS: [(vk::ShaderStageFlags, &[u8]); 2] = [
    (vk::ShaderStageFlags::VERTEX, include_bytes!(concat!(env!("OUT_DIR"), "/EXAMPLES_BODY_VERT.spv"))),
    (vk::ShaderStageFlags::FRAGMENT, include_bytes!(concat!(env!("OUT_DIR"), "/EXAMPLES_BODY_FRAG.spv"))),
];

pub struct Pipelines<'a> {
    pub layout: vk::PipelineLayout,
    pub depth: vk::Pipeline,
    pub colour: vk::Pipeline,
    set_layout: vk::DescriptorSetLayout,
    device: &'a ash::Device,
}

impl<'a> Pipelines<'a> {
    pub fn new(device: &'a ash::Device, push_bytes: usize) -> Result<Self> {
        let stages = vk::ShaderStageFlags::ALL_GRAPHICS;
        let image_binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_type(vk::DescriptorType::STORAGE_IMAGE);
        let bindings = [image_binding.descriptor_count(1).stage_flags(stages)];
        let set_info =
            vk::DescriptorSetLayoutCreateInfo::default().flags(vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR);
        // SAFETY: the device has `VK_KHR_push_descriptor`, which cowlick requires.
        let set_layouts = [unsafe { device.create_descriptor_set_layout(&set_info.bindings(&bindings), None)? }];
        let ranges = [vk::PushConstantRange { stage_flags: stages, offset: 0, size: push_bytes as u32 }];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts).push_constant_ranges(&ranges);
        // SAFETY: the set layout is this device's, and the push constants fit Vulkan's guaranteed 128 bytes.
        let layout = unsafe { device.create_pipeline_layout(&info, None)? };
        let depth = create_pipeline(device, layout, false)?;
        let colour = create_pipeline(device, layout, true)?;
        Ok(Self { layout, depth, colour, set_layout: set_layouts[0], device })
    }
}

impl Drop for Pipelines<'_> {
    fn drop(&mut self) {
        // SAFETY: `run` waits for the device before it drops the renderer.
        unsafe {
            self.device.destroy_pipeline(self.depth, None);
            self.device.destroy_pipeline(self.colour, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}

fn create_pipeline(device: &ash::Device, layout: vk::PipelineLayout, has_colour: bool) -> Result<vk::Pipeline> {
    let attachment_count = usize::from(has_colour);
    let mut stages = Vec::new();
    for &(stage, spirv) in &SHADERS[..1 + attachment_count] {
        let words: Vec<u32> = bytemuck::pod_collect_to_vec(spirv);
        // SAFETY: the build script compiled this SPIR-V for Vulkan 1.3.
        let module = unsafe { device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&words), None)? };
        stages.push(vk::PipelineShaderStageCreateInfo { stage, module, ..Default::default() }.name(c"main"));
    }
    let blend_attachments =
        [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
    let reversed_depth =
        vk::PipelineDepthStencilStateCreateInfo::default().depth_compare_op(vk::CompareOp::GREATER_OR_EQUAL);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOUR_FORMAT][..attachment_count])
        .depth_attachment_format(DEPTH_FORMAT);
    let info = vk::GraphicsPipelineCreateInfo {
        p_vertex_input_state: &Default::default(),
        p_input_assembly_state: &vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST),
        p_viewport_state: &vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1),
        p_rasterization_state: &vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0),
        p_multisample_state: &vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1),
        p_depth_stencil_state: &reversed_depth.depth_test_enable(true).depth_write_enable(!has_colour),
        p_color_blend_state: &vk::PipelineColorBlendStateCreateInfo::default()
            .attachments(&blend_attachments[..attachment_count]),
        p_dynamic_state: &vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]),
        layout,
        ..Default::default()
    };
    // SAFETY: the temporaries that `info` points to have their lifetimes extended to the end of this function.
    let created = unsafe {
        device.create_graphics_pipelines(Default::default(), &[info.stages(&stages).push_next(&mut formats)], None)
    };
    // SAFETY: a module is not needed once pipeline creation has returned.
    stages.iter().for_each(|stage| unsafe { device.destroy_shader_module(stage.module, None) });
    Ok(created.map_err(|(_, error)| error)?[0])
}
