// External forces for both solvers: gravity, drag and hair-to-hair contact.

#include "sim/grid.glsl"
#include "sim/wind.glsl"

// Rate at which dense hair converges to its neighbours' velocity, in 1/s.
const float VELOCITY_SMOOTHING_RATE = 14.0;
// Repulsion at twice the rest density, in m/s².
const float PRESSURE_ACCELERATION = 25.0;
// Ratio of density to rest density at which repulsion starts.
const float COMPRESSION_THRESHOLD = 1.15;
// Lower limit of the rest density, so that an isolated strand can fall back among the others.
const float MIN_REST_DENSITY = 0.01;
// Fraction of the wind that reaches the interior of dense hair.
const float INTERIOR_WIND_FRACTION = 0.4;

// The values that all nodes share in one step.
struct StepContext {
    StepData step;
    Similarity grid_start;
    Similarity grid_end;
};

struct Forces {
    vec3 acceleration; // on a node at its predicted velocity
    float damping;     // 1/s: negative derivative of the acceleration by the velocity
};

StepContext load_step_context() {
    StepData step = instance.steps.at[push.step];
    return StepContext(step, interpolate_grid_transform(step.start), interpolate_grid_transform(step.end));
}

Forces compute_forces(StepContext context, RestNode rest, vec3 position, vec3 displacement, vec3 tangent) {
    Forces forces = Forces(instance.gravity, part.drag);
    vec3 air_velocity = sample_winds(position, context.step.seconds) - part.inertia_scale * context.step.frame_velocity;
    if (part.volume > 0.0 && push.step >= instance.first_grid_step && push.step < instance.grid_step_count) {
        GridPath path = compute_grid_path(context.grid_start, context.grid_end, position, position + displacement);
        GridSample hair = sample_grid(path.end);
        float crowding = compute_crowding(hair.density);
        float rate = VELOCITY_SMOOTHING_RATE * part.volume * crowding;
        float compression =
            clamp(hair.density / (COMPRESSION_THRESHOLD * max(rest.density, MIN_REST_DENSITY)) - 1.0, 0.0, 2.0);
        vec3 pressure =
            clamp_length(hair.gradient, 1.0) * (min(part.volume, 2.0) * PRESSURE_ACCELERATION * compression);
        vec3 local_acceleration =
            (hair.velocity - path.velocity) * (rate * context.grid_end.scale) - pressure * sign(context.grid_end.scale);
        forces.acceleration += rotate(context.grid_end.rotation, local_acceleration);
        forces.damping += rate;
        air_velocity *= mix(1.0, INTERIOR_WIND_FRACTION, crowding * crowding);
    }
    vec3 relative_velocity = clamp_length(air_velocity, MAX_NODE_SPEED) - displacement / instance.step_seconds;
    forces.acceleration += part.drag * (relative_velocity - tangent * dot(relative_velocity, tangent));
    return forces;
}
