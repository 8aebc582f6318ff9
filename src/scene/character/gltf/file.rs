//! Access to a glTF file's objects and accessors. Every index and range is checked here, because the `gltf` crate's own
//! readers panic on corrupt files.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use gltf::json::accessor::ComponentType;
use gltf::json::buffer::View;
use gltf::json::root::Get;
use gltf::json::validation::Checked;
use gltf::json::{Accessor, Image, Index, Root};
use image::RgbaImage;

use crate::scene::character::error::ReadError;

/// Limits the decoded data: sparse accessors and instanced meshes let a small file request unbounded memory.
const MAX_SCALAR_COUNT: u64 = 150_000_000;
const UNSUPPORTED_EXTENSIONS: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_texture_basisu",
    "EXT_texture_webp",
];

pub struct GltfFile<'a> {
    pub root: Root,
    /// The document as untyped JSON, which preserves extensions and the names of custom attributes.
    pub raw: serde_json::Value,
    /// The other files read so far.
    pub sources: RefCell<Vec<PathBuf>>,
    directory: &'a Path,
    buffers: Vec<Vec<u8>>,
    scalar_count: Cell<u64>,
}

impl<'a> GltfFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self, ReadError> {
        let bytes = std::fs::read(path)?;
        let (text, mut binary_chunk) = split_glb(&bytes)?;
        let (root, raw) = serde_json::from_slice(&text)
            .and_then(|root| Ok((root, serde_json::from_slice(&text)?)))
            .map_err(|error| format!("invalid glTF 2 JSON: {error}"))?;
        let mut file = Self {
            root,
            raw,
            sources: RefCell::default(),
            directory: path.parent().unwrap_or(path),
            buffers: Vec::new(),
            scalar_count: Cell::new(0),
        };
        if let Some(name) =
            file.root.extensions_required.iter().find(|name| UNSUPPORTED_EXTENSIONS.contains(&name.as_str()))
        {
            return Err(
                format!("the file requires the unsupported extension {name}; export it without mesh compression, and with PNG or JPEG textures").into()
            );
        }
        for buffer in &file.root.buffers {
            let bytes = buffer
                .uri
                .as_ref()
                .map_or_else(|| Ok(binary_chunk.take().unwrap_or_default()), |uri| file.read_uri(uri));
            file.buffers.push(bytes?);
        }
        Ok(file)
    }

    pub fn get<T>(&self, index: Index<T>) -> Result<&T, ReadError>
    where
        Root: Get<T>,
    {
        let get_type_name = || std::any::type_name::<T>().rsplit(':').next().unwrap_or_default().to_lowercase();
        self.root
            .get(index)
            .ok_or_else(|| format!("{} {index} is referenced but does not exist", get_type_name()).into())
    }

    /// Counts `additional` scalars against [`MAX_SCALAR_COUNT`], before they are allocated.
    pub fn reserve_scalars(&self, additional: u64) -> Result<(), ReadError> {
        self.scalar_count.set(self.scalar_count.get().saturating_add(additional));
        if self.scalar_count.get() > MAX_SCALAR_COUNT {
            return Err(
                format!("the meshes and animations exceed the limit of {MAX_SCALAR_COUNT} scalar values").into()
            );
        }
        Ok(())
    }

    /// An accessor's elements, truncated or padded with ones to `N` components.
    pub fn read_floats<const N: usize>(&self, index: Index<Accessor>) -> Result<Vec<[f32; N]>, ReadError> {
        let elements = self.read_elements(index, 1.0, |value| value as f32)?;
        if !elements.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(format!("accessor {index} contains a value that is not finite").into());
        }
        Ok(elements)
    }

    pub fn read_indices(&self, index: Index<Accessor>) -> Result<Vec<u32>, ReadError> {
        Ok(self.read_elements::<_, 1>(index, 0, |value| value as u32)?.into_flattened())
    }

    pub fn read_image(&self, index: Index<Image>) -> Result<RgbaImage, ReadError> {
        let image = self.get(index)?;
        let bytes = match (image.buffer_view, &image.uri) {
            (Some(view), _) => self.get_view_bytes(view)?.to_vec(),
            (None, uri) => self.read_uri(uri.as_deref().unwrap_or_default())?,
        };
        Ok(image::load_from_memory(&bytes).map_err(|error| format!("image {index}: {error}"))?.into_rgba8())
    }

    fn read_elements<T: Copy + Default, const N: usize>(
        &self,
        index: Index<Accessor>,
        padding: T,
        convert: impl Fn(f64) -> T,
    ) -> Result<Vec<[T; N]>, ReadError> {
        let accessor = self.get(index)?;
        let kind = require_valid(accessor.component_type)?.0;
        let component_count = require_valid(accessor.type_)?.multiplicity();
        let size = kind.size() * component_count;
        let decode_element = |bytes: &[u8]| {
            let component = |i: usize| convert(decode_component(&bytes[i * kind.size()..], kind, accessor.normalized));
            std::array::from_fn(|i| if i < component_count { component(i) } else { padding })
        };
        let dense_bytes = accessor.buffer_view.map(|view| {
            self.iter_element_bytes(view, accessor.byte_offset.unwrap_or_default().0, size, accessor.count.0)
        });
        let dense_bytes = dense_bytes.transpose()?;
        self.reserve_scalars(accessor.count.0.saturating_mul(N as u64))?;
        let mut elements = match dense_bytes {
            Some(chunks) => chunks.map(decode_element).collect(),
            None => vec![[T::default(); N]; accessor.count.0 as usize],
        };
        if let Some(sparse) = &accessor.sparse {
            let indices = &sparse.indices;
            let values = &sparse.values;
            let index_kind = require_valid(indices.component_type)?.0;
            let index_bytes =
                self.iter_element_bytes(indices.buffer_view, indices.byte_offset.0, index_kind.size(), sparse.count.0)?;
            for (index_element, value) in index_bytes.zip(self.iter_element_bytes(
                values.buffer_view,
                values.byte_offset.0,
                size,
                sparse.count.0,
            )?) {
                let slot = elements.get_mut(decode_component(index_element, index_kind, false) as usize);
                *slot.ok_or_else(|| format!("accessor {index} has a sparse index out of bounds"))? =
                    decode_element(value);
            }
        }
        Ok(elements)
    }

    /// The bytes of `count` strided elements in a buffer view. Each slice has at least `size` bytes.
    fn iter_element_bytes(
        &self,
        view: Index<View>,
        offset: u64,
        size: usize,
        count: u64,
    ) -> Result<impl Iterator<Item = &[u8]>, ReadError> {
        let stride = self.get(view)?.byte_stride.map_or(size, |stride| stride.0.max(size));
        let bytes = self.get_view_bytes(view)?.get(offset as usize..).unwrap_or_default();
        if count > bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1) as u64 {
            return Err(format!("buffer view {view} is too short for {count} elements").into());
        }
        Ok(bytes.chunks(stride).take(count as usize))
    }

    fn get_view_bytes(&self, index: Index<View>) -> Result<&[u8], ReadError> {
        let view = self.get(index)?;
        let start = view.byte_offset.unwrap_or_default().0 as usize;
        let bytes = || self.buffers.get(view.buffer.value())?.get(start..)?.get(..view.byte_length.0 as usize);
        bytes().ok_or_else(|| format!("buffer view {index} extends past the end of its buffer").into())
    }

    fn read_uri(&self, uri: &str) -> Result<Vec<u8>, ReadError> {
        if !uri.contains(':') {
            let path = self.directory.join(&*urlencoding::decode(uri)?);
            self.sources.borrow_mut().push(path.clone());
            return Ok(std::fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?);
        }
        let data = gltf::buffer::Data::from_source(gltf::buffer::Source::Uri(uri), Some(self.directory));
        Ok(data.map_err(|error| format!("{uri:.200}: {error}"))?.0)
    }
}

/// Returns a file's JSON, and its binary chunk if it is a GLB that has one.
fn split_glb(bytes: &[u8]) -> Result<(Vec<u8>, Option<Vec<u8>>), ReadError> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes).to_vec(), None));
    }
    // The crate subtracts the header's size from the stated length without a check.
    if bytes.get(8..12).is_none_or(|length| bytemuck::pod_read_unaligned::<u32>(length) < 12) {
        return Err("the GLB header is truncated or declares a length below 12 bytes".into());
    }
    let glb = gltf::Glb::from_slice(bytes)?;
    Ok((glb.json.into(), glb.bin.map(Vec::from)))
}

pub fn require_valid<T>(value: Checked<T>) -> Result<T, ReadError> {
    match value {
        Checked::Valid(value) => Ok(value),
        Checked::Invalid => Err(format!("the file contains an unknown {}", std::any::type_name::<T>()).into()),
    }
}

fn decode_component(bytes: &[u8], kind: ComponentType, normalized: bool) -> f64 {
    use bytemuck::pod_read_unaligned as read;
    let bytes = &bytes[..kind.size()];
    let (value, max_value): (f64, f64) = match kind {
        ComponentType::I8 => (read::<i8>(bytes).into(), i8::MAX.into()),
        ComponentType::U8 => (read::<u8>(bytes).into(), u8::MAX.into()),
        ComponentType::I16 => (read::<i16>(bytes).into(), i16::MAX.into()),
        ComponentType::U16 => (read::<u16>(bytes).into(), u16::MAX.into()),
        ComponentType::U32 => (read::<u32>(bytes).into(), u32::MAX.into()),
        ComponentType::F32 => return read::<f32>(bytes).into(),
    };
    if normalized { (value / max_value).max(-1.0) } else { value }
}
