//! The simulation state that instances and parts keep between frames. `sim` updates it; later stages only read it.

mod clock;
mod guide_arrays;
mod instance;
mod lod;
mod part;
mod root_binding;
mod similarity;
mod simulation_id;
mod sphere;
mod teleport;

pub(crate) use clock::Clock;
pub(crate) use instance::{ContactGrid, InstanceState};
pub(crate) use part::PartState;
pub(crate) use root_binding::RootBindingCache;
pub(crate) use similarity::{fit_similarity, similarity_to_affine};
pub(crate) use simulation_id::SimulationId;
pub(crate) use sphere::Sphere;
pub(crate) use teleport::TeleportDetector;
