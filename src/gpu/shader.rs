//! Embedded SPIR-V, and reflection of its specialisation constants.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use ash::vk;

/// Embedded SPIR-V with the entry point `main`, identified by its name.
///
/// All shaders share one pipeline layout: 128 bytes of push constants, and push descriptor set 0 with a `sampler2D` at
/// each of bindings 0 to 11 and an `image2D` at each of bindings 12 to 15. Buffers are accessed by device address.
#[derive(Debug)]
pub struct Shader {
    pub(super) name: &'static str,
    pub(super) stage: vk::ShaderStageFlags,
    pub(super) spirv: &'static [u8],
}

impl Shader {
    /// Wraps compiled SPIR-V.
    ///
    /// # Safety
    /// The calls that compile, dispatch and draw with a shader are safe functions and cannot check the following, so
    /// the caller guarantees it here for every use of the value:
    /// - `spirv` is valid for `stage`, for the shared pipeline layout and for the enabled device features.
    /// - No other shader has this `name`. cowlick's own are named by path, such as `sim/verlet.comp`.
    /// - It is used only as `stage`, and in a graphics pipeline only with stages whose interfaces match its own.
    /// - Its push constants, workgroup counts and vertex indices keep every access inside a live buffer.
    /// - Each image that it accesses is bound, with the format and sample count that it declares.
    /// - The formats and sample count of a draw's pipeline are those of the attachments.
    pub const unsafe fn new(name: &'static str, stage: vk::ShaderStageFlags, spirv: &'static [u8]) -> Self {
        Self { name, stage, spirv }
    }

    /// The largest `n` for which `constant_id` 0 to `n - 1` are all declared as `bool` specialisation constants.
    pub(crate) fn count_bool_constants(&self) -> usize {
        const HEADER_WORD_COUNT: usize = 5;
        const OP_SPEC_CONSTANT_TRUE: u32 = 48;
        const OP_SPEC_CONSTANT_FALSE: u32 = 49;
        const OP_DECORATE: u32 = 71;
        const DECORATION_SPEC_ID: u32 = 1;

        let words: Vec<u32> = bytemuck::pod_collect_to_vec(self.spirv);
        let mut remaining = &words[HEADER_WORD_COUNT..];
        let mut constant_ids = HashMap::new();
        let mut bool_constant_ids = Vec::new();
        // An instruction's first word is its word count (high half) and opcode. Decorations precede constants.
        while let Some(&first_word) = remaining.first() {
            let instruction;
            (instruction, remaining) = remaining.split_at((first_word >> 16).max(1) as usize);
            match (first_word & 0xffff, &instruction[1..]) {
                (OP_DECORATE, &[target, DECORATION_SPEC_ID, constant_id]) => {
                    constant_ids.insert(target, constant_id);
                }
                (OP_SPEC_CONSTANT_TRUE | OP_SPEC_CONSTANT_FALSE, [_, result]) => {
                    bool_constant_ids.extend(constant_ids.get(result).copied());
                }
                _ => {}
            }
        }
        (0..).take_while(|constant_id| bool_constant_ids.contains(constant_id)).count()
    }

    /// Every combination of values of the constants that [`Shader::count_bool_constants`] counts.
    pub(super) fn list_variants(&self) -> impl Iterator<Item = Vec<u32>> + use<> {
        let count = self.count_bool_constants();
        (0..1u32 << count).map(move |bits| (0..count).map(|constant_id| (bits >> constant_id) & 1).collect())
    }
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Shader {}

impl Hash for Shader {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

#[cfg(test)]
mod tests {
    use crate::shaders::{SIM_PUBLISH, SIM_ROD, SIM_VERLET};

    #[test]
    fn variants_cover_each_value_of_the_bool_constants() {
        assert_eq!(Vec::from_iter(SIM_ROD.list_variants()), [[0; 0]]);
        // One defaults to false and the other to true, which are different opcodes.
        for shader in [SIM_VERLET, SIM_PUBLISH] {
            assert_eq!(Vec::from_iter(shader.list_variants()), [[0], [1]], "{}", shader.name);
        }
    }
}
