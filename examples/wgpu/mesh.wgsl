@group(0) @binding(0) var<uniform> clip_from_world: mat4x4f;

struct Varyings {
    @builtin(position) clip: vec4f,
    @location(0) colour: vec3f,
}

@vertex
fn vertex(@location(0) position: vec3f, @location(1) normal: vec3f, @location(2) colour: vec3f) -> Varyings {
    let light = 0.25 + 0.9 * max(dot(normal, normalize(vec3f(0.5, 0.7, 0.8))), 0.0);
    return Varyings(clip_from_world * vec4f(position, 1.0), light * colour);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.colour, 1.0);
}
