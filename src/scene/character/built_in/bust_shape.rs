//! The signed distance field and vertex attributes of the bust, in millimetres. The origin is the centre of the head,
//! at eye level.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4, vec2, vec3, vec4};

use super::mesher::ImplicitSurface;
use super::sdf::{
    elliptical_bump, evaluate_b_spline, lerp, sd_ellipsoid, sd_round_cone, smooth_abs, smooth_subtract, smooth_union,
    smoothstep, triweight,
};
use crate::geometry::Aabb;

pub const SURFACE: ImplicitSurface = ImplicitSurface {
    distance: sd_bust,
    bounds: Aabb { min: vec3(0.0, -392.0, -140.0), max: vec3(220.0, 120.0, 122.0) },
    spacing: [
        |x| lerp(4.4, 8.0, smoothstep(85.0, 110.0, x)) - 1.6 * triweight((x - 76.0) / 18.0),
        |y| lerp(4.4, 10.0, smoothstep(-170.0, -280.0, y)) - 1.2 * triweight((y + 12.0) / 50.0),
        |z| lerp(4.4, 6.5, smoothstep(-30.0, -70.0, z)) - 1.4 * triweight((z + 12.0) / 28.0),
    ],
    max_edge_length: compute_max_edge_length,
    tolerance: 0.13,
};

/// Horizontal cross-sections of the head, every 15 mm from y = -120: the half width, and z at the front, the widest
/// point and the back.
const HEAD_SECTIONS: [Vec4; 13] = [
    vec4(24.0, 80.0, 38.0, 0.0),
    vec4(36.0, 88.0, 30.0, -8.0),
    vec4(46.5, 87.5, 22.0, -18.0),
    vec4(54.5, 87.5, 17.0, -32.0),
    vec4(59.5, 90.0, 13.0, -54.0),
    vec4(63.5, 89.0, 10.0, -72.0),
    vec4(67.0, 86.0, 7.0, -85.0),
    vec4(69.0, 84.0, 2.0, -93.0),
    vec4(70.3, 84.0, -4.0, -97.0),
    vec4(71.8, 87.5, -10.0, -99.0),
    vec4(73.6, 89.0, -14.0, -99.0),
    vec4(75.0, 90.5, -16.0, -99.0),
    vec4(75.0, 93.0, -16.0, -99.0),
];

/// The same for the torso, every 30 mm from y = -390.
const TORSO_SECTIONS: [Vec4; 9] = [
    vec4(136.0, 74.0, -18.0, -108.0),
    vec4(142.0, 80.0, -18.0, -114.0),
    vec4(146.0, 78.0, -20.0, -118.0),
    vec4(149.0, 66.0, -24.0, -121.0),
    vec4(152.0, 52.0, -28.0, -120.0),
    vec4(155.0, 38.0, -32.0, -114.0),
    vec4(155.0, 23.0, -35.0, -103.0),
    vec4(155.0, 8.0, -37.0, -90.0),
    vec4(155.0, 0.0, -38.0, -80.0),
];

const MOUTH_HALF_WIDTH: f32 = 23.0;

fn sd_bust(p: Vec3) -> f32 {
    if p.y < -150.0 {
        return sd_body(p);
    }
    let head = if p.y > -5.0 {
        sd_head(p)
    } else {
        smooth_union(sd_head(p), sd_body(p), lerp(9.0, 26.0, smoothstep(25.0, -35.0, p.z)))
    };
    if p.x > 50.0 && p.y.abs() < 65.0 {
        smooth_union(head, sd_ear(p), lerp(4.0, 10.0, smoothstep(-10.0, 4.0, p.z)))
    } else {
        head
    }
}

fn compute_max_edge_length(p: Vec3) -> f32 {
    let is_in_ellipse = |centre: Vec2, radii: Vec2| p.z > 50.0 && ((p.xy() - centre) / radii).length_squared() < 1.0;
    let is_on_lashes = is_in_ellipse(vec2(32.0, -2.0), vec2(19.0, 9.0)) && (p.y - compute_lash_height(p.x)).abs() < 2.4;
    match () {
        () if is_on_lashes => 0.9,
        () if is_in_ellipse(vec2(0.0, -65.0), vec2(28.0, 13.0)) => 1.3,
        () if is_in_ellipse(vec2(34.0, 7.0), vec2(29.0, 22.0)) || is_in_ellipse(vec2(0.0, -42.0), vec2(22.0, 18.0)) => {
            2.6
        }
        () => f32::INFINITY,
    }
}

/// The squared normalised radius of `p` in a cross-section: 1 on its outline. `squareness` fills out the front corners.
fn compute_squared_section_radius(p: Vec3, section: Vec4, squareness: f32) -> f32 {
    let [half_width, front, widest, back] = section.to_array();
    let (depth, squareness) = if p.z > widest { (front - widest, squareness) } else { (widest - back, 0.0) };
    let Vec2 { x, y } = vec2(p.x / half_width, (p.z - widest) / depth).map(|coordinate| coordinate * coordinate);
    x + y - squareness * x * y / (x + y + 1e-6)
}

fn sd_head(p: Vec3) -> f32 {
    let front_weight = smoothstep(20.0, 60.0, p.z);
    let displacement = if front_weight > 0.0 { compute_face_displacement(p.xy()) * front_weight } else { 0.0 };
    let dome = (p.y - 22.0).max(0.0) / 90.0;
    let squareness = 0.42 * smoothstep(-75.0, -5.0, p.y);
    let outline = compute_squared_section_radius(
        p.with_z(p.z - displacement),
        evaluate_b_spline(&HEAD_SECTIONS, -120.0, 15.0, p.y),
        squareness,
    );
    let skull =
        ((outline + dome * dome * lerp(0.8, 1.0, dome)).sqrt() - 1.0) * lerp(48.0, 76.0, smoothstep(-110.0, 0.0, p.y));
    let jawline = (p.y + 110.0 - 0.3 * (76.0 - p.z) - 0.0045 * p.x * p.x) * 0.9;
    let head = smooth_subtract(skull, jawline + 40.0 * smoothstep(10.0, -60.0, p.z), 24.0);
    if p.z < 40.0 {
        return head;
    }
    smooth_union(smooth_union(head, sd_eyelids(p), 4.0), sd_nose(p), lerp(4.0, 15.0, smoothstep(-46.0, -22.0, p.y)))
}

/// The displacement of the facial features from the base head shape, along z.
fn compute_face_displacement(p: Vec2) -> f32 {
    let socket =
        -8.0 * elliptical_bump(p, [31.0, 0.0], [36.0, 28.0]) - 3.5 * elliptical_bump(p, [16.0, 0.0], [17.0, 20.0]);
    let cheek = 4.5 * elliptical_bump(p, [38.0, -32.0], [36.0, 38.0]);
    let chin =
        2.8 * elliptical_bump(p, [0.0, -95.0], [28.0, 18.0]) - 1.4 * elliptical_bump(p, [0.0, -80.0], [26.0, 10.0]);
    let muzzle = 3.0 * elliptical_bump(p, [0.0, -60.0], [34.0, 26.0]);
    socket + cheek + chin + muzzle + compute_lip_displacement(p)
}

/// The heights of the lower edge of the lips, the line between them and their upper edge.
fn compute_lip_heights(x: f32) -> [f32; 3] {
    let normalised_x = x / MOUTH_HALF_WIDTH;
    let mouth_line = -64.2 + 0.9 * normalised_x * normalised_x - 0.6 * triweight(x / 8.0);
    let taper = (1.0 - normalised_x * normalised_x).max(0.0);
    let upper = 7.8 * taper * lerp(0.9, 1.0, taper) - 1.1 * triweight(x / 5.5);
    [mouth_line - 9.6 * taper * lerp(1.2, 1.0, taper), mouth_line, mouth_line + upper]
}

fn compute_lip_displacement(p: Vec2) -> f32 {
    if p.x > 36.0 || (p.y + 64.0).abs() > 24.0 {
        return 0.0;
    }
    let [lower, mouth_line, upper] = compute_lip_heights(p.x);
    let fullness = triweight(p.x / (MOUTH_HALF_WIDTH * 1.3));
    let is_upper_lip = p.y > mouth_line;
    let mouth_line_distance = smooth_abs(p.y - mouth_line, 0.5);
    let height = if is_upper_lip { upper - mouth_line } else { mouth_line - lower } + 1.0;
    let rise = 1.0 - (1.0 - mouth_line_distance / height).max(0.0).powi(3);
    let fall = if is_upper_lip {
        smoothstep(height + 9.0, height - 4.5, mouth_line_distance)
    } else {
        smoothstep(height + 5.0, 0.3 * height, mouth_line_distance)
    };
    let protrusion = fullness * fall * lerp(0.8, if is_upper_lip { 4.6 } else { 5.2 }, rise);
    let philtrum = 0.7 * elliptical_bump(p, [0.0, -53.0], [5.5, 9.0]);
    protrusion - philtrum - 1.3 * elliptical_bump(p, [MOUTH_HALF_WIDTH, -63.0], [9.0, 9.0])
}

/// The height of the line where the closed lids meet.
fn compute_lash_height(x: f32) -> f32 {
    let normalised_x = (x - 31.0) / 15.0;
    -6.0 + 3.8 * normalised_x * normalised_x + 0.7 * normalised_x
}

fn sd_eyelids(p: Vec3) -> f32 {
    let offset = p - vec3(30.5, 0.0, 62.3);
    let rotated = vec3(offset.x * 0.97 - offset.z * 0.24, offset.y, offset.z * 0.97 + offset.x * 0.24);
    let upper_lid = smoothstep(-0.9, 0.9, p.y - compute_lash_height(p.x)) * triweight((p.x - 31.5) / 24.0);
    sd_ellipsoid(rotated, vec3(19.0, 14.0, 13.5)) - 1.1 * upper_lid
}

fn sd_nose(p: Vec3) -> f32 {
    let bridge = sd_round_cone(p, (vec3(0.0, 0.0, 76.5), 6.0), (vec3(0.0, -30.5, 95.2), 6.8));
    let flank = sd_round_cone(p, (vec3(0.0, -10.0, 74.0), 8.0), (vec3(2.0, -31.0, 83.0), 10.0));
    let tip = sd_ellipsoid(p - vec3(0.0, -34.5, 97.5), vec3(8.0, 7.4, 8.4));
    let septum = sd_round_cone(p, (vec3(0.0, -38.0, 98.5), 3.2), (vec3(0.0, -42.5, 90.0), 3.2));
    let wing = sd_round_cone(p, (vec3(4.0, -35.5, 94.0), 5.0), (vec3(9.0, -38.0, 86.0), 6.0));
    let nostril = sd_ellipsoid(p - vec3(6.6, -44.6, 93.0), vec3(2.4, 2.2, 3.4));
    smooth_subtract(
        smooth_union(smooth_union(smooth_union(smooth_union(bridge, flank, 5.0), tip, 5.0), septum, 4.0), wing, 6.0),
        nostril,
        4.0,
    )
}

fn sd_ear(p: Vec3) -> f32 {
    let offset = p - vec3(72.0, -14.0, -10.0);
    // The ear flares from the head toward its back and top, and leans back.
    let lateral = offset.x + 0.28 * offset.z - 0.1 * offset.y;
    let ear_plane = vec2(offset.z + 0.22 * offset.y, offset.y);
    let half_width = lerp(12.0, 15.5, smoothstep(-28.0, 12.0, ear_plane.y));
    let outline = ((ear_plane / vec2(half_width, 27.0)).length() - 1.0) * 16.0;
    let rim = 1.4 * triweight((outline + 2.5) / 5.5) * smoothstep(-24.0, -8.0, ear_plane.y)
        - 0.9 * triweight((outline + 7.5) / 5.0) * smoothstep(-12.0, 4.0, ear_plane.y);
    let bowl = 4.2 * elliptical_bump(ear_plane, [3.0, -4.0], [10.0, 13.0]);
    let face = lateral - 1.5 - rim + bowl;
    let back = -lateral - 4.5 - 14.0 * elliptical_bump(ear_plane, [5.0, -2.0], [24.0, 34.0]);
    smooth_subtract(smooth_subtract(face, -back, 2.0), -outline, 5.5)
}

fn sd_body(p: Vec3) -> f32 {
    let neck_axis = -14.0 + 0.17 * (p.y + 100.0).min(30.0);
    let neck =
        (vec2(p.x, (p.z - neck_axis) * 0.96).length() - 45.0).max(-230.0 - p.y) + 40.0 * smoothstep(-50.0, 10.0, p.y);
    let tendon = sd_round_cone(p, (vec3(36.0, -55.0, -16.0), 11.0), (vec3(15.0, -186.0, 10.0), 6.0));
    let neck = smooth_union(neck, tendon, 16.0);
    if p.y > -75.0 {
        return neck;
    }
    let ribs = (compute_squared_section_radius(p, evaluate_b_spline(&TORSO_SECTIONS, -390.0, 30.0, p.y), 0.4).sqrt()
        - 1.0)
        * 75.0;
    let slope = (-150.0 - 0.37 * smooth_abs(p.x, 20.0) - 0.0035 * (p.z + 48.0).powi(2) - p.y) * 0.85;
    let arm = sd_round_cone(p, (vec3(143.0, -244.0, -36.0), 41.0), (vec3(158.0, -330.0, -36.0), 36.0));
    let collarbone = sd_round_cone(p, (vec3(22.0, -196.0, 15.0), 5.0), (vec3(128.0, -205.0, -16.0), 4.0));
    let torso = smooth_union(smooth_union(smooth_subtract(ribs, slope, 36.0), arm, 22.0), collarbone, 22.0);
    // The lower cut curves up toward the arms.
    let base = (p.y + 380.0 - 0.0028 * (p.x - 30.0).max(0.0).powi(2)) * 0.8;
    smooth_subtract(smooth_union(neck, torso, lerp(24.0, 50.0, smoothstep(15.0, -30.0, p.z))), base, 12.0)
}

/// The surface's linear colour: a skin tone, with tints on the lips, cheeks, lashes and brows.
/// `make_up` ranges from 0 to 1.
pub fn compute_colour(p: Vec3, make_up: f32) -> Vec3 {
    let face = p.xy();
    let front_weight = smoothstep(40.0, 55.0, p.z);
    let liner = triweight((p.y - compute_lash_height(p.x)) / 1.7) * smoothstep(17.5, 11.0, (p.x - 32.0).abs());
    let mouth_line = triweight((p.y - compute_lip_heights(p.x)[1]) / 1.3)
        * smoothstep(MOUTH_HALF_WIDTH + 1.0, MOUTH_HALF_WIDTH - 2.0, p.x);
    let layers = [
        (vec3(0.56, 0.24, 0.19), 0.35 * make_up * elliptical_bump(face, [44.0, -32.0], [34.0, 30.0])),
        (vec3(0.36, 0.18, 0.135), 0.45 * elliptical_bump(face, [33.0, 1.0], [23.0, 14.0])),
        (vec3(0.40, 0.115, 0.10), lerp(0.25, 0.8, make_up) * lip_mask(face)),
        (vec3(0.12, 0.03, 0.03), 0.7 * mouth_line),
        (vec3(0.035, 0.02, 0.015), lerp(0.55, 0.9, make_up) * liner),
        (vec3(0.13, 0.07, 0.04), lerp(0.25, 0.5, make_up) * brow_mask(p)),
    ];
    let skin_colour = vec3(0.54, 0.315, 0.225) * lerp(0.72, 1.0, smoothstep(-2.0, 7.0, sd_neckline(p)));
    layers.iter().fold(skin_colour, |colour, &(tint, weight)| colour.lerp(tint, weight * front_weight))
}

/// The approximate signed distance to the neckline of the scoop-necked top. It is negative on the cloth.
pub fn sd_neckline(p: Vec3) -> f32 {
    let neckline_drop = 60.0 * smoothstep(-85.0, 45.0, p.z);
    0.7 * (p.y + 158.0 + neckline_drop - 0.00005 * neckline_drop * p.x * p.x - 0.002 * p.x * p.x)
}

/// Maps a surface point to its position on the `man` variant: a wider jaw, neck and chest, a heavier brow and a larger
/// nose.
pub fn warp_to_man(p: Vec3) -> Vec3 {
    let face = p.xy().with_x(p.x.abs());
    let front_weight = smoothstep(30.0, 70.0, p.z);
    let below_eyes = smoothstep(0.0, -95.0, p.y);
    let neck = smoothstep(-70.0, -135.0, p.y);
    let nose = elliptical_bump(face, [0.0, -30.0], [30.0, 40.0]) * smoothstep(75.0, 100.0, p.z);
    let brow = elliptical_bump(face, [0.0, 17.0], [85.0, 22.0]) * front_weight;
    let lips = elliptical_bump(face, [0.0, -65.0], [36.0, 20.0]) * front_weight;
    let chin = elliptical_bump(face, [0.0, -100.0], [55.0, 34.0]) * front_weight;
    let widening =
        0.02 + 0.12 * below_eyes + 0.06 * neck - 0.08 * smoothstep(-170.0, -260.0, p.y) + 0.25 * nose + 0.2 * chin;
    let y = p.y - 2.5 * brow - 3.0 * chin - 0.3 * lips * (p.y + 64.0) + 16.0 * smoothstep(-125.0, -190.0, p.y);
    let z = p.z + 3.0 * brow + 4.0 * nose + 3.0 * chin - 1.5 * lips
        + 0.14 * neck * (p.z + 20.0) * smoothstep(70.0, 20.0, p.z);
    vec3(p.x * (1.0 + widening), y, z)
}

fn lip_mask(p: Vec2) -> f32 {
    let [lower, _, upper] = compute_lip_heights(p.x);
    smoothstep(lower - 1.0, lower + 1.2, p.y)
        * smoothstep(upper + 0.8, upper - 0.8, p.y)
        * smoothstep(MOUTH_HALF_WIDTH + 1.0, MOUTH_HALF_WIDTH - 3.0, p.x)
}

/// The hairline's height every 7.5° around the head, from the centre of the forehead to the nape.
const HAIRLINE: [f32; 25] = [
    64.0, 65.0, 65.0, 64.0, 61.0, 56.0, 45.0, 27.0, 14.0, 2.0, -22.0, -18.0, 14.0, 20.0, 16.0, -4.0, -34.0, -52.0,
    -64.0, -72.0, -76.0, -77.0, -76.0, -75.0, -75.0,
];

fn ear_exclusion_mask(p: Vec3) -> f32 {
    if p.x > 50.0 { smoothstep(2.0, 6.0, sd_ear(p)) } else { 1.0 }
}

pub fn scalp_mask(p: Vec3) -> f32 {
    let hairline = evaluate_b_spline(&HAIRLINE, 0.0, 7.5, p.x.atan2(p.z).to_degrees());
    smoothstep(-3.0, 6.0, p.y - hairline) * ear_exclusion_mask(p)
}

pub fn beard_mask(p: Vec3) -> f32 {
    let cheek_line = -45.0 - 14.0 * triweight((p.x - 38.0) / 30.0) + 46.0 * smoothstep(56.0, 6.0, p.z);
    let neck_line = -121.0 + 42.0 * smoothstep(35.0, -8.0, p.z);
    let mouth_exclusion = smoothstep(0.95, 1.2, ((p.xy() - vec2(0.0, -66.0)) / vec2(25.5, 10.5)).length());
    smoothstep(2.0, -lerp(5.0, 14.0, smoothstep(20.0, 40.0, p.x)), p.y - cheek_line)
        * smoothstep(-4.0, 8.0, p.y - neck_line)
        * smoothstep(0.0, 10.0, p.z)
        * mouth_exclusion
        * ear_exclusion_mask(p)
}

pub fn brow_mask(p: Vec3) -> f32 {
    let arch = evaluate_b_spline(&[15.0, 17.5, 20.0, 21.5, 19.5, 13.0], 10.0, 10.0, p.x);
    let half_height = lerp(4.2, 2.3, smoothstep(22.0, 58.0, p.x));
    smoothstep(half_height + 0.8, half_height - 2.2, (p.y - arch).abs())
        * smoothstep(8.0, 19.0, p.x)
        * smoothstep(59.0, 52.0, p.x)
        * smoothstep(30.0, 40.0, p.z)
}

pub fn lash_mask(p: Vec3) -> f32 {
    triweight((p.y - compute_lash_height(p.x) - 0.3) / 1.2)
        * smoothstep(17.0, 26.0, p.x)
        * smoothstep(48.0, 44.0, p.x)
        * smoothstep(40.0, 55.0, p.z)
}

/// The skin weights of the head and neck joints. The chest has the remainder.
pub fn compute_skin_weights(p: Vec3) -> [f32; 2] {
    let below_jaw = -86.0 - 40.0 * smoothstep(-25.0, 35.0, p.z) - p.y;
    let head = smoothstep(42.0, 0.0, below_jaw);
    let above_chest = smoothstep(-195.0, -140.0, p.y + 0.25 * (p.z + 20.0)) * smoothstep(95.0, 50.0, p.x);
    [head, (1.0 - head) * above_chest]
}
