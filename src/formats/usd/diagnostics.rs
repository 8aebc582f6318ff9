//! Translates the errors and composition diagnostics of `openusd` into messages for the user.

use openusd::Error;
use openusd::ar::ResolvedPath;
use openusd::pcp::{CompositionDiagnostic, QueryError};
use openusd::sdf::{DataError, Path};

use super::resolver::LayerResolver;
use crate::formats::error::{FormatErrorKind, invalid};

pub fn translate_error(error: impl Into<Error>) -> FormatErrorKind {
    let make_decode_error = |path: &Path| invalid!("is corrupt: a value of {path} cannot be decoded");
    match &error.into() {
        Error::Data(DataError::Decode { path, .. }) => make_decode_error(path),
        Error::Query(QueryError::Data(error)) if let DataError::Decode { path, .. } = &**error => {
            make_decode_error(path)
        }
        // Lines after the first are a source snippet.
        other => invalid!("{}", other.to_string().lines().next().unwrap_or_default()),
    }
}

/// Describes why part of the stage was ignored.
pub fn format_warning(diagnostic: &CompositionDiagnostic, resolver: &LayerResolver) -> String {
    use CompositionDiagnostic::{MalformedLayer, MalformedSublayer, UnreadableClip};
    let (asset, anchor) = match diagnostic {
        MalformedLayer { asset_path, introduced_by, .. } | MalformedSublayer { asset_path, introduced_by, .. } => {
            (asset_path, Some(ResolvedPath::new(introduced_by)))
        }
        UnreadableClip { asset_path, .. } => (asset_path, None),
        other => return other.to_string(),
    };
    let error = resolver.resolve_asset(asset, anchor.as_ref()).and_then(|path| resolver.diagnose(&path));
    format!("ignored {asset}: {}", error.unwrap_or_else(|| invalid!("cannot be found or read as USD")))
}
