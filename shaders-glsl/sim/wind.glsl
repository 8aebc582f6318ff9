// Wind velocity. Every frequency is a multiple of 0.01, so the patterns repeat after WIND_PERIOD.

#include "sim/job.glsl"

// A divergence-free flow, since no component depends on its own axis. Its mean speed is about 1.
vec3 sample_turbulence(vec3 p, float time) {
    vec3 large = sin(p.yzx * vec3(1.0, 0.83, 1.13) + 1.7 * sin(p.zxy * vec3(0.61, 0.73, 0.53) + 0.9 * time));
    vec3 small = sin(p.zxy * vec3(2.71, 3.19, 2.93) + 1.9 * sin(p.yzx * vec3(1.87, 1.57, 2.11) - 1.7 * time));
    return 0.7 * large + 0.45 * small;
}

vec3 sample_wind(WindData wind, vec3 position, float seconds) {
    vec3 direction = wind.direction;
    float speed = wind.speed;
    if (wind.inverse_reach > 0.0) {
        vec3 from_source = (position - wind.source) * wind.inverse_reach;
        direction = normalize_or(from_source, direction);
        float cone_t = (dot(direction, wind.direction) - wind.cos_spread) / (1.0 - wind.cos_spread);
        speed *= (wind.cos_spread > -1.0 ? smoothstep(0.0, 0.6, cone_t) : 1.0) / (1.0 + dot(from_source, from_source));
    }
    float time = wind.time + seconds;
    vec3 phase = position * wind.wavenumber - wind.eddy_phase - wind.direction * (wind.eddy_phase_rate * seconds);
    // A gust reaches the windward hair first.
    float gust_time = time - 0.05 * wind.wavenumber * dot(position, wind.direction);
    float gust = 0.5 * sin(1.13 * gust_time) + 0.3 * sin(2.71 * gust_time + 1.0) + 0.2 * sin(4.93 * gust_time + 2.0);
    vec3 lateral = normalize_or(cross(direction, instance.gravity), perpendicular(direction));
    vec3 flow =
        direction + lateral * (wind.sway * sin(2.3 * gust_time)) + wind.turbulence * sample_turbulence(phase, time);
    return flow * (speed * (1.0 + wind.gusts * gust));
}

vec3 sample_winds(vec3 position, float seconds) {
    vec3 velocity = vec3(0.0);
    for (uint i = 0; i < instance.wind_count; i++) velocity += sample_wind(instance.winds.at[i], position, seconds);
    return velocity;
}
