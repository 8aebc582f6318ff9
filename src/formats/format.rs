//! Maps file extensions to formats.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Alembic,
    Hair,
    HairSalon,
    Obj,
    Tfx,
    Usd(UsdEncoding),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum UsdEncoding {
    /// `.usda`.
    Text,
    /// `.usdc`, and `.usd` when writing.
    Binary,
    /// `.usdz`.
    Package,
}

impl Format {
    /// The extension is case-insensitive.
    pub fn from_path(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "abc" => Self::Alembic,
            "hair" => Self::Hair,
            "data" => Self::HairSalon,
            "obj" => Self::Obj,
            "tfx" => Self::Tfx,
            "usda" => Self::Usd(UsdEncoding::Text),
            "usd" | "usdc" => Self::Usd(UsdEncoding::Binary),
            "usdz" => Self::Usd(UsdEncoding::Package),
            _ => return None,
        })
    }
}
