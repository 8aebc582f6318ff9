// Centripetal Catmull-Rom splines, as Hermite spans.

// The tangent at `current`, scaled for the span from there to `next`. Coincident points are safe, and an end
// span passes its own end as `previous`, which gives the chord.
vec3 compute_centripetal_tangent(vec3 previous, vec3 current, vec3 next) {
    vec3 incoming = current - previous;
    vec3 outgoing = next - current;
    float incoming_interval = sqrt(length(incoming));
    float outgoing_interval = sqrt(length(outgoing));
    if (incoming_interval < 1e-6) return outgoing;
    return (incoming * (outgoing_interval * outgoing_interval / incoming_interval) + outgoing * incoming_interval) /
           (incoming_interval + outgoing_interval);
}

vec3 evaluate_hermite(vec3 start, vec3 start_tangent, vec3 end, vec3 end_tangent, float t) {
    vec3 chord = end - start;
    return start + t * (chord + (1.0 - t) * mix(start_tangent - chord, chord - end_tangent, t));
}

// The span from b to c.
vec3 evaluate_catmull_rom(vec3 a, vec3 b, vec3 c, vec3 d, float t) {
    return evaluate_hermite(b, compute_centripetal_tangent(a, b, c), c, -compute_centripetal_tangent(d, c, b), t);
}
